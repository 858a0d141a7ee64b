import contextlib
import sys
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from benchmark.campaigns.endpoints import cost_of, retry_policy
from benchmark.console import options as shared
from benchmark.console.command import CHECK_FAILED, INCOMPLETE, bounded, note
from benchmark.console.command import Command as Base
from benchmark.console.single import add_task_arguments, one_task
from benchmark.console.transcript import print_step, print_verdict
from benchmark.scoring.wording import dollars
from sandbox.agents.baselines import Baseline
from sandbox.errors import InputError
from sandbox.grading.verdict import grade, judge_answers
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import Endpoint, MeteredModel
from sandbox.trial import TrialSetup, run_trial


class Command(Base):
    help = "Play one trial in the terminal. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_task_arguments(parser)
        parser.add_argument("--model", default="baseline:reference", metavar="SPEC")
        shared.add_endpoint_options(parser)
        parser.add_argument("--trial", type=bounded(int, 1, 10**6), default=1, help="seeds sloppy")
        shared.add_role_options(parser, required=False)

    def handle(self, *args: Any, **options: Any) -> None:
        agent = shared.model_from(
            options["model"], options["base_url"], options["api_key_env"], options["price"]
        )
        real = None if agent.scripted else agent
        console, costs = Console(highlight=False), []
        with one_task(options) as (pool, task), contextlib.ExitStack() as stack:

            def model(config: ModelConfig | None) -> MeteredModel | None:
                if config is None:
                    return None
                endpoint = Endpoint(config, config.key_from_environment(), retry_policy())
                stack.callback(endpoint.close)
                return MeteredModel(endpoint, lambda usage: costs.append(cost_of(config, usage)))

            setup = TrialSetup(
                agent=model(real) or Baseline(agent.name, task, options["trial"]),
                user=model(shared.supporting("user", options, real)),
                judge=model(shared.supporting("judge", options, real)),
            )
            note(f"Playing {task.id} with {agent.spec}.")
            result = run_trial(pool, task, setup)
        for step in result.evidence.trace.steps:
            print_step(console, step)
        if result.obstacle:
            raise InputError(result.obstacle)
        verdict = grade(result.evidence, judge_answers(result.evidence))
        print_verdict(console, result.evidence, verdict)
        if costs:
            note(f"Spend: {dollars(None if None in costs else sum(each or 0 for each in costs))}.")
        sys.exit({"fail": CHECK_FAILED, "error": INCOMPLETE}.get(verdict.outcome, 0))
