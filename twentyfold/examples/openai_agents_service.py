"""An agent service on the OpenAI Agents SDK, for any server that speaks Chat Completions.

    MODEL=gpt-5.4 PORT=8700 python -m twentyfold.examples.openai_agents_service

The SDK reads OPENAI_API_KEY and OPENAI_BASE_URL. Nothing here imports Twentyfold.
"""

import os
import socket

import uvicorn
from agents import Agent, Runner, TResponseInputItem, set_default_openai_api, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

set_default_openai_api("chat_completions")
# Traces would send the suite's tasks to OpenAI, whichever server has the model.
set_tracing_disabled(True)
histories: dict[str, list[TResponseInputItem]] = {}


async def take_turn(request: Request) -> JSONResponse:
    turn = await request.json()
    history = histories.pop(turn["trial"], [])
    history.append({"role": "user", "content": turn["message"]})
    # The SDK's two limits are 5 seconds, which a busy machine can exceed.
    async with MCPServerStreamableHttp(
        {"url": turn["mcp_url"], "timeout": 120},
        cache_tools_list=True,
        client_session_timeout_seconds=120,
    ) as tools:
        agent = Agent(
            name="Service desk",
            instructions=turn["system_prompt"],
            model=os.environ["MODEL"],
            mcp_servers=[tools],
        )
        # Twentyfold has its own limit on calls.
        result = await Runner.run(agent, history, max_turns=200)
    histories[turn["trial"]] = result.to_input_list()
    used = result.context_wrapper.usage
    usage = {
        "input_tokens": used.input_tokens,
        "output_tokens": used.output_tokens,
        "cached_tokens": used.input_tokens_details.cached_tokens,
    }
    # The system prompt tells the model to end with <DONE>, which counts as "done".
    return JSONResponse({"reply": result.final_output, "usage": usage})


app = Starlette(routes=[Route("/agent", take_turn, methods=["POST"])])

if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", int(os.environ.get("PORT", 8700))))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/agent", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
