"""The options that say which agent runs on what, for `run` and `ci`."""

from argparse import ArgumentParser

from benchmark.models import Campaign, Suite
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.runs.boards import blocking_findings
from sandbox.errors import InputError
from sandbox.providers.config import BASELINES, ModelConfig
from sandbox.providers.table import PROVIDERS
from twentyfold.cli import options as shared
from twentyfold.cli.command import add_json_option, note
from twentyfold.cli.repository import current_checkout


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument("--board", metavar="SLUG", help="run under this board's conditions")
    parser.add_argument("--name", help="of the campaign (default: the model's)")
    shared.add_python_option(parser)
    shared.add_pace_options(parser)
    shared.add_isolation_option(parser)
    parser.add_argument(
        "--seed", metavar="TEXT", help="what varied tasks are drawn from (default: random)"
    )
    add_json_option(parser)
    agent = parser.add_argument_group("the agent")
    specs = [f"{name}:NAME" for name in PROVIDERS] + [f"baseline:{name}" for name in BASELINES]
    shared.add_agent_options(agent, ", ".join(specs))
    agent.add_argument("--weights", choices=Campaign.Weights.values, default="")
    shared.add_condition_options(parser, roles_required=False)


def plan_from(
    options: shared.Options, suite: Suite, conditions: Conditions, agent: ModelConfig
) -> launch.Plan:
    """With no harness yet."""
    if (seed := options["seed"]) is not None and not (seed and seed.isprintable()):
        raise InputError("--seed takes some printable text; leave it out for a random draw")
    return launch.Plan(
        suite=suite,
        conditions=conditions,
        agent=agent,
        name=options["name"],
        weights=options["weights"],
        isolation=options["isolation"],
        concurrency=options["concurrency"] or launch.CONCURRENCY,
        budget=options["budget"],
        seed=seed,
        checkout=current_checkout(suite),
    )


def caution(plan: launch.Plan, comparing: bool) -> None:
    """`comparing` if its score may be held against other agents', outside a board."""
    user = plan.conditions.user
    if findings := blocking_findings(plan.suite):
        note(f"The score may mislead, since the suite has {findings}")
    if comparing and user and user.spec == plan.agent.spec:
        note(
            "The agent plays its own user, so its score is not comparable with other agents'. "
            "To compare agents, open a board (twentyfold board open) and run each with --board."
        )
    if plan.agent.protocol and not (user and plan.conditions.judge):
        note(
            "Without a simulated user, an agent that asks is told all of a task's facts at once. "
            "Without a judge, a task with a rubric stays pending. "
            "Name them with --user-model and --judge-model."
        )
    if not plan.agent.scripted and not plan.agent.has_price:
        note(f"No price is known for {plan.agent.spec}, so its cost is unknown. See --price.")
