"""Starts and resumes runs, refusing beforehand what cannot work."""

import fnmatch
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from benchmark.jobs import control
from benchmark.jobs.budget import budget_of, require_prices
from benchmark.models import Board, Campaign, Job, Run, Source, Suite, Tally, Task, Trial
from benchmark.models.checkout import Checkout
from benchmark.models.conditions import Conditions
from benchmark.runs import isolation, making_good, queueing, recovery, results
from benchmark.runs.allowance import Allowance
from benchmark.runs.connection_tests import try_out
from benchmark.runs.naming import claim_name
from benchmark.runs.preflight import preflight
from benchmark.runs.stored_harness import as_stored
from benchmark.runs.temperatures import as_tested
from benchmark.runs.trial_setup import agent_spec
from benchmark.suites import registry
from benchmark.suites.sandboxes import sandbox_options
from sandbox.agents.base import AgentSpec
from sandbox.agents.harness import Harness
from sandbox.agents.kinds import kind_of
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.suites.lineup import lineup_in_turns, lineup_of
from sandbox.suites.selection import matching
from sandbox.suites.yaml_file import unknown

CONCURRENCY, MAX_CONCURRENCY = 8, 256
MAX_CAMPAIGN_TRIALS = 2_000_000


@dataclass(frozen=True)
class Plan:
    suite: Suite
    conditions: Conditions
    agent: ModelConfig
    name: str | None = None
    weights: str = ""
    isolation: str = "auto"
    concurrency: int = CONCURRENCY
    budget: float | None = None
    harness: Harness | None = None
    extends: Run | None = None
    # The job whose budget it shares, in place of one of its own.
    payer: Job | None = None
    # The agent's own endpoint and key serve for the simulated user and the judge too.
    plays_all_roles: bool = False
    stop_early: bool = False
    # As in `lineup_in_turns`, and in `Run.retesting`.
    in_turns: bool = False
    retesting: bool = False
    # Queue only a pilot, whose trials count when the campaign goes on.
    pilot: bool = False
    # A name that, unlike `name`, gets a number in its slug if it is taken.
    label: str | None = None
    # Only a command gives one. The site's own folder says nothing of an agent.
    checkout: Checkout | None = None
    # Of the variants. Only the operator may choose one, and each run otherwise gets its own.
    seed: str | None = field(default=None, repr=False)

    @property
    def default_name(self) -> str:
        if self.label:
            return self.label
        if self.extends:
            return f"{self.extends.campaign.name[:80]} extended"
        return f"{self.agent.spec} with {self.harness}" if self.harness else self.agent.spec

    @property
    def roles(self) -> dict[str, ModelConfig]:
        roles = self.conditions.roles_with(self.agent)
        if self.plays_all_roles:
            reached = {"submitted": self.agent.submitted, "loopback": self.agent.loopback}
            return {role: config.model_copy(update=reached) for role, config in roles.items()}
        return roles


def select_tasks(suite: Suite, pattern: str | None) -> tuple[str, ...] | None:
    return matching(list(suite.tasks.values_list("name", flat=True)), pattern, suite.name)


def tasks_of(suite: Suite, conditions: Conditions) -> list[Task]:
    chosen = set(conditions.tasks or ())
    return [task for task in suite.tasks.defer("content") if not chosen or task.name in chosen]


def require_size(suite: Suite, conditions: Conditions) -> None:
    tasks = len(conditions.tasks) if conditions.tasks else suite.task_count
    if tasks * conditions.trials > MAX_CAMPAIGN_TRIALS:
        raise InputError(
            f"{tasks:,} tasks × {conditions.trials:,} trials is more than the limit of "
            f"{MAX_CAMPAIGN_TRIALS:,} trials in a campaign; lower --trials, or choose --tasks"
        )


def with_harness(plan: Plan, harness: Harness) -> Plan:
    """A harness's settings are the agent's alone, so all of them meet the same user and judge."""
    offered = sorted(registry.tool_names(plan.suite)) if harness.tools else []
    for glob in (each for each in harness.tools if not fnmatch.filter(offered, each)):
        raise InputError(f"in the harness {harness}: {unknown('tool', glob, offered)}")
    return replace(plan, harness=harness, agent=plan.agent.model_copy(update=harness.settings))


def start(plan: Plan) -> Run:
    check(plan, allowance := Allowance(budget_of(plan.payer).left if plan.payer else plan.budget))
    with transaction.atomic():
        allowance.settle((run := create(plan)).job)
    return run


def check(plan: Plan, allowance: Allowance) -> None:
    """Refuses a plan that cannot work."""
    require_size(plan.suite, plan.conditions)
    claim_name(plan.name, plan.default_name)
    sandbox_options(plan.conditions.search)
    isolation.expected(plan.isolation)
    if allowance.left is not None:
        require_prices(plan.roles)
    spec = AgentSpec(plan.roles["agent"], plan.harness or Harness())
    try_out(spec, plan.roles, plan.suite, plan.conditions, allowance)
    if kind_of(spec).calls_model and not allowance.shortfall:
        preflight(spec, plan.suite, plan.conditions, allowance)


