"""Renders a suite's Markdown. HTML, links and images stay text, so it can load and run nothing."""

import functools
import json
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from sandbox.text import printable, shorten

register = template.Library()
MAX_MARKDOWN = 200_000
MAX_CELL = 5000
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference"])
)


@functools.lru_cache(maxsize=128)
def _html(source: str) -> str:
    tokens = _PARSER.parse(source)
    for token in tokens:
        # The content policy refuses the inline style that aligns a column.
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = "h4" if token.tag in ("h1", "h2") else "h5"
        elif token.type == "table_open":
            # It may scroll sideways, which takes the focus.
            token.attrs["tabindex"] = "0"
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


@register.filter
def markdown(source: str) -> SafeString:
    return mark_safe(_html(printable(shorten(source, MAX_MARKDOWN))))


@register.filter
def cell(value: Any) -> str:
    """A stored value in a table of records, where quotes around every text would be noise."""
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return printable(shorten(shown, MAX_CELL))
