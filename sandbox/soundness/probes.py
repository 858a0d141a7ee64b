"""What is tried on one task, and what each finding means."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sandbox.agents.baselines import wrong_arguments
from sandbox.errors import InputError, SandboxError
from sandbox.formats import FORMATS
from sandbox.formats.examination import for_drawing
from sandbox.formats.probing import Probing, failed_call
from sandbox.grading.diff import diff
from sandbox.grading.rules import Row, State, States
from sandbox.isolation.pool import SandboxPool
from sandbox.soundness.findings import FindingKind, ProbeFinding
from sandbox.soundness.learnable import unlearnable
from sandbox.soundness.probe_run import ProbeRun, idle_then_reference, run_calls
from sandbox.soundness.ranges import RangeProbe
from sandbox.soundness.variants import VariantProbe
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.text import is_prose, shorten

Calls = list[ReferenceCall]


@dataclass(frozen=True)
class Prober:
    pool: SandboxPool
    probing: Probing
    # The same suite under another clock, and how to name that; None where the clock is pinned.
    shifted: SandboxPool | None
    shift: str
    warnings: bool = True
    # How many spoilt references to try on each task; None for all.
    slips: int | None = None
    # Of each case of a task that varies.
    draws: int = 2
    # Whether a slip that was tried on one case is tried again on the task's others.
    thorough: bool = False
    # What the commands in a finding call the suite.
    suite_name: str = "SUITE"
    # The slips and swaps made on the task's cases so far. None repeats them all.
    tried: set[tuple[str, ...]] | None = None

    def findings(self, task: TaskSpec) -> list[ProbeFinding]:
        found = self._of_varied(task) if task.cases else self._of_fixed(task)
        if self.warnings and not any(each.blocking for each in found):
            try:
                FORMATS[self.pool.suite.format].try_out(self.pool, task)
            except (InputError, SandboxError) as fault:
                found.append(_blocking(task, FindingKind.REFERENCE_FAILS, str(fault)))
        return found

    def _of_varied(self, task: TaskSpec) -> list[ProbeFinding]:
        task = for_drawing(self.pool, task)
        variants = VariantProbe(self.pool, self.probing, task, self.draws, self.suite_name)
        prober, found = replace(self, tried=None if self.thorough else set()), []
        for case in task.cases:
            found += (drawn := list(variants.of_case(case)))
            if not any(each.blocking for each in drawn):
                sampled = prober._of_fixed(task.sample(case))
                found += [replace(each, case=case) for each in sampled]
        found += variants.contradictions()
        return found + list(variants.across_cases() if self.warnings else ())

    def _is_new(self, *variation: str) -> bool:
        if self.tried is None:
            return True
        new = variation not in self.tried
        self.tried.add(variation)
        return new

    def _of_fixed(self, task: TaskSpec) -> list[ProbeFinding]:
        found = []
        try:
            # One by one, to keep those that came before a sandbox broke.
            for finding in self._probe(task):
                found.append(finding)
        except (InputError, SandboxError) as fault:
            found.append(_blocking(task, FindingKind.REFERENCE_FAILS, str(fault)))
        return found

    def _probe(self, task: TaskSpec) -> Iterator[ProbeFinding]:
        idle, first = idle_then_reference(self.pool, task, self.probing.idle_reply(task))
        if passes := self.probing.idle_pass(idle.evidence):
            finding = _blocking if self.probing.idle_pass_blocks else _warning
            yield finding(task, FindingKind.PASSES_WHEN_IDLE, passes)
        if task.reference is None:
            yield _skipped(task, "It has no reference, so only doing nothing was tried.")
            return
        if futile := _futile_write(task, idle, first):
            yield _warning(task, FindingKind.WRITES_CHANGE_NOTHING, futile)
        ways = [(task, first)]
        for other in self.probing.alternatives(task):
            ways.append((other, run_calls(self.pool, other, other.reference or ())))
        right = [_unworded(run) for _, run in ways]
        for number, (way, run) in enumerate(ways):
            for each in self._probe_reference(way, run, right):
                detail = f"Alternative {number}: {each.detail}" if number else each.detail
                yield replace(each, detail=detail)
        if self.warnings and all(run.can_pass for _, run in ways):
            for kind, detail in RangeProbe(self.pool, ways).findings():
                yield _warning(task, kind, detail)
            yield from self._try_checks(task)

    def _try_checks(self, task: TaskSpec) -> Iterator[ProbeFinding]:
        for name, obstacle in self.probing.unfailing_checks(self.pool, task).items():
            if obstacle:
                yield _skipped(task, f"The check {name!r} was not seen to fail: {obstacle}")
            else:
                detail = f"The check {name!r} returns no row, even on records made to violate it."
                yield _warning(task, FindingKind.CHECK_NEVER_FAILS, detail)

    def _probe_reference(
        self, task: TaskSpec, first: ProbeRun, right: list[State]
    ) -> Iterator[ProbeFinding]:
        """`right` holds what each of the task's references leaves."""
        if failure := self.probing.reference_failure(first.evidence):
            yield _blocking(task, FindingKind.REFERENCE_FAILS, failure)
            return
        if raised := failed_call(first.evidence):
            yield _warning(task, FindingKind.REFERENCE_RAISES, raised)
        if repeated := self._repeat(task, first):
            yield repeated
        if not self.warnings or (repeated and repeated.blocking):
            return
        if not task.variant and (detail := unlearnable(task, first, self.probing)):
            yield _warning(task, FindingKind.UNLEARNABLE_VALUE, detail)
        if first.state is None:
            yield _skipped(task, "Its server reports no states, so no write was varied.")
            return
        try:
            if reordered := self._reorder(task, first):
                yield reordered
            varies = repeated and repeated.kind is FindingKind.VARIES_BETWEEN_RUNS
            if varies and not _is_among(run_calls(self.pool, task, task.reference or ()), right):
                yield _skipped(task, "Runs vary in more than their ids, so no write was spoilt.")
            elif spoilt := self._spoil(task, first, right):
                yield spoilt
        except SandboxError as fault:
            yield _skipped(task, f"Varying the reference broke the sandbox: {fault}")

    def _repeat(self, task: TaskSpec, first: ProbeRun) -> ProbeFinding | None:
        """One run under another clock settles both questions, unless it differs."""
        calls = task.reference or ()
        change = run_calls(self.shifted or self.pool, task, calls).differs_from(first)
        if first.can_pass and not change:
            return None
        again = run_calls(self.pool, task, calls)
        varies = again.differs_from(first)
        if not (first.can_pass and again.can_pass):
            failing = again if first.can_pass else first
            places = "; ".join(map(str, failing.evidence.differences[:3]))
            detail = f"In two runs of the reference, {varies or 'the final state differs'}."
            detail += f" See {places}." if places else ""
            return _blocking(task, FindingKind.NONDETERMINISTIC, detail)
        if varies:
            # Such as a random id, or a time stamp that grading ignores.
            detail = f"In two runs of the reference {varies}; both pass."
            return _warning(task, FindingKind.VARIES_BETWEEN_RUNS, detail)
        if self.shifted:
            detail = f"With the clock {self.shift}, {change}."
            return _warning(task, FindingKind.CLOCK_DEPENDENT, detail)
        return None

    def _reorder(self, task: TaskSpec, first: ProbeRun) -> ProbeFinding | None:
        calls = list(task.reference or ())
        writes = [at for at, call in enumerate(calls) if not first.only_reads(call)]
        for at, later in itertools.pairwise(writes):
            # Calls to one tool are the likeliest to share a counter.
            unlikely = calls[at].tool != calls[later].tool
            if calls[at] == calls[later] or (unlikely and self.probing.slow_sandboxes):
                continue
            if not self._is_new("swapped", calls[at].tool, calls[later].tool):
                continue
            swapped = calls.copy()
            swapped[at], swapped[later] = calls[later], calls[at]
            run = run_calls(self.pool, task, swapped)
            if not run.can_pass and self.probing.same_but_for_ids(run.evidence):
                detail = (
                    f"With calls {at + 1} and {later + 1} swapped, only generated ids differ, "
                    f"and the trial fails. {self.probing.generated_id_advice}"
                )
                return _warning(task, FindingKind.ORDER_SENSITIVE, detail.strip())
        return None

    def _spoil(self, task: TaskSpec, first: ProbeRun, right: list[State]) -> ProbeFinding | None:
        slips = list(_slips(list(task.reference or ()), first))
        random.Random(task.id).shuffle(slips)
        for what, at, calls in slips[: self.slips]:
            tool = (task.reference or ())[at].tool
            if not self._is_new(what, tool):
                continue
            run = run_calls(self.pool, task, calls)
            if run.can_pass and not _is_among(run, right):
                detail = f"{what} call {at + 1} ({tool}) changes the records, and still passes."
                return _warning(task, FindingKind.UNNOTICED_CHANGE, detail)
        return None


