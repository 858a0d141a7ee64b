"""Takes an error apart into its codes and the provider's own words."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sandbox.text import parse_json

_MAX_DEPTH = 8
_MAX_WORDS = 2000
_CODES = {"code", "type", "status", "reason", "error_code", "error_type", "quotaId", "retryDelay"}
_MESSAGES = {"error", "message", "detail", "msg", "raw"}
# No other field is opened: `failed_generation`, `flagged_input` and the like quote a conversation.
_HOLDERS = {"details", "metadata", "innererror", "violations"}
# Other providers mean something else by these of OpenRouter's codes.
_OPENROUTER_CODES = {
    "max_tokens_exceeded": "cut_off",
    "token_limit_exceeded": "budget_exceeded",
    "invalid_prompt": "invalid_request",
}
_WRAPPED = re.compile(r'\{\s*"(error"|type":\s*"error"|object":\s*"error")')
_PARAMETER = re.compile(r"""['"`](max_\w+|inputs)['"`]""")
_QUOTED = re.compile(r"""".*"|(?<!\w)'.*?('(?!\w)|$)|`.*?`|“.*?”|\{.*\}""", re.DOTALL)
# What follows one of these is a quotation, with or without its marks.
_QUOTING = re.compile(
    r"\b(output|generation|generated|wrote|said|raw|got|text|content|reply|near|input_value"
    r"|pos \d+)\s*[:=].*",
    re.DOTALL | re.IGNORECASE,
)


@dataclass(frozen=True)
class ErrorBody:
    """An error as JSON or text, perhaps wrapped by a gateway around its upstream's."""

    report: Any

    @cached_property
    def _fields(self) -> list[tuple[str, str]]:
        return list(_walk("message", self.report, _MAX_DEPTH))

    @cached_property
    def codes(self) -> str:
        """One on each line."""
        return "\n".join(value[:100] for name, value in self._fields if name in _CODES)

    @cached_property
    def message(self) -> str:
        """For people, with all that it quotes."""
        messages = [value for name, value in self._fields if name in _MESSAGES]
        return ": ".join(dict.fromkeys(messages)) or str(self.report)

    @cached_property
    def own_words(self) -> str:
        """The messages without their quotations, which a model or a user may have written."""
        messages = [value[:_MAX_WORDS] for name, value in self._fields if name in _MESSAGES]
        bare = (_QUOTED.sub(" ", _PARAMETER.sub(r"\1", message)) for message in messages[:5])
        return "\n".join(_QUOTING.sub(r"\1", message) for message in bare)

    def has_code(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.codes, re.IGNORECASE | re.MULTILINE))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.own_words, re.IGNORECASE))


def _walk(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if not depth:
        return
    if isinstance(value, list):
        for item in value:
            yield from _walk(name, item, depth - 1)
    elif isinstance(value, dict):
        # OpenRouter marks a refusal by moderation or a guardrail with these fields.
        if name == "metadata" and value.keys() & {"flagged_input", "reasons", "patterns"}:
            yield "code", "flagged_input"
        if name == "metadata" and (code := _OPENROUTER_CODES.get(str(value.get("error_type")))):
            value = value | {"error_type": code}
        for key, inner in value.items():
            if key in _CODES or key in _MESSAGES or key in _HOLDERS:
                yield from _walk(key, inner, depth - 1)
    elif isinstance(value, str) and value.strip():
        opening = value.lstrip("[ \n")
        if name in _MESSAGES and (name == "raw" or _WRAPPED.match(opening)):
            with contextlib.suppress(ValueError):
                yield from _walk(name, parse_json(value), depth - 1)
                return
        yield name, value
