"""Finds the keys that a back end's own code or SQLite makes up, of which no schema tells.

A team cannot change its migrations for us, and the same service must get the same verdict on
either database. In doubt a key stays graded.
"""

import re
from collections.abc import Sequence
from typing import Any

from sandbox.grading.rules import State
from sandbox.suites.task import Domain
from sandbox.text import canonical
from sandbox.trace import Step

# Of the versions that are drawn. SQLite holds them without hyphens.
_DRAWN_UUID = re.compile(r"[\da-f]{12}[147][\da-f]{3}[89ab][\da-f]{15}")
_NAMES_AN_ID = re.compile(r"(^|_)(id|pk)$|[a-z]Id$")


def has_backend(domain: Domain) -> bool:
    return any(each.database and each.database.http for each in domain.servers)


def undeclared(domain: Domain, layout: dict[str, Any]) -> dict[str, Any]:
    """The tables of a back end's database of whose keys domain.yaml says nothing."""
    if not has_backend(domain):
        return {}
    said = {name for name, each in domain.tables.items() if "generated_id" in each.model_fields_set}
    return {n: table for n, table in layout.items() if not (n in said or table.get("schemaless"))}


def with_server_ids(
    layout: dict[str, Any], start: State, end: State, results: Sequence[Step]
) -> dict[str, Any]:
    """`end` is what the reference left, and `results` are its calls."""
    found = dict(layout)
    for name, table in layout.items():
        if len(key := table["key"]) != 1 or key[0] in (*table["generated"], *table["references"]):
            continue
        old = {canonical(row[key[0]]): row[key[0]] for row in start.get(name, ())}
        new = [row[key[0]] for row in end.get(name, ()) if canonical(row[key[0]]) not in old]
        counted = key == ["id"] and _counted_on(list(old.values()), new)
        if new and (_none_given(new, results) if counted else _drawn(new, start, results)):
            found[name] = table | {"generated": [*table["generated"], *key], "generated_id": True}
    return found


def _counted_on(old: list[Any], new: list[Any]) -> bool:
    """`old` may be only some rows of a large table."""
    if not (new and all(type(each) is int for each in (*old, *new))):
        return False
    in_a_row = sorted(new) == list(range(min(new), min(new) + len(new)))
    return in_a_row and (min(new) > max(old) if old else min(new) == 1)


def _none_given(numbers: list[int], results: Sequence[Step]) -> bool:
    """A number that a call names as an id may be the caller's choice."""
    given: set[str] = set()
    for call in (step.answers for step in results if step.answers):
        given.update(re.split(r"[/?=&]", call.name))
        given.update(str(v) for k, v in (call.parsed() or {}).items() if _NAMES_AN_ID.search(k))
    return not given & set(map(str, numbers))


def _drawn(values: list[Any], start: State, results: Sequence[Step]) -> bool:
    """Whether each is a UUID that no record held, and that no call gave before it was told."""
    uuids = [_bare(str(each)) for each in values]
    if not all(map(_DRAWN_UUID.fullmatch, uuids)):
        return False
    known, told = _bare(canonical(start)), ""
    for step in results:
        sent = _bare(f"{step.answers.name} {step.answers.arguments}") if step.answers else ""
        if any(each in sent and each not in told for each in uuids):
            return False
        told += _bare(step.text)
    return not any(each in known for each in uuids)


def _bare(text: str) -> str:
    return text.lower().replace("-", "")