def _futile_write(task: TaskSpec, idle: ProbeRun, reference: ProbeRun) -> str:
    """The first write of a reference that leaves the records as they were, as a sentence."""
    if reference.state is None or reference.state != idle.state:
        return ""
    for call, result in zip(task.reference or (), reference.results, strict=True):
        if not reference.only_reads(call):
            answer = shorten(result.text, 120)
            return f"The reference writes, and no record changes: {call.tool} answered {answer}"
    return ""


def _blocking(task: TaskSpec, kind: FindingKind, detail: str) -> ProbeFinding:
    return ProbeFinding(task.id, kind, blocking=True, detail=detail)


def _warning(task: TaskSpec, kind: FindingKind, detail: str) -> ProbeFinding:
    return ProbeFinding(task.id, kind, blocking=False, detail=detail)


def _skipped(task: TaskSpec, why: str) -> ProbeFinding:
    return _warning(task, FindingKind.PROBE_SKIPPED, why)


def _is_among(run: ProbeRun, right: list[State]) -> bool:
    """Ids aside, since even a refused insert may use up a number of a sequence."""
    actual, states, rules = _unworded(run), run.evidence.states, run.evidence.rules
    draws_ids = any(r.generated_columns or r.fixed_uuids is not None for r in rules.values())
    if actual in right or not states or not draws_ids:
        return actual in right
    strict = {table: rule.model_copy(update={"ignored": ()}) for table, rule in rules.items()}
    pairs = (States.model_construct(start=states.start, required=r, actual=actual) for r in right)
    return any(not diff(each, strict) for each in pairs)


def _unworded(run: ProbeRun) -> State:
    """A note that is worded otherwise is meant to go unnoticed, and so is an allowed value."""
    free = {(table, name) for table, rule in run.evidence.rules.items() for name in rule.allowed}

    def unworded(table: str, row: Row) -> Row:
        return {n: "…" if is_prose(v) or (table, n) in free else v for n, v in row.items()}

    return run.state_as(lambda state: {t: [unworded(t, row) for row in state[t]] for t in state})


def _slips(calls: Calls, first: ProbeRun) -> Iterator[tuple[str, int, Calls]]:
    schemas = {tool.name: tool.parameters for tool in first.tools}
    for at, call in enumerate(calls):
        if first.only_reads(call):
            continue
        before, after = calls[:at], calls[at + 1 :]
        yield "Dropping", at, before + after
        yield "Doubling", at, [*before, call, call, *after]
        tried = set()
        for arguments in wrong_arguments(call.arguments, schemas.get(call.tool, {})):
            changed = next(key for key in arguments if arguments[key] != call.arguments[key])
            if changed not in tried:
                tried.add(changed)
                wrong = replace(call, arguments=arguments)
                yield f"A wrong {changed} in", at, [*before, wrong, *after]
