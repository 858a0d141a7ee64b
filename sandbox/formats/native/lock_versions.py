"""Finds a back end's optimistic locks, which count the writes to a row and so tell only the route.

In doubt a column stays graded, since a version may also be what a task is about.
"""

import re

from sandbox.formats.native.drawn_codes import Playthrough
from sandbox.grading.accepted import beyond
from sandbox.grading.rules import Row, Rules
from sandbox.text import leaves

LOCK_VERSION = re.compile(r"(?i)((lock|row)_?)?version(_?id)?")
_STAMP = re.compile(r"(?i)updated|modified")


def without_lock_versions(rules: Rules, run: Playthrough) -> Rules:
    sent, found = _versions_sent(run), dict(rules)
    for table, rule in rules.items():
        start, end = run.start.get(table, []), run.end.get(table, [])
        if rule.schemaless or not (
            rule.key and any(map(LOCK_VERSION.fullmatch, rule.compared(*start[:1])))
        ):
            continue
        old = {rule.key_of(row): row for row in start}
        edits = [
            (old[key], row) for _, row in beyond(end, start) if (key := rule.key_of(row)) in old
        ]
        meant = (*rule.key, *rule.references, *rule.allowed, *rule.irreversible_columns)
        locks = [
            column
            for column in filter(LOCK_VERSION.fullmatch, rule.compared(start[0]))
            if edits and column not in meant and all(_counts(column, *e, sent) for e in edits)
        ]
        found[table] = rule.model_copy(update={"ignored": (*rule.ignored, *locks)})
    return found


def _versions_sent(run: Playthrough) -> set[str]:
    sent = set()
    for call in (step.answers for step in run.results if step.answers):
        sent.update(re.findall(r"(?i)versions?[/=](\d+)", call.name))
        sent.update(str(v) for name, v in leaves(call.parsed()) if "version" in name.lower())
    return sent


def _counts(column: str, before: Row, after: Row, sent: set[str]) -> bool:
    """Whether it rose along with another change, to a number that no call chose."""
    old, new = before.get(column), after.get(column)
    if not (type(old) is int and type(new) is int and new > old):
        return False
    changed = (c for c in after if c != column and after[c] != before.get(c))
    return not all(map(_STAMP.search, changed)) and (str(old) in sent or str(new) not in sent)
