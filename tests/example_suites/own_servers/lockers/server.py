"""Rents out lockers."""

import os
import sqlite3
import uuid
from datetime import date

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("lockers")
db = sqlite3.connect(os.environ["LOCKERS_DB"], check_same_thread=False)
db.execute("PRAGMA journal_mode = WAL")
TODAY = date.today()


@mcp.tool()
def rent(locker: str) -> str:
    """Rent a locker for a week."""
    with db:
        db.execute(
            "INSERT INTO rentals (locker, due_on) VALUES (?, date('now', '+7 days'))", [locker]
        )
    return f"Rented on {TODAY}, with the code {uuid.uuid4()}."


mcp.run()
