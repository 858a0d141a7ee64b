"""What is tried on one task, and what each finding means."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.agents.baselines import wrong_arguments
from sandbox.errors import InputError, SandboxError
from sandbox.formats.thinkingbox.effects import only_ids_differ
from sandbox.grading.diff import diff
from sandbox.grading.rules import State
from sandbox.grading.verdict import grade
from sandbox.isolation.pool import SandboxPool
from sandbox.soundness.learnable import unlearnable_values
from sandbox.soundness.probe_run import ProbeRun, idle_then_reference, run_calls
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.text import is_prose, shorten
from sandbox.trace import named_like_a_look_up

Calls = list[ReferenceCall]


@dataclass(frozen=True)
class ProbeFinding:
    task: str
    kind: str
    blocking: bool
    detail: str


@dataclass(frozen=True)
class Prober:
    pool: SandboxPool
    # The same suite under another clock, and how to name that; None where the clock is pinned.
    shifted: SandboxPool | None
    shift: str
    warnings: bool = True
    # How many spoilt references to try on each task; None for all.
    slips: int | None = None

    def findings(self, task: TaskSpec) -> list[ProbeFinding]:
        found = []
        try:
            for kind, blocking, detail in self._probe(task):
                found.append(ProbeFinding(task.id, kind, blocking, detail))
        except (InputError, SandboxError) as fault:
            found.append(ProbeFinding(task.id, "reference_fails", True, str(fault)))
        return found

    def _probe(self, task: TaskSpec) -> Iterator[tuple[str, bool, str]]:
        idle, first = idle_then_reference(self.pool, task)
        if idle.passes:
            yield "passes_when_idle", not task.check, "An agent that makes no call passes."
        if task.reference is None:
            yield "probe_skipped", False, "It has no reference, so only doing nothing was tried."
            return
        if failed := next((step for step in first.results if step.failed and step.answers), None):
            assert failed.answers
            yield "reference_fails", True, f"{failed.answers.name} answered {shorten(failed.text)}"
            return
        # In our format the required state is itself a run of the reference.
        if not first.can_pass and task.check:
            yield "reference_fails", True, grade(first.evidence, {}).reason
            return
        repeated = list(self._repeat(task, first))
        yield from repeated
        if not self.warnings or any(blocking for _, blocking, _ in repeated):
            return
        if values := list(dict.fromkeys(unlearnable_values(task, first))):
            where = "which is in no message, policy, schema or earlier result"
            yield "unlearnable_value", False, f"{shorten('; '.join(values))}, {where}."
        if first.state is None:
            yield "probe_skipped", False, "Its server reports no states, so no write was varied."
            return
        try:
            yield from itertools.islice(self._reorder(task), 1)
            if any(kind == "varies_between_runs" for kind, _, _ in repeated):
                yield "probe_skipped", False, "Runs vary anyway, so no write was spoilt."
            else:
                yield from itertools.islice(self._spoil(task, first), 1)
        except SandboxError as fault:
            yield "probe_skipped", False, f"Varying the reference broke the sandbox: {fault}"

    def _repeat(self, task: TaskSpec, first: ProbeRun) -> Iterator[tuple[str, bool, str]]:
        """One run under another clock settles both questions, unless it differs."""
        calls = task.reference or ()
        change = run_calls(self.shifted or self.pool, task, calls).differs_from(first)
        if first.can_pass and not change:
            return
        again = run_calls(self.pool, task, calls)
        varies = again.differs_from(first)
        if not (first.can_pass and again.can_pass):
            cause = varies or "the final state differs"
            yield "nondeterministic", True, f"In two runs of the reference, {cause}."
        elif varies:
            # Such as a random id, or a time stamp that grading ignores.
            yield "varies_between_runs", False, f"In two runs of the reference {varies}; both pass."
        elif self.shifted:
            yield "clock_dependent", False, f"With the clock {self.shift}, {change}."

    def _reorder(self, task: TaskSpec) -> Iterator[tuple[str, bool, str]]:
        calls = list(task.reference or ())
        writes = [at for at, call in enumerate(calls) if not named_like_a_look_up(call.tool)]
        for at, later in itertools.pairwise(writes):
            # A foreign sandbox is slow, and there it is calls to one tool that share a counter.
            if calls[at] == calls[later] or (task.check and calls[at].tool != calls[later].tool):
                continue
            swapped = calls.copy()
            swapped[at], swapped[later] = calls[later], calls[at]
            run = run_calls(self.pool, task, swapped)
            if not run.can_pass and _same_but_for_ids(run):
                advice = "" if task.check else " Declare generated_id in domain.yaml."
                detail = f"With calls {at + 1} and {later + 1} swapped, only generated ids differ"
                yield "order_sensitive", False, f"{detail}, and the trial fails.{advice}"

    def _spoil(self, task: TaskSpec, first: ProbeRun) -> Iterator[tuple[str, bool, str]]:
        slips = list(_slips(list(task.reference or ()), first))
        random.Random(task.id).shuffle(slips)
        for what, calls in slips[: self.slips]:
            run = run_calls(self.pool, task, calls)
            if run.can_pass and _unworded(run.state) != _unworded(first.state):
                yield "unnoticed_change", False, f"{what} changes the records, and still passes."


def _unworded(state: State | None) -> State:
    """A note that is worded otherwise is meant to go unnoticed."""
    return {
        table: [
            {name: "…" if is_prose(value) else value for name, value in row.items()} for row in rows
        ]
        for table, rows in (state or {}).items()
    }


def _same_but_for_ids(run: ProbeRun) -> bool:
    evidence = run.evidence
    if only_ids_differ(evidence):
        return True
    if not evidence.states or any(rule.foreign for rule in evidence.rules.values()):
        return False
    # Ids that a tool made up are in none of its arguments.
    given = " ".join(step.answers.arguments for step in run.results if step.answers)
    relaxed = {
        table: rule.model_copy(update={"generated_id": True})
        if len(rule.key) == 1
        and not all(d.key in given for d in evidence.differences if d.table == table)
        else rule
        for table, rule in evidence.rules.items()
    }
    return bool(evidence.differences) and not diff(evidence.states, relaxed)


def _slips(calls: Calls, first: ProbeRun) -> Iterator[tuple[str, Calls]]:
    schemas = {tool.name: tool.parameters for tool in first.tools}
    for at, call in enumerate(calls):
        if named_like_a_look_up(call.tool):
            continue
        before, after, name = calls[:at], calls[at + 1 :], f"call {at + 1} ({call.tool})"
        yield f"Dropping {name}", before + after
        yield f"Doubling {name}", [*before, call, call, *after]
        tried = set()
        for arguments in wrong_arguments(call.arguments, schemas.get(call.tool, {})):
            changed = next(key for key in arguments if arguments[key] != call.arguments[key])
            if changed not in tried:
                tried.add(changed)
                yield (
                    f"A wrong {changed} in {name}",
                    [*before, ReferenceCall(call.tool, arguments), *after],
                )
