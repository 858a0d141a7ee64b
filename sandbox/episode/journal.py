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


class Excused(Record):
    """Reviewers found our model at fault here, so the trial goes on without its answer.

    The facts are told in the user's place, and a rubric is left to people.
    """

    kind: Literal["excused"] = "excused"


class Guess(Usage):
    """Stands for token counts that never came, so that a budget can still be kept."""

    # The turn broke off before it could say. Otherwise the reply simply gives no counts.
    broke_off: bool = False

    @classmethod
    def of(cls, characters: int, output: int = 300, requests: int = 1, **more: bool) -> "Guess":
        return cls(input=requests * (characters // 4 + 1), output=requests * output, **more)


JournalEntry = Opened | Said | Answered | Ended | Judged | Excused
_ENTRY: TypeAdapter[JournalEntry] = TypeAdapter(
    Annotated[JournalEntry, Field(discriminator="kind")]
)


class Journal:
    """Lasts as long as the process. A worker's subclass stores each entry before it returns."""

    def __init__(self, entries: Iterable[JournalEntry] = ()) -> None:
        self.entries = list(entries)
        # The billed replies that are not stored yet.
        self.bills: list[tuple[Role, Usage]] = []
        # The characters of the system prompt and the tools, which each of the agent's requests has.
        self.briefing_size = 0
        # As of the latest bill that was stored.
        self.budget_spent = False

    def bill(self, role: Role, usage: Usage | None) -> None:
        """Note a billed reply. It is stored together with the next entry, which it paid for."""
        self.bills.append((role, usage or Guess.of(self.request_size)))

    @property
    def request_size(self) -> int:
        steps = [each.step for each in self.entries if isinstance(each, Said | Answered)]
        arguments = (call.arguments for step in steps for call in step.calls)
        return self.briefing_size + sum(map(len, [*arguments, *(step.text for step in steps)]))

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
