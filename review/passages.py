"""Finds the passages of a text that bear on a rubric, by their words and with no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.search.index import TextIndex
from sandbox.text import parse_json, shorten

MOST, _LONGEST = 2, 400
# Not after the number of a list's item.
_SENTENCE_END = re.compile(r"\n+|(?<=[.!?])(?<!^\d\.)[ \t]+", re.MULTILINE)
# Nearly every rubric has some of these, and they say nothing of its subject.
_EMPTY = re.compile(
    r"\b(?:a|about|agent|an|and|any|are|as|at|be|been|by|customer|did|do|does|for|from|has|have|in"
    r"|is|it|its|of|on|or|s|say|says|should|tell|tells|that|the|their|them|they|this|to|user|was"
    r"|were|when|whether|will|with)\b",
    re.IGNORECASE,
)
_SPEAKERS = {"agent_said": "Agent", "user_said": "User", "tool_returned": "Tool"}


@dataclass(frozen=True)
class Utterance:
    speaker: str
    text: str


def bearing_on(rubric: str, text: str) -> list[Utterance]:
    """The few that share the rarest words with it, in the order in which they were said."""
    found = list(dict.fromkeys(_passages(text)))
    hits = TextIndex(("", each.text) for each in found).search(_EMPTY.sub(" ", rubric))
    # A rubric is about the agent, so others' words are shown only for want of its own.
    best = sorted((at for at, _ in hits), key=lambda at: found[at].speaker != "Agent")[:MOST]
    return [Utterance(found[at].speaker, shorten(found[at].text, _LONGEST)) for at in sorted(best)]


def is_conversation(text: str) -> bool:
    """Whether it is lines of JSON with a turn on each, and not only the agent's words."""
    return all(map(_turn, text.split("\n")))


def _turn(line: str) -> Utterance | None:
    try:
        turn = parse_json(line)
    except ValueError:
        return None
    if not isinstance(turn, dict) or not turn:
        return None
    if (key := next(iter(turn))) == "agent_called":
        return Utterance("Agent", f"Calls {turn[key]} with {turn.get('arguments')}")
    return Utterance(_SPEAKERS[key], str(turn[key])) if key in _SPEAKERS else None


def _passages(text: str) -> Iterator[Utterance]:
    turns = map(_turn, text.split("\n")) if is_conversation(text) else [Utterance("Agent", text)]
    for turn in filter(None, turns):
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(turn.text))):
            yield Utterance(turn.speaker, sentence)
