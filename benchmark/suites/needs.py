"""Which passages and records bear on a task or a trial, as pure functions."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sandbox.formats.material import Passage, ReferenceRun
from sandbox.grading.diff import row_name
from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import Row, State, TableRules
from sandbox.guest.excerpt import CODE, MAX_DETAILS
from sandbox.text import leaves, parse_json
from sandbox.trace import Step

# A table, and a row's position in it.
RowPlace = tuple[str, int]
_NOT_WORDS = re.compile(r"\\+[nrt]|[\W_]")


def passages_in(results: Iterable[Step], handbook: Sequence[Passage]) -> list[Passage]:
    """Those that these tool results quote whole, in the order of their first appearance."""
    if not handbook:
        return []
    quoted = _NOT_WORDS.sub("", " ".join(_unescaped(step.text) for step in results))
    texts = {each: _NOT_WORDS.sub("", each.text) for each in handbook}
    places = {each: quoted.find(text) for each, text in texts.items() if text}
    return sorted((each for each, at in places.items() if at >= 0), key=places.__getitem__)


def _unescaped(result: str) -> str:
    try:
        return json.dumps(parse_json(result), ensure_ascii=False)
    except ValueError:
        return result


def needed_passages(run: ReferenceRun, handbook: Sequence[Passage]) -> list[Passage]:
    """What the task names, or else what its reference looked up."""
    if run.needs is not None:
        return [each for name in run.needs for each in handbook if each.name == name]
    return passages_in(run.results, handbook)


def needed_ids(run: ReferenceRun) -> list[str]:
    """Of the starting rows that the reference's calls name."""
    links = RowLinks(run.start, run.rules)
    return list(dict.fromkeys(map(links.id_of, _named_by_calls(run, links))))


def _named_by_calls(run: ReferenceRun, links: "RowLinks") -> list[RowPlace]:
    calls = (step.answers.parsed() or {} for step in run.results if step.answers)
    return list(dict.fromkeys(place for call in calls for place in links.named_in(call)))


def records_around(run: ReferenceRun, evidence: Evidence, story: str = "") -> dict[RowPlace, bool]:
    """The starting rows that the diff, the reference's calls or the user's `story` name.

    Each is true if it is in the diff itself. Then come the rows that those point to, their details
    (the rows that point back), and what all of these point to.
    """
    links = RowLinks(run.start, run.rules | evidence.rules)
    differing: list[RowPlace] = []
    near: list[RowPlace] = []
    later = (evidence.states.required, evidence.states.actual) if evidence.states else ()
    keys = defaultdict(set)
    for difference in evidence.differences:
        keys[difference.table].add(difference.key)
        if difference.field is None:
            for row in (difference.start, difference.required, difference.actual):
                near += links.targets(difference.table, row) if isinstance(row, dict) else ()
    for table, wanted in keys.items():
        differing += ((table, at) for at, _ in links.keyed(run.start, table, wanted))
        for state in later:
            rows = (row for _, row in links.keyed(state, table, wanted))
            near += (place for row in rows for place in links.targets(table, row))
    near += (each for place in differing for each in links.pointed_to(place))
    found = dict.fromkeys([*differing, *near, *_named_by_calls(run, links), *links.named_in(story)])
    for step in (links.details, links.pointed_to):
        found |= dict.fromkeys([each for place in found for each in step(place)])
    changed = set(differing)
    return {place: place in changed for place in found}


class RowLinks:
    """Follows declared references, and elsewhere any value that is, or mentions, some row's id."""

    def __init__(self, start: State, rules: dict[str, TableRules]) -> None:
        self._start, self._rules = start, rules
        self._by_id: dict[str, list[RowPlace]] = defaultdict(list)
        for table, rows in start.items():
            if column := self._id_column(table, rows):
                for at, row in enumerate(rows):
                    self._by_id[str(row.get(column))].append((table, at))

    def id_of(self, place: RowPlace) -> str:
        table, at = place
        return str(self._start[table][at].get(self._id_column(table, self._start[table]) or ""))

    def _rule(self, table: str) -> TableRules:
        return self._rules.get(table) or TableRules(inferred=True)

    def _id_column(self, table: str, rows: list[Row]) -> str | None:
        if len(key := self._rule(table).key) == 1:
            return key[0]
        if key or not rows or not rows[0]:
            return None
        column = "id" if "id" in rows[0] else next(iter(rows[0]))
        return column if len({str(row.get(column)) for row in rows}) == len(rows) else None

    def keyed(self, state: State, table: str, keys: set[str]) -> Iterator[tuple[int, Row]]:
        """The rows that have one of these keys, as a `Difference` spells them."""
        rows = state.get(table, [])
        columns = self._rule(table).key or tuple(filter(None, [self._id_column(table, rows)]))
        for at, row in enumerate(rows):
            if columns and row_name(row, columns) in keys:
                yield at, row

    def named_in(self, value: Any, column: str = "") -> Iterator[RowPlace]:
        for name, each in leaves(value, column):
            if isinstance(each, int | str) and str(each).isdigit():
                yield from self._numbered(str(each), name.lower())
            elif isinstance(each, str):
                for id in dict.fromkeys([each, *CODE.findall(each)]):
                    yield from self._by_id.get(id, ())[:MAX_DETAILS]

    def _numbered(self, id: str, column: str) -> list[RowPlace]:
        """Many tables have a row 1, so a number needs a column that says whose id it is."""
        if not column.endswith(("id", "ids")):
            return []
        places, stem = self._by_id.get(id, []), column.rpartition("id")[0].strip("_")
        named = [table for table in self._start if stem and stem in table.lower()]
        if named:
            return [place for place in places if place[0] in named]
        return places if len(places) == 1 else []

    def targets(self, table: str, row: Row) -> Iterator[RowPlace]:
        declared = self._rule(table).references
        for column, value in row.items():
            if column in declared:
                places = self._by_id.get(str(value), ())
                yield from (place for place in places if place[0] == declared[column])
            else:
                yield from self.named_in(value, column)

    def pointed_to(self, place: RowPlace) -> Iterator[RowPlace]:
        return self.targets(place[0], self._start[place[0]][place[1]])

    @functools.cached_property
    def _pointing(self) -> dict[RowPlace, dict[str, list[RowPlace]]]:
        found: dict[RowPlace, dict[str, list[RowPlace]]] = defaultdict(lambda: defaultdict(list))
        for table, rows in self._start.items():
            for at, row in enumerate(rows):
                for target in set(self.targets(table, row)):
                    found[target][table].append((table, at))
        return found

    def details(self, place: RowPlace) -> Iterator[RowPlace]:
        for places in self._pointing[place].values():
            yield from places if len(places) <= MAX_DETAILS else ()
