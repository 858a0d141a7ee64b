"""Grades by comparing the final state with the one that the task's reference leaves."""

import os
import sys
from pathlib import Path
from typing import Any

from sandbox.formats.base import SuiteFormat, SuiteOption, parse_effects
from sandbox.formats.material import Passage, ReferenceRun
from sandbox.formats.native import loader
from sandbox.formats.native.checks import broken_in_the_end, broken_on_the_way
from sandbox.formats.native.content import (
    changes_of,
    in_content_order,
    of_cases,
    own_parts,
    written_parts,
)
from sandbox.formats.native.excerpts import ends_of, too_many_changes
from sandbox.formats.native.free_text import require_free_wording
from sandbox.formats.native.older_evidence import completed
from sandbox.formats.native.probing import NativeProbing
from sandbox.formats.native.reference import graded_part, requirement
from sandbox.formats.native.reused_ids import allowing_reuse
from sandbox.formats.native.seeded_values import avoiding_the_seed
from sandbox.formats.native.terms import terms_of
from sandbox.formats.native.varying.template import TaskTemplate
from sandbox.grading.evidence import (
    Conclusion,
    Evidence,
    RubricQuestion,
    question_conclusions,
    with_calls,
)
from sandbox.grading.nearest import against_nearest
from sandbox.grading.rules import State, States
from sandbox.guest.state_report import SCHEMA_CHANGES
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.content import Content
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.text import printable
from sandbox.trace import Breach, Trace


