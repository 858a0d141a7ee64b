"""An MCP result as the text that a model reads."""

import json
from typing import Any


def text_of(result: dict[str, Any]) -> str:
    """Raises TypeError, AttributeError or KeyError if it is not MCP content."""
    text = "\n".join(map(_part, result.get("content") or ()))
    if not text and "structuredContent" in result:
        return json.dumps(result["structuredContent"], ensure_ascii=False)
    return text


def _part(part: dict[str, Any]) -> Any:
    inner = part.get("resource", part)
    if "text" in inner:
        return inner["text"]
    known = (inner.get(key) for key in ("name", "uri", "mimeType", "description"))
    facts = ", ".join(filter(None, known)) or "no details"
    if part["type"] == "resource_link":
        return f"[A link: {facts}]"
    return f"[The tool returned {part['type']} content, which cannot be shown as text: {facts}]"
