"""Making text from models and tools safe to store and pass on."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

# Kept apart: a pattern that starts with a literal is found many times faster than an alternation.
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_THOUGHT = re.compile(
    r"<(think|thinking|thought|seed:think)>.*?(?:</\1>|\Z)|\[THINK\].*?(?:\[/THINK\]|\Z)",
    re.DOTALL | re.IGNORECASE,
)
# Some chat templates open the tag in the prompt, so the reply only closes it.
_THOUGHT_OPENED_EARLIER = re.compile(
    r"\A.*(?:</think(?:ing)?>|\[/THINK\])", re.DOTALL | re.IGNORECASE
)
# In much of Europe, 12.000 is twelve thousand.
_DECIMAL = re.compile(r"-?(?![1-9][0-9]{0,2}\.[0-9]{3}\Z)(0|[1-9][0-9]*)\.[0-9]+")
# GitHub obeys ::NAME:: at a line's start and ##[NAME] anywhere, and Azure obeys ##vso[NAME].
_RUNNER_COMMAND = re.compile(r"(?:^|(?<=[\r\n]))[^\S\r\n]*:(?=:)|#(?=#\w{0,9}\[)")
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}


def wellformed(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold, with U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """Text for a database column, a page or a terminal: control characters become symbols."""
    return wellformed(text).translate(_CONTROL_PICTURES)


def for_a_log(text: str) -> str:
    """Printable, with a space in whatever a build's runner would take for a command."""
    return _RUNNER_COMMAND.sub(r"\g<0> ", printable(text))


def log_line(text: str) -> str:
    return for_a_log(" ".join(text.split()))


def shorten(text: str, limit: int = 300) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_trailing_zeros(text: str) -> str:
    """For a form or a sheet, where all is text: 12.50 is 12.5, and 44.0 is 44."""
    return text.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(text) else text


def parse_json(text: str) -> Any:
    """Parse strict JSON into well-formed strings and finite numbers, or raise ValueError."""
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
        if _ESCAPED_SURROGATE.search(text) or (not text.isascii() and _SURROGATE.search(text)):
            value = json.loads(wellformed(json.dumps(value, ensure_ascii=False)))
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    return value


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal} is not a finite number")
    return number


def json_or_text(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return text


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same lists and mappings, with every other value in them changed."""
    if isinstance(value, dict):
        return {key: map_leaves(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [map_leaves(each, change) for each in value]
    return change(value)


def canonical(value: Any) -> str:
    """One spelling per JSON value, for comparing and hashing."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value within some JSON, with the name of its field."""
    if isinstance(value, dict):
        yield from (pair for key, each in value.items() for pair in leaves(each, key))
    elif isinstance(value, list):
        yield from (pair for each in value for pair in leaves(each, name))
    else:
        yield name, value


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Some JSON with each text in it changed, at any depth. Keys stay."""
    return map_leaves(value, lambda each: change(each) if isinstance(each, str) else each)


def without_thoughts(text: str) -> str:
    """What the other side may read of a reply."""
    return _THOUGHT_OPENED_EARLIER.sub("", _THOUGHT.sub("", text)).strip()


def is_prose(value: Any) -> bool:
    """Text that two writers would not word alike by chance."""
    return isinstance(value, str) and len(value.split()) >= 5
