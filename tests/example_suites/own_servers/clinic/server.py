"""The front desk of a veterinary clinic."""

import json
import os

import psycopg
from psycopg.rows import dict_row

try:
    from fastmcp import FastMCP
except ImportError:
    from mcp.server.mcpserver import MCPServer as FastMCP

mcp = FastMCP("clinic")
db = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, row_factory=dict_row)


@mcp.tool(annotations={"readOnlyHint": True})
def upcoming_visits() -> str:
    """List the visits from today on."""
    rows = db.execute("SELECT * FROM visits WHERE starts_at >= CURRENT_DATE ORDER BY starts_at")
    return json.dumps(rows.fetchall(), default=str)


@mcp.tool()
def book_visit(owner_id: int, starts_at: str, symptoms: list[str], pet: dict, fee: str) -> str:
    """Book a visit, and invoice its fee."""
    with db.transaction():
        visit = db.execute(
            "INSERT INTO visits (owner_id, starts_at, symptoms, pet) VALUES (%s, %s, %s, %s)"
            " RETURNING id",
            [owner_id, starts_at, symptoms, json.dumps(pet)],
        ).fetchone()
        invoice = db.execute(
            "INSERT INTO invoices (visit_id, amount) VALUES (%s, %s) RETURNING *",
            [visit["id"], fee],
        ).fetchone()
    return json.dumps(invoice, default=str)


if __name__ == "__main__":
    mcp.run()
