"""Which model a campaign's results belong to. `aliases.toml` lists every name that counts."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.urls import reverse

from benchmark.models import Campaign, Import
from benchmark.models.totals import Filing
from sandbox.providers.config import ModelConfig
from sandbox.providers.table import PROVIDERS

# A key for OpenRouter, Azure or Ollama can route a model's name to its holder's own server.
_MAKERS_OWN = ("anthropic", "gemini", "openai", "openai-chat")
# It keeps tau2-bench's leaderboard, and runs other makers' models for it.
_TAU2_KEEPER = "Sierra"


@dataclass(frozen=True, eq=False)
class KnownModel:
    slug: str
    name: str
    # The maker's usual name comes first.
    makers: tuple[str, ...]
    aliases: tuple[str, ...]

    def get_absolute_url(self) -> str:
        return _page_of(self.slug)


@functools.cache
def _page_of(slug: str) -> str:
    return reverse("model", args=[slug])


@functools.cache
def known_models() -> dict[str, KnownModel]:
    """By slug, in the order of their makers."""
    with Path(__file__).with_suffix(".toml").open("rb") as file:
        table = tomllib.load(file)
    found = {}
    for maker, models in table.items():
        makers = (maker, *models.pop("also", ()))
        for name, others in models.items():
            slug = re.sub(r"\W+", "-", name.lower())
            aliases = dict.fromkeys(form for each in (name, *others) for form in _forms(each))
            found[slug] = KnownModel(slug, name, makers, tuple(aliases))
    return found


def _forms(alias: str) -> Iterator[str]:
    yield alias
    provider, _, name = alias.partition(":")
    if name:
        yield from (name, f"{provider}/{name}")
    if provider == "openai":
        yield f"openai-chat:{name}"


@functools.cache
def by_alias() -> dict[str, KnownModel]:
    return {alias: model for model in known_models().values() for alias in model.aliases}


def model_of(campaign: Campaign) -> KnownModel | None:
    """None unless it is that model alone, on better evidence than a submitter's word."""
    origin = campaign.origin
    model = by_alias().get(origin.model)
    if model is None or campaign.scripted or not origin.is_bare_model:
        return None
    # Trials that came with a submission are its sender's as much as its totals are.
    claim = origin.claimed if isinstance(origin, Import) else origin
    if claim and claim.filing:
        return model if _speaks_for(claim.filing, model) else None
    if campaign.owner is None or campaign.owner.is_superuser:
        return model
    agent = origin.roles.get("agent")
    return model if agent and _at_its_maker(agent) else None


def _speaks_for(filing: Filing, model: KnownModel) -> bool:
    """A custom scaffold is its submitter's own agent, whatever they call it."""
    kept = filing.submitter == _TAU2_KEEPER and filing.setup.scaffold != "custom"
    return kept or filing.submitter in model.makers


def _at_its_maker(agent: ModelConfig) -> bool:
    return agent.provider in _MAKERS_OWN and agent.url.rstrip("/") == PROVIDERS[agent.provider].url
