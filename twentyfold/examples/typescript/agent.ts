// An agent service on the official MCP SDK, for any server that speaks Chat Completions.
//
//   npm install && MODEL=gpt-5.4 PORT=8700 npm start
//
// It reads OPENAI_API_KEY and OPENAI_BASE_URL.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

type Turn = { trial: string; system_prompt: string; message: string; mcp_url: string };

const { MODEL, OPENAI_API_KEY, OPENAI_BASE_URL = "https://api.openai.com/v1", PORT = "8700" } = process.env;
const histories = new Map<string, object[]>();

async function complete(messages: object[], tools: object[]) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: MODEL, messages, tools }),
  });
  if (!response.ok) throw new Error(`the model answered ${response.status}: ${await response.text()}`);
  return response.json();
}

async function useTool(mcp: Client, call: { name: string; arguments: string }): Promise<string> {
  let parsed;
  try {
    parsed = JSON.parse(call.arguments || "{}");
  } catch {
    return "The arguments are not JSON.";
  }
  const result = await mcp.callTool({ name: call.name, arguments: parsed });
  return result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
}

async function takeTurn(turn: Turn) {
  const messages = histories.get(turn.trial) ?? [{ role: "system", content: turn.system_prompt }];
  histories.set(turn.trial, messages);
  messages.push({ role: "user", content: turn.message });

  const mcp = new Client({ name: "example-agent", version: "1" });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(turn.mcp_url)));
  try {
    const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: { name, description, parameters: inputSchema },
    }));
    const usage = { input_tokens: 0, output_tokens: 0 };
    for (;;) {
      const completion = await complete(messages, tools);
      usage.input_tokens += completion.usage.prompt_tokens;
      usage.output_tokens += completion.usage.completion_tokens;
      const { message } = completion.choices[0];
      messages.push(message);
      // The system prompt tells the model to end with <DONE>, which counts as "done".
      if (!message.tool_calls?.length) return { reply: message.content ?? "", usage };
      for (const call of message.tool_calls) {
        messages.push({ role: "tool", tool_call_id: call.id, content: await useTool(mcp, call.function) });
      }
    }
  } finally {
    await mcp.close();
  }
}

const server = createServer(async (request, response) => {
  try {
    const reply = JSON.stringify(await takeTurn((await json(request)) as Turn));
    response.writeHead(200, { "Content-Type": "application/json" }).end(reply);
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/agent`);
});
