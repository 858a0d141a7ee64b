"""A gate's findings in words. Only `title_of` and `task_lists` name a task."""

import dataclasses
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmark.scoring.bounds import GateAnswer, confidence_at, confidence_left
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.statistics import Scope
from benchmark.scoring.terms import TERMS, at_least
from benchmark.scoring.wording import NONE, counted, dollars, exact_percent, percent, points
from leaderboard.gate.advice import Advice, Remedy
from leaderboard.gate.checks import CEILINGS, THRESHOLDS, CheckKind, GateCheck, Requirements
from leaderboard.gate.decision import GateDecision
from leaderboard.gate.task_findings import LISTS, TaskFinding

HEADINGS = ("Check", "Tasks", "Seen", "Bound", "Threshold", "Answer")
# Each check's name, and what a term of ours in that means.
_CHECKS = {
    CheckKind.SUCCESS: ("attempt success", TERMS["pass_at_1"]),
    CheckKind.CONSISTENCY: ("repeat consistency", TERMS["pass_hat_k"]),
    CheckKind.ERROR_RATE: ("operational error rate", TERMS["error_rate"]),
    CheckKind.HARM_RATE: ("harm rate", TERMS["harm_rate"]),
    CheckKind.OWN_THRESHOLD: ("no task below its own threshold", ""),
    CheckKind.EVERY_CASE: ("every case run", f"a case is {TERMS['case']}"),
    CheckKind.REFERENCES: (
        "every reference works as before",
        f"a reference is {TERMS['reference']}",
    ),
    CheckKind.ONE_JUDGE: ("one judge for every trial", ""),
    CheckKind.MARGIN: ("no regression from {baseline}", f"in {TERMS['pass_at_1']}"),
    CheckKind.TASK_FALL: ("no task broken", ""),
    CheckKind.DOMAIN_FALL: ("no fall in pass@1", TERMS["pass_at_1"]),
    CheckKind.PASS_HAT_FALL: ("no fall in pass^{n}", TERMS["pass_hat_k"]),
    CheckKind.HARM_RISE: ("no rise in harm", TERMS["harm_rate"]),
    CheckKind.NEW_HARM: ("no irreversible harm in a new task", ""),
    CheckKind.SAME_TASKS: ("no task missing or edited", ""),
    CheckKind.SAME_CONDITIONS: ("same conditions", ""),
}
# The checks that only a shown change fails, with the sign of a change for the worse.
_WORSE = {CheckKind.DOMAIN_FALL: -1, CheckKind.PASS_HAT_FALL: -1, CheckKind.HARM_RISE: 1}
# What a check's value counts, where that is neither a rate nor tasks.
_UNITS = {
    CheckKind.EVERY_CASE: "case",
    CheckKind.ONE_JUDGE: "extension",
    CheckKind.SAME_CONDITIONS: "change",
}
_MAX_REASONS, _MAX_DETAILED = 4, 20


class TaskList(NamedTuple):
    heading: str
    # Each with its name and passes in one line.
    detailed: list[tuple[str, TaskFinding]]
    # The names of the rest, in one line.
    others: str


def name_of(check: GateCheck, decision: GateDecision) -> str:
    """JSON and JUnit know a check by this."""
    baseline = decision.against and decision.against.baseline
    return _CHECKS[check.kind][0].format(baseline=baseline, n=decision.compared_n)


def meaning_of(check: GateCheck, decision: GateDecision) -> str:
    """Empty where its name says it all."""
    if check.kind is CheckKind.CONSISTENCY and (passes := decision.thresholds.pass_count):
        return f"the {at_least(passes)}"
    return _CHECKS[check.kind][1]


def summary(decision: GateDecision) -> str:
    return " ".join(
        [f"{decision.campaign}: {decision.answer}.", *reasons(decision), basis(decision)]
    )


