"""Sets the writes that a task's reference makes beside those that a trial made. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from benchmark.trials.tool_kinds import ToolKinds, arguments_of, in_utc, is_a_note, name_of
from sandbox.text import canonical, shorten
from sandbox.trace import Call, Step

# Beyond this many pairs of one tool's calls, they are paired in their order.
_MOST_COMPARED = 400
_MOST_NAMED = 5
_Arguments = dict[str, Any]


class Match(StrEnum):
    """The worst comes first."""

    UNWANTED = "unwanted"
    REPEATED = "repeated"
    DIFFERENT = "different"
    MISSING = "missing"
    SAME = "same"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Match.UNWANTED: "not required",
    Match.REPEATED: "made again",
    Match.DIFFERENT: "other arguments",
    Match.MISSING: "left out",
    Match.SAME: "as required",
}


class ArgumentDifference(NamedTuple):
    # Such as ("flights", 0, "date").
    path: tuple[str | int, ...]
    # None where that side does not give it.
    required: Any
    done: Any

    @property
    def place(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def name(self) -> str:
        """Alike for every item of a list."""
        return ".".join(part for part in self.path if isinstance(part, str))


@dataclass(frozen=True)
class WritePair:
    tool: str
    by_user: bool
    match: Match
    required: _Arguments | None = None
    done: _Arguments | None = None
    differences: tuple[ArgumentDifference, ...] = ()
    # Of a write that is missing: the error with which its tool last answered, if it did.
    refusal: str | None = None

    @property
    def lines(self) -> Sequence[ArgumentDifference]:
        """The arguments that differ, which is all of them where one side has no call."""
        if self.required is not None and self.done is not None:
            return self.differences
        required, done = self.required or {}, self.done or {}
        return [ArgumentDifference((n,), required.get(n), done.get(n)) for n in required | done]

    def document(self) -> dict[str, Any]:
        fields = ("tool", "by_user", "match", "required", "done", "refusal")
        places = [each.place for each in self.differences]
        return {name: getattr(self, name) for name in fields} | {"differences": places}


def pair_writes(
    reference: Iterable[Call], steps: Iterable[Step], kinds: ToolKinds
) -> list[WritePair]:
    """Whatever their order. A call that was refused or only previewed wrote nothing."""
    sides: dict[tuple[str, bool], tuple[list[_Arguments], list[_Arguments]]]
    sides, refusals = defaultdict(lambda: ([], [])), {}
    for call in reference:
        if kinds.writes(tool := name_of(call)):
            sides[tool, call.by_user][0].append(arguments_of(call))
    for step in steps:
        if step.answers and kinds.writes(tool := name_of(step.answers)):
            refusals[tool] = step.text if step.failed else None
            if not (step.failed or step.held):
                sides[tool, step.answers.by_user][1].append(arguments_of(step.answers))
    pairs = [
        pair
        for (tool, by_user), (required, done) in sides.items()
        for pair in _pairs(tool, by_user, required, done, refusals.get(tool))
    ]
    order = list(Match)
    return sorted(pairs, key=lambda pair: order.index(pair.match))


def _pairs(
    tool: str,
    by_user: bool,
    required: Sequence[_Arguments],
    done: Sequence[_Arguments],
    refusal: str | None,
) -> Iterator[WritePair]:
    offers = [(at, at) for at in range(min(len(required), len(done)))]
    if len(required) * len(done) <= _MOST_COMPARED:
        offers = [(ours, theirs) for ours in range(len(required)) for theirs in range(len(done))]
    differing = {(a, b): tuple(_differences(required[a], done[b])) for a, b in offers}
    wanted, made = dict(enumerate(required)), dict(enumerate(done))
    gists, seen = [_gist(each) for each in done], set()
    # Of two calls that are as near, one that only repeats another is the one left over.
    firsts = set({gists[at]: at for at in reversed(made)}.values())
    for ours, theirs in sorted(offers, key=lambda at: (len(differing[at]), at[1] not in firsts)):
        if ours in wanted and theirs in made:
            found = differing[ours, theirs]
            match = Match.DIFFERENT if found else Match.SAME
            seen.add(gists[theirs])
            yield WritePair(tool, by_user, match, wanted.pop(ours), made.pop(theirs), found)
    for arguments in wanted.values():
        yield WritePair(tool, by_user, Match.MISSING, required=arguments, refusal=refusal)
    for at, arguments in made.items():
        match = Match.REPEATED if gists[at] in seen else Match.UNWANTED
        yield WritePair(tool, by_user, match, done=arguments)


def _gist(arguments: _Arguments) -> str:
    return canonical({name: value for name, value in arguments.items() if not is_a_note(value)})


def _differences(
    required: Any, done: Any, path: tuple[str | int, ...] = ()
) -> Iterator[ArgumentDifference]:
    if isinstance(required, dict) and isinstance(done, dict):
        # Agents copy whole records into a list of which the tool reads only some fields.
        listed = bool(path) and isinstance(path[-1], int)
        for name in required if listed else required | done:
            yield from _differences(required.get(name), done.get(name), (*path, name))
    elif isinstance(required, list) and isinstance(done, list) and len(required) == len(done):
        for at, (ours, theirs) in enumerate(zip(required, done, strict=True)):
            yield from _differences(ours, theirs, (*path, at))
    elif in_utc(required) != in_utc(done) and not (is_a_note(required) or is_a_note(done)):
        yield ArgumentDifference(path, required, done)


def contrast(pairs: Sequence[WritePair]) -> str:
    """In a line: the tools on each side, and the arguments that differ."""

    def listed(names: Iterable[str]) -> str:
        shown = [name + f" × {n}" * (n > 1) for name, n in Counter(names).items()]
        return shorten(", ".join(shown[:_MOST_NAMED]), 300) + " and more" * bool(
            shown[_MOST_NAMED:]
        )

    def as_done(pair: WritePair) -> str:
        names = listed(list(dict.fromkeys(each.name for each in pair.differences)))
        return f"{pair.tool} (other {names})" if names else pair.tool

    required = listed(pair.tool for pair in pairs if pair.required is not None)
    done = listed(as_done(pair) for pair in pairs if pair.done is not None)
    return f"Required: {required or 'no write'}. Done: {done or 'no write'}."
