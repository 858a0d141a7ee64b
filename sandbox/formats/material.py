"""What people read of a task to judge a trial of it, in a form that no format owns."""

from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import State, TableRules
from sandbox.trace import Record, Step, Tool


class Passage(Record):
    """A part of a handbook, as a search would return it. The text is Markdown."""

    source: str
    title: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.source}#{self.title}"


class Offer(Record):
    """What a domain's servers show an agent before its first call."""

    tools: tuple[Tool, ...]
    advice: str


class ReferenceRun(Record):
    """The records that a task starts with, and what each call of its reference answered."""

    start: State = {}
    # The tables of which that holds only an excerpt, with how many rows each has.
    excerpted: dict[str, int] = {}
    rules: dict[str, TableRules] = {}
    results: tuple[Step, ...] = ()
    # The names of the passages that the task says it needs. None leaves that to the results.
    needs: tuple[str, ...] | None = None
    # The parts of the task's content that only a run can show. They are stored with the task.
    changes: dict[str, str] = {}
    # By case, where the task varies.
    samples: dict[str, "CaseSample"] = {}


class CaseSample(Record):
    """One fixed draw of a case."""

    # No trial's: it holds only the task as it was drawn.
    drawn: Evidence
    run: ReferenceRun