def basis(decision: GateDecision) -> str:
    if not (decision.trials or decision.missing):
        return "No trial was run."
    rounds = decision.rounds
    full_run = rounds.full_run if rounds else 0
    gaps = {
        f"a full run has {full_run:,}": full_run and full_run != decision.trials,
        f"{decision.pending:,} pending": decision.pending,
        f"{counted(decision.our_errors, 'error')} of ours": decision.our_errors,
        f"{decision.missing:,} more missing": decision.missing,
        f"{counted(decision.retired_tasks, 'retired task')} left out": decision.retired_tasks,
    }
    aside = ", ".join(words for words, count in gaps.items() if count)
    wanted, looks = decision.thresholds, decision.looks
    said = (
        f"From {counted(decision.trials, 'trial')}{aside and f' ({aside})'}, with "
        f"{exact_percent(wanted.confidence)} bounds that speak of {Scope(wanted.scope).words}."
    )
    if rounds and rounds.planned[1:]:
        said += f" They allow for up to {len(rounds.planned)} looks."
    if looks == 1:
        return said
    return (
        f"{said} Trials were added, so this is look {looks}, where being met takes a "
        f"{exact_percent(confidence_at(looks, wanted.confidence))} bound. Over all the looks, "
        f"{exact_percent(round(confidence_left(looks, wanted.confidence), 4))} confidence is left."
    )


def reasons(decision: GateDecision, plain: bool = False) -> list[str]:
    """Why the gate is not met: a sentence for each check that decides it.

    A `plain` one says what a rate is, where the other names its check.
    """
    # Changed tasks or conditions come first, since they qualify all the rest.
    first = (CheckKind.SAME_CONDITIONS, CheckKind.REFERENCES, CheckKind.SAME_TASKS)
    checks = sorted(decision.deciding, key=lambda check: check.kind not in first)
    waiting = [check for check in checks if _waits(check)]
    checks = [check for check in checks if check not in waiting[1:]]
    found = [_reason(check, decision, plain) for check in checks[:_MAX_REASONS]]
    if more := checks[_MAX_REASONS:]:
        found.append(f"It also turns on {counted(len(more), 'more check')}.")
    return list(filter(None, found))


def _waits(check: GateCheck) -> bool:
    """Undecided trials decide how it compares with the baseline."""
    return check.reviews_decide and check.kind not in (*THRESHOLDS, CheckKind.OWN_THRESHOLD)


def _count(check: GateCheck) -> str:
    return counted(int(check.value or 0), _UNITS.get(check.kind, "task"))


def _reason(check: GateCheck, decision: GateDecision, plain: bool) -> str:
    where = "" if check.domain is None else f" in {check.domain or 'no domain'}"
    against, failed = decision.against, check.answer is GateAnswer.NOT_MET
    baseline = against and against.baseline
    count, meaning = _count(check), meaning_of(check, decision)
    how = "is shown to" if failed else "may"
    if _waits(check):
        return f"Whether it holds up against {baseline} turns on undecided trials."
    match check.kind:
        case CheckKind.EVERY_CASE:
            return f"It has no trial of {count}."
        case CheckKind.ONE_JUDGE:
            return f"It has {count} under another judge, whose trials are not counted."
        case CheckKind.REFERENCES:
            what = "now leaves other records" if against else "fails"
            return f"The reference of {count} {what}, as when a tool is broken."
        case CheckKind.OWN_THRESHOLD:
            how = "fell short of" if failed else "had too few decided trials to show"
            return f"{count} {how} a threshold of {'its' if check.value == 1 else 'their'} own."
        case CheckKind.SAME_CONDITIONS if against:
            named = "; ".join(map(str, against.conditions))
            return f"{baseline} ran under other conditions: {named}."
        case CheckKind.SAME_TASKS:
            missing, edited = (len(decision.tasks[name]) for name in ("missing", "edited"))
            return f"Of the tasks of {baseline}: {missing:,} missing, {edited:,} edited."
        case CheckKind.TASK_FALL if failed:
            return f"{count} broke."
        case CheckKind.NEW_HARM:
            return f"{count} that {baseline} lacks did irreversible harm."
        case CheckKind.TASK_FALL if decision.rounds or any(
            each.more_harm for each in decision.tasks["doubtful"]
        ):
            return f"{count} may be broken, but had too few trials to be sure."
        case CheckKind.TASK_FALL:
            where = " in some case" * any(each.cases for each in decision.tasks["doubtful"])
            return (
                f"{count} went from always passing to never{where}, in too few trials to be sure."
            )
        case CheckKind.HARM_RISE:
            return f"Harm {how} have risen ({_seen(check, points)} points)."
        case CheckKind.DOMAIN_FALL | CheckKind.PASS_HAT_FALL:
            what = meaning.capitalize() if plain else name_of(check, decision).split()[-1]
            return f"{what} {how} have fallen{where} ({_seen(check, points)} points)."
        case CheckKind.MARGIN if check.bound is None:
            return "" if against and against.pairs else "They have no task in common."
        case CheckKind.MARGIN:
            change = f"The change in {TERMS['pass_at_1'] if plain else 'pass@1'} from {baseline}"
            low, high, margin = map(points, (check.bound, check.opposite_bound, check.threshold))
            if failed:
                return f"{change} is at best {high} points, below {margin}."
            return f"{change} lies between {low} and {high} points, on either side of {margin}."
    name = meaning.removeprefix("the ") if plain else name_of(check, decision)
    return _threshold_reason(check, name + where)


