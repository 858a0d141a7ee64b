import contextlib
import functools
import itertools
from collections import defaultdict

import pytest

from benchmark.models import Campaign, Suite
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.suites import registry
from benchmark.trials import verdicts
from sandbox.grading.evidence import Judgement, RubricQuestion, question_conclusions
from sandbox.providers.config import ModelConfig
from sandbox.providers.pricing import parse_rates
from sandbox.trial import TrialResult
from tests.installation import FOREIGN, SHOP
from tests.review.people import Person
from tests.sandbox.playing import EXAMPLES, open_pool, play
from tests.scripted_runs import take_trials
from tests.stand_in import Say

FOLDERS = {"shop": SHOP, "retail": EXAMPLES / "tau2"}
# Nothing is sent to either: their replies come from the acts.
NOWHERE = "http://127.0.0.1:1/v1"
AGENT = ModelConfig(spec="openai-chat:model-x", base_url=NOWHERE, rates=parse_rates("1,1"))
JUDGE = ModelConfig(spec="openai-chat:judge-y", base_url=NOWHERE)


def _asked(evidence, act):
    said = {RubricQuestion(rubric=rubric, text=act.reply): answer for rubric, answer in act.rubrics}
    judged = tuple(Judgement(question=q, answer=a) for q, a in said.items() if a is not None)
    conclusions = question_conclusions(list(said))
    return evidence.model_copy(update={"conclusions": conclusions, "judgements": judged})


@pytest.fixture(scope="package")
def stage():
    """Gives the pool that an act belongs to, and the act's evidence."""
    with contextlib.ExitStack() as stack:
        pools = functools.cache(lambda folder: stack.enter_context(open_pool(folder)))

        @functools.cache
        def perform(act):
            pool = pools(FOLDERS.get(act.task.partition("/")[0], FOREIGN))
            judge, setup = [*map(Say, act.judge)] or None, {"judge_passes": len(act.judge) or 1}
            evidence = play(pool, act.task, act.script, judge=judge, setup=setup).evidence
            return pool, _asked(evidence, act) if act.rubrics else evidence

        yield perform


@pytest.fixture
def run(db, stage, settings):
    """Stores a campaign of these acts as a worker would. Each trial costs $1."""
    settings.AUDIT_RATE = 0
    numbers = itertools.count(1)

    def run(*acts, judge=None, **fields):
        by_task = defaultdict(list)
        for act in acts:
            by_task[act.task].append(act)
        loaded = stage(acts[0])[0].suite
        suite = Suite.objects.filter(name=loaded.name).first()
        suite = suite or registry._store(loaded, Suite(name=loaded.name, folder=loaded.folder), {})
        judge = judge or (JUDGE if any(act.judge for act in acts) else None)
        trials, tasks = len(acts) // len(by_task), tuple(sorted(by_task))
        conditions = Conditions(trials=trials, tasks=tasks, judge=judge)
        name = f"Agent Zed {next(numbers)}"
        plan = launch.Plan(suite, conditions, AGENT, name, isolation="process")
        campaign = launch.create(plan).campaign
        Campaign.objects.filter(pk=campaign.pk).update(**fields)
        while held := take_trials(campaign):
            for trial in held:
                evidence = stage(by_task[trial.task][trial.number - 1])[1]
                trial.spend(1)
                trial.finish(verdicts.machine_verdict(evidence, judge), TrialResult(evidence))
        return Campaign.objects.get(pk=campaign.pk)

    return run


def _person(name, role):
    return pytest.fixture(lambda db: Person(name, role), name=name)


ann, bob, cat = (_person(name, "reviewer") for name in ("ann", "bob", "cat"))
sam, root = _person("sam", "submitter"), _person("root", "admin")
