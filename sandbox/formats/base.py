"""What a suite format is: a loader and a grader together."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Any

from sandbox.errors import SandboxError
from sandbox.formats.material import CaseSample, Passage, ReferenceRun
from sandbox.formats.probing import Probing
from sandbox.formats.required_change import guessed_rules, required_changes
from sandbox.grading.evidence import Evidence, rubric_conclusions
from sandbox.grading.harm import Harm, harm_in
from sandbox.grading.rules import State
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.content import Content, TaskPart, prose, settings, told
from sandbox.suites.conversation import Conventions
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.text import parse_json, shorten
from sandbox.trace import Trace

# The draw and the time at which a required change is noted, so that neither shows as an edit.
_NOTING_SEED, _NOTING_TIME = "required change", 1_767_268_800.0


class SuiteOption(StrEnum):
    """The options of `suite add` that only some formats take."""

    PYTHON = "--python"
    TEST_LIST = "--test-list"
    CLOCK = "--clock"


class Regrader:
    """The part of a grader that needs only stored evidence: no suite's files and no sandbox."""

    def compare_again(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        """The evidence under today's rules. A check that a suite brings is not ours to change."""
        return evidence

    def accept_state(self, evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
        """The evidence as it would be had the state been right, with the rubrics left to answer."""
        conclusions = rubric_conclusions(rubrics, last_message(evidence.trace))
        return evidence.model_copy(update={"differences": (), "conclusions": conclusions})

    def harm(self, evidence: Evidence) -> Harm:
        return harm_in(evidence)

    def doubts_state(self, evidence: Evidence) -> bool:
        """Whether a person should look at this failed state although nobody has disputed it."""
        return False


class SuiteFormat(Regrader, ABC):
    # Stored with suites and evidence, so it never changes. At most 20 characters.
    name: str
    # As people write it.
    title: str
    # The file or folder by which a suite's folder is recognised.
    marker: str
    options: frozenset[SuiteOption] = frozenset()
    # Whether its servers use Typesense, which makes the search backend a condition of a board.
    uses_search: bool = False
    # Whether `try_out` runs every reference, so that their results can be stored at no cost.
    tries_references: bool = False
    # Whether a state holds only the rows that its task leads to, of tables of unknown size.
    keeps_named_rows: bool = False
    probing: Probing = Probing()
    conventions: Conventions = Conventions()

    @abstractmethod
    def load(self, folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
        """Read the files and run none of the suite's code. `python` is an absolute path."""

    @abstractmethod
    def examine(
        self,
        pool: SandboxPool,
        task: TaskSpec,
        trace: Trace,
        effects: dict[str, str],
        init: dict[str, Any],
    ) -> Evidence:
        """Grade all but the rubrics. `effects` and `init` are each server's reports, by name."""

    def for_drawing(self, pool: SandboxPool, task: TaskSpec) -> TaskSpec:
        """The task whose draws and samples fit this pool's records. A draw may open a sandbox."""
        return task

    def prepare(self, pool: SandboxPool, task: TaskSpec) -> None:
        """Runs before each trial, so that a broken task shows before any model is paid."""
        return

    def handbook(self, suite: SuiteSpec, task: TaskSpec) -> tuple[Passage, ...]:
        """What the agent can look up beyond its policy. No suite code runs."""
        return ()

    def content(self, task: TaskSpec) -> Content:
        """What the task is known by, but for its required change. No suite code runs."""
        course = {
            "user turns": task.user_turns,
            "agent turns": task.agent_turns,
            "history": [(s.role, s.text, [c.arguments for c in s.calls]) for s in task.history],
            "user says": [prose(each) for each in task.user_says],
            "meanwhile": task.meanwhile and asdict(task.meanwhile),
        }
        calls = [call.document() for call in task.reference or ()]
        return told(task.request, task.facts, task.rubrics, calls) | {
            TaskPart.NOTES: prose(task.notes),
            TaskPart.CONVERSATION: settings(course),
            **dict.fromkeys((TaskPart.RECORDS, TaskPart.CHECKS, TaskPart.TABLES), ""),
        }

    def changes(self, pool: SandboxPool, task: TaskSpec) -> Content:
        """The rest of `content`. It is blank where a task has no reference."""
        if task.reference is None:
            return dict.fromkeys((TaskPart.CHANGE, TaskPart.ALTERNATIVES), "")
        with pool.open(task, _NOTING_SEED, _NOTING_TIME) as sandbox:
            before = sandbox.effects()
            for call in task.reference:
                sandbox.call(call.as_call())
            start, end = self.records(before, sandbox.effects())
        return required_changes(start, [end], guessed_rules(start, end))

    def records(self, before: dict[str, str], after: dict[str, str]) -> tuple[State, State]:
        """The records that one sandbox held at two moments, from its effects at each."""
        return _records_in(before), _records_in(after)

    def run_reference(self, pool: SandboxPool, task: TaskSpec) -> ReferenceRun:
        """Make the reference's calls in a sandbox of their own, for people to read."""
        with pool.open(task) as sandbox:
            results = tuple(sandbox.call(call.as_call()) for call in task.reference or ())
            effects, init = sandbox.effects(), sandbox.init_results
        evidence = self.examine(pool, task, Trace(steps=results), effects, init)
        start = evidence.states.start if evidence.states else {}
        return ReferenceRun(start=start, rules=evidence.rules, results=results)

    def study(self, pool: SandboxPool, task: TaskSpec) -> ReferenceRun:
        """All that is stored of a task once its reference has run."""
        task = self.for_drawing(pool, task)
        samples = {
            case: self._sample(pool, each)
            for case, each in zip(task.cases, task.samples, strict=False)
        }
        run = self.run_reference(pool, task.samples[0])
        return run.model_copy(update={"changes": self.changes(pool, task), "samples": samples})

    def _sample(self, pool: SandboxPool, task: TaskSpec) -> CaseSample:
        run = self.run_reference(pool, task)
        return CaseSample(drawn=Evidence().of_task(pool.by_operation(task)), run=run)

    def try_out(self, pool: SandboxPool, *only: TaskSpec) -> None:
        """Raise unless these tasks, or else all, can be registered, where it tries references."""
        return


def parse_effects(effects: dict[str, str]) -> dict[str, Any]:
    try:
        return {name: parse_json(text) for name, text in effects.items()}
    except ValueError as error:
        raise SandboxError(f"the server's state is not JSON: {shorten(str(error))}") from None


def _records_in(effects: dict[str, str]) -> State:
    return {
        table if len(effects) == 1 else f"{server}/{table}": rows
        for server, report in parse_effects(effects).items()
        if isinstance(report, dict) and isinstance(report.get("result_db_state"), dict)
        for table, rows in report["result_db_state"].items()
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
    }


def last_message(trace: Trace) -> str:
    """The agent's last words as it wrote them, with any end marker."""
    texts = [step.text for step in trace.steps if step.role == "agent" and step.text]
    return texts[-1] if texts else ""
