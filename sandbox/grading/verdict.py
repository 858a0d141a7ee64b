"""The verdict, as a pure function of the evidence and the answers to its rubrics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from sandbox.errors import kept_from
from sandbox.grading.evidence import Conclusion, Evidence, RubricQuestion
from sandbox.text import shorten
from sandbox.trace import Ending, Finish

GRADER = "grader 2"
Answers = Mapping[RubricQuestion, bool | None]


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    PENDING = "pending"


@dataclass(frozen=True)
class Grade:
    outcome: Outcome
    reason: str
    # Whether an answer to a rubric decided it.
    judged: bool = False


def judge_answers(evidence: Evidence) -> dict[RubricQuestion, bool | None]:
    """Where a question was put several times, it has an answer only if every pass agrees."""
    answers: dict[RubricQuestion, bool | None] = {}
    for each in evidence.judgements:
        agreed = answers.get(each.question, each.answer) == each.answer
        answers[each.question] = each.answer if agreed else None
    return answers


def _possible(evidence: Evidence, answers: Answers) -> list[Conclusion]:
    return [
        conclusion
        for conclusion in evidence.conclusions
        if all(answers.get(question) in (None, answer) for question, answer in conclusion.given)
    ]


def open_questions(evidence: Evidence, answers: Answers) -> list[RubricQuestion]:
    """The unanswered questions, while they can still change the outcome."""
    possible = _possible(evidence, answers)
    if evidence.trace.ending.breakdown or len({conclusion.outcome for conclusion in possible}) < 2:
        return []
    asked = (question for conclusion in possible for question, _ in conclusion.given)
    return [question for question in dict.fromkeys(asked) if answers.get(question) is None]


def grade(evidence: Evidence, answers: Answers) -> Grade:
    found = _grade(evidence, answers)
    if (hosts := evidence.trace.kept_from) and found.outcome in (Outcome.FAIL, Outcome.ERROR):
        return replace(found, reason=f"{found.reason.rstrip('.')}. {kept_from(hosts)}")
    cut_off = sum(step.finish is Finish.LENGTH for step in evidence.trace.steps)
    if found.outcome is not Outcome.FAIL or not cut_off:
        return found
    cause = (
        f"The limit on a reply's tokens cut off {cut_off} of the agent's replies; "
        "raise --max-output-tokens, or the server's context."
    )
    return replace(found, reason=f"{found.reason.rstrip('.')}. {cause}")


def _grade(evidence: Evidence, answers: Answers) -> Grade:
    trace = evidence.trace
    if trace.ending.breakdown:
        return Grade(Outcome.FAIL, trace.detail)
    if trace.ending is Ending.FAULT or not evidence.conclusions:
        return Grade(Outcome.ERROR, trace.detail or "The trial was not graded.")
    if waiting := open_questions(evidence, answers):
        return Grade(Outcome.PENDING, f"No answer yet to: {shorten(waiting[0].rubric)}")
    conclusion = _possible(evidence, answers)[0]
    judged = len({each.outcome for each in evidence.conclusions}) > 1
    if conclusion.outcome == "error":
        return Grade(Outcome.ERROR, f"The task's check broke: {shorten(conclusion.reason)}", judged)
    if conclusion.outcome == "pass":
        reason = "The state is as required" if evidence.states else "The task's check holds"
        return Grade(
            Outcome.PASS, reason + (", and the rubrics are met." if judged else "."), judged
        )
    if judged:
        given = (each for possible in _possible(evidence, answers) for each in possible.given[::-1])
        question, answer = next(each for each in given if answers.get(each[0]) is not None)
        word = "yes" if answer else "no"
        return Grade(Outcome.FAIL, f"Answered {word}: {shorten(question.rubric)}", judged)
    if differences := evidence.differences:
        first, more = str(differences[0]), len(differences) - 1
        return Grade(Outcome.FAIL, first[0].upper() + first[1:] + (f" (+{more} more)" * (more > 0)))
    return Grade(Outcome.FAIL, shorten(conclusion.reason))
