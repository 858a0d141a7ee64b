"""A trial's evidence, arranged for a page."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sandbox.grading.diff import Difference, row_name
from sandbox.grading.evidence import Evidence, Judgement, RubricQuestion
from sandbox.grading.rules import OUTSIDE, Row
from sandbox.trace import Ending

ENDINGS = {
    Ending.DONE: "The agent said that it was done.",
    Ending.END_TOOL: "The agent called a tool that ends the conversation.",
    Ending.USER_LEFT: "The user ended the conversation.",
}


@dataclass(frozen=True)
class DiffLine:
    """One field. Each cell is a list that holds its value, or is empty where there is none."""

    field: str
    cells: tuple[list[Any], ...]
    kind: str = ""
    # The position in `Evidence.differences`, where this field is a difference of its own.
    number: int | None = None
    # The values that would have passed, in words.
    allowed: str = ""


@dataclass(frozen=True)
class DiffBlock:
    """One row of a table. `kind` and `number` are set when the whole row is the difference."""

    table: str
    key: str
    lines: list[DiffLine]
    kind: str = ""
    number: int | None = None
    # The name of the SQL check that returned this row.
    check: str = ""
    alternative: int = 0
    # The call that broke it, if it is an `always` check.
    call: int = 0
    tool: str = ""

    @property
    def noun(self) -> str:
        return "call" if self.table.startswith(OUTSIDE) else "row"


def nearest_alternative(evidence: Evidence) -> int:
    """The number of the alternative that the diff is against, or 0 for the reference."""
    return max((each.alternative for each in evidence.differences), default=0)


def diff_blocks(evidence: Evidence) -> list[DiffBlock]:
    def place(entry: tuple[int, Difference]) -> tuple[str, str, int | None]:
        number, difference = entry
        return difference.table, difference.key, number if difference.field is None else None

    blocks = []
    alternative = nearest_alternative(evidence)
    for (table, key, whole), entries in groupby(enumerate(evidence.differences), place):
        if whole is None:
            stored = _versions(evidence, table, key)
            lines = [
                DiffLine(str(d.field), _cells(d, stored), d.kind.label, number, d.allowed)
                for number, d in entries
            ]
            blocks.append(DiffBlock(table, key, lines, alternative=alternative))
            continue
        difference = evidence.differences[whole]
        versions = (difference.start, difference.required, difference.actual)
        rows = [row if isinstance(row, dict) else {} for row in versions]
        lines = [
            DiffLine(field, tuple([row[field]] if field in row else [] for row in rows))
            for field in rows[1] | rows[2] | rows[0]
        ]
        of_check = difference.check, alternative, difference.call, difference.tool
        blocks.append(DiffBlock(table, key, lines, difference.kind.label, whole, *of_check))
    return blocks


def _versions(evidence: Evidence, table: str, key: str) -> list[Row | None]:
    """The row as it started, as it is required and as it is, where its key tells which it is."""
    states, rule = evidence.states, evidence.rules.get(table)
    if not (states and rule and rule.key):
        return [None] * 3
    return [
        next((row for row in rows if row_name(row, rule.key) == key), None)
        for rows in (each.get(table, ()) for each in (states.start, states.required, states.actual))
    ]


def _cells(difference: Difference, rows: list[Row | None]) -> tuple[list[Any], ...]:
    """A difference says None both of a null and of a field that is not there."""
    values = (difference.start, difference.required, difference.actual)
    found = [row is not None and difference.field in row for row in rows]
    return tuple(
        [] if value is None and any(found) and not there and (row or not at) else [value]
        for at, (value, row, there) in enumerate(zip(values, rows, found, strict=True))
    )


def questions_of(evidence: Evidence) -> list[RubricQuestion]:
    asked = (question for conclusion in evidence.conclusions for question, _ in conclusion.given)
    return list(dict.fromkeys([*asked, *(each.question for each in evidence.judgements)]))


def rubric_entries(evidence: Evidence) -> list[tuple[RubricQuestion, list[Judgement]]]:
    return [
        (question, [each for each in evidence.judgements if each.question == question])
        for question in questions_of(evidence)
    ]


def ending_of(evidence: Evidence) -> str:
    return evidence.trace.detail or ENDINGS.get(evidence.trace.ending, "")
