"""Who may branch a trial, what that would cost, and what its branches have shown."""

from collections import defaultdict

from django.db import transaction
from django.db.models import QuerySet

from accounts.roles import Viewer
from benchmark.diagnosis.step_search import CONFIDENCE, MAX_BRANCHES, StepSearch
from benchmark.jobs import control, secrets
from benchmark.jobs.budget import require_prices
from benchmark.models import BranchRun, BranchSearch, Campaign, Job, Run, Trial
from benchmark.models.costs import total_cost
from benchmark.runs.remainders import reply_positions
from benchmark.runs.superseded import is_superseded
from benchmark.runs.trial_setup import agent_spec
from benchmark.scoring.statistics import exact_interval
from benchmark.scoring.wording import dollars, exact_percent
from benchmark.trials import verdicts
from sandbox.agents.kinds import kind_of
from sandbox.errors import InputError
from sandbox.grading.evidence import Evidence
from sandbox.text import shorten
from sandbox.trace import Record, Trace

MAX_BUDGET = 10_000
# The operator pays for a lab's simulated user and judge.
SEARCHES_FOR_A_LAB = 10
# A search usually takes as many replies as this many whole trials.
_TRIALS_WORTH = 20


class BranchPoint(Record):
    """The branches in which the agent wrote this reply, and all later ones, afresh."""

    step: int
    did: str
    branches: int
    passes: int
    chance: float | None
    low: float | None
    high: float | None
    # Each branch's id and outcome.
    runs: list[tuple[int, str]]


class BranchReport(Record):
    trial: int
    decisive_step: int | None
    # False if there were too few branches to tell.
    settled: bool
    # With which a step is named.
    confidence: float = CONFIDENCE
    answer: str
    steps: list[BranchPoint]
    cost_usd: float | None
    running: bool
    stopped_because: str


def pays_for(viewer: Viewer, campaign: Campaign) -> bool:
    return viewer.pk == campaign.owner_id if campaign.owner_id else viewer.is_superuser


def obstacle(trial: Trial, evidence: Evidence | None) -> str:
    """Why the trial cannot be branched, if it cannot."""
    campaign = trial.campaign
    if trial.outcome != "fail":
        return "only a failed trial can be branched"
    if not isinstance(run := campaign.origin, Run):
        return "this trial was imported, so its agent is not here to continue it"
    if is_superseded(campaign.board.suite, campaign.board.conditions):
        return "this trial ran by rules of conversation that its suite no longer has"
    if not kind_of(agent_spec(run)).resumable:
        return "this agent keeps a memory of its own, which cannot be set back to an earlier step"
    if not (evidence and reply_positions(evidence.trace)):
        return "the agent made no reply in this trial"
    return ""


def is_free(campaign: Campaign) -> bool:
    return all(config.scripted for config in campaign.origin.roles.values())


def estimate(trial: Trial) -> str:
    size = f"A search runs at most {MAX_BRANCHES} branches"
    if is_free(trial.campaign):
        return f"{size}, and calls no model."
    if (cost := total_cost(list(trial.spends.values_list("cost", flat=True)))) is None:
        return f"{size}. What this trial cost is unknown."
    likely = _TRIALS_WORTH * cost
    return f"{size}. It should cost about {dollars(likely)}, or {_TRIALS_WORTH} times this trial."


def check_search(trial: Trial) -> None:
    """Raises InputError unless one more search may begin."""
    campaign = trial.campaign
    require_prices(campaign.origin.roles)
    if campaign.owner_id and campaign.jobs.filter(kind="search").count() >= SEARCHES_FOR_A_LAB:
        raise InputError(f"a submission may have {SEARCHES_FOR_A_LAB} searches, and has had them")
    if any(each.job.state == Job.Status.RUNNING for each in trial.searches.all()):
        raise InputError("this trial is being branched already")


@transaction.atomic
def begin(trial: Trial, budget: float | None, attended: bool, key: str = "") -> Job:
    """`key` is the lab's, for a submission. The branches of earlier searches count."""
    campaign = verdicts.lock(trial.campaign_id)
    check_search(trial)
    job = control.create(
        "search",
        campaign=campaign,
        suite=trial.task.suite,
        owner=campaign.owner,
        attended=attended,
        budget_usd=budget,
    )
    trial.searches.create(job=job, made_good=trial.made_good)
    if campaign.owner_id:
        secrets.keep_for(job, key)
    return job


def _searches(trial: Trial) -> QuerySet[BranchSearch]:
    """A trial that was made good is another conversation, of which earlier ones say nothing."""
    return trial.searches.filter(made_good=trial.made_good)


def search_so_far(trial: Trial, trace: Trace) -> StepSearch:
    """Earlier searches count too, so a larger budget goes on where they stopped."""
    search = StepSearch(len(reply_positions(trace)))
    graded = BranchRun.objects.filter(search__in=_searches(trial), outcome__in=("pass", "fail"))
    for kept, outcome in graded.values_list("kept", "outcome"):
        search.record(kept, outcome == "pass")
    return search


def branch_report(trial: Trial, trace: Trace) -> BranchReport | None:
    if not (jobs := list(Job.objects.filter(search__in=_searches(trial)).order_by("id"))):
        return None
    search, runs = search_so_far(trial, trace), defaultdict(list)
    stored = BranchRun.objects.filter(search__in=_searches(trial)).order_by("id")
    for kept, id, outcome in stored.values_list("kept", "id", "outcome"):
        runs[kept].append((id, outcome))
    points = []
    for kept, at in enumerate(reply_positions(trace)):
        reply, size, good = trace.steps[at], int(search.branches[kept]), int(search.passes[kept])
        calls = ", ".join(f"{call.name} {call.arguments}" for call in reply.calls)
        low, high = exact_interval(good, size) if size else (None, None)
        points.append(
            BranchPoint(
                step=kept + 1,
                did=shorten(calls or reply.said, 80),
                branches=size,
                passes=good,
                chance=good / size if size else None,
                low=low,
                high=high,
                runs=runs[kept],
            )
        )
    settled, step = search.answer()
    if not settled:
        answer = "There are too few branches to tell which step decides."
    elif step:
        answer = f"Reply {step} decides, with {exact_percent(CONFIDENCE)} confidence: "
        answer += "after it, the chance of passing falls."
    else:
        answer = "No single step decides: the agent never had a good chance, or lost it bit by bit."
    spent = round(sum(each.spent_usd for each in jobs), 10)
    return BranchReport(
        trial=trial.pk,
        decisive_step=step,
        settled=settled,
        answer=answer,
        steps=points,
        cost_usd=None if any(each.estimated_usd for each in jobs) else spent,
        running=jobs[-1].state == Job.Status.RUNNING,
        stopped_because=str(jobs[-1].pause or ""),
    )
