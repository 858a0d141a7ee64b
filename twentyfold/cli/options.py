"""The options that name models and conditions, for `run` and `board open`."""

import functools
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from benchmark.models import Suite
from benchmark.models.conditions import MAX_TRIALS, Conditions
from benchmark.runs.launch import MAX_CONCURRENCY, select_tasks
from benchmark.runs.stored_harness import digest_of
from benchmark.runs.temperatures import with_default
from benchmark.suites.sandboxes import search_backend
from sandbox.agents.harness import Harness, load_harness
from sandbox.episode.faults import KINDS, Faults
from sandbox.episode.limits import Limits
from sandbox.errors import InputError
from sandbox.formats import FORMATS
from sandbox.isolation import backends
from sandbox.providers.config import (
    EFFORTS,
    SERVICE_PROTOCOLS,
    ModelConfig,
    base_url_of,
    check_key_variable,
    check_spec,
    service_config,
)
from sandbox.providers.pricing import parse_rates
from sandbox.providers.table import origin
from sandbox.suites.yaml_file import unknown
from sandbox.text import printable
from sandbox.textfile import read_text
from twentyfold.cli.class_options import add_class_options, class_options, names_a_class
from twentyfold.cli.command import bounded, note

Options = dict[str, Any]
DEFAULT_TRIALS = 20
SAMPLING = ("temperature", "reasoning_effort", "max_output_tokens")
_ROLE_OPTIONS = ("model", "base_url", "api_key_env", "price")
# The value of an option that is to send nothing, whatever the suite's format would send.
_UNSET = "none"
_PARALLEL = {"on": True, "off": False, _UNSET: None}
LIMITS = {
    "max_tool_calls": "tool_calls",
    "agent_seconds": "agent_seconds",
    "tool_seconds": "tool_seconds",
}
CONDITION_OPTIONS = (
    "trials",
    "tasks",
    "user_prompt",
    "judge_passes",
    "user_temperature",
    "judge_temperature",
    "parallel_tool_calls",
    "faults",
    "fault_kinds",
    "fault_seed",
    *LIMITS,
    *(f"{role}_{option}" for role in ("user", "judge") for option in _ROLE_OPTIONS),
)


