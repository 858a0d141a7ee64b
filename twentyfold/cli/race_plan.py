"""Reads the file that `choose` takes. Its keys mean what the options of `run` do."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from benchmark.jobs.budget import require_prices
from benchmark.models.conditions import MAX_TRIALS
from benchmark.runs import launch
from benchmark.runs.races import RacePlan, agent_identity
from benchmark.scoring.race import Objective
from sandbox.agents.harness import SettingsSection
from sandbox.errors import InputError
from sandbox.providers.config import SERVICE_PROTOCOLS
from sandbox.suites.fields import Lines, Section, Text, Word
from sandbox.suites.yaml_file import SourceLines, read_model
from twentyfold.cli import options as shared
from twentyfold.cli.class_options import names_a_class
from twentyfold.cli.repository import current_checkout
from twentyfold.cli.setting import setting_from

MAX_AGENTS = 20


def _dollars(value: Any) -> Any:
    return value.removeprefix("$") if isinstance(value, str) else value


def _share(value: Any) -> Any:
    if isinstance(value, str) and (written := re.fullmatch(r"(\d+(\.\d+)?) ?%", value)):
        value = float(written[1]) / 100
    if isinstance(value, int | float) and not 0 <= value <= 0.5:
        raise ValueError("should be from 0 to 50%; write two points as 0.02 or 2%")
    return value


def _objective(value: Any) -> Any:
    return Objective.DEPENDABLE if value == "pass^n" else value


def _named(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


class RoleSection(Section):
    model: Text | None = None
    base_url: Text | None = None
    api_key_env: Text | None = None
    price: Text | None = None


class AgentSection(RoleSection, SettingsSection):
    name: Text | None = Field(default=None, max_length=100)
    harness: Text | None = None
    agent_python: Text | None = None
    agent_env: dict[Text, Word] = {}
    agent_allow: Lines = []
    agent_url: Text | None = None
    agent_protocol: Literal[tuple(SERVICE_PROTOCOLS)] | None = None  # type: ignore[valid-type]
    agent_key_env: Text | None = None


class PlanFile(Section):
    name: Text | None = Field(default=None, max_length=100)
    suite: Text | None = None
    board: Text | None = None
    trials: int | None = Field(default=None, ge=1, le=MAX_TRIALS)
    tasks: Text | None = None
    user: Annotated[RoleSection, BeforeValidator(_named)] = RoleSection()
    judge: Annotated[RoleSection, BeforeValidator(_named)] = RoleSection()
    agents: list[Annotated[AgentSection, BeforeValidator(_named)]]
    budget: Annotated[float, BeforeValidator(_dollars)] = Field(gt=0, le=10**7)
    objective: Annotated[Objective, BeforeValidator(_objective)] = Objective.DEPENDABLE
    margin: Annotated[float, BeforeValidator(_share)] = Field(default=0.02, ge=0, le=0.5)


def read_plan(path: Path, given: shared.Options) -> RacePlan:
    """`given` are the options of the command."""
    file, lines = read_model(path, PlanFile)
    if not 2 <= len(file.agents) <= MAX_AGENTS:
        raise lines.error(("agents",), f"list from 2 to {MAX_AGENTS} agents")
    if not (file.suite or file.board):
        raise lines.error((), "name a suite, as in `suite: starter`, or a board")
    budget = file.budget if given["budget"] is None else given["budget"]
    each_options = [_options(file, agent, path.parent) for agent in file.agents]
    classes = [each for each in each_options if names_a_class(each["harness"])]
    if (given["agent_env"] or given["agent_allow"]) and not classes:
        raise InputError(f"{path} names no agent class, so leave out --agent-env and --agent-allow")
    for options in classes:
        for name in ("agent_env", "agent_allow"):
            options[name] = given[name] + options[name]
    agents = []
    for at, options in enumerate(each_options):
        with _at(lines, "agents", at):
            agents.append(shared.agent_from(options))
    # All meet one user and one judge: by default, the first real model.
    host = next((at for at, (_, model) in enumerate(agents) if model), 0)
    with _at(lines, "board" if file.board else "suite"):
        suite, conditions = setting_from(each_options[host], agents[host][1])
    plans: dict[str, launch.Plan] = {}
    for at, ((agent, _), options) in enumerate(zip(agents, each_options, strict=True)):
        plan = launch.Plan(
            suite,
            conditions,
            agent,
            isolation=given["isolation"],
            concurrency=given["concurrency"] or launch.CONCURRENCY,
            budget=budget,
            stop_early=True,
            label=options["name"],
            checkout=current_checkout(suite),
        )
        with _at(lines, "agents", at):
            for harness in shared.harnesses_from(options):
                plan = launch.with_harness(plan, harness)
            if agent.protocol and file.objective is Objective.COST:
                raise InputError(
                    "a service counts its own tokens, so it cannot race on cost; "
                    "use `objective: pass^n`"
                )
            require_prices(plan.roles)
            if plans.setdefault(agent_identity(plan), plan) is not plan:
                raise InputError("this agent is listed twice")
            if sum(each.default_name == plan.default_name for each in plans.values()) > 1:
                raise InputError(f"two agents are called {plan.default_name}; give one a name")
    name, until_decided = file.name or path.stem[:100], given["until_decided"]
    return RacePlan(name, list(plans.values()), budget, file.objective, file.margin, until_decided)


def _options(file: PlanFile, agent: AgentSection, folder: Path) -> shared.Options:
    options: shared.Options = defaultdict(lambda: None, agent.model_dump())
    options |= file.model_dump(include={"suite", "board", "trials", "tasks"})
    for role in ("user", "judge"):
        options |= {f"{role}_{key}": value for key, value in getattr(file, role)}
    harness = agent.harness
    if harness and re.search(r"\.(ya?ml|py:\w+)$", harness, re.IGNORECASE):
        harness = str(folder / harness)
    options["harness"] = [harness] if harness else []
    options["agent_env"] = [f"{name}={value}" for name, value in agent.agent_env.items()]
    return options


@contextlib.contextmanager
def _at(lines: SourceLines, *at: str | int) -> Iterator[None]:
    """Errors gain the plan's line, and name its keys in place of options."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"(?<!\S)--(user|judge)-(?=\w)", r"--\1.", str(error))
        message = re.sub(r"(?<!\S)--([\w.-]*\w)", lambda m: f"`{m[1].replace('-', '_')}`", message)
        raise lines.error(at, message) from None
