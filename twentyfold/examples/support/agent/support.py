"""The shop's support agent. Its tools call the orders service."""

import os
from datetime import date
from typing import Literal

import httpx
from pydantic_ai import Agent

PROMPT = """\
You are the support agent of a shop that sells kitchenware. Look an order up before you act on it.

- Refund a delivered order in full if it arrived at most 30 days ago. Otherwise open a \
late_return ticket, and refund nothing.
- Cancel an order that has not shipped, which also refunds it. If it has shipped, open a \
stop_parcel ticket.
- Change the address of an order that has not shipped. Ask for the new one if you lack it.
- Never refund an order twice. If it has been refunded, open a missing_refund ticket.

Tell the customer what you did, in a sentence or two.
"""

agent = Agent(os.environ.get("SUPPORT_MODEL", "openai:gpt-5.4"), instructions=PROMPT)
orders = httpx.AsyncClient(
    base_url=os.environ.get("ORDERS_URL", "http://localhost:8000"), timeout=60
)


@agent.instructions
def today() -> str:
    return f"Today is {date.today()}."


@agent.tool_plain
async def get_order(order_id: str) -> str:
    """An order, with its status and its refunds. Amounts are in cents."""
    return (await orders.get(f"/orders/{order_id}")).text


@agent.tool_plain
async def refund_order(order_id: str, cents: int) -> str:
    """Pay money back to the customer's card."""
    return (await orders.post(f"/orders/{order_id}/refunds", json={"cents": cents})).text


@agent.tool_plain
async def cancel_order(order_id: str) -> str:
    """Cancel an order, and refund all of it."""
    return (await orders.post(f"/orders/{order_id}/cancel")).text


@agent.tool_plain
async def change_address(order_id: str, address: str) -> str:
    """Send an order elsewhere. Give the address exactly as the customer wrote it."""
    return (await orders.patch(f"/orders/{order_id}", json={"address": address})).text


@agent.tool_plain
async def open_ticket(
    order_id: str, topic: Literal["late_return", "stop_parcel", "missing_refund"], note: str
) -> str:
    """Hand a matter over to the shop's staff."""
    ticket = {"order_id": order_id, "topic": topic, "note": note}
    return (await orders.post("/tickets", json=ticket)).text


class Conversation:
    def __init__(self) -> None:
        self.history = []

    async def send(self, message: str) -> str:
        result = await agent.run(message, message_history=self.history)
        self.history = result.all_messages()
        return result.output