@transaction.atomic
def create(plan: Plan, tasks: list[Task] | None = None) -> Run:
    """The operator's own. `tasks` are those to let through now; all of them by default."""
    more: dict[str, Any] = {}
    if plan.extends:
        # Numbered on, so that variants, slips and faults are new ones, and the cases take turns.
        family = [plan.extends.campaign, *plan.extends.extensions]
        done = sum(each.board.trials_per_task for each in family)
        more |= {"public": False, "first_trial": family[0].first_trial + done}
    plan = replace(plan, conditions=as_tested(plan.suite, plan.conditions))
    run = _store(plan, *claim_name(plan.name, plan.default_name), {}, **more)
    tasks = tasks_of(plan.suite, plan.conditions) if tasks is None else tasks
    if plan.pilot:
        queueing.add_trials(run.campaign, queueing.pilot_tasks(tasks), 1)
    else:
        queueing.admit(run.campaign, tasks)
    return run


def extension_of(run: Run, trials: int | None, concurrency: int | None) -> Plan:
    """More trials of the same agent under the same conditions and budget, as a campaign apart."""
    board, run = run.campaign.board, run.extends or run
    if run.campaign.stop_early and queueing.leaves_out(run.campaign):
        raise InputError(
            f"first run what it left out: twentyfold resume {run.campaign.slug} --full"
        )
    roles = {role: run.roles.get(role) for role in ("user", "judge")}
    conditions = board.conditions.model_copy(
        update={"trials": trials or board.trials_per_task, **roles}
    )
    family = Job.objects.filter(Q(run=run) | Q(run__extends=run)).order_by("id")
    budgeted = family.exclude(budget_usd=None, payer=None).last()
    return Plan(
        board.suite,
        conditions,
        run.roles["agent"],
        isolation=run.named_isolation,
        concurrency=concurrency or run.job.concurrency,
        harness=agent_spec(run).harness if run.harness is not None else None,
        extends=run,
        seed=run.seed,
        payer=budgeted and (budgeted.payer or budgeted),
    )


def register(plan: Plan, owner: Any, name: str, details: dict[str, object]) -> Run:
    """A submission's: unpublished, and with nothing to run yet."""
    run = _store(plan, *claim_name(None, name), details, owner=owner, public=False)
    control.rest(run.job, None)
    return run


def _store(plan: Plan, name: str, slug: str, details: dict[str, object], **more: Any) -> Run:
    source, harness = Source.BASELINE if plan.agent.scripted else Source.MEASURED, plan.harness
    if harness:
        details = {**details, "harness": f"{harness} ({harness.digest[:8]})"}
    campaign = Campaign.objects.create(
        name=name,
        slug=slug,
        board=Board.objects.for_conditions(plan.suite, source, plan.conditions),
        weights=plan.weights,
        scripted=plan.agent.scripted,
        provenance={"twentyfold": settings.VERSION, **details},
        stored_checkout=plan.checkout and plan.checkout.document(),
        stop_early=plan.stop_early,
        # Until a price is known, even nothing spent is an unknown cost.
        agent_cost=0 if plan.agent.has_price or plan.agent.scripted else None,
        **more,
    )
    seed = plan.seed or secrets.token_hex(16)
    numbers = range(campaign.first_trial, campaign.first_trial + plan.conditions.trials)
    lineup = lineup_in_turns if plan.in_turns else lineup_of
    Tally.objects.bulk_create(
        Tally(
            campaign=campaign,
            task=task,
            marks=Tally.MARKS[""] * len(numbers),
            lineup=lineup(seed, task.name, task.cases, numbers) if task.cases else None,
        )
        for task in tasks_of(plan.suite, plan.conditions)
    )
    job = control.create(
        "run",
        campaign=campaign,
        suite=plan.suite,
        owner=campaign.owner,
        attended=not (settings.PRODUCTION or campaign.owner_id),
        concurrency=plan.concurrency,
        budget_usd=plan.budget,
        payer=plan.payer,
    )
    return Run.objects.create(
        campaign=campaign,
        job=job,
        cast={role: c.model_dump(mode="json", exclude_none=True) for role, c in plan.roles.items()},
        harness=harness and as_stored(harness),
        seed=seed,
        extends=plan.extends,
        retesting=plan.retesting,
        isolation=isolation.expected(plan.isolation),
        named_isolation=plan.isolation,
    )


def prepare_resume(run: Run, retry_errors: bool, full: bool = False) -> None:
    """Check that the operator's run can go on, and let it."""
    campaign, job, board = run.campaign, run.job, run.campaign.board
    if run.retesting:
        raise InputError(f"{campaign.slug} holds only the retests that ci chose; run ci again")
    errors = campaign.trials.filter(outcome="error") if retry_errors else Trial.objects.none()
    more = queueing.leaves_out(campaign) if full else queueing.has_due(campaign)
    more = more or making_good.our_errors(campaign).filter(continuable=True).exists()
    if job.status == Job.Status.FINISHED and not errors.exists() and not more:
        return
    registry.files_of(board.suite, reread=True)
    sandbox_options(board.conditions.search)
    isolation.expected(run.named_isolation)
    allowance = Allowance(budget_of(job).left)
    if allowance.left is not None:
        require_prices(run.roles)
    if allowance.left != 0:
        try_out(agent_spec(run), run.roles, board.suite, board.conditions, allowance)
    with transaction.atomic():
        recovery.lock(run)
        results.restart(campaign, errors.all())
        queueing.admit_rest(campaign, full)
        job.attended = not settings.PRODUCTION
        job.save(update_fields=["attended", "concurrency"])
        recovery.go_on(run)
        allowance.settle(job)
