"""Hides an agent's name from reviewers, without masking so much that the gaps spell it out."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

from benchmark.models import Campaign
from sandbox.text import with_texts

MASK = "[the agent]"
# What models call themselves and their makers, whatever their campaign is called.
_WELL_KNOWN = (
    r"(?:chat)?gpt|openai|anthropic|claude|gemini|gemma|deepmind|llama|qwen|deepseek|mistral"
    r"|grok|xai|kimi|glm"
)
_VERSION = r"(?:[ -](?:opus|sonnet|haiku|flash|pro|mini)|[ -]?\d+(?:\.\d+)*[a-z]?)*"


class NameMask:
    """`task_text` gives the task's own words. A name among them is left: a guest may be Claude."""

    def __init__(self, campaigns: Iterable[Campaign], task_text: Callable[[], str]) -> None:
        names = {name for campaign in campaigns for name in _names_of(campaign)}
        spellings = (_any_spelling(name) for name in sorted(names, key=len, reverse=True))
        choices = "|".join([*filter(None, spellings), f"(?:{_WELL_KNOWN}){_VERSION}"])
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)
        self._task_words = functools.cache(lambda: f" {_words(task_text())} ")

    def __call__(self, value: Any) -> Any:
        """Text, or JSON with text at any depth."""
        return with_texts(value, lambda text: self._pattern.sub(self._replace, text))

    def _replace(self, found: re.Match[str]) -> str:
        return found[0] if f" {_words(found[0])} " in self._task_words() else MASK


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _any_spelling(name: str) -> str:
    """`model-x` also as `Model X` and `modelx`."""
    words = _words(name)
    if len(words) < 2 or not any(map(str.isalpha, words)):
        return ""
    return r"[\W_]{0,2}".join(map(re.escape, words.split()))


def _names_of(campaign: Campaign) -> set[str]:
    names = {campaign.name, campaign.first_name or campaign.name, campaign.slug}
    if spec := campaign.origin.model:
        name = spec.partition(":")[2] or spec
        names |= {spec, name, name.rpartition("/")[2]}
    # Baselines are named with everyday words, such as idle, and never speak of themselves.
    return {name for name in names if not (campaign.scripted and name.isalpha())}
