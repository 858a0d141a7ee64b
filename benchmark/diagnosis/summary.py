"""What an explanation says, as it is stored and as `explain --json` prints it."""

from typing import Any

from benchmark.diagnosis.features import (
    CauseKind,
)
from benchmark.diagnosis.patterns import PatternKind
from sandbox.text import printable
from sandbox.trace import Record


class ExampleTrial(Record):
    id: int
    task: str
    number: int
    # The writes that it had to make and those that it made, in a line, where it has a reference.
    contrast: str | None = None


class FailureCause(Record):
    kind: CauseKind
    tool: str | None
    label: str
    # The arguments or passages that it is most often about.
    details: list[str]
    # The writes that most of its failures left out for it.
    in_place_of: list[str]
    # The failures that are put down to it, and the tasks that have no other.
    trials: int
    trial_ids: list[int]
    tasks: int
    # With those that have undecided trials, as after stopping early, or other wrong writes too.
    tasks_at_most: int
    tasks_affected: int
    # All the trials that show it, whatever else they show.
    among_failures: int
    among_passes: int
    p_value: float
    examples: list[ExampleTrial]

    @property
    def gain(self) -> str:
        """The dependable tasks that there would be without it."""
        most = f"+{self.tasks_at_most:,}"
        return most if self.tasks == self.tasks_at_most else f"Up to {most}"

    def __str__(self) -> str:
        words = f"{self.label}: {self.tool}" if self.tool else self.label
        words += f" ({', '.join(self.details)})" * bool(self.details)
        words += f", in place of {', '.join(self.in_place_of)}" * bool(self.in_place_of)
        return printable(words)


class FailurePattern(Record):
    """A case, a wording, a value or an end of a range that one task's failures follow."""

    kind: PatternKind
    task: str
    # Such as "fails only when age is exactly 30, the top of its range".
    label: str
    # A trial is within it if it has any of these.
    traits: list[dict[str, Any]]
    # Of the task's trials within it, and of its others.
    trials: int
    failed: int
    other_trials: int
    other_failed: int
    # That of so good a finding by luck, allowing for all that was looked at.
    chance: float
    firm: bool
    # The counts in words, and what they leave open.
    evidence: str
    examples: list[ExampleTrial]


class EvidenceRecall(Record):
    """Shares of the needed passages and records, as means over trials."""

    trials: int
    seen: float
    unprompted: float
    after_error: float


class Explanation(Record):
    campaign: str
    # Of the trials that have a trace.
    failures: int
    passes: int
    causes: list[FailureCause]
    patterns: list[FailurePattern]
    unexplained: int
    unexplained_examples: list[ExampleTrial]
    # Those of the unexplained whose task has neither a passing trial nor a reference.
    nothing_to_compare: int
    without_trace: int
    # Under "failures" and "passes", where their tasks are known to need anything.
    evidence_recall: dict[str, EvidenceRecall]

    def cause_of(self, trial_id: int) -> FailureCause | None:
        return next((cause for cause in self.causes if trial_id in cause.trial_ids), None)