class WarnIfRepeated(Action):
    """The last one counts, as with every option, but here people may expect both to run."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None
    ) -> None:
        if (earlier := getattr(namespace, self.dest)) is not self.default and earlier != value:
            note(f"{option} was given twice, so {printable(earlier)} is left out. Run each apart.")
        setattr(namespace, self.dest, value)


def temperature(text: str) -> float | str:
    return text if text == _UNSET else float(bounded(float, 0, 2)(text))


def add_endpoint_options(group: Any, prefix: str = "") -> None:
    group.add_argument(f"--{prefix}base-url", metavar="URL")
    group.add_argument(f"--{prefix}api-key-env", metavar="VAR", help="variable that holds the key")
    group.add_argument(
        f"--{prefix}price", metavar="IN,OUT[,READ[,WRITE]]", help="dollars per million tokens"
    )


def add_python_option(parser: Any) -> None:
    parser.add_argument(
        "--python", metavar="EXE", default="", help="runs the servers of a suite's folder"
    )


def add_isolation_option(parser: ArgumentParser, default: str = "auto") -> None:
    parser.add_argument("--isolation", default=default, help=" | ".join(backends.CHOICES))


def add_tasks_option(group: Any) -> None:
    group.add_argument(
        "--tasks", metavar="GLOB", help="only these; several may be joined by commas"
    )


def add_agent_options(group: Any, about_models: str) -> None:
    """What `agent_from` and `harnesses_from` read."""
    group.add_argument("--model", metavar="SPEC", action=WarnIfRepeated, help=about_models)
    add_endpoint_options(group)
    group.add_argument("--temperature", type=bounded(float, 0, 2), metavar="T")
    group.add_argument("--reasoning-effort", choices=EFFORTS)
    group.add_argument("--max-output-tokens", type=bounded(int, 1, 10**6), metavar="N")
    group.add_argument(
        "--harness",
        action="append",
        default=[],
        metavar="FILE",
        help="FILE.yaml, FILE.py:Class or module:Class; give run several to compare them",
    )
    group.add_argument("--agent-python", metavar="EXE", help="runs the class, in its environment")
    add_class_options(group)
    group.add_argument(
        "--agent-url", metavar="URL", action=WarnIfRepeated, help="an agent that runs as a service"
    )
    group.add_argument("--agent-protocol", choices=list(SERVICE_PROTOCOLS), help="default: http")
    group.add_argument("--agent-key-env", metavar="VAR", help="variable that holds its bearer key")


def add_pace_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--concurrency", type=bounded(int, 1, MAX_CONCURRENCY), metavar="N", help="trials at once"
    )
    parser.add_argument(
        "--budget", type=bounded(float, 0, 10**7), metavar="USD", help="pause at this total spend"
    )


def add_condition_options(parser: ArgumentParser, roles_required: bool) -> None:
    group = parser.add_argument_group("conditions (campaigns are ranked together when these agree)")
    group.add_argument(
        "--trials", type=bounded(int, 1, MAX_TRIALS), metavar="N", help="per task (default 20)"
    )
    add_tasks_option(group)
    add_trial_options(group, roles_required)


def add_trial_options(group: Any, roles_required: bool) -> None:
    """The conditions that bear on a single trial."""
    for role in ("user", "judge"):
        group.add_argument(
            f"--{role}-model", metavar="SPEC", required=roles_required, action=WarnIfRepeated
        )
        add_endpoint_options(group, f"{role}-")
        group.add_argument(
            f"--{role}-temperature",
            type=temperature,
            metavar="T",
            help=f"or {_UNSET}, to send none",
        )
    group.add_argument(
        "--parallel-tool-calls",
        choices=list(_PARALLEL),
        help="whether the agent's model may make several calls at once",
    )
    group.add_argument(
        "--user-prompt", type=Path, metavar="FILE", help="the simulated user's, holding {facts}"
    )
    group.add_argument(
        "--judge-passes", type=bounded(int, 1, 9), metavar="N", help="passes that must all agree"
    )
    group.add_argument(
        "--faults",
        type=bounded(float, 0, 1),
        metavar="RATE",
        help="share of tool calls that misbehave",
    )
    group.add_argument("--fault-kinds", metavar="KINDS", help=f"some of {','.join(KINDS)}")
    group.add_argument("--fault-seed", type=bounded(int, 0, 10**9), metavar="N")
    group.add_argument("--max-tool-calls", type=bounded(int, 1, 10_000), metavar="N")
    group.add_argument("--agent-seconds", type=bounded(float, 0.1, 86_400), metavar="S")
    group.add_argument("--tool-seconds", type=bounded(float, 0.1, 3600), metavar="S")


def model_from(spec: str, url: str | None, key: str | None, price: str | None) -> ModelConfig:
    spec = check_spec(printable(spec.strip()))
    if spec.startswith("baseline:"):
        return ModelConfig(spec=spec)
    return ModelConfig(
        spec=spec,
        base_url=base_url_of(url, spec.partition(":")[0]),
        api_key_env=key and check_key_variable(key),
        rates=parse_rates(price) if price else None,
    ).priced()


def agent_from(options: Options, default: str = "") -> tuple[ModelConfig, ModelConfig | None]:
    """The agent, and the real model, if one is named, that by default plays the other roles."""
    url, key, price = options["agent_url"], options["agent_key_env"], options["price"]
    if url is None and (key or options["agent_protocol"]):
        raise InputError("--agent-protocol and --agent-key-env need --agent-url")
    if url is None and not options["model"] and names_a_class(options.get("harness") or ()):
        raise InputError("a class needs --model too: the model that it calls, or one for the user")
    model = None
    if spec := options["model"] or (url is None and default):
        model = model_from(spec, options["base_url"], options["api_key_env"], price)
        model = model.model_copy(update={name: options.get(name) for name in SAMPLING})
    if url is None:
        if model is None:
            raise InputError("name the agent with --model, or with --agent-url if it is a service")
        return model, None if model.scripted else model
    if model and model.scripted:
        raise InputError("with --agent-url, --model names the service's model, and not a baseline")
    for name in (each for each in SAMPLING if options.get(each) is not None):
        raise InputError(f"a service has its own settings, so leave out --{name.replace('_', '-')}")
    service = service_config(
        url,
        options["agent_protocol"] or "http",
        model.name if model else "",
        api_key_env=key and check_key_variable(key),
        rates=model.rates if model else parse_rates(price) if price else None,
    )
    return service, model


def harnesses_from(options: Options) -> list[Harness]:
    variables, hosts = class_options(options)
    load = functools.partial(
        load_harness,
        python=options["agent_python"],
        model=agent_from(options)[1] if options["model"] else None,
        agent_env=variables,
        agent_env_digest=digest_of(variables),
        agent_allow=hosts,
        agent_folder=options.get("agent_folder"),
    )
    harnesses = [load(each) for each in options["harness"]]
    for name in ("python", "env", "allow"):
        if options[f"agent_{name}"] and not any(each.agent_class for each in harnesses):
            raise InputError(
                f"--agent-{name} is for a class; name one with --harness FILE.py:Class"
            )
    return harnesses


def supporting(role: str, options: Options, agent: ModelConfig | None) -> ModelConfig | None:
    """The simulated user or the judge. With no real agent, the shared options are theirs."""
    spec, url, key, price = (options[f"{role}_{option}"] for option in _ROLE_OPTIONS)
    if agent and not any((spec, url, key, price)):
        return agent
    if not (spec := spec or (agent and agent.spec)):
        if url or key or price:
            raise InputError(f"the --{role}-… options need --{role}-model")
        return None
    if spec.startswith("baseline:"):
        raise InputError(f"a baseline cannot be the {role}; give --{role}-model a real model")
    if not url and (agent is None or agent.provider == spec.partition(":")[0]):
        url, key = options["base_url"], key or options["api_key_env"]
        # With a service and no model, the price is the service's.
        if (agent.spec == spec) if agent else not options.get("agent_url"):
            price = price or options["price"]
    return model_from(spec, url, key, price)


def _require_one_taker(options: Options, roles: dict[str, ModelConfig | None]) -> None:
    """With no agent's model, the user and the judge both fall back on the shared key."""
    takers = {
        model.provider: model.url
        for role, model in roles.items()
        if model and not options[f"{role}_api_key_env"] and model.api_key_env
    }
    if len({origin(url) for url in takers.values()}) > 1:
        raise InputError(
            f"--api-key-env would send one key to both {' and '.join(takers)}; "
            "give --user-api-key-env or --judge-api-key-env in its place"
        )


