"""Grades by comparing the final state with the one that the task's reference leaves."""

from pathlib import Path
from typing import Any

from sandbox.formats.base import SuiteFormat, parse_effects
from sandbox.formats.material import Passage, ReferenceRun
from sandbox.formats.native import loader
from sandbox.formats.native.probing import NativeProbing
from sandbox.formats.native.reference import requirement
from sandbox.grading.diff import Difference, diff
from sandbox.grading.evidence import Branch, Evidence, rubric_branches
from sandbox.grading.rules import States
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.trace import Trace


class NativeFormat(SuiteFormat):
    name = loader.FORMAT
    title = "Twentyfold"
    marker = "suite.yaml"
    tries_references = True
    probing = NativeProbing()

    def load(self, folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
        return loader.load(folder)

    def prepare(self, pool: SandboxPool, task: TaskSpec) -> None:
        requirement(pool, task)

    def handbook(self, suite: SuiteSpec, task: TaskSpec) -> tuple[Passage, ...]:
        return loader.handbook(suite.folder / task.domain.name)

    def run_reference(self, pool: SandboxPool, task: TaskSpec) -> ReferenceRun:
        goal = requirement(pool, task)
        return ReferenceRun(start=goal.start, rules=goal.rules, results=goal.results)

    def try_out(self, pool: SandboxPool) -> None:
        for task in pool.suite.tasks.values():
            self.prepare(pool, task)

    def examine(
        self,
        pool: SandboxPool,
        task: TaskSpec,
        trace: Trace,
        effects: dict[str, str],
        init: dict[str, Any],
    ) -> Evidence:
        actual = parse_effects(effects)[task.domain.name]["result_db_state"]
        goal = requirement(pool, task)
        states = States.model_construct(start=goal.start, required=goal.required, actual=actual)
        evidence = Evidence(trace=trace, states=states, rules=goal.rules)
        return self.compare_again(evidence, task.rubrics)

    def compare_again(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        if evidence.states is None:
            return evidence
        return _concluded(evidence, diff(evidence.states, evidence.rules), rubrics)

    def accept_state(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        return _concluded(evidence, [], rubrics)


def _concluded(
    evidence: Evidence, differences: list[Difference], rubrics: tuple[str, ...]
) -> Evidence:
    replies = evidence.trace.replies
    if differences or not replies:
        reason = "" if differences else "The agent never answered the user."
        branches: tuple[Branch, ...] = (Branch(outcome="fail", reason=reason),)
    else:
        # The whole of what was said: the last message is often only a goodbye.
        branches = rubric_branches(rubrics, "\n\n".join(replies))
    return evidence.model_copy(update={"differences": tuple(differences), "branches": branches})
