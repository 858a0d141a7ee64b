"""A gate's decision for people and for a team's CI."""

import re
from xml.etree import ElementTree

from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.wording import NONE, dollars, percent
from leaderboard.gate.decision import GateCheck, GateDecision
from sandbox.text import printable

HEADINGS = ("Check", "Tasks", "Seen", "Bound", "Threshold", "Answer")


def summary(decision: GateDecision) -> str:
    return f"{decision.campaign}: {decision.answer}. {basis(decision)}"


def basis(decision: GateDecision) -> str:
    about = "these tasks" if decision.scope == "these" else "tasks like these"
    return (
        f"From {decision.trials:,} trials, with one-sided "
        f"{decision.confidence * 100:g}% bounds that speak of {about}."
    )


def answer_of(check: GateCheck) -> str:
    if check.answer is not GateAnswer.UNSURE:
        return str(check.answer)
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
        else:
            sign = "≤" if "error" in check.name else "≥"
            figures = (
                percent(check.value),
                f"{sign} {percent(check.bound)}",
                f"{sign} {check.threshold * 100:g}%",
            )
        return (
            check.name,
            "all" if check.domain is None else check.domain,
            *figures,
            answer_of(check),
        )

    return [row(check) for check in decision.checks]


def markdown(decision: GateDecision) -> str:
    def line(cells: tuple[str, ...]) -> str:
        plain = (re.sub(r"([\\|`*_\[\]<>])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(plain)} |"

    table = [line(HEADINGS), line(("---",) * len(HEADINGS)), *map(line, rows(decision))]
    return "\n\n".join([f"**{summary(decision)}**", "\n".join(table), *decision.warnings])


def junit(decision: GateDecision) -> str:
    """Fails exactly when the gate is not met. A domain that is only unsure is skipped."""
    suite = ElementTree.Element("testsuite", name=f"twentyfold gate {decision.campaign}")
    properties = ElementTree.SubElement(suite, "properties")
    restarts = str(decision.discarded_attempts)
    ElementTree.SubElement(properties, "property", name="discarded_attempts", value=restarts)
    cases = [("gate", decision.answer, True, summary(decision))]
    for check, cells in zip(decision.checks, rows(decision), strict=True):
        binding = check.domain is None or check.answer is GateAnswer.NOT_MET
        told = ", ".join(
            f"{name}: {cell}" for name, cell in zip(HEADINGS[2:], cells[2:], strict=True)
        )
        cases.append((f"{cells[0]} ({cells[1]})", check.answer, binding, told))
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
