"""An MCP result as the text that a model reads."""

import json
from typing import Any

from sandbox.text import json_or_text


def text_of(result: dict[str, Any]) -> str:
    """Raises TypeError, AttributeError or KeyError if it is not MCP content."""
    text = "\n".join(map(_part, result.get("content") or ()))
    if not text and "structuredContent" in result:
        return _spelt(result["structuredContent"])
    return text


def data_beyond_text(result: dict[str, Any]) -> str:
    """The structured content as JSON, unless the text is that already, as MCP advises."""
    data = result.get("structuredContent")
    parts = list(map(_part, result.get("content") or ()))
    if data in (None, {}) or not any(parts):
        return ""
    values = list(map(json_or_text, parts))
    # Libraries wrap what is no object under one key, and give each item of a list its own part.
    wrapped = list(data.values()) if isinstance(data, dict) and len(data) == 1 else []
    told = (parts, values, *parts, *values)
    return "" if any(each in told for each in (data, *wrapped)) else _spelt(data)


def _spelt(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)


def _part(part: dict[str, Any]) -> Any:
    inner = part.get("resource", part)
    if "text" in inner:
        return inner["text"]
    known = (inner.get(key) for key in ("name", "uri", "mimeType", "description"))
    facts = ", ".join(filter(None, known)) or "no details"
    if part["type"] == "resource_link":
        return f"[A link: {facts}]"
    return f"[The tool returned {part['type']} content, which cannot be shown as text: {facts}]"
