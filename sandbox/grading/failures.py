"""Describes how a failed trial failed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sandbox.grading.diff import Difference, DifferenceKind
from sandbox.grading.evidence import Evidence
from sandbox.text import json_or_text
from sandbox.trace import Step


class Signature(StrEnum):
    TOOL_USAGE = "tool_usage"
    NO_ACTION = "no_state_change"
    WRONG_UPDATE = "wrong_state_update"
    INCOMPLETE = "incomplete_resolution"


@dataclass(frozen=True)
class FailureProfile:
    kinds: frozenset[DifferenceKind]
    silent: bool
    signature: Signature
    # Tools that answered with an error, and `table.field` for each difference.
    tools: tuple[str, ...]
    fields: tuple[str, ...]


def describe_failure(evidence: Evidence) -> FailureProfile | None:
    """None where the states were not kept, since nothing can then be said."""
    if evidence.states is None:
        return None
    results = evidence.trace.results
    kinds = frozenset(each.kind for each in evidence.differences)
    changed = evidence.states.actual != evidence.states.start
    if _never_recovered(results):
        signature = Signature.TOOL_USAGE
    elif not changed and kinds:
        signature = Signature.NO_ACTION
    elif kinds - {DifferenceKind.MISSING_EFFECT}:
        signature = Signature.WRONG_UPDATE
    else:
        signature = Signature.INCOMPLETE
    return FailureProfile(
        kinds=kinds,
        silent=evidence.trace.ending.clean and changed and not (results and results[-1].failed),
        signature=signature,
        tools=tuple(
            sorted({step.answers.name for step in results if step.failed and step.answers})
        ),
        fields=tuple(sorted(set(map(_field, evidence.differences)))),
    )


def _field(difference: Difference) -> str:
    if difference.check:
        return f"check: {difference.check}"
    return f"{difference.table}.{difference.field or '(row)'}"


def _never_recovered(results: list[Step]) -> bool:
    """Some tool's last answer was an error, or the agent gave up on an empty look-up."""
    last_answers = {step.answers.name: step for step in results if step.answers}
    if any(step.failed for step in last_answers.values()):
        return True
    return bool(results) and _empty(json_or_text(results[-1].text))


def _empty(value: Any) -> bool:
    if isinstance(value, dict):
        return [] in value.values() and not any(value.values())
    return value == []
