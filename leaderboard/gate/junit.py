"""A gate's answer as JUnit: a test case for the gate, for each check and for each task."""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.metrics import OutcomeCounts
from leaderboard.gate import output, wording
from leaderboard.gate.checks import CheckKind
from leaderboard.gate.decision import GateDecision
from leaderboard.gate.task_findings import LISTS
from leaderboard.gate.wording import HEADINGS
from sandbox.text import log_line, printable

_NOT_IN_XML = {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
# A CI follows a test by its class and its name, and a campaign's name may change with each build.
_TASKS = "twentyfold.tasks"


def junit(decision: GateDecision) -> str:
    """Fails exactly when the gate is not met. What is unsure and decides nothing is skipped."""
    suite = Element("testsuite", name=f"twentyfold gate {decision.campaign}")
    restarts = str(decision.discarded_attempts)
    SubElement(
        SubElement(suite, "properties"), "property", name="discarded_attempts", value=restarts
    )
    met, told = decision.answer is GateAnswer.MET, list(output.details(decision))
    ending = "" if met else "failure"
    _case(suite, decision.campaign, "gate", ending, wording.summary(decision), told * (not met))
    for check, cells in zip(decision.checks, wording.rows(decision), strict=True):
        message = ", ".join(f"{name}: {cell}" for name, cell in zip(HEADINGS, cells, strict=True))
        binding = check.domain is None or check in decision.deciding
        ending = "" if check.answer is GateAnswer.MET else "failure" if binding else "skipped"
        # Its name holds no threshold, so that it outlasts a change of one.
        name = f"{wording.name_of(check, decision)} ({cells[1]})"
        _case(suite, decision.campaign, name, ending, message)
    _tasks(suite, decision)
    aside = told * met + list(map(log_line, decision.warnings))
    SubElement(suite, "system-out").text = "\n".join(aside)
    return _written(suite)


def without_answer(said: str, failed: bool, ran: Mapping[str, OutcomeCounts]) -> str:
    """For a build that was not gated."""
    suite = Element("testsuite", name="twentyfold gate")
    _case(suite, "twentyfold", "gate", "error" if failed else "skipped", said)
    for name, counts in ran.items():
        _case(suite, _TASKS, name, "skipped", f"Not gated. {_passes(counts)}")
    return _written(suite)


def _tasks(suite: Element, decision: GateDecision) -> None:
    lists = {name: {each.task: each for each in tasks} for name, tasks in decision.tasks.items()}
    kinds, met = {check.kind for check in decision.deciding}, decision.answer is GateAnswer.MET
    changes = "failure" if CheckKind.SAME_TASKS in kinds else ""
    doubts = "failure" if kinds & {CheckKind.TASK_FALL, CheckKind.OWN_THRESHOLD} else "skipped"
    endings = dict.fromkeys(("broken", "failing", "slipped"), "" if met else "failure")
    endings |= {"doubtful": doubts, "edited": changes, "missing": changes or "skipped"}
    endings |= dict.fromkeys(("known_to_fail", "unchecked"), "skipped")
    for task in sorted({*decision.ran, *(task for each in lists.values() for task in each)}):
        counts = decision.ran.get(task, OutcomeCounts())
        found = {name: each[task] for name, each in lists.items() if task in each}
        ends = {endings.get(name, "") for name in found}
        undecided = "skipped" if "skipped" in ends or not (counts.passed or counts.slips) else ""
        said = [f"{LISTS[name]}." for name in found]
        lines = [_passes(counts)]
        for name, each in found.items():
            lines += [wording.title_of(each, name), *output.task_lines(each)]
            said += [each.failure.cause] if each.failure else each.lines[:1]
        ending = "failure" if "failure" in ends else undecided
        _case(suite, _TASKS, task, ending, " ".join(said) or lines[0], map(log_line, lines))


def _passes(counts: OutcomeCounts) -> str:
    if not counts.trials:
        return "It has no trial."
    undecided = f", with {counts.undecided:,} undecided" * bool(counts.undecided)
    return f"It passed {counts.passed:,} of {counts.planned:,}{undecided}."


def _case(
    suite: Element, group: str, name: str, ending: str, message: str, lines: Iterable[str] = ()
) -> None:
    case = SubElement(suite, "testcase", classname=log_line(group), name=log_line(name))
    text = "\n".join(lines)
    if ending:
        SubElement(case, ending, message=log_line(message)).text = text
    elif text:
        SubElement(case, "system-out").text = text


def _written(suite: Element) -> str:
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for name, tag in (counted | {"skipped": "*/skipped"}).items():
        suite.set(name, str(len(suite.findall(tag))))
    # In ASCII, so that it is the UTF-8 that it claims to be under any locale.
    text = printable(tostring(suite, "unicode")).translate(_NOT_IN_XML)
    return text.encode("ascii", "xmlcharrefreplace").decode()
