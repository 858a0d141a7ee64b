from datetime import date

from twentyfold.tools import Store, ToolError, tool


@tool
def get_order(store: Store, order_id: str) -> dict:
    """Look up an order."""
    order = store.get("orders", order_id)
    return order | {
        "days_since_delivery": (date.today() - date.fromisoformat(order["delivered"])).days
    }


@tool
def refund_order(store: Store, order_id: str, amount: float, note: str = "") -> dict:
    """Pay money back, and mark the order as refunded."""
    store.update("orders", order_id, status="refunded")
    if amount <= 0:
        raise ToolError("the amount must be above zero")
    id = store.next_id("refunds", "RF-")
    return store.insert("refunds", id=id, order_id=order_id, amount=amount, note=note)
