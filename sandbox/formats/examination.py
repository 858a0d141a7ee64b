"""From a finished conversation and its effects to evidence with only the rubrics left open."""

from typing import Any

from sandbox.errors import SandboxError
from sandbox.formats.native.reference import requirement
from sandbox.formats.thinkingbox.effects import compare
from sandbox.grading.diff import diff
from sandbox.grading.evidence import Branch, Evidence, rubric_branches
from sandbox.grading.rules import States
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import TaskCheck, TaskSpec
from sandbox.text import parse_json, shorten
from sandbox.trace import Trace


def prepare(pool: SandboxPool, task: TaskSpec) -> None:
    """A broken task shows here, before any model is paid."""
    if not task.check:
        requirement(pool, task)


def examine(
    pool: SandboxPool, task: TaskSpec, trace: Trace, effects: dict[str, str], init: dict[str, Any]
) -> Evidence:
    """Compare the states and run the check, leaving only the rubrics open."""
    try:
        reports = {name: parse_json(text) for name, text in effects.items()}
    except ValueError as error:
        raise SandboxError(f"the server's state is not JSON: {shorten(str(error))}") from None
    if task.check:
        branches = _run_check(pool, task, task.check, trace, effects, init)
        if (found := compare(reports)) is None:
            return Evidence(trace=trace, branches=branches)
        # A check that can still pass does not count these differences, so neither do we.
        counted = all(branch.outcome != "pass" for branch in branches)
        states, rules, differences = found.states, found.rules, found.differences if counted else []
    else:
        goal, actual = requirement(pool, task), reports[task.domain.name]["result_db_state"]
        states = States.model_construct(start=goal.start, required=goal.required, actual=actual)
        rules, differences = goal.rules, diff(states, goal.rules)
        branches = _own_check(trace, bool(differences), task.rubrics)
    return Evidence(
        trace=trace, states=states, rules=rules, differences=tuple(differences), branches=branches
    )


def _own_check(trace: Trace, state_is_wrong: bool, rubrics: tuple[str, ...]) -> tuple[Branch, ...]:
    if state_is_wrong or not trace.replies:
        reason = "" if state_is_wrong else "The agent never answered the user."
        return (Branch(outcome="fail", reason=reason),)
    # The whole of what was said: the last message is often only a goodbye.
    return rubric_branches(rubrics, "\n\n".join(trace.replies))


def _response(trace: Trace) -> str:
    """What a foreign check takes as the reply."""
    texts = [step.text for step in trace.steps if step.role == "agent" and step.text]
    return texts[-1] if texts else ""


def _is_foreign(evidence: Evidence) -> bool:
    # Our format has rules for every table; a foreign one, only for those that differ.
    return all(rule.foreign for rule in evidence.rules.values())


def compare_again(evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
    """Apply today's diff to stored states. A foreign suite's own check is not ours to change."""
    if evidence.states is None or _is_foreign(evidence):
        return evidence
    differences = tuple(diff(evidence.states, evidence.rules))
    branches = _own_check(evidence.trace, bool(differences), rubrics)
    return evidence.model_copy(update={"differences": differences, "branches": branches})


def accept_state(evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
    """The evidence as it would be had the state been right, which leaves the rubrics to answer."""
    if _is_foreign(evidence):
        branches = rubric_branches(rubrics, _response(evidence.trace))
    else:
        branches = _own_check(evidence.trace, False, rubrics)
    return evidence.model_copy(update={"differences": (), "branches": branches})


def _run_check(
    pool: SandboxPool,
    task: TaskSpec,
    check: TaskCheck,
    trace: Trace,
    effects: dict[str, str],
    init: dict[str, Any],
) -> tuple[Branch, ...]:
    calls = [(s.answers.name, s.answers.parsed() or {}, s.text) for s in trace.results if s.answers]
    trial = {
        "query": task.request,
        "response": _response(trace),
        "calls": calls,
        "effects": effects,
        "init_result": init,
    }
    params = {**trial, "source": check.source, "function": check.function}
    return tuple(map(Branch.model_validate, pool.ask(check.program, "check", params)["branches"]))
