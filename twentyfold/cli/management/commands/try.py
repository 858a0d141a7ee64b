import sys
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from benchmark.jobs.budget import Bill
from benchmark.models.costs import total_cost
from benchmark.runs.trial_setup import Endpoints, trial_setup
from benchmark.scoring.wording import dollars
from sandbox.agents.base import AgentSpec
from sandbox.agents.harness import Harness
from sandbox.agents.kinds import kind_of
from sandbox.episode.journal import Journal
from sandbox.errors import BrokenDraw, InputError
from sandbox.grading.verdict import grade, judge_answers
from sandbox.trial import run_trial
from twentyfold.cli import options as shared
from twentyfold.cli.command import (
    CHECK_FAILED,
    INCOMPLETE,
    add_json_option,
    bounded,
    note,
    print_json,
)
from twentyfold.cli.config.command import Configured
from twentyfold.cli.single import add_task_arguments, how_to_repeat, one_task
from twentyfold.cli.transcript import print_step, print_verdict

_REFERENCE = "baseline:reference"


class Command(Configured):
    help = "Play one trial in the terminal. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_task_arguments(parser)
        shared.add_agent_options(parser, f"default: {_REFERENCE}")
        parser.add_argument(
            "--trial", type=bounded(int, 1, 10**6), default=1, help="seeds sloppy, and the faults"
        )
        shared.add_trial_options(parser, roles_required=False)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        model, real = shared.agent_from(options, _REFERENCE)
        harness, *others = shared.harnesses_from(options) or [Harness()]
        if others:
            raise InputError("try plays one trial, so give it one --harness")
        spec = AgentSpec(model.model_copy(update=harness.settings), harness)
        journal = Journal()
        with one_task(options) as (pool, task), Endpoints() as endpoints:
            kind_of(spec).check(spec, [task], on_workers=False)
            conditions = shared.trial_conditions(options, pool.suite.format, real)
            roles = conditions.roles_with(spec.model)
            setup = trial_setup(roles, harness, conditions, endpoints)
            note(f"Playing {task.id} with {model.spec}.")
            if task.variant:
                note(how_to_repeat(task.variant, options))
            result = run_trial(pool, task, setup, options["trial"], journal)
        console = Console(highlight=False, stderr=options["json"])
        for step in (*result.evidence.briefing.history, *result.evidence.trace.steps):
            print_step(console, step)
        if result.needs_a_person or isinstance(result.error, BrokenDraw):
            raise InputError(str(result.error))
        verdict = grade(result.evidence, judge_answers(result.evidence))
        print_verdict(console, result.evidence, verdict)
        if costs := [Bill.of(role, roles[role], usage).cost for role, usage in journal.bills]:
            note(f"Spend: {dollars(total_cost(costs))}.")
        if options["json"]:
            evidence = result.evidence.model_dump(mode="json", exclude_defaults=True)
            print_json({"outcome": verdict.outcome, "reason": verdict.reason, "evidence": evidence})
        sys.exit({"fail": CHECK_FAILED, "error": INCOMPLETE}.get(verdict.outcome, 0))
