"""All that is kept of a trial. It is enough to grade the trial again without running anything."""

from typing import Literal

from sandbox.grading.diff import Difference
from sandbox.grading.rules import States, TableRules
from sandbox.trace import Record, Step, Tool, Trace


class Question(Record):
    rubric: str
    # What the agent said.
    text: str


class Judgement(Record):
    question: Question
    # None when the judge gave no readable answer.
    answer: bool | None = None
    reason: str = ""
    raw: str = ""


class Branch(Record):
    """What the task's check concludes, given these answers to its questions."""

    given: tuple[tuple[Question, bool], ...] = ()
    outcome: Literal["pass", "fail", "error"]
    reason: str = ""


class Briefing(Record):
    """What the agent was shown before the first message."""

    system: str = ""
    tools: tuple[Tool, ...] = ()
    # The conversation that the task gives as having come before.
    history: tuple[Step, ...] = ()


class Evidence(Record):
    # Names its grader. Empty in release 1, and where nothing was graded here.
    suite_format: str = ""
    briefing: Briefing = Briefing()
    trace: Trace = Trace()
    states: States | None = None
    rules: dict[str, TableRules] = {}
    differences: tuple[Difference, ...] = ()
    branches: tuple[Branch, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    # Those of an earlier judge, kept when another took its place.
    replaced_judgements: tuple[Judgement, ...] = ()

    @property
    def can_pass(self) -> bool:
        """Whatever a judge might still say."""
        return any(branch.outcome == "pass" for branch in self.branches)


def rubric_branches(rubrics: tuple[str, ...], text: str) -> tuple[Branch, ...]:
    """A check that passes when every rubric is answered yes."""
    agreed = tuple((Question(rubric=rubric, text=text), True) for rubric in dict.fromkeys(rubrics))
    failing = (
        Branch(given=(*agreed[:number], (question, False)), outcome="fail")
        for number, (question, _) in enumerate(agreed)
    )
    return (Branch(given=agreed, outcome="pass"), *failing)
