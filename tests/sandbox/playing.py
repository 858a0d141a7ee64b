"""Plays trials against a stand-in, and writes variations of the example suites."""

import contextlib
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

from sandbox.agents.model_loop import ModelLoop
from sandbox.episode.journal import Journal
from sandbox.formats import load_suite
from sandbox.grading.evidence import Evidence
from sandbox.grading.failures import describe_failure
from sandbox.grading.verdict import grade, judge_answers
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.providers.config import ModelConfig, clean_url
from sandbox.providers.endpoint import Endpoint, MeteredModel, RetryPolicy
from sandbox.trial import TrialSetup, run_trial
from tests.stand_in import Say, StandIn, in_turn

EXAMPLES = Path(__file__).parents[1] / "example_suites"
PROVIDERS = ("openai", "openai-chat", "anthropic")
HASTY = RetryPolicy(attempts=3, first_wait=0.001, longest_wait=0.01, reply_seconds=30)
FINISH = Say("That is done. <DONE>")


def call(name, **arguments):
    return Say(calls=[(name, arguments)])


REFUND = call("refund_order", order_id="A-1", amount=33)


@dataclass
class Model:
    metered: MeteredModel
    requests: list
    spent: list


@contextlib.contextmanager
def model(respond, provider="openai-chat", name="m", key="", retries=HASTY, **settings):
    """An endpoint whose stand-in gives a list of replies in turn, or asks a function."""
    with StandIn(respond if callable(respond) else in_turn(*respond)) as server:
        url = clean_url(server.url, provider)
        config = ModelConfig(spec=f"{provider}:{name}", base_url=url, **settings)
        with contextlib.closing(Endpoint(config, key, retries)) as endpoint:
            spent = []
            yield Model(MeteredModel(endpoint, spent.append), server.requests, spent)


@dataclass
class Played:
    evidence: Evidence
    obstacle: str
    agent: Model
    user: Model | None
    judge: Model | None
    journal: Journal

    def __post_init__(self):
        verdict = grade(self.evidence, judge_answers(self.evidence))
        self.outcome, self.reason = verdict.outcome, verdict.reason
        self.trace = self.evidence.trace
        self.results = self.trace.results
        self.failure = describe_failure(self.evidence)
        self.differences = [(d.kind, d.table, d.field) for d in self.evidence.differences]


def play(pool, task, agent, user=None, judge=None, setup=None, run=None, **settings):
    """`setup` goes to TrialSetup, and `run` to run_trial."""
    run = {"journal": Journal(), **(run or {})}
    with contextlib.ExitStack() as stack:
        models = [stack.enter_context(model(agent, **settings))]
        models += [replies and stack.enter_context(model(replies)) for replies in (user, judge)]
        own, *others = (each and each.metered.endpoint for each in models)
        players = TrialSetup(ModelLoop(own), *others, **setup or {})
        result = run_trial(pool, pool.suite.tasks[task], players, **run)
    obstacle = str(result.error) if result.needs_a_person else ""
    return Played(result.evidence, obstacle, *models, run["journal"])


def open_pool(folder, isolation="process", **sandbox_options):
    return SandboxPool(load_suite(folder), choose(isolation), SandboxOptions(**sandbox_options))


def copy_of(example, parent):
    litter = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(EXAMPLES / example, parent / example, ignore=litter)


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def append(path, text):
    path.write_text(path.read_text() + textwrap.dedent(text))