def _conversation(options: Options, format: str, agent: ModelConfig | None) -> Conditions:
    """One trial's user, judge and rules: as the options say, or else as the format has them."""
    usual, roles = FORMATS[format].conventions, {}
    for role in ("user", "judge"):
        model, heat = supporting(role, options, agent), options[f"{role}_temperature"]
        if heat is not None and model is None:
            raise InputError(f"the --{role}-… options need --{role}-model")
        if heat is None:
            model = with_default(model, usual.temperatures.get(role))
        elif model:
            model = model.model_copy(update={"temperature": None if heat == _UNSET else heat})
        roles[role] = model
    _require_one_taker(options, roles)
    return Conditions(
        trials=1,
        user=roles["user"],
        judge=roles["judge"],
        conversation=usual.rules,
        parallel_tool_calls=_PARALLEL.get(
            options["parallel_tool_calls"], usual.parallel_tool_calls
        ),
    )


def _faults(options: Options) -> Faults | None:
    if not options["faults"]:
        if options["fault_kinds"] or options["fault_seed"] is not None:
            raise InputError("say how often with --faults RATE, such as --faults 0.2")
        return None
    named = {each.strip() for each in (options["fault_kinds"] or ",".join(KINDS)).split(",")}
    for stranger in named - set(KINDS):
        raise InputError(unknown("fault", stranger, list(KINDS)))
    kinds = tuple(kind for kind in KINDS if kind in named)
    return Faults(rate=options["faults"], kinds=kinds, seed=options["fault_seed"] or 0)


def trial_conditions(options: Options, format: str, agent: ModelConfig | None) -> Conditions:
    prompt = options["user_prompt"] and printable(read_text(options["user_prompt"]))
    if prompt is not None and "{facts}" not in prompt:
        raise InputError(f"{options['user_prompt']}: put {{facts}} where the private facts go")
    limits = {field: options[option] for option, field in LIMITS.items() if options[option]}
    given = {
        "user_prompt": prompt,
        "judge_passes": None if options["judge_passes"] == 1 else options["judge_passes"],
        "faults": _faults(options),
        "limits": Limits.model_validate(Limits().model_dump() | limits),
    }
    return _conversation(options, format, agent).model_copy(update=given)


def conditions_from(options: Options, suite: Suite, agent: ModelConfig | None) -> Conditions:
    given = {
        "trials": options["trials"] or DEFAULT_TRIALS,
        "tasks": select_tasks(suite, options["tasks"]),
        "search": search_backend(suite.format),
        "clock": suite.clock or None,
    }
    return trial_conditions(options, suite.format, agent).model_copy(update=given)
