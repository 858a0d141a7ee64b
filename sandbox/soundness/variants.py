"""What is tried on a task that varies: many draws of each case, and the cases side by side."""

import contextlib
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.agents.baselines import BaselineAgent
from sandbox.errors import BrokenDraw, InputError, SandboxError
from sandbox.formats.probing import Probing
from sandbox.formats.required_change import required_changes
from sandbox.grading.verdict import grade
from sandbox.isolation.pool import SandboxPool
from sandbox.soundness.findings import FindingKind, ProbeFinding
from sandbox.soundness.learnable import unlearnable
from sandbox.soundness.probe_run import ProbeRun, run_calls
from sandbox.suites.content import TaskPart
from sandbox.suites.task import TaskSpec
from sandbox.trial import TrialSetup, run_trial

_SEED = "check"


@dataclass(frozen=True)
class _Draw:
    task: TaskSpec
    # What the agent has to bring about: the change to the records, and the rubrics.
    needs: tuple[str, ...]


class VariantProbe:
    """Draws at one place agree on the values that their cases share, so they can be compared."""

    def __init__(
        self, pool: SandboxPool, probing: Probing, task: TaskSpec, draws: int, suite_name: str
    ) -> None:
        self._pool, self._probing, self._task = pool, probing, task
        self._draws, self._suite_name = draws, suite_name
        self._passed: dict[str, list[_Draw]] = {}

    def of_case(self, case: str) -> Iterator[ProbeFinding]:
        """Plays a whole trial of the reference on each draw, until one breaks."""
        passed, unlearnt = [], ""
        for place in range(self._draws):
            try:
                drawn = self._task.drawn(self._task.draw(case, _SEED, place, self._draws))
                run = self._play(drawn)
            except InputError as fault:
                detail = self._shown(str(fault), case, place)
                yield ProbeFinding(self._task.id, FindingKind.VARIANT_BREAKS, True, detail, case)
                return
            if not unlearnt and (unlearnt := unlearnable(drawn, run, self._probing)):
                detail = self._shown(f"{unlearnt[:-1]} ({drawn.variant})", case, place)
                yield self._warning(FindingKind.UNLEARNABLE_VALUE, detail, case)
            passed.append(_Draw(drawn, (_change(run), *sorted(drawn.rubrics))))
        self._passed[case] = passed

    def contradictions(self) -> Iterator[ProbeFinding]:
        """Cases that show an agent the same, where what passes one fails the other."""
        for (case, draws), other in itertools.product(self._passed.items(), self._passed):
            for place, draw in enumerate(draws if case != other else ()):
                twins = (
                    t for t in self._twins(draw, other, place) if _shows(t) == _shows(draw.task)
                )
                if any(
                    not self._passes(t, draw.task) and not self._passes(draw.task, t) for t in twins
                ):
                    problem = (
                        f"A draw of {other} can have the same request, facts and rows, and need "
                        "another change. Look for ranges that overlap, or a name in `vary` that "
                        f"is missing or misspelt ({draw.task.variant})"
                    )
                    detail = self._shown(problem, case, place)
                    yield ProbeFinding(
                        self._task.id, FindingKind.CASES_CONFLICT, True, detail, case
                    )
                    return

    def _twins(self, draw: _Draw, case: str, place: int) -> Iterator[TaskSpec]:
        """The draw of `case` at that place, also moved to where the two cases' ranges meet."""
        others = [each.task.variant for each in self._passed[case] if each.task.variant]
        yield self._passed[case][place].task
        assert draw.task.variant
        for name, end in draw.task.variant.ends.items():
            value = draw.task.variant.values[name]
            if any(e.ends.get(name, end) != end and e.values[name] == value for e in others):
                moved = others[place].values | {name: value}
                with contextlib.suppress(BrokenDraw):
                    yield self._task.drawn(others[place].model_copy(update={"values": moved}))

    def across_cases(self) -> Iterator[ProbeFinding]:
        """Compares the cases of which `of_case` saw every draw pass."""
        alike: dict[tuple[tuple[str, ...], ...], list[str]] = {}
        for case, draws in self._passed.items():
            alike.setdefault(tuple(each.needs for each in draws), []).append(case)
        for cases in (each for each in alike.values() if len(each) > 1):
            detail = (
                f"The cases {' and '.join(cases)} need the same change on every draw. "
                "Give each its own decision, or join them."
            )
            yield self._warning(FindingKind.SAME_CHANGE, detail)
        if 0 < len(self._passed) == len(self._task.cases) and (
            calls := self._calls_that_always_pass()
        ):
            detail = (
                f"{calls} every draw, so an agent that remembers them need not decide. "
                "Add a case in which they are wrong."
            )
            yield self._warning(FindingKind.FIXED_CALLS_PASS, detail)

    def _play(self, drawn: TaskSpec) -> ProbeRun:
        result = run_trial(self._pool, drawn, TrialSetup(BaselineAgent("reference")))
        evidence = result.evidence
        if isinstance(result.error, BrokenDraw):
            raise result.error
        if result.error or evidence.trace.ending.breakdown or not evidence.can_pass:
            cause = str(result.error or grade(evidence, {}).reason).rstrip(".")
            raise BrokenDraw(f"The reference fails its trial: {cause} ({drawn.variant})")
        return ProbeRun(evidence, evidence.briefing.tools)

    def _calls_that_always_pass(self) -> str:
        cases = {case: [each.task for each in draws] for case, draws in self._passed.items()}
        if len(cases) == 1:
            [(first, *others)] = cases.values()
            passes = all(self._passes(each, first) for each in others)
            return "The calls of one draw, unchanged, pass" if passes else ""
        # Tools that refuse what the policy forbids let an agent try everything.
        orders = [*([case] for case in cases), list(cases), list(reversed(cases))]
        for order in orders:
            trials = itertools.product(range(self._draws), (c for c in cases if [c] != order))
            if all(self._passes(cases[c][at], *(cases[o][at] for o in order)) for at, c in trials):
                return f"The calls of {' and then '.join(order)}, with the drawn values, pass"
        return ""

    def _passes(self, task: TaskSpec, *sources: TaskSpec) -> bool:
        """Whether the sources' references pass, with any call that an earlier one made left out."""
        calls = list(sources[0].reference or ())
        for source in sources[1:]:
            calls += [call for call in source.reference or () if call not in calls]
        try:
            return run_calls(self._pool, task, calls).can_pass
        except (BrokenDraw, SandboxError):
            return False

    def _shown(self, problem: str, case: str, place: int) -> str:
        seed = f"{_SEED}:{place + 1}/{self._draws}"
        where = shlex.join([self._suite_name, self._task.id, "--case", case, "--seed", seed])
        return f"{problem.rstrip('.')}. See: twentyfold try {where}"

    def _warning(self, kind: FindingKind, detail: str, case: str | None = None) -> ProbeFinding:
        return ProbeFinding(self._task.id, kind, False, detail, case)


def _shows(task: TaskSpec) -> tuple[object, ...]:
    """All by which an agent could tell one draw from another."""
    start = {key: each for key, each in task.domain_setup.items() if key != "checks"}
    return task.request, task.facts, task.notes, task.user_says, task.meanwhile, start


def _change(run: ProbeRun) -> str:
    states, rules = run.evidence.states, run.evidence.rules
    assert states
    ends = [each.after(states.start) for each in run.evidence.accepted] or [states.required]
    return required_changes(states.start, ends[:1], rules)[TaskPart.CHANGE]
