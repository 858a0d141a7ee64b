"""Compares a final state with each accepted one, and keeps the nearest."""

from sandbox.grading.diff import Difference, DifferenceKind, diff
from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import SCHEMA_RULES


def against_nearest(evidence: Evidence) -> Evidence:
    """The evidence with the nearest state as its required one, and with its differences."""
    states, rules = evidence.states, SCHEMA_RULES | evidence.rules
    assert states is not None
    found = [] if evidence.accepted else [(states, diff(states, rules))]
    for number, accepted in enumerate(evidence.accepted):
        these = states.model_copy(update={"required": accepted.after(states.start)})
        lines = diff(these, rules, accepted)
        whose = {"alternative": number if accepted.of is None else accepted.of}
        found.append((these, [each.model_copy(update=whose) for each in lines]))
        if not lines:
            break
    states, differences = min(found, key=lambda each: _distance(each[1]))
    calls = {each.check: {"call": each.call, "tool": each.tool} for each in evidence.breaches or ()}
    violations = (
        Difference(
            kind=DifferenceKind.WRONG_VALUE, table="", key="", check=name, actual=row
        ).model_copy(update=calls.get(name))
        for name, rows in evidence.violations.items()
        for row in rows
    )
    return evidence.model_copy(
        update={"states": states, "differences": (*differences, *violations)}
    )


def _distance(differences: list[Difference]) -> int:
    """A whole row counts as two fields."""
    return sum(1 if each.field else 2 for each in differences)
