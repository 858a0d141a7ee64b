"""An MCP server over SQLite that rents out lockers. Nothing here imports Twentyfold."""

import os
import sqlite3
from typing import Any

from mcp.server.mcpserver import MCPServer

server = MCPServer("lockers")
db = sqlite3.connect(os.environ["LOCKERS_DB"], check_same_thread=False)
db.row_factory = sqlite3.Row


@server.tool()
def list_lockers() -> list[dict[str, Any]]:
    """Every locker, with its size and the member who holds it, if any."""
    return [dict(row) for row in db.execute("SELECT * FROM lockers")]


@server.tool()
def rent_locker(locker: str, member: str) -> str:
    """Give a free locker to the member with this number."""
    with db:
        changed = db.execute(
            "UPDATE lockers SET member = ? WHERE name = ? AND member IS NULL", [member, locker]
        )
    return "Rented." if changed.rowcount else "That is not a free locker."


if __name__ == "__main__":
    server.run()
