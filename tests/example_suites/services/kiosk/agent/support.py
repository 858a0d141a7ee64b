"""The kiosk's support agent, whose one tool calls the kiosk's API."""

import json
import os

import httpx
from openai import OpenAI

API = httpx.Client(base_url=os.environ["KIOSK_URL"], timeout=60)
PROMPT = "Refund a damaged order in full, once."
NUMBERS = {"id": {"type": "integer"}, "amount": {"type": "integer"}}
REFUND = {"name": "refund", "parameters": {"type": "object", "properties": NUMBERS}}


def refund(id, amount):
    return API.post(f"/orders/{id}/refund", json={"amount": amount}).text


def answer(question):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]
    chat, tools = OpenAI().chat.completions, [{"type": "function", "function": REFUND}]
    while True:
        reply = chat.create(model="test", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply)
        for call in reply.tool_calls:
            result = refund(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