class NativeFormat(SuiteFormat):
    name = loader.FORMAT
    title = "Twentyfold"
    marker = "suite.yaml"
    options = frozenset({SuiteOption.PYTHON})
    tries_references = True
    probing = NativeProbing()

    def load(self, folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
        return loader.load(folder, "" if python == os.path.abspath(sys.executable) else python)

    def for_drawing(self, pool: SandboxPool, task: TaskSpec) -> TaskSpec:
        return avoiding_the_seed(pool, task)

    def prepare(self, pool: SandboxPool, task: TaskSpec) -> None:
        requirement(pool, task)

    def handbook(self, suite: SuiteSpec, task: TaskSpec) -> tuple[Passage, ...]:
        return loader.handbook(suite.folder / task.domain.name)

    def run_reference(self, pool: SandboxPool, task: TaskSpec) -> ReferenceRun:
        goal = requirement(pool, task)
        return ReferenceRun(
            start=goal.start,
            excerpted=goal.excerpt.sizes,
            rules=goal.rules,
            results=goal.results,
            needs=terms_of(task).needs,
        )

    def content(self, task: TaskSpec) -> Content:
        content = super().content(task) | own_parts(task)
        return (
            content | written_parts(task.template)
            if isinstance(task.template, TaskTemplate)
            else content
        )

    def changes(self, pool: SandboxPool, task: TaskSpec) -> Content:
        if task.variant or not isinstance(task.template, TaskTemplate):
            return changes_of(requirement(pool, task))
        samples = map(self.for_drawing(pool, task).sample, in_content_order(task.template))
        cases = [self.changes(pool, each) for each in samples]
        return {part: of_cases([each[part] for each in cases]) for part in cases[0]}

    def try_out(self, pool: SandboxPool, *only: TaskSpec) -> None:
        for task in only or pool.suite.tasks.values():
            if isinstance(task.template, TaskTemplate):
                task.template.verify()
            reworded: set[tuple[str, str]] = set()
            for sample in self.for_drawing(pool, task).samples:
                self.prepare(pool, sample)
                require_free_wording(pool, sample, reworded)

    def examine(
        self,
        pool: SandboxPool,
        task: TaskSpec,
        trace: Trace,
        effects: dict[str, str],
        init: dict[str, Any],
    ) -> Evidence:
        report = parse_effects(effects)[task.domain.name]
        goal = requirement(pool, task)
        breaches = broken_on_the_way(trace)
        if reason := _ungradable(report, task):
            return Evidence(
                trace=trace,
                rules=goal.rules,
                breaches=(*breaches, Breach(check="", tables=report.get("overflowing", ()))),
                conclusions=(Conclusion(outcome="fail", reason=reason),),
            )
        excerpt = goal.excerpt.widened(report)
        states = States.model_construct(
            start=graded_part(excerpt.start, task),
            required=excerpt.covering(goal.required, goal.excerpt.seed),
            actual=graded_part(_spelled_like(goal.required, excerpt.end_of(report)), task),
        )
        evidence = Evidence(
            trace=trace,
            states=states,
            excerpted={
                table: size for table, size in excerpt.sizes.items() if table in states.start
            },
            rules=goal.rules,
            accepted=goal.accepted,
            violations={name: rows for name, rows in report.get("violations", {}).items() if rows}
            | {each.check: list(each.rows) for each in breaches},
            breaches=tuple(each.model_copy(update={"rows": ()}) for each in breaches) or None,
            by_others=goal.by_others if any(step.set_off for step in trace.steps) else {},
            rubrics_on_calls=tuple(map(printable, terms_of(task).rubrics_on_calls)),
        )
        evidence = allowing_reuse(pool, task, goal, against_nearest(evidence))
        if evidence.violations:
            late = broken_in_the_end(task, evidence, report, goal.unmet_at_start)
            evidence = evidence.model_copy(update={"breaches": (*(evidence.breaches or ()), *late)})
        return _concluded(evidence, task.rubrics)

    def records(self, before: dict[str, str], after: dict[str, str]) -> tuple[State, State]:
        [first], [last] = (parse_effects(each).values() for each in (before, after))
        if "unreadable" in first or "unreadable" in last:
            return {}, {}
        start, end = ends_of(first, last)
        for table in set(last.get("overflowing", ())) - set(first.get("overflowing", ())):
            end[table] = [*end[table], {"rows": "too many changed to list"}]
        return start, end

    def compare_again(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        if evidence.states is None:
            return evidence
        return _concluded(against_nearest(completed(evidence)), rubrics)

    def accept_state(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        return _concluded(evidence.model_copy(update={"differences": ()}), rubrics)


def _ungradable(report: dict[str, Any], task: TaskSpec) -> str:
    if cause := report.get("unreadable"):
        what = "a file" if report.get("in_a_file") else "the database"
        return f"The agent's calls left {what} so that it cannot be read: {cause}."
    rows = too_many_changes(report, task)
    return rows and f"The agent's calls changed {rows}, which no task may require."


def _spelled_like(required: State, actual: State) -> State:
    """To SQLite, a table or column that the agent made is the same in any case.

    Where case counts, the changes to the schema differ.
    """
    if SCHEMA_CHANGES not in actual:
        return actual

    def respelled(named: dict[str, Any], model: dict[str, Any]) -> dict[str, Any]:
        spellings = {name.lower(): name for name in model if name not in named}
        return {spellings.get(name.lower(), name): value for name, value in named.items()}

    return {
        table: [respelled(row, (required.get(table) or [{}])[0]) for row in rows]
        for table, rows in respelled(actual, required).items()
    }


def _concluded(evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
    differences, replies = evidence.differences, evidence.trace.replies
    rubrics = evidence.rubrics if evidence.variant else rubrics
    if differences or not replies:
        reason = "" if differences else "The agent never answered the user."
        conclusions: tuple[Conclusion, ...] = (Conclusion(outcome="fail", reason=reason),)
    else:
        # The whole of what was said: the last message is often only a goodbye.
        said, on_calls = "\n\n".join(replies), evidence.rubrics_on_calls
        whole = with_calls(evidence.trace) if on_calls else ""
        conclusions = question_conclusions(
            [
                RubricQuestion(rubric=r, text=whole if printable(r) in on_calls else said)
                for r in rubrics
            ]
        )
    return evidence.model_copy(update={"conclusions": conclusions})
