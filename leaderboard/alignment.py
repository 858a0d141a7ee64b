"""Lines up the tool calls of two trials, to show where they part."""

import difflib
import itertools
from dataclasses import dataclass
from typing import Any

from sandbox.text import canonical, is_prose
from sandbox.trace import Step, Trace


@dataclass(frozen=True)
class Pair:
    left: Step | None
    right: Step | None
    same: bool
    # The arguments that differ, where both called the same tool.
    arguments: tuple[tuple[str, Any, Any], ...] = ()


def line_up(left: Trace, right: Trace) -> list[Pair]:
    sides = [[step for step in trace.results if step.answers] for trace in (left, right)]
    pairs = []
    for ours, theirs in _align(sides[0], sides[1], _whole_call):
        if not (ours and theirs):
            pairs.append(Pair(ours, theirs, same=False))
            continue
        first, second = _arguments(ours), _arguments(theirs)
        changed = [name for name in first | second if first.get(name) != second.get(name)]
        details = tuple((name, first.get(name), second.get(name)) for name in changed)
        same_tool = _tool(ours) == _tool(theirs)
        pairs.append(Pair(ours, theirs, same_tool and not changed, details if same_tool else ()))
    return pairs


def _align(left: list[Step], right: list[Step], key: Any) -> list[tuple[Any, Any]]:
    """Match equal calls first, and then, among the rest, calls to the same tool."""
    matcher = difflib.SequenceMatcher(None, [*map(key, left)], [*map(key, right)], autojunk=False)
    pairs: list[tuple[Any, Any]] = []
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind == "replace" and key is _whole_call:
            pairs += _align(left[a:b], right[c:d], _tool)
        else:
            pairs += itertools.zip_longest(left[a:b], right[c:d])
    return pairs


def _tool(step: Step) -> str:
    return step.answers.name if step.answers else ""


def _whole_call(step: Step) -> str:
    return canonical([_tool(step), _arguments(step)])


def _arguments(step: Step) -> dict[str, Any]:
    """Flattened, and without prose, which no two trials word alike."""
    flat: dict[str, Any] = {}

    def add(prefix: str, arguments: dict[str, Any]) -> None:
        for name, value in arguments.items():
            if isinstance(value, dict):
                add(f"{prefix}{name}.", value)
            elif value is not None and not is_prose(value):
                flat[prefix + name] = value

    if call := step.answers:
        parsed = call.parsed()
        add("", {"(not JSON)": [call.arguments]} if parsed is None else parsed)
    return flat
