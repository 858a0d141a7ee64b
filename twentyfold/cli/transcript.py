"""One trial in the terminal: the conversation, a coloured diff and the verdict."""

import json

from rich.console import Console
from rich.text import Text

from benchmark.trials.presentation import nearest_alternative
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import Grade
from sandbox.text import printable, shorten
from sandbox.trace import Step

_COLOURS = {"pass": "green", "fail": "red", "error": "magenta", "pending": "yellow"}


def _line(console: Console, label: str, style: str, text: str, dim: bool = False) -> None:
    body = (printable(text), "dim" if dim else "")
    console.print(Text.assemble((f"{label:>8}  ", style), body), soft_wrap=True)


def print_step(console: Console, step: Step) -> None:
    if step.answers:
        caller = "by user" if step.users_own else "call"
        _line(console, caller, "cyan", f"{step.answers.name} {step.answers.arguments}")
        label, style = ("error", "red") if step.failed else ("result", "dim")
        label = "fault" if step.fault else label
        _line(console, label, style, shorten(step.text, 400), dim=True)
        for refusal in step.refused:
            _line(console, "outside", "yellow", refusal)
    elif step.said:
        _line(console, step.role, "bold", step.said)


def print_verdict(console: Console, evidence: Evidence, verdict: Grade) -> None:
    console.print()
    if nearest := nearest_alternative(evidence):
        console.print(f"Compared with the nearest right answer, alternative {nearest}.")
    for each in evidence.differences:
        if each.check:
            console.print(Text(printable(str(each)), "bold"), soft_wrap=True)
            continue
        place = " ".join(filter(None, [each.table, each.key, each.field]))
        console.print(Text(printable(f"{each.kind.label}: {place}"), "bold"), soft_wrap=True)
        for label, style in (("start", "dim"), ("required", "green"), ("actual", "red")):
            value = getattr(each, label)
            shown = (
                "no row"
                if value is None and not each.field
                else json.dumps(value, ensure_ascii=False)
            )
            if label == "required" and each.allowed:
                shown = each.allowed
            console.print(Text(printable(f"{label:>8}  {shown}"), style), soft_wrap=True)
    for judgement in evidence.judgements:
        answer = {True: "yes", False: "no", None: "unreadable"}[judgement.answer]
        _line(
            console, "rubric", "bold", f"{judgement.question.rubric} {answer}: {judgement.reason}"
        )
    _line(console, verdict.outcome.upper(), f"bold {_COLOURS[verdict.outcome]}", verdict.reason)
