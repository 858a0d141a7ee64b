"""The gate's answer for a campaign: reads its trials, and puts them to the pure checks."""

from dataclasses import dataclass, field, replace

from django.db.models import QuerySet

from benchmark.models import Campaign, Trial
from benchmark.models.condition_changes import condition_caveats
from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.comparison import basis_warnings, picking
from benchmark.scoring.metrics import OutcomeCounts, Scores
from benchmark.scoring.tallies import count_copies, task_count
from benchmark.scoring.wording import counted, restart_warning
from leaderboard.gate import rounds
from leaderboard.gate.advice import Advice, advise
from leaderboard.gate.checks import CheckKind, GateCheck
from leaderboard.gate.question import Against, Question, ask
from leaderboard.gate.question import Thresholds as Thresholds
from leaderboard.gate.task_findings import LISTS, TaskFinding, task_findings
from sandbox.errors import InputError


@dataclass(frozen=True)
class Rounds:
    """How far `ci` went."""

    # The trials of each task at each look that it might take, and at the last that it took.
    planned: tuple[int, ...]
    reached: int
    retests: int
    full_run: int


@dataclass(frozen=True)
class GateDecision:
    campaign: str
    thresholds: Thresholds
    answer: GateAnswer
    checks: list[GateCheck]
    # The checks that keep the gate from being met.
    deciding: list[GateCheck]
    # Under each name of `LISTS`.
    tasks: dict[str, list[TaskFinding]]
    # By task, the candidate's trials as the gate counts them.
    ran: dict[str, OutcomeCounts] = field(default_factory=dict)
    # One, and one more for each extension.
    looks: int = 1
    rounds: Rounds | None = None
    trials: int = 0
    pending: int = 0
    our_errors: int = 0
    missing: int = 0
    retired_tasks: int = 0
    # Thrown away and started afresh, in the campaign and its extensions.
    discarded_attempts: int = 0
    against: Against | None = None
    # Of the pass^n that is held against the baseline's.
    compared_n: int = 0
    advice: list[Advice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return not self.missing


def decide(
    campaign: Campaign, thresholds: Thresholds, readable: QuerySet[Trial] | None = None
) -> GateDecision:
    """A failure is quoted only from the `readable` trials; by default, from any."""
    question = ask(campaign, thresholds)
    candidate, gate, against = question.candidate, question.gate, question.against
    if not (found := gate.weigh()).checks:
        raise InputError("set a threshold, such as a minimum success rate, or a baseline")

    def priced(check: GateCheck) -> GateCheck:
        return replace(check, cost_needed_usd=candidate.cost_of(check.trials_needed))

    trials = Trial.objects.all() if readable is None else readable
    outcomes = Scores(each.task.ran for each in gate.tried).outcomes
    restarts = sum(each.restarts for each in candidate.members)
    how_far, missing = None, gate.owed
    if gate.sizes:
        full_run = len(gate.tasks) * (gate.baseline_n or gate.n)
        how_far = Rounds(gate.sizes, gate.size, candidate.retested.trials, full_run)
    if gate.sizes and found.answer is GateAnswer.UNSURE:
        # It may have been stopped between two steps, with no trial under way.
        missing = missing + candidate.retested.missing or rounds.still_due(gate)
    return GateDecision(
        campaign=candidate.root.slug,
        thresholds=thresholds,
        answer=found.answer,
        checks=list(map(priced, found.checks)),
        deciding=list(map(priced, found.deciding)),
        tasks=task_findings(question, found, trials.filter(campaign__in=candidate.members)),
        ran={each.task.name: each.candidate for each in gate.tried},
        looks=gate.look,
        rounds=how_far,
        trials=outcomes.trials,
        pending=outcomes.pending,
        our_errors=outcomes.our_errors,
        missing=missing,
        retired_tasks=task_count(candidate.root.board).retired,
        discarded_attempts=restarts,
        against=against,
        compared_n=gate.compared_n,
        advice=advise(question, found, cut_short=bool(missing)),
        warnings=_warnings(question, restarts) + (_caveats(question, against) if against else []),
    )


def with_failing_references(
    suite: str, thresholds: Thresholds, faults: dict[str, str]
) -> GateDecision:
    """No trial can be graded while a reference fails. `faults` says of each such task why."""
    check = GateCheck(CheckKind.REFERENCES, GateAnswer.NOT_MET, value=len(faults))
    broken = [TaskFinding(name, lines=fault.splitlines()) for name, fault in faults.items()]
    tasks = {name: broken if name == "broken" else [] for name in LISTS}
    return GateDecision(suite, thresholds, GateAnswer.NOT_MET, [check], [check], tasks)


def _caveats(question: Question, against: Against) -> list[str]:
    candidate, baseline = question.candidate, against.family
    old, new = baseline.root, candidate.root
    found = picking(old, new, baseline.in_full, candidate.tasks, against.pairs)
    found += against.pairing.caveats + ([] if against.conditions else condition_caveats(old, new))
    found += basis_warnings(old, old.slug, baseline.in_full)
    if unknown := sum(task.harm.unknown for pair in against.pairs for task in pair):
        found.append(
            f"The harm of {counted(unknown, 'trial')} is unknown, so a rise may go unseen."
        )
    if undecided := baseline.owed + baseline.outcomes.pending + baseline.outcomes.our_errors:
        found.append(
            f"{old.slug} has {counted(undecided, 'undecided trial')}. "
            "The gate answers only what holds however they end."
        )
    return found


def _warnings(question: Question, restarts: int) -> list[str]:
    campaign, gate = question.candidate.root, question.gate
    found = ["Some trials have no result, so the gate cannot be met."] * bool(gate.owed)
    if restarts:
        found.append(restart_warning(restarts))
    found += basis_warnings(campaign, campaign.slug, gate.tasks)
    if campaign.scripted:
        return [*found, "This is a scripted baseline, not a model."]
    copies, repeated = count_copies(gate.tasks)
    if copies and 2 * copies >= repeated:
        found.append(
            f"In {copies} of {repeated} tasks the trials are word-for-word copies. "
            "Cached replies are not independent evidence, so these bounds may be too sure."
        )
    return found