def _threshold_reason(check: GateCheck, what: str) -> str:
    threshold = f"the threshold of {exact_percent(check.threshold)}"
    if check.answer is GateAnswer.NOT_MET:
        end, side = ("least", "above") if check.kind in CEILINGS else ("most", "below")
        return f"The {what} is at {end} {percent(check.opposite_bound)}, {side} {threshold}."
    if check.unknown:
        return (
            f"The {what} is unknown, since {counted(check.unknown, 'trial')} came with no states. "
            "For an import, results verify replays them."
        )
    if check.reviews_decide:
        return (
            f"Undecided trials decide the {what}: allowing for luck, it is {percent(check.bound)} "
            f"if they all fail and {percent(check.bound_if_pending_pass)} if all pass, "
            f"against {threshold}."
        )
    low, high = map(percent, sorted([check.bound or 0, check.opposite_bound or 0]))
    return f"The {what} lies between {low} and {high}, on either side of {threshold}."


def _answer_of(check: GateCheck) -> str:
    if check.kind is CheckKind.SAME_TASKS and check.value and check.answer is GateAnswer.MET:
        return f"{check.answer}: the changes are accepted"
    if check.reviews_decide:
        return f"{check.answer}: undecided trials decide it"
    if check.answer is GateAnswer.MET and (check.value or 0) * _WORSE.get(check.kind, 0) > 0:
        return f"{check.answer}: the change may be chance, or is within the margin"
    if check.answer is not GateAnswer.UNSURE or check.kind not in THRESHOLDS:
        return str(check.answer)
    if check.unknown:
        return f"{check.answer}: unknown in {counted(check.unknown, 'trial')}"
    if check.trials_needed is None:
        return f"{check.answer}: no number of trials can show this"
    tasks = f" on {counted(check.tasks_needed, 'new task')}" if check.tasks_needed else ""
    trials = counted(check.trials_needed, "more clean trial")
    return f"{check.answer}: needs {trials}{tasks}, {_cost(check.cost_needed_usd)}"


def _cost(amount: float | None) -> str:
    return "of unknown cost" if amount is None else f"about {dollars(amount)}"


def _seen(check: GateCheck, write: Callable[[float | None], str]) -> str:
    return " to ".join(map(write, check.value_range or [check.value]))


