"""Holds a campaign's rates against thresholds, overall and in each domain. Pure."""

from dataclasses import replace

from benchmark.scoring.bounds import GateAnswer, hold
from benchmark.scoring.metrics import Counts
from benchmark.scoring.tallies import TaskResult
from leaderboard.gate.checks import CEILINGS, CheckKind, GateCheck, Requirements, however_they_end


def threshold_checks(
    tasks: list[TaskResult], n: int, wanted: Requirements, look: int = 1
) -> list[GateCheck]:
    domains = sorted({task.domain for task in tasks})
    return [
        replace(
            _check(kind, limit, [t for t in tasks if domain in (None, t.domain)], n, wanted, look),
            domain=domain,
        )
        for domain in [None, *(domains if len(domains) > 1 else ())]
        for kind, limit in wanted.limits.items()
    ]


def _check(
    kind: CheckKind,
    threshold: float,
    tasks: list[TaskResult],
    n: int,
    wanted: Requirements,
    look: int,
) -> GateCheck:
    similar = wanted.scope == "similar"

    def counts(task: TaskResult, at_best: bool) -> Counts:
        if kind is CheckKind.HARM_RATE:
            harm = task.harm
            return harm.trials, harm.trials - (harm.harmful if at_best else harm.at_worst)
        task = task.at_best() if at_best else task
        if kind is CheckKind.CONSISTENCY:
            # Each further n trials of a task are one more test of its consistency.
            return task.rounds(n, wanted.pass_count or n)
        seen = task.outcomes
        return seen.trials, seen.passed if kind is CheckKind.SUCCESS else seen.trials - seen.errors

    def shown(rate: float) -> float:
        """`hold` wants a rate that should be high."""
        return 1 - rate if kind in CEILINGS else rate

    worst, best = (
        hold(
            [counts(t, at_best) for t in tasks], shown(threshold), wanted.confidence, similar, look
        )
        for at_best in (False, True)
    )
    needed = worst.needed if worst.answer is best.answer else None
    seen = sorted(shown(each.value) for each in (worst, best) if each.value is not None)
    check = however_they_end(kind, worst.answer, best.answer)
    if unknown := sum(task.harm.unknown for task in tasks) if kind is CheckKind.HARM_RATE else 0:
        failed, needed = best.answer is GateAnswer.NOT_MET, None
        check = GateCheck(kind, best.answer if failed else GateAnswer.UNSURE, unknown=unknown)
    return replace(
        check,
        # An undecided trial is no pass, and no error of the agent's.
        value=seen[0] if seen and not unknown else None,
        value_range=(seen[0], seen[1]) if len(set(seen)) > 1 else None,
        threshold=threshold,
        bound=shown(worst.bound),
        opposite_bound=shown(best.opposite),
        bound_if_pending_pass=None if best.bound == worst.bound else shown(best.bound),
        trials_needed=needed and needed * (n if similar or kind is CheckKind.CONSISTENCY else 1),
        tasks_needed=needed if similar else None,
    )
