"""What a build takes from its baseline, so that a change cannot set its own examination."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.models import Campaign, Suite
from benchmark.models.conditions import Conditions
from benchmark.suites import registry
from leaderboard.gate.baseline_file import read_baseline, terms_in
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.providers.table import PROVIDERS
from twentyfold.cli import options as shared
from twentyfold.cli.command import note
from twentyfold.cli.config import file, terms
from twentyfold.cli.config.command import keys_of, values_for
from twentyfold.cli.repository import before_the_change


class Baseline(NamedTuple):
    campaign: Campaign | None
    # The tables and columns that its suite marked so.
    irreversible: list[str]
    warnings: list[str]


def baseline_from(path: Path, options: shared.Options) -> Baseline:
    """It also puts back in `options` the terms that the repository's file has eased since."""
    with tempfile.TemporaryDirectory() as folder:
        source = before_the_change(path, Path(folder))
        campaign, saved = read_baseline(source), terms_in(source)
    warnings = [f"This change edits {path}, so the target branch's was used."] * (source != path)
    scripted = "model" in options["from_file"] and options["model"].startswith("baseline:")
    if scripted and not campaign.scripted:
        raise InputError(f"{options['model']} is a script, so a file cannot name it as your agent")
    warnings += terms.hold(options, saved, path)
    return Baseline(campaign, saved.get("irreversible", []), warnings)


def without_baseline(options: shared.Options) -> Baseline:
    """The earlier terms are then those of the file in a pull request's target."""
    if not (config := options["config_file"]) or options["save"]:
        return Baseline(None, [], [])
    with tempfile.TemporaryDirectory() as folder:
        earlier = file.read(before_the_change(config.path, Path(folder)))
    saved = values_for(earlier, "ci", keys_of("ci"))
    if "baseline" in saved:
        raise InputError(f"this change takes the baseline out of {file.shown(config.path)}")
    return Baseline(None, [], terms.hold(options, saved, config.path))


def terms_to_save(suite: Suite, options: shared.Options) -> dict[str, Any]:
    marked = sorted(_irreversible(suite))
    return terms.in_file(options) | ({"irreversible": marked} if marked else {})


def require_marks(suite: Suite, baseline: Baseline) -> None:
    """Without a table's mark, a rise in irreversible harm would count as one in any harm."""
    now = _irreversible(suite)
    if lost := [
        each for each in baseline.irreversible if not {each, each.rpartition(".")[0]} & now
    ]:
        raise InputError(
            f"the baseline's suite marks {', '.join(lost)} as irreversible, and this one does not. "
            f"If you mean that, {terms.HOW_TO_ACCEPT}"
        )


def _irreversible(suite: Suite) -> set[str]:
    domains = {task.domain.name: task.domain for task in registry.files_of(suite).tasks.values()}
    return {
        f"{domain}/{name}{column}"
        for domain in domains
        for name, table in domains[domain].tables.items()
        for column in ([""] if table.harm else [f".{each}" for each in table.irreversible])
    }


def with_examiners(
    conditions: Conditions, baseline: Campaign, options: shared.Options
) -> Conditions:
    """With the baseline's user and judge in place of the agent's model, unless others are named."""
    (agent, model), before = shared.agent_from(options), baseline.board.conditions
    if options["board"] or agent.scripted or not baseline.imported.states_conditions:
        return conditions
    for role in ("user", "judge"):
        old, now = getattr(before, role), getattr(conditions, role)
        named = any(options[f"{role}_{end}"] for end in ("model", "base_url", "api_key_env"))
        if named or old == getattr(conditions.shared(), role):
            continue
        if old and not (old := _reached(old, model, options[f"{role}_price"])):
            continue
        if old and now and options[f"{role}_temperature"] is not None:
            old = old.model_copy(update={"temperature": now.temperature})
        note(f"The {role} is the baseline's: {old.spec if old else 'none'}.")
        conditions = conditions.model_copy(update={role: old})
    return conditions


def _reached(old: ModelConfig, agent: ModelConfig | None, price: str | None) -> ModelConfig | None:
    """A baseline has no key, and only a digest of an address. So it can send a key nowhere new.

    The model is at its provider, with that provider's key, or else where the agent's model is.
    """
    if old.provider not in PROVIDERS:
        return None
    if agent and PROVIDERS[agent.provider].key_variable != PROVIDERS[old.provider].key_variable:
        agent = None
    for url in (agent.base_url if agent else None, None):
        with contextlib.suppress(InputError):
            found = shared.model_from(old.spec, url, None, price)
            more = {name: getattr(old, name) for name in shared.SAMPLING}
            if agent and agent.url == found.url:
                more["api_key_env"] = agent.api_key_env
                more |= {"rates": agent.rates} if agent.spec == old.spec and not price else {}
            found = found.model_copy(update=more)
            if Conditions(trials=1, user=found).shared().user == old:
                return found
    return None
