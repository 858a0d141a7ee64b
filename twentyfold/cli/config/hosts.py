"""Keeps a file, which any pull request can change, from sending a key to a new host."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping

from django.conf import settings

from sandbox.agents.meter.routes import URL_VARIABLES
from sandbox.agents.network.hosts import Host, parse_host
from sandbox.agents.variables import is_backend, parse_variables
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.providers.table import PROVIDERS
from twentyfold.cli import options as shared
from twentyfold.cli.config.file import ConfigEntry
from twentyfold.cli.key_options import ROLE_KEY_OPTIONS

TRUSTED = "TWENTYFOLD_TRUSTED_HOSTS"
_URLS = ("base_url", "user_base_url", "judge_base_url", "agent_url")
_NAMES_A_HOST = re.compile(r"(^|_)(UR[LI]|HOST|HOSTNAME|ENDPOINT|BASE|PROXY)$", re.IGNORECASE)
_URL = re.compile(r"[a-z][\w+.-]{0,30}://[^\s,;]*", re.IGNORECASE)
Taken = Mapping[str, ConfigEntry]


def require_confirmed(options: shared.Options, typed: shared.Options, taken: Taken) -> None:
    """`options` are the `typed` ones with those `taken` from the file."""
    if "isolation" in taken and options["isolation"] == "process" != settings.ISOLATION:
        raise taken["isolation"].error(
            "with no isolation, a suite's code can read your keys. If you mean that, "
            "give --isolation process, or set TWENTYFOLD_ISOLATION=process"
        )
    if "model" not in options:
        return
    for option, entry in taken.items():
        if option.endswith("key_env") and options[option] not in os.environ:
            name = options[option] if options[option].isupper() else "that it names"
            raise entry.error(f"the environment variable {name} is not set")
    if options.get("board") and any(options[each] for each in ROLE_KEY_OPTIONS.values()):
        for option in taken.keys() & {"board", *ROLE_KEY_OPTIONS.values()}:
            raise taken[option].error("a board says where a key goes, so give both as flags")
    confirmed = _confirmed(typed)
    for entry, deed, host in (*_of_keys(options, typed, taken), *_of_class(options, taken)):
        if not any(_covers(each, host) for each in confirmed):
            word = f"'{host}'" if "*" in host.name else str(host)
            raise entry.error(
                f"this would {deed} {host}, and a file cannot decide that alone. If you trust "
                f"that host, give --trust-host {word}, or add it to {TRUSTED}"
            )


def _confirmed(typed: shared.Options) -> list[Host]:
    listed = ",".join([*typed["trust_host"], os.environ.get(TRUSTED, "")])
    try:
        hosts = list(map(parse_host, listed.replace(",", " ").split()))
    except InputError:
        raise InputError(
            f"--trust-host and {TRUSTED} take HOST or HOST:PORT, joined by commas"
        ) from None
    variables = [*URL_VARIABLES.values(), *(each.url_variable for each in PROVIDERS.values())]
    addresses = [*map(typed.get, _URLS), *map(os.environ.get, variables)]
    for address in filter(None, [*addresses, *",".join(typed["agent_allow"]).split(",")]):
        with contextlib.suppress(InputError):
            hosts.append(parse_host(address))
    return hosts


def _covers(confirmed: Host, host: Host) -> bool:
    return confirmed.is_called(host.name) and confirmed.port in (None, host.port)


def _host(entry: ConfigEntry, address: str) -> Host:
    # Clients differ on where the host of such an address starts.
    if not re.search(r"[@\\\s]", address):
        with contextlib.suppress(InputError):
            return parse_host(address)
    raise entry.error("it is not clear which host this names; write it as https://HOST/PATH")


def _models(options: shared.Options) -> dict[str, ModelConfig]:
    """All that are called, by the prefix of their options."""
    agent, model = shared.agent_from(options, "baseline:idle")
    found = {"agent_": agent if agent.protocol else None, "": model}
    found |= {f"{role}_": shared.supporting(role, options, model) for role in ("user", "judge")}
    return {prefix: each for prefix, each in found.items() if each}


def _key_sent(model: ModelConfig) -> tuple[str, str] | None:
    """The variable and the address, unless no key is sent or it is a provider's key at home."""
    if model.api_key_env is None and not model.at_its_provider:
        return None
    if model.protocol:
        return str(model.api_key_env), model.url
    provider = PROVIDERS[model.provider]
    variable = model.api_key_env or provider.key_variable
    # Where each customer has an address, anyone can get one in the provider's domain.
    at_home = variable == provider.key_variable and model.at_its_provider and provider.url
    return None if at_home else (variable, model.url)


def _of_keys(
    options: shared.Options, typed: shared.Options, taken: Taken
) -> Iterator[tuple[ConfigEntry, str, Host]]:
    try:
        meant = set(map(_key_sent, _models(typed).values()))
    except InputError:
        meant = set()
    for prefix, model in _models(options).items():
        if (sent := _key_sent(model)) and sent not in meant:
            ends = ("url", "key_env", "base_url", "api_key_env", "model")
            causes = (start + end for start in (prefix, "") for end in ends)
            if entry := next((taken[each] for each in causes if each in taken), None):
                yield entry, f"send the key in {sent[0]} to", _host(entry, sent[1])


def _of_class(options: shared.Options, taken: Taken) -> Iterator[tuple[ConfigEntry, str, Host]]:
    """A class has every key of the environment, so what counts is where it can be pointed."""
    if entry := taken.get("agent_allow"):
        for each in ",".join(options["agent_allow"]).split(","):
            yield entry, "let your agent, which has your keys, reach", _host(entry, each.strip())
    if not (entry := taken.get("agent_env")):
        return
    try:
        variables = parse_variables(options["agent_env"])
    except InputError as error:
        raise entry.error(str(error).removeprefix("--agent-env ")) from None
    others = {name: value for name, value in variables.items() if value and not is_backend(value)}
    for name, value in others.items():
        by_name = _NAMES_A_HOST.search(name) and name.lower() != "no_proxy"
        for address in _URL.findall(value) or ([value] if by_name else []):
            if not re.match(r"(file|sqlite[\w+]*):///", address):
                yield entry, f"point your agent's {name} at", _host(entry, address)
    # A class may reach its model's host, and any variable may be what sends it there.
    model = _models(options).get("")
    if others and "base_url" in taken and model and not model.at_its_provider:
        deed = "let your agent, with the file's variables, reach"
        yield taken["base_url"], deed, _host(taken["base_url"], model.url)
