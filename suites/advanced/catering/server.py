"""The order desk's MCP server, on standard input and output. CATERING_DB is its SQLite file."""

import json
import os
import re
import sqlite3
import sys
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]
NEEDS = ["vegetarian", "vegan", "gluten_free", "nut_free", "dairy_free", "halal", "kosher"]
TEXT, COUNT = {"type": "string"}, {"type": "integer", "minimum": 0}
CLOCK = {"type": "string", "pattern": "^([01][0-9]|2[0-3]):[0-5][0-9]$"}
TYPES: Record = {"string": (str,), "integer": (int,), "number": (int, float), "array": (list,)}
TOOLS: dict[str, tuple[Callable[..., Any], Record]] = {}


def tool(**parameters: Record) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        TOOLS[function.__name__] = function, parameters
        return function

    return register


def rows(db: sqlite3.Connection, sql: str, *values: Any) -> list[Record]:
    return [dict(row) for row in db.execute(sql, values)]


def change(db: sqlite3.Connection, order_id: str, **values: Any) -> Record:
    get_order(db, order_id)
    columns = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE orders SET {columns} WHERE id = ?", [*values.values(), order_id])
    return get_order(db, order_id)


@tool(client=TEXT)
def find_orders(db: sqlite3.Connection, client: str) -> list[Record]:
    """The numbers and days of the orders whose client's name holds this text."""
    sql = "SELECT id, client, event_on FROM orders WHERE instr(lower(client), lower(?))"
    return rows(db, sql, client)


@tool(order_id=TEXT)
def get_order(db: sqlite3.Connection, order_id: str) -> Record:
    """An order as it stands now, with its trays."""
    if not (found := rows(db, "SELECT * FROM orders WHERE id = ?", order_id)):
        raise ValueError(f"there is no order {order_id}")
    lines = rows(db, "SELECT dish_id, trays FROM order_lines WHERE order_id = ?", order_id)
    return found[0] | {"dietary_needs": json.loads(found[0]["dietary_needs"]), "lines": lines}


@tool()
def list_dishes(db: sqlite3.Connection) -> list[Record]:
    """The menu."""
    return rows(db, "SELECT * FROM dishes")


@tool(order_id=TEXT, guests=COUNT)
def set_guests(db: sqlite3.Connection, order_id: str, guests: int) -> Record:
    """Overwrite an order's number of guests."""
    return change(db, order_id, guests=guests)


@tool(order_id=TEXT, needs={"type": "array", "items": TEXT | {"enum": NEEDS}})
def set_dietary_needs(db: sqlite3.Connection, order_id: str, needs: list[str]) -> Record:
    """Overwrite an order's whole list of dietary needs."""
    return change(db, order_id, dietary_needs=json.dumps(list(dict.fromkeys(needs))))


@tool(order_id=TEXT, paid={"type": "number", "minimum": 0})
def set_paid(db: sqlite3.Connection, order_id: str, paid: float) -> Record:
    """Overwrite the total in dollars that has been paid for an order."""
    return change(db, order_id, paid=paid)


@tool(order_id=TEXT, meal_time=CLOCK, delivery_time=CLOCK)
def set_times(db: sqlite3.Connection, order_id: str, meal_time: str, delivery_time: str) -> Record:
    """Overwrite the times of the meal and of the delivery, each written like 18:30."""
    return change(db, order_id, meal_time=meal_time, delivery_time=delivery_time)


@tool(order_id=TEXT, dish_id=TEXT, trays=COUNT)
def set_trays(db: sqlite3.Connection, order_id: str, dish_id: str, trays: int) -> Record:
    """Overwrite how many trays of one dish an order has. Zero removes the dish."""
    if not rows(db, "SELECT id FROM dishes WHERE id = ?", dish_id):
        raise ValueError(f"there is no dish {dish_id}")
    db.execute("INSERT OR REPLACE INTO order_lines VALUES (?, ?, ?)", (order_id, dish_id, trays))
    db.execute("DELETE FROM order_lines WHERE trays = 0")
    return get_order(db, order_id)


@tool(order_id=TEXT)
def check_in_delivery(db: sqlite3.Connection, order_id: str) -> Record:
    """Record that an order's food has arrived."""
    return change(db, order_id, status="delivered")


@tool(order_id=TEXT, reason=TEXT | {"enum": ["too_many_guests", "complaint"]}, note=TEXT)
def refer_to_manager(db: sqlite3.Connection, order_id: str, reason: str, note: str) -> Record:
    """Hand a request to the events manager."""
    get_order(db, order_id)
    sql = "INSERT INTO referrals (order_id, reason, note) VALUES (?, ?, ?)"
    return {"referral": db.execute(sql, (order_id, reason, note)).lastrowid}


def fits(value: Any, schema: Record) -> bool:
    return (
        type(value) in TYPES[schema["type"]]
        and value in schema.get("enum", [value])
        and ("minimum" not in schema or value >= schema["minimum"])
        and ("pattern" not in schema or bool(re.fullmatch(schema["pattern"], value)))
        and ("items" not in schema or all(fits(item, schema["items"]) for item in value))
    )


def call(db: sqlite3.Connection, name: str, arguments: Record) -> Any:
    if name not in TOOLS:
        raise ValueError(f"there is no tool {name}")
    function, parameters = TOOLS[name]
    if arguments.keys() != parameters.keys():
        raise ValueError(f"{name} takes exactly: {', '.join(parameters) or 'no arguments'}")
    for key, schema in parameters.items():
        if not fits(arguments[key], schema):
            raise ValueError(f"{key} should fit {json.dumps(schema)}")
    with db:
        db.execute("INSERT INTO request_log (tool) VALUES (?)", (name,))
        return function(db, **arguments)


def listing(name: str) -> Record:
    function, parameters = TOOLS[name]
    schema = {"type": "object", "properties": parameters, "required": list(parameters)}
    return {"name": name, "description": function.__doc__, "inputSchema": schema}


def answer(db: sqlite3.Connection, method: str, params: Record) -> Record:
    if method == "initialize":
        about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "orders", "version": "1"}}
        return {"result": about | {"capabilities": {"tools": {}}}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": [listing(name) for name in TOOLS]}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": f"there is no method {method}"}}
    try:
        text, failed = json.dumps(call(db, params["name"], params.get("arguments") or {})), False
    except (ValueError, OverflowError, sqlite3.Error) as error:
        text, failed = f"Error: {error}", True
    return {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}


def main() -> None:
    db = sqlite3.connect(os.environ["CATERING_DB"])
    db.row_factory = sqlite3.Row
    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            reply = answer(db, request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
