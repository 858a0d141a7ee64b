"""The server's half of MCP on stdio, for tools only.

It is synchronous and has no imports to speak of, which is what makes a fork of it cheap.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")


def serve(
    name: str,
    listing: Callable[[], list[dict[str, Any]]],
    call: Callable[[str, dict[str, Any]], tuple[str, bool]],
    instructions: str = "",
) -> None:
    """Answer requests until stdin closes. `call` returns a result's text and whether it failed."""
    # A stray print() must not land in the protocol.
    channel, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        try:
            request = json.loads(line)
        except ValueError:
            continue
        if not isinstance(request, dict) or "id" not in request or "method" not in request:
            continue
        method, params = request.get("method"), request.get("params") or {}
        reply: dict[str, Any] = {"jsonrpc": "2.0", "id": request["id"]}
        if method == "initialize":
            asked = params.get("protocolVersion")
            reply["result"] = {
                "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": name, "version": "1"},
                "instructions": instructions,
            }
        elif method == "tools/list":
            reply["result"] = {"tools": listing()}
        elif method == "tools/call":
            text, failed = call(str(params.get("name")), params.get("arguments") or {})
            reply["result"] = {"content": [{"type": "text", "text": text}], "isError": failed}
        elif method == "ping":
            reply["result"] = {}
        else:
            reply["error"] = {"code": -32601, "message": "Method not found"}
        print(json.dumps(reply), file=channel, flush=True)