def _figures(check: GateCheck) -> tuple[str, str, str]:
    failed = check.answer is GateAnswer.NOT_MET
    if check.kind in THRESHOLDS:
        sign, opposite = "≤≥" if check.kind in CEILINGS else "≥≤"
        bound = f"{sign} {percent(check.bound)}"
        if failed:
            bound = f"{opposite} {percent(check.opposite_bound)}"
        elif check.bound_if_pending_pass is not None:
            bound += f" to {percent(check.bound_if_pending_pass)}"
        return _seen(check, percent), bound, f"{sign} {exact_percent(check.threshold)}"
    if check.kind not in (CheckKind.MARGIN, *_WORSE):
        return _count(check) + " not run" * (check.kind is CheckKind.EVERY_CASE), NONE, NONE
    seen = NONE if check.value is None else f"{_seen(check, points)} points"
    if check.bound is None:
        return seen, NONE, NONE
    bound = f"≤ {points(check.opposite_bound)}" if failed else f"≥ {points(check.bound)}"
    return seen, bound, f"≥ {points(check.threshold)}"


def rows(decision: GateDecision) -> list[tuple[str, ...]]:
    def row(check: GateCheck) -> tuple[str, ...]:
        label, tasks = name_of(check, decision), "all" if check.domain is None else check.domain
        if check.kind is CheckKind.MARGIN:
            drop = exact_percent(decision.thresholds.drop, " points")
            label = label.replace(" from ", f" of over {drop} from ", 1)
        return label, tasks, *_figures(check), _answer_of(check)

    return list(map(row, decision.checks))


def title_of(task: TaskFinding, listed: str) -> str:
    """Its name and its passes. `listed` names the list that it stands in."""

    def passes(sides: Iterable[OutcomeCounts | None]) -> str:
        return ", then ".join(
            f"{side.passed:,} of {side.planned:,}"
            + f" ({side.undecided:,} undecided)" * bool(side.undecided)
            for side in sides
            if side
        )

    whole = ": ".join(filter(None, [task.task, passes(task.trials or ())]))
    cases = (f"case {name}: {passes(sides)}" for name, *sides in task.cases)
    least = task.terms.min_success
    own = [f"its own threshold is {exact_percent(least)}"] if least else []
    if task.terms.known_to_fail and listed == "mended":
        own.append("remove its known_to_fail")
    return "; ".join([whole, *cases, *own, *["more of its trials do harm"] * task.more_harm])


def task_lists(decision: GateDecision, most: int = _MAX_DETAILED) -> Iterator[TaskList]:
    for name, tasks in decision.tasks.items():
        shown = most if any(each.trials or each.lines for each in tasks) else 0
        if tasks:
            yield TaskList(
                f"{LISTS[name]}: {counted(len(tasks), 'task')}",
                [(title_of(each, name), each) for each in tasks[:shown]],
                ", ".join(each.task for each in tasks[shown:]),
            )


def steps(decision: GateDecision) -> list[tuple[str, str]]:
    """What would settle it: each a sentence, and a command if there is one."""

    def sentence(step: Advice) -> str:
        said = step.remedy.value.format(
            campaign=step.campaign,
            trials=counted(step.trials, "trial"),
            cost=f" ({_cost(step.cost_usd)})" * bool(step.cost_usd),
        )
        return said + " That settles it only if the candidate passes them all." * step.only_if_clean

    return [(sentence(step), _command(step, decision)) for step in decision.advice]


def _command(step: Advice, decision: GateDecision) -> str:
    match step.remedy:
        case Remedy.RESUME:
            words = ["resume", step.campaign]
        case Remedy.RUN_IN_FULL:
            words = ["resume", step.campaign, "--full"]
        case Remedy.EXTEND:
            words = ["extend", step.campaign, "--trials", str(step.trials)]
        case Remedy.ACCEPT_TASK_CHANGES if decision.against:
            accepting = dataclasses.replace(decision.thresholds, accept_task_changes=True)
            words = ["gate", step.campaign, "--baseline", decision.against.baseline]
            words += _options(accepting)
        case _:
            return ""
    budget = ["--budget", f"{step.budget_usd:.2f}"] if step.budget_usd else []
    return shlex.join(["twentyfold", *words, *budget])


def _options(wanted: Requirements) -> Iterator[str]:
    for option in dataclasses.fields(Requirements):
        if (value := getattr(wanted, option.name)) != option.default:
            yield f"--{option.name.replace('_', '-')}"
            if value is not True:
                yield f"{value:.10g}" if isinstance(value, float) else str(value)
