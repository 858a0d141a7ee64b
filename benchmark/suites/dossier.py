"""All that is known of a task, arranged around one trial of it for a page or the API.

Nothing here checks who is asking: pass only a task or a trial that `benchmark.access` gave.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator

from benchmark.models import Task, TrialCheck
from benchmark.suites import material, needs, registry
from benchmark.trials.presentation import nearest_alternative
from sandbox.errors import InputError
from sandbox.formats import FORMATS
from sandbox.formats.material import Passage
from sandbox.formats.native.terms import terms_of
from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import Row
from sandbox.search.index import TextIndex
from sandbox.trace import Call, Step

# The parts of a page's query string that a dossier reads.
PARAMETERS = ("find", "table", "rows")
FIRST_PASSAGES = 5
NEAR_ROWS, PAGE_ROWS = 25, 50
POLICY_HITS = 5


def is_nested(value: Any) -> bool:
    """Whether it is a record, or a list that holds one."""
    members = value if isinstance(value, list) else [value]
    return any(isinstance(each, dict) and each for each in members)


@dataclass(frozen=True)
class ListedPassage:
    passage: Passage
    found_by_reference: bool
    # None where there is no conversation to tell by.
    seen_by_agent: bool | None


@dataclass(frozen=True)
class TableRows:
    table: str
    rows: list[Row]
    # None where the table's size is unknown.
    total: int | None
    # The positions in `rows` of those that are in the diff.
    differing: frozenset[int] = frozenset()

    @functools.cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def is_flat(self) -> bool:
        """Whether every row has every column, and a plain value in it, as a grid needs."""
        return all(
            len(row) == len(self.columns) and not any(map(is_nested, row.values()))
            for row in self.rows
        )

    @property
    def lines(self) -> list[tuple[bool, list[Any], Row]]:
        return [
            (at in self.differing, [row[name] for name in self.columns if name in row], row)
            for at, row in enumerate(self.rows)
        ]


class Dossier:
    """Of a trial, given its evidence. Else of the task, and if that varies, of a case's sample."""

    def __init__(
        self, task: Task, evidence: Evidence | None = None, asked: Mapping[str, Any] | None = None
    ) -> None:
        self._asked = asked or {}
        if evidence:
            known = material.of_trial(task, evidence)
        else:
            case = self._asked.get("case", "")
            known = material.of(task, case if case in task.cases else "")
        self._material, self._evidence = known, evidence or Evidence()
        self.request, self.facts, self.rubrics = known.request, known.facts, known.rubrics
        self.policy = known.policy or self._evidence.briefing.system
        self.notes, self.variant = known.notes, known.variant
        # A trial of a varied task keeps its reference's calls, and not what they answered.
        self.is_drawn = bool(evidence and evidence.variant)
        self.has_results = bool(known.run.results) and not self.is_drawn
        self.handbook_size = len(known.handbook)
        self.query = self._asked.get("find", "").strip()[:500]
        calls = tuple(Step(role="tool", answers=call) for call in known.reference or ())
        self.reference = known.run.results if self.has_results else calls
        start = {} if self.is_drawn else known.run.start
        self.excerpted = {} if self.is_drawn else known.run.excerpted
        # Where a server draws ids or reads the clock, the trial's own start is the true one.
        if evidence and evidence.states:
            start, self.excerpted = evidence.states.start, evidence.excerpted
        self._run = known.run.model_copy(update={"start": start, "results": self.reference})
        self._task = task
        format = FORMATS.get(self._evidence.suite_format or task.suite.format)
        # Every table may then be an excerpt, of a size that is unknown.
        self.partial = bool(format and format.keeps_named_rows)

    @property
    def is_empty(self) -> bool:
        return not (self.policy or self.handbook_size or self.facts or self.reference)

    @functools.cached_property
    def alternative(self) -> tuple[int, tuple[Call, ...]] | None:
        """The number and the calls of the alternative that the diff is against, if it is."""
        if not (number := nearest_alternative(self._evidence)):
            return None
        replayed = TrialCheck.objects.filter(trial__task=self._task).exclude(task=None).last()
        task, variant = (replayed and replayed.task) or self._task, self._evidence.variant
        try:
            written = registry.files_of(task.suite).tasks[task.name]
            found = terms_of(written.drawn(variant) if variant else written).alternatives
            return number, tuple(call.as_call() for call in found[number - 1].calls)
        except (InputError, LookupError):
            return None

    @functools.cached_property
    def policy_hits(self) -> list[Passage]:
        """The policy's paragraphs that match the search, the best first."""
        if not self.query:
            return []
        title, found = "", []
        for paragraph in re.split(r"\n\s*\n(?![-*\s])|\n(?=#)", self.policy.strip()):
            if paragraph.startswith("#"):
                heading, _, paragraph = paragraph.partition("\n")
                title = heading.strip("# \r")
            if paragraph.strip():
                found.append(Passage(source="policy", title=title, text=paragraph))
        hits = TextIndex((each.title, each.text) for each in found).search(self.query)
        return [found[at] for at, _ in hits[:POLICY_HITS]]

    @functools.cached_property
    def needed(self) -> list[Passage]:
        return needs.needed_passages(self._material.run, self._material.handbook)

    @functools.cached_property
    def passages(self) -> list[ListedPassage]:
        """The search's hits. Without one: what the task needs, then by fit to the request."""
        if not (handbook := self._material.handbook):
            return []
        index = TextIndex((each.title, each.text) for each in handbook)
        ranked = [handbook[at] for at, _ in index.search(self.query or self.request)]
        order = ranked if self.query else dict.fromkeys([*self.needed, *ranked, *handbook])
        trace = self._evidence.trace
        seen = needs.passages_in(trace.results, handbook)
        found = needs.passages_in(self._material.run.results, handbook)
        return [
            ListedPassage(each, each in found, each in seen if trace.steps else None)
            for each in order
        ]

    @property
    def first_passages(self) -> list[ListedPassage]:
        return self.passages if self.query else self.passages[: len(self.needed) or FIRST_PASSAGES]

    @property
    def other_passages(self) -> list[ListedPassage]:
        return self.passages[len(self.first_passages) :]

    @functools.cached_property
    def near(self) -> list[TableRows]:
        by_table: dict[str, list[tuple[int, bool]]] = {}
        story = f"{self.request} {self.facts}"
        for (table, at), differs in needs.records_around(self._run, self._evidence, story).items():
            by_table.setdefault(table, []).append((at, differs))
        start = self._run.start
        return [
            TableRows(
                table,
                [start[table][at] for at, _ in places[:NEAR_ROWS]],
                self._size(table),
                frozenset(number for number, (_, differs) in enumerate(places) if differs),
            )
            for table, places in by_table.items()
        ]

    @property
    def table_sizes(self) -> list[tuple[str, int]]:
        start = self._run.start
        return sorted((table, self._size(table) or len(start[table])) for table in start)

    def _size(self, table: str) -> int | None:
        return None if self.partial else self.excerpted.get(table, len(self._run.start[table]))

    @functools.cached_property
    def opened(self) -> tuple[TableRows, Page] | None:
        """One page of the table that was asked for."""
        if (rows := self._run.start.get(table := self._asked.get("table", ""))) is None:
            return None
        page = Paginator(rows, PAGE_ROWS).get_page(self._asked.get("rows"))
        return TableRows(table, list(page), self._size(table)), page

    def document(self) -> dict[str, Any]:
        return {
            "request": self.request,
            "facts": self.facts,
            "variant": self.variant and self.variant.model_dump(include={"case", "values"}),
            "policy": "\n\n".join(filter(None, (self.policy.strip(), self.notes))),
            "handbook": [
                each.passage.model_dump()
                | {
                    "found_by_reference": each.found_by_reference,
                    "seen_by_agent": each.seen_by_agent,
                }
                for each in self.passages
            ],
            **({"policy_hits": [e.model_dump() for e in self.policy_hits]} if self.query else {}),
            "records": {each.table: each.rows for each in self.near},
            "tables": self._run.start,
            **({"excerpted": self.excerpted} if self.excerpted else {}),
            "reference": [
                {
                    "tool": step.answers.name,
                    "arguments": step.answers.parsed(),
                    "result": step.text if self.has_results else None,
                    **({"by_user": True} if step.users_own else {}),
                }
                for step in self.reference
                if step.answers
            ],
            **({"excerpts_only": True} if self.partial else {}),
            **({"alternative": _as_document(*self.alternative)} if self.alternative else {}),
        }


def _as_document(number: int, calls: tuple[Call, ...]) -> dict[str, Any]:
    return {"number": number, "calls": [{"tool": c.name, "arguments": c.parsed()} for c in calls]}
