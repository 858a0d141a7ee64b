"""What an episode writes down as it goes, which is all that it needs to go on later."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from sandbox.grading.evidence import Judgement
from sandbox.trace import Ending, Record, Step, Usage

Role = Literal["agent", "user", "judge"]


class Opened(Record):
    """The first entry. The sandbox's randomness follows `seed`, and its clock starts at `at`."""

    kind: Literal["opened"] = "opened"
    seed: str
    at: float


class Said(Record):
    """A step of the agent, the user or the harness."""

    kind: Literal["said"] = "said"
    step: Step
    # The user will say nothing after this.
    leaving: bool = False


class Answered(Record):
    """A tool's result as the agent got it, and the time that the tool saw."""

    kind: Literal["answered"] = "answered"
    step: Step
    at: float


class Ended(Record):
    """An ending that does not follow from the steps, such as a full context."""

    kind: Literal["ended"] = "ended"
    ending: Ending
    detail: str = ""


class Judged(Record):
    kind: Literal["judged"] = "judged"
    judgement: Judgement


JournalEntry = Opened | Said | Answered | Ended | Judged
_ENTRY: TypeAdapter[JournalEntry] = TypeAdapter(
    Annotated[JournalEntry, Field(discriminator="kind")]
)


class Journal:
    """Lasts as long as the process. A worker's subclass stores each entry before it returns."""

    def __init__(self, entries: Iterable[JournalEntry] = ()) -> None:
        self.entries = list(entries)
        # The billed replies that are not stored yet.
        self.bills: list[tuple[Role, Usage | None]] = []

    def bill(self, role: Role, usage: Usage | None) -> None:
        """Note a billed reply. It is stored together with the next entry, which it paid for."""
        self.bills.append((role, usage))

    def append(self, entry: JournalEntry) -> None:
        self.entries.append(entry)


def encode(entry: JournalEntry) -> bytes:
    stored: dict[str, Any] = {"kind": entry.kind, **entry.model_dump(exclude_defaults=True)}
    if isinstance(entry, Said):
        # Evidence leaves this out, but a provider needs its signatures and reasoning back.
        stored["step"]["wire"] = entry.step.wire
    return json.dumps(stored, separators=(",", ":")).encode()


def decode(data: bytes) -> JournalEntry:
    return _ENTRY.validate_python(json.loads(data))
