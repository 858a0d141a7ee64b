"""A gate's decision for people and for a team's CI."""

import re
from typing import Any
from xml.etree import ElementTree

from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.statistics import Scope
from benchmark.scoring.wording import NONE, counted, dollars, percent, points
from leaderboard.gate.decision import CONSISTENCY, ERROR_RATE, SUCCESS, GateCheck, GateDecision
from sandbox.text import printable

HEADINGS = ("Check", "Tasks", "Seen", "Bound", "Threshold", "Answer")
MEANINGS = {
    SUCCESS: "The share of trials that pass.",
    CONSISTENCY: "The share of tasks that pass every trial, or as many as you ask for.",
    ERROR_RATE: "The share of trials that broke before they could be graded.",
}
_MAX_REASONS = 3
_NO_MARGIN = " That no drop is shown does not rule one out; --margin does."


def summary(decision: GateDecision) -> str:
    return " ".join(
        [f"{decision.campaign}: {decision.answer}.", *reasons(decision), basis(decision)]
    )


def basis(decision: GateDecision) -> str:
    gaps = [f"{decision.pending:,} pending"] * bool(decision.pending)
    gaps += [f"{decision.missing:,} more missing"] * bool(decision.missing)
    gaps += [f"{counted(decision.retired_tasks, 'retired task')} left out"] * bool(
        decision.retired_tasks
    )
    aside = f" ({', '.join(gaps)})" if gaps else ""
    return (
        f"From {decision.trials:,} trials{aside}, with one-sided "
        f"{decision.confidence * 100:g}% bounds that speak of {Scope(decision.scope).words}."
    ) + _NO_MARGIN * any(c.bound is None and c.answer is GateAnswer.MET for c in decision.checks)


def reasons(decision: GateDecision) -> list[str]:
    """Why the gate is not met: a sentence for each check that decides it."""
    found = [_reason(check) for check in decision.deciding[:_MAX_REASONS]]
    if more := decision.deciding[_MAX_REASONS:]:
        found.append(f"It also turns on {counted(len(more), 'more check')}.")
    return found


def _reason(check: GateCheck) -> str:
    if check.baseline:
        return _baseline_reason(check)
    what = check.name + ("" if check.domain is None else f" in {check.domain or 'no domain'}")
    threshold = f"the threshold of {check.threshold * 100:g}%"
    if check.reviews_decide:
        return (
            f"Reviews decide {what}: its bound is {percent(check.bound)} if the pending trials all "
            f"fail and {percent(check.bound_if_pending_pass)} if all pass, against {threshold}."
        )
    if check.answer is GateAnswer.NOT_MET:
        end, side = ("least", "above") if check.name == ERROR_RATE else ("most", "below")
        return f"The {what} is at {end} {percent(check.opposite_bound)}, {side} {threshold}."
    low, high = map(percent, sorted([check.bound or 0, check.opposite_bound or 0]))
    return f"The {what} lies between {low} and {high}, on either side of {threshold}."


def _baseline_reason(check: GateCheck) -> str:
    if check.reviews_decide:
        return f"Reviews of the pending trials decide whether there is {check.label}."
    if check.bound is None:
        return f"pass@1 is shown to have dropped from {check.baseline}."
    change, margin = f"The change in pass@1 from {check.baseline}", points(check.threshold)
    if check.answer is GateAnswer.NOT_MET:
        return f"{change} is at best {points(check.opposite_bound)} points, below {margin}."
    low, high = points(check.bound), points(check.opposite_bound)
    return f"{change} lies between {low} and {high} points, on either side of {margin}."


def answer_of(check: GateCheck) -> str:
    if check.answer is not GateAnswer.UNSURE:
        return str(check.answer)
    if check.reviews_decide:
        return f"{check.answer}: reviews decide it"
    if check.baseline:
        return f"{check.answer}: such a drop is not ruled out"
    if check.trials_needed is None:
        return f"{check.answer}: no number of trials can show this"
    tasks = f" on {check.tasks_needed:,} new tasks" if check.tasks_needed else ""
    cost = (
        "of unknown cost"
        if check.cost_needed_usd is None
        else f"about {dollars(check.cost_needed_usd)}"
    )
    return f"{check.answer}: needs {check.trials_needed:,} more clean trials{tasks}, {cost}"


def rows(decision: GateDecision) -> list[tuple[str, ...]]:
    def row(check: GateCheck) -> tuple[str, ...]:
        if check.bound is None:
            figures = (f"{(check.value or 0) * 100:+.1f} points", NONE, NONE)
        elif check.baseline:
            bound = f"≥ {points(check.bound)}"
            if check.answer is GateAnswer.NOT_MET:
                bound = f"≤ {points(check.opposite_bound)}"
            figures = (f"{points(check.value)} points", bound, f"≥ {points(check.threshold)}")
        else:
            sign, opposite = "≤≥" if check.name == ERROR_RATE else "≥≤"
            bound = f"{sign} {percent(check.bound)}"
            if check.answer is GateAnswer.NOT_MET:
                bound = f"{opposite} {percent(check.opposite_bound)}"
            elif check.bound_if_pending_pass is not None:
                bound += f" to {percent(check.bound_if_pending_pass)}"
            figures = (
                percent(check.value),
                bound,
                f"{sign} {check.threshold * 100:g}%",
            )
        return (
            check.label,
            "all" if check.domain is None else check.domain,
            *figures,
            answer_of(check),
        )

    return [row(check) for check in decision.checks]


def for_page(decision: GateDecision) -> dict[str, Any]:
    """What leaderboard/_gate_answer.html shows."""
    checks = [
        (check in decision.deciding, list(zip(HEADINGS, cells, strict=True)))
        for check, cells in zip(decision.checks, rows(decision), strict=True)
    ]
    told = {"reasons": reasons(decision), "basis": basis(decision)}
    return {"decision": decision, "headings": HEADINGS, "checks": checks, **told}


def markdown(decision: GateDecision) -> str:
    def line(cells: tuple[str, ...]) -> str:
        plain = (re.sub(r"([\\|`*_\[\]<>])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(plain)} |"

    table = [line(HEADINGS), line(("---",) * len(HEADINGS)), *map(line, rows(decision))]
    return "\n\n".join([f"**{summary(decision)}**", "\n".join(table), *decision.warnings])


def junit(decision: GateDecision) -> str:
    """Fails exactly when the gate is not met. An unsure domain that decides nothing is skipped."""
    suite = ElementTree.Element("testsuite", name=f"twentyfold gate {decision.campaign}")
    properties = ElementTree.SubElement(suite, "properties")
    restarts = str(decision.discarded_attempts)
    ElementTree.SubElement(properties, "property", name="discarded_attempts", value=restarts)
    cases = [("gate", decision.answer, True, summary(decision))]
    for check, cells in zip(decision.checks, rows(decision), strict=True):
        binding = check.domain is None or check in decision.deciding
        told = ", ".join(
            f"{name}: {cell}" for name, cell in zip(HEADINGS[2:], cells[2:], strict=True)
        )
        # A CI follows a test by its name, so this is `name` and not `label`.
        told = told if check.label == check.name else f"Check: {check.label}, {told}"
        cases.append((f"{check.name} ({cells[1]})", check.answer, binding, told))
    for name, answer, binding, message in cases:
        case = ElementTree.SubElement(
            suite, "testcase", classname=decision.campaign, name=printable(name)
        )
        if answer is not GateAnswer.MET:
            ElementTree.SubElement(case, "failure" if binding else "skipped", message=message)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(decision.warnings)
    for name, tag in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(name, str(len(suite.findall(tag))))
    return ElementTree.tostring(suite, "unicode")
