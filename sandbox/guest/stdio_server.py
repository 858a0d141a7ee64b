"""The server's half of MCP on stdio, for tools only.

It is synchronous and has no imports to speak of, which is what makes a fork of it cheap.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
Message = dict[str, Any]


def serve(
    name: str,
    listing: Callable[[], list[Message]],
    call: Callable[[str, dict[str, Any]], tuple[str, bool]],
) -> None:
    """Answer requests until stdin closes. `call` returns a result's text and whether it failed."""

    def answer(method: str, params: Message) -> Message:
        if method == "tools/call":
            text, failed = call(str(params.get("name")), params.get("arguments") or {})
            return {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
        if method == "tools/list":
            return {"result": {"tools": listing()}}
        if method == "initialize":
            asked = params.get("protocolVersion")
            about: Message = {
                "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": name, "version": "1"},
            }
            return {"result": about}
        if method == "ping":
            return {"result": {}}
        return {"error": {"code": -32601, "message": "Method not found"}}

    # A stray print() must not land in the protocol.
    channel, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        try:
            request = json.loads(line)
        except ValueError:
            continue
        # Notifications and replies get no answer.
        if isinstance(request, dict) and "id" in request and "method" in request:
            params = request.get("params")
            reply = answer(request["method"], params if isinstance(params, dict) else {})
            print(
                json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}),
                file=channel,
                flush=True,
            )
