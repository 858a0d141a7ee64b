"""The harness options that stand between an agent and its writes."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any, Literal

from sandbox.episode.dry_run import DryRun
from sandbox.grading.changes import RowChange, describe, net_changes
from sandbox.isolation.sandbox import MadeCall, Sandbox
from sandbox.text import canonical, json_or_text
from sandbox.trace import DONE, Call, Step

CheckWrites = Literal["off", "each", "at-end"]
PREVIEW = (
    "[Check before commit] Nothing is saved yet. This call would change:\n{}\n"
    "To save that, send the same call again. To drop it, do anything else."
)
_REVIEW_MARK = "[Check before you finish]"
STALE = (
    "Error: nothing was saved. Someone else has changed {} since you read it with {}. "
    "Read it again, and work from what it holds now."
)
_WORD = re.compile(r"\d+\.\d+|[^\W_]+")


class WriteGuard:
    """Its answers follow from the calls alone, so a resumed trial gets the same ones."""

    def __init__(
        self, sandbox: Sandbox, dry_run: DryRun, check: CheckWrites, refuse_stale: bool
    ) -> None:
        self._sandbox, self._dry_run = sandbox, dry_run
        self._check, self._refuse_stale = check, refuse_stale
        self._previewed: set[tuple[str, str]] = set()

    def hold(self, call: Call, at: float) -> Step | None:
        """What the agent gets in place of a write's result, or None if the write may be made."""
        made = self._sandbox.made
        preview = self._check == "each" and _signature(call) not in self._previewed
        if preview or (self._refuse_stale and self._sandbox.others_results):
            changes = self._dry_run.changes(made, [MadeCall(call, at)])
            if self._refuse_stale and (refusal := next(self._stale(changes), "")):
                return Step(role="tool", answers=call, text=refusal, failed=True, held=True)
            if preview and changes:
                self._previewed.add(_signature(call))
                text = PREVIEW.format(describe(changes))
                return Step(role="tool", answers=call, text=text, held=True)
        self._previewed.discard(_signature(call))
        return None

    def review(self) -> str:
        """The agent's own net changes, as a last note for it; nothing if that option is off."""
        if self._check != "at-end":
            return ""
        changes = net_changes(self._changes_by("agent"))
        found = f"You have changed:\n{describe(changes)}" if changes else "You changed no record."
        return f"{_REVIEW_MARK} {found}\nIf something is wrong or missing, mend it. End with {DONE}"

    def _changes_by(self, whom: str) -> Iterator[RowChange]:
        made, start = self._sandbox.made, 0
        for maker, group in itertools.groupby(made, lambda each: each.maker):
            calls = list(group)
            if maker == whom:
                yield from self._dry_run.changes(made[:start], calls)
            start += len(calls)

    @functools.cached_property
    def _by_others(self) -> dict[tuple[str, str], RowChange]:
        """Ask only after `meanwhile` has happened, which it does once."""
        return {change.identity: change for change in self._changes_by("other")}

    def _stale(self, changes: list[RowChange]) -> Iterator[str]:
        made = self._sandbox.made
        when = next((at for at, each in enumerate(made) if each.maker == "other"), None)
        if when is None:
            return
        earlier, later = (
            [each for each in part if each.maker == "agent"] for part in (made[:when], made[when:])
        )
        for theirs in filter(None, (self._by_others.get(each.identity) for each in changes)):
            old, new = theirs.before or {}, theirs.after or {}
            others = [value for column, value in old.items() if column not in theirs.key]
            reads = [each.call for each in earlier if _shows(each, theirs.key, others)]
            repeated = set(map(_signature, reads)) & {_signature(each.call) for each in later}
            values = [new.get(column) for column in theirs.columns]
            if reads and not repeated and not any(_shows(c, theirs.key, values) for c in later):
                yield STALE.format(theirs.place, reads[-1].name)


def _signature(call: Call) -> tuple[str, str]:
    return call.name, canonical(call.parsed())


def _shows(made: MadeCall, key: dict[str, Any], values: list[Any]) -> bool:
    """Whether the call or its result names a row, and the result has one of these values."""
    shown = _words(json_or_text(made.result))
    named = _words(key) <= shown | _words(made.call.parsed())
    return named and any(words and words <= shown for words in map(_words, values))


def _words(value: Any) -> set[str]:
    """So that a value is found however a tool lays it out."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return set().union(*map(_words, value))
    found = _WORD.findall("" if value is None else str(value).casefold())
    return {word.rstrip("0").rstrip(".") if "." in word else word for word in found}
