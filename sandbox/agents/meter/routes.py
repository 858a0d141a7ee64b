"""Where a call to the meter goes on to, and with whose key."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig, clean_url
from sandbox.providers.table import PROVIDERS, origin

# By the provider whose format it takes, the variable in which that provider's SDKs find their API.
URL_VARIABLES = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
# The route of `session.model`.
NAMED = "model"
# No SDK starts without a key, even for a server that needs none.
PLACEHOLDER = "metered-by-twentyfold"
_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_ACCOUNT_HEADERS = ("openai-organization", "openai-project")


@dataclass(frozen=True)
class ProviderRoute:
    # What a call's path is added to.
    url: str
    # Whose address that is. It is the run's own model, or has no name.
    config: ModelConfig
    # Whether the agent's credentials were meant for another place, or are not the ones to use.
    replaces_key: bool = False
    # Keys that belong to other providers.
    foreign: frozenset[str] = field(default=frozenset(), repr=False)

    def credentials(self, headers: Mapping[str, str]) -> dict[str, str]:
        """The headers, whose names are in lower case, with a key that may go to this address."""
        sent = keys_in(headers)
        if not (self.replaces_key or PLACEHOLDER in sent or sent & self.foreign):
            return dict(headers)
        key = self.config.key_from_environment() if self.config.name else ""
        dropped = _KEY_HEADERS + _ACCOUNT_HEADERS * (not self.config.at_its_provider)
        ours = {n.lower(): v for n, v in PROVIDERS[self.config.provider].headers(key).items()}
        return ours | {name: value for name, value in headers.items() if name not in dropped}


def keys_in(headers: Mapping[str, str]) -> set[str]:
    return {headers[name].split(" ")[-1] for name in _KEY_HEADERS if name in headers}


class Routes(dict[str, ProviderRoute]):
    """By the part of the meter's path that names each. `environment` is the agent's own."""

    def __init__(self, model: ModelConfig | None, environment: Mapping[str, str]) -> None:
        self._environment = environment
        for provider, variable in URL_VARIABLES.items():
            self[provider] = _route(provider, environment.get(variable, "").strip(), model)
        if model:
            # A class may cut a path from the URL, or add its own.
            root = model.url.removesuffix(urlsplit(model.url).path)
            self[NAMED] = ProviderRoute(root, model, foreign=_foreign_keys(model, environment))

    def variables(self, meter_url: str) -> dict[str, str]:
        variables = {}
        for provider, variable in URL_VARIABLES.items():
            variables[variable] = f"{meter_url}/{provider}"
            key = PROVIDERS[provider].key_variable
            # The other provider's is left unset, since the agent may yet load it from a file.
            if self[provider].config.name and not self._environment.get(key):
                variables[key] = PLACEHOLDER
        return variables

    def base_url(self, meter_url: str) -> str:
        """For `session.model`."""
        return f"{meter_url}/{NAMED}{urlsplit(self[NAMED].config.url).path}"


def _route(provider: str, own_url: str, model: ModelConfig | None) -> ProviderRoute:
    """To the agent's own address, else to the run's model if that has the format."""
    if own_url and not (origin(own_url) and own_url.startswith(("http://", "https://"))):
        raise InputError(f"{URL_VARIABLES[provider]} should look like https://host, or be unset")
    meant = own_url.rstrip("/") or PROVIDERS[provider].url
    fits = model and (model.provider == "anthropic") == (provider == "anthropic")
    if model and fits and (not own_url or clean_url(meant, provider) == model.url):
        moved = origin(meant) != origin(model.url)
        return ProviderRoute(
            meant if own_url else model.url, model, moved or bool(model.api_key_env)
        )
    # A stranger's server charges its own prices, whatever it calls its models.
    seller = "openai-chat" if provider == "openai" else provider
    seller = next((n for n, each in PROVIDERS.items() if each.bills and each.owns(meant)), seller)
    return ProviderRoute(meant, ModelConfig(spec=f"{seller}:", base_url=meant))


def _foreign_keys(model: ModelConfig, environment: Mapping[str, str]) -> frozenset[str]:
    """An SDK that is given an address and no key takes its provider's from the environment."""
    keys: dict[bool, set[str]] = {True: set(), False: set()}
    for name, provider in PROVIDERS.items():
        given = origin(environment.get(URL_VARIABLES.get(name, ""), "").strip())
        belongs = provider.owns(model.url) or given == origin(model.url)
        keys[belongs].add(environment.get(provider.key_variable, "").strip())
    named = os.environ.get(model.api_key_env or "", "").strip()
    return frozenset(keys[False] - keys[True] - {named, ""})
