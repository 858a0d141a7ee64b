"""All that is kept of a trial. It is enough to grade the trial again without running anything."""

import json
from typing import Literal

from pydantic import ConfigDict, Field

from sandbox.grading.accepted import AcceptedState
from sandbox.grading.diff import Difference
from sandbox.grading.rules import Row, State, States, TableRules
from sandbox.suites.task import TaskSpec
from sandbox.suites.variant import Variant
from sandbox.text import shorten
from sandbox.trace import Breach, Call, Record, Step, Tool, Trace


class RubricQuestion(Record):
    rubric: str
    # What the agent said, or for a rubric on its calls, the whole conversation.
    text: str


class Judgement(Record):
    question: RubricQuestion
    # None when the judge gave no readable answer.
    answer: bool | None = None
    reason: str = ""
    raw: str = ""


class Conclusion(Record):
    """What the task's check concludes, given these answers to its questions."""

    given: tuple[tuple[RubricQuestion, bool], ...] = ()
    outcome: Literal["pass", "fail", "error"]
    reason: str = ""


class Briefing(Record):
    """What the agent was shown before the first message."""

    system: str = ""
    tools: tuple[Tool, ...] = ()
    # The conversation that the task gives as having come before.
    history: tuple[Step, ...] = ()
    # By the harness's retrieval contracts, in each request. An estimate.
    tokens_saved: int = 0


class Evidence(Record):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    # Names its grader. Empty in release 1, and where nothing was graded here.
    suite_format: str = ""
    briefing: Briefing = Briefing()
    trace: Trace = Trace()
    states: States | None = None
    # The tables of which `states` hold only an excerpt, with how many rows each had at the start.
    excerpted: dict[str, int] = {}
    rules: dict[str, TableRules] = {}
    # With alternatives, allowed values or reused ids: each state that passes. `states` requires
    # the nearest.
    accepted: tuple[AcceptedState, ...] = ()
    # The rows that each violated SQL check returned, by its name.
    violations: dict[str, list[Row]] = {}
    # Those that the agent's writes caused. None if there are no violations, or that is unknown.
    breaches: tuple[Breach, ...] | None = None
    # The rows as someone else left them, if the task's `meanwhile` happened.
    by_others: State = {}
    # The rubrics that ask to see the tool calls.
    rubrics_on_calls: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()
    conclusions: tuple[Conclusion, ...] = Field(
        default=(), validation_alias="branches", serialization_alias="branches"
    )
    judgements: tuple[Judgement, ...] = ()
    # Those of an earlier judge, kept when another took its place.
    replaced_judgements: tuple[Judgement, ...] = ()
    # The right calls, where an imported file gives them or the task was drawn.
    reference: tuple[Call, ...] | None = None
    # That reference is another task's than the one that the file puts this trial under.
    misfiled: bool = False
    variant: Variant | None = None
    # With a variant, these are the task's as it was drawn.
    request: str = ""
    notes: str = ""
    facts: str = ""
    rubrics: tuple[str, ...] = ()

    def of_task(self, task: TaskSpec) -> "Evidence":
        """With what is particular to a drawn task, so that grading and review need no suite."""
        if task.variant is None:
            return self
        drawn = {
            "variant": task.variant.model_copy(),
            "request": task.request,
            # A harness and the servers have added paragraphs of their own.
            "notes": task.notes.partition("\n\n")[0],
            "facts": task.facts,
            "rubrics": task.rubrics,
            "reference": tuple(call.as_call() for call in task.reference or ()),
        }
        return self.model_copy(update=drawn)

    @property
    def has_money(self) -> bool:
        return any(rule.money for rule in self.rules.values())

    @property
    def can_pass(self) -> bool:
        """Whatever a judge might still say."""
        return any(conclusion.outcome == "pass" for conclusion in self.conclusions)


def rubric_conclusions(rubrics: tuple[str, ...], text: str) -> tuple[Conclusion, ...]:
    return question_conclusions([RubricQuestion(rubric=rubric, text=text) for rubric in rubrics])


def question_conclusions(questions: list[RubricQuestion]) -> tuple[Conclusion, ...]:
    """A check that passes when every question is answered yes."""
    agreed = tuple((question, True) for question in dict.fromkeys(questions))
    failing = (
        Conclusion(given=(*agreed[:number], (question, False)), outcome="fail")
        for number, (question, _) in enumerate(agreed)
    )
    return (Conclusion(given=agreed, outcome="pass"), *failing)


def with_calls(trace: Trace) -> str:
    """A conversation as lines of JSON, so that no words of the agent's can pass for a call."""
    lines = []
    for step in trace.steps:
        if call := step.answers:
            answer = "error" if step.failed else "result"
            line = {"agent_called": call.name, "arguments": call.parsed() or call.arguments}
            lines.append(line | {answer: shorten(step.text, 2000)})
        elif step.said and step.role != "harness":
            lines.append({f"{step.role}_said": step.said})
    return "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
