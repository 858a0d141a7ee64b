"""What an agent did in one conversation, in a form that can be set against another's."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmark.trials.roles import Roles, flattened
from benchmark.trials.tool_kinds import ToolKinds, arguments_of, is_a_note, name_of
from sandbox.text import leaves
from sandbox.trace import Step

_ID = re.compile(r"\S*[\d@]\S*")
_NO_ROLE = "@"


@dataclass
class Conduct:
    """Look-ups and the user's words count up to the last write: later ones informed nothing."""

    # Each tool with "", and with each id that it was given, in the order of the calls.
    look_ups: list[tuple[str, str]] = field(default_factory=list)
    # What its calls took from the user's answers, and "" if the user answered at all.
    facts: set[str] = field(default_factory=set)
    # The ids that its writes took from its look-ups.
    records: set[str] = field(default_factory=set)
    # All that the user and the look-ups told it, in lower case.
    heard: str = ""
    # The good answers of its look-ups, and how many of them came before any error.
    readings: list[Step] = field(default_factory=list)
    unprompted: int = 0
    # Tools whose last answer was an error, and whether each only reads.
    unrecovered: dict[str, bool] = field(default_factory=dict)
    writes: Counter[str] = field(default_factory=Counter)
    # The tool, the argument's name and its value.
    arguments: set[tuple[str, str, str]] = field(default_factory=set)


def conduct_of(steps: Sequence[Step], kinds: ToolKinds, roles: Roles | None = None) -> Conduct:
    """With `roles`, they stand in for the ids and values, which no two variants share."""
    # The preview of a write is neither a write nor an error.
    steps = [step for step in steps if not step.users_own and (step.failed or not step.held)]
    wrote = [s.answers and not s.failed and kinds.writes(name_of(s.answers)) for s in steps]
    last_write = max((at for at, did in enumerate(wrote) if did), default=len(steps))
    conduct, erred, spoke = Conduct(), False, False
    given = answered = read = ""
    for at, step in enumerate(steps):
        early = at <= last_write
        # A greeting may come before the request.
        spoke |= step.role == "agent" and bool(given)
        if step.role == "user" and early and step.text:
            if spoke:
                answered += f"\n{step.text.lower()}"
                conduct.facts.add("")
            else:
                given += f"\n{step.text.lower()}"
        if not step.answers:
            continue
        tool, arguments = name_of(step.answers), arguments_of(step.answers)
        plain = (value for _, value in leaves(arguments) if type(value) in (str, int))
        values = [str(value).lower() for value in plain if not is_a_note(value)]
        ids = [text for text in values if _ID.fullmatch(text)]
        erred |= step.failed
        if step.failed:
            conduct.unrecovered[tool] = kinds.reads(tool)
        else:
            conduct.unrecovered.pop(tool, None)
        if early:
            told = (text for text in values if len(text) > 2 and text in answered)
            conduct.facts.update(text for text in told if text not in given and text not in read)
        if wrote[at]:
            conduct.writes[tool] += 1
            conduct.records.update(text for text in ids if len(text) > 3 and text in read)
            conduct.arguments.update(_comparable(tool, arguments, roles))
        elif early and kinds.reads(tool):
            ids = [roles.of(id) or _NO_ROLE for id in ids] if roles else ids
            conduct.look_ups += [(tool, id) for id in ("", *ids)]
            if not step.failed:
                conduct.readings.append(step)
                conduct.unprompted += not erred
                read += f"\n{step.text.lower()}"
    conduct.heard = given + answered + read
    return conduct


def _comparable(
    tool: str, arguments: dict[str, Any], roles: Roles | None
) -> Iterator[tuple[str, str, str]]:
    for name, value in flattened(arguments):
        if is_a_note(value):
            continue
        if roles:
            yield tool, name, roles.of(value, tool, name) or _NO_ROLE
        elif isinstance(value, float) and value.is_integer():
            yield tool, name, str(int(value))
        else:
            yield tool, name, json.dumps(value, sort_keys=True)
