"""What an agent class is given: its variables, and the hosts that it may reach."""

from collections.abc import Iterable, Mapping
from typing import Any

from sandbox.agents.network.hosts import parse_host
from sandbox.agents.variables import BACKEND, parse_variables


def add_class_options(group: Any) -> None:
    group.add_argument(
        "--agent-env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"a variable for the class; {BACKEND} is the trial's back end",
    )
    group.add_argument(
        "--agent-allow",
        action="append",
        default=[],
        metavar="HOST[:PORT]",
        help="a host that the class may reach, beside its back end and its model",
    )


def class_options(options: Mapping[str, Any]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The variables and the hosts."""
    hosts = {str(parse_host(each)) for given in options["agent_allow"] for each in given.split(",")}
    return parse_variables(options["agent_env"]), tuple(sorted(hosts))


def names_a_class(harnesses: Iterable[str]) -> bool:
    return any(not each.lower().endswith((".yaml", ".yml")) for each in harnesses)
