"""Writes the examples of one path as one task, which varies where they differ.

Each decision is a case. Within it, the values of one conversation are drawn together, since only
together are they known to need that conversation's calls.
"""

import json
import re
from typing import Any

from benchmark.traffic.rehearsal import Document
from benchmark.traffic.spelling import snake_case
from benchmark.traffic.tables import Tables, singular
from sandbox.text import canonical, leaves, with_texts

_DRAWN = "seen"
# With fewer digits, there would be too few to draw from.
_ID = re.compile(r"(?=(\D*\d){3})[\w#-]{4,20}")
_JINJA = re.compile(r"\{[{%#]")


def varied(cases: dict[str, list[Document]], tables: Tables | None) -> Document:
    """With `tables`, the ids of the task's own rows are drawn afresh too."""
    merged = {name: _case(tasks, tables) for name, tasks in cases.items()}
    if len(merged) > 1:
        return {"cases": merged}
    [only] = merged.values()
    return only if "vary" in only else next(iter(cases.values()))[0]


def _case(tasks: list[Document], tables: Tables | None) -> Document:
    ids: dict[str, str] = {}
    tasks = [
        _with_expressions(task, _drawn_ids(task, tables, ids) if tables else {}) for task in tasks
    ]
    differing: dict[str, list[Any]] = {}
    shared = _shared(tasks, "", differing)
    vary: Document = {name: {"like": pattern} for name, pattern in ids.items()}
    if differing:
        options = zip(*differing.values(), strict=True)
        vary[_DRAWN] = {"one_of": [dict(zip(differing, each, strict=True)) for each in options]}
    return {**shared, "vary": vary} if vary else dict(shared)


def _shared(values: list[Any], name: str, differing: dict[str, list[Any]]) -> Any:
    """What they have in common, with an expression for each part that they do not."""
    first = values[0]
    if all(canonical(each) == canonical(first) for each in values):
        return first
    if name == "rows":
        tables = dict.fromkeys(table for each in values for table in each)
        return {
            t: _shared([each.get(t, []) for each in values], f"{t}_rows", differing) for t in tables
        }
    if all(isinstance(each, dict) and each.keys() == first.keys() for each in values):
        return {key: _shared([each[key] for each in values], key, differing) for key in first}
    if name != "facts" and all(_same_list(first, each) for each in values):
        return [_shared(list(each), name, differing) for each in zip(*values, strict=True)]
    # An amount that is always the order's total stays so.
    known = (known for known, each in differing.items() if canonical(each) == canonical(values))
    name = next(known, None) or _new_name(name, [*differing, *dir(dict)])
    differing[name] = values
    return f"{{{{ {_DRAWN}.{name} }}}}"


def _same_list(one: Any, other: Any) -> bool:
    def tools(items: list[Any]) -> list[Any]:
        return [item.get("tool") if isinstance(item, dict) else None for item in items]

    return isinstance(one, list) and isinstance(other, list) and tools(one) == tools(other)


def _new_name(wanted: str, taken: list[str]) -> str:
    stem = re.sub(r"^[\d_]+", "", snake_case(wanted).encode("ascii", "ignore").decode()) or "value"
    names = (f"{stem}_{number}" if number > 1 else stem for number in range(1, 10_000))
    return next(name for name in names if name not in taken)


def _drawn_ids(task: Document, tables: Tables, patterns: dict[str, str]) -> dict[str, str]:
    """By id, the name that stands for it. `patterns` gains each new name."""
    names: dict[str, str] = {}
    named = json.dumps([task["request"], task["reference"]["calls"]])
    for table, rows in task["rows"].items():
        for value in (row.get(key) for key in tables.single_key(table) for row in rows):
            if isinstance(value, str) and _ID.fullmatch(value) and value in named:
                rest = _token(value).sub(
                    "", json.dumps([v for _, v in leaves(task)], ensure_ascii=False)
                )
                # A user who left out the prefix would then name another order.
                if max(re.findall(r"\d+", value), key=len) in rest or value in _keys(task):
                    continue
                pattern = re.sub(r"\d", "#", value.replace("#", r"\#"))
                others = [name for name, each in patterns.items() if each != pattern]
                name = _new_name(f"{singular(table)}_id", [*names.values(), *others])
                names[value], patterns[name] = name, pattern
    return names


def _keys(task: Document) -> list[str]:
    return re.findall(r'"([^"]*)": ', json.dumps(task))


def _token(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?<!\w-){re.escape(text)}(?![^\W_]|-\w)")


def _with_expressions(task: Document, ids: dict[str, str]) -> Document:
    """What a user wrote stays text, even if it looks like an expression."""

    def written(value: str) -> str:
        if not (_JINJA.search(value) or any(each in value for each in ids)):
            return value
        value = value.replace("{", "{{ '{' }}")
        for text, name in ids.items():
            value = _token(text).sub(f"{{{{ {name} }}}}", value)
        return value

    return with_texts(task, written)
