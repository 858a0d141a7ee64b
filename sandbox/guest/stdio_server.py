"""The server's half of MCP, for tools only: its replies, and a loop that gives them on stdio.

It is synchronous and has no imports to speak of, which is what makes a fork of it cheap.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
Message = dict[str, Any]


def is_request(message: Any) -> bool:
    """Notifications and replies get no answer."""
    return isinstance(message, dict) and "id" in message and "method" in message


def _params(request: Message) -> Message:
    return params if isinstance(params := request.get("params"), dict) else {}


def call_in(request: Message) -> tuple[str, Any] | None:
    """The tool and the arguments, if the request is a call."""
    if request["method"] != "tools/call":
        return None
    return str(_params(request).get("name")), _params(request).get("arguments") or {}


def reply_to_call(request: Message, text: str, failed: bool) -> Message:
    result = {"content": [{"type": "text", "text": text}], "isError": failed}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def reply_to(
    request: Message, name: str, listing: Callable[[], list[Message]], instructions: str = ""
) -> Message:
    """For every request but a call."""
    reply: Message = {"jsonrpc": "2.0", "id": request["id"]}
    if (method := request["method"]) == "initialize":
        asked = _params(request).get("protocolVersion")
        reply["result"] = {
            "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": name, "version": "1"},
            "instructions": instructions,
        }
    elif method == "tools/list":
        reply["result"] = {"tools": listing()}
    elif method == "ping":
        reply["result"] = {}
    else:
        reply["error"] = {"code": -32601, "message": "Method not found"}
    return reply


def serve(
    name: str,
    listing: Callable[[], list[Message]],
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
        if not is_request(request):
            continue
        if asked := call_in(request):
            reply = reply_to_call(request, *call(*asked))
        else:
            reply = reply_to(request, name, listing, instructions)
        print(json.dumps(reply), file=channel, flush=True)
