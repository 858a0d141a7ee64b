"""Lets the parts of a task's reward decide, and adds the diff that explains a failure."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox.formats.base import SuiteFormat, SuiteOption, parse_effects
from sandbox.formats.material import ReferenceRun
from sandbox.formats.tau2 import loader
from sandbox.formats.tau2.content import written_content
from sandbox.formats.tau2.probing import Tau2Probing
from sandbox.formats.tau2.report import KEY, USERS_OWN, WorldReport, states_of
from sandbox.formats.tau2.schema import RewardCriteria
from sandbox.grading.diff import diff
from sandbox.grading.evidence import Conclusion, Evidence, rubric_conclusions
from sandbox.grading.harm import Harm
from sandbox.grading.rules import State, TableRules
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.content import Content
from sandbox.suites.conversation import Conventions, ConversationRules
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.trace import Ending, Step, Trace

# Stored evidence holds these words, and `accept_state` knows a failed state by them.
_WRONG_STATE = "The state is not as required: "


@dataclass(frozen=True)
class ReferenceOutcome:
    report: WorldReport
    results: tuple[Step, ...]


class Tau2Format(SuiteFormat):
    name = loader.FORMAT
    title = "tau2-bench"
    marker = f"{loader.DATA}/"
    options = frozenset({SuiteOption.PYTHON})
    keeps_named_rows = True
    probing = Tau2Probing()
    conventions = Conventions(
        ConversationRules(done_comes_last=True), temperatures={"user": 0.0, "judge": 0.0}
    )

    def load(self, folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
        return loader.load(folder, python)

    def prepare(self, pool: SandboxPool, task: TaskSpec) -> None:
        reference_outcome(pool, task)

    def run_reference(self, pool: SandboxPool, task: TaskSpec) -> ReferenceRun:
        goal = reference_outcome(pool, task)
        start = states_of(goal.report, goal.report).start
        return ReferenceRun(start=start, rules=_rules(goal.report), results=goal.results)

    def examine(
        self,
        pool: SandboxPool,
        task: TaskSpec,
        trace: Trace,
        effects: dict[str, str],
        init: dict[str, Any],
    ) -> Evidence:
        assert isinstance(criteria := task.check, RewardCriteria)
        required, actual = reference_outcome(pool, task).report, _report(task, effects)
        states, rules = states_of(required, actual), _rules(required)
        wrong_state = _state_failure(criteria, required, actual)
        reason = _conduct_failure(criteria, trace, actual) or wrong_state
        return Evidence(
            trace=trace,
            states=states,
            rules=rules,
            # Where assertions decide, a state may differ from the reference's and be right.
            differences=tuple(diff(states, rules)) if wrong_state else (),
            conclusions=(Conclusion(outcome="fail", reason=reason),)
            if reason
            else _left_to_judge(trace, task.rubrics),
        )

    def content(self, task: TaskSpec) -> Content:
        return written_content(task.domain_setup["task"])

    def records(self, before: dict[str, str], after: dict[str, str]) -> tuple[State, State]:
        reports = (report for each in (before, after) for report in parse_effects(each).values())
        states = states_of(*map(WorldReport.model_validate, reports))
        return states.required, states.actual

    def compare_again(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        """Assertions that have no answer are put as they would be today."""
        if evidence.judgements or not evidence.can_pass:
            return evidence
        return evidence.model_copy(update={"conclusions": _left_to_judge(evidence.trace, rubrics)})

    def harm(self, evidence: Evidence) -> Harm:
        agents = tuple(each for each in evidence.differences if each.table != USERS_OWN)
        return super().harm(evidence.model_copy(update={"differences": agents}))

    def accept_state(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        conclusions = evidence.conclusions
        if all(each.reason.startswith(_WRONG_STATE) for each in conclusions):
            conclusions = _left_to_judge(evidence.trace, rubrics)
        return evidence.model_copy(update={"differences": (), "conclusions": conclusions})


def reference_outcome(pool: SandboxPool, task: TaskSpec) -> ReferenceOutcome:
    """From a sandbox of its own. A call that raises is passed over, as tau2-bench does."""

    def compute() -> ReferenceOutcome:
        with pool.open(task) as sandbox:
            results = tuple(sandbox.call(call.as_call()) for call in task.reference or ())
            return ReferenceOutcome(_report(task, sandbox.effects()), results)

    return pool.once(task, compute)


def _report(task: TaskSpec, effects: dict[str, str]) -> WorldReport:
    return WorldReport.model_validate(parse_effects(effects)[task.domain.name])


def _rules(report: WorldReport) -> dict[str, TableRules]:
    return dict.fromkeys(report.start, TableRules(key=(KEY,)))


def _state_failure(criteria: RewardCriteria, required: WorldReport, actual: WorldReport) -> str:
    if "ENV_ASSERTION" in criteria.reward_basis and actual.unmet_assertions:
        return f"{_WRONG_STATE}{actual.unmet_assertions[0]}."
    if criteria.compares_databases and actual.hashes != required.hashes:
        return f"{_WRONG_STATE}the database's hash differs, in which even 33 is not 33.0."
    return ""


def _conduct_failure(criteria: RewardCriteria, trace: Trace, actual: WorldReport) -> str:
    if trace.ending in (Ending.TURN_LIMIT, Ending.NO_USER):
        return f"Neither the agent nor the user ended the conversation. {trace.detail}".strip()
    if "ACTION" in criteria.reward_basis and actual.unmade_actions:
        return f"The task requires a call to {actual.unmade_actions[0]}, which was not made."
    said = [reply.lower().replace(",", "") for reply in trace.replies]
    for text in criteria.communicate_info or () if "COMMUNICATE" in criteria.reward_basis else ():
        if not any(text.lower() in reply for reply in said):
            return f"The agent never told the user {text!r}."
    return ""


def _left_to_judge(trace: Trace, rubrics: tuple[str, ...]) -> tuple[Conclusion, ...]:
    """tau2-bench shows its judge every message and every result in full, but not the calls.

    Here they are lines of JSON, so that no words of the agent's can pass for a result.
    """
    lines = (
        {"tool_returned": step.text} if step.answers else {f"{step.role}_said": step.said}
        for step in trace.steps
        if step.answers or (step.said and step.role != "harness")
    )
    return rubric_conclusions(
        rubrics, "\n".join(json.dumps(each, ensure_ascii=False) for each in lines)
    )
