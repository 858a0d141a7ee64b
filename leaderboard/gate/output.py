"""A gate's decision as JSON, for a page and for a terminal."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from benchmark.scoring.bounds import confidence_left
from leaderboard.gate import wording
from leaderboard.gate.checks import WITHOUT_BASELINE, GateCheck
from leaderboard.gate.decision import GateDecision
from leaderboard.gate.task_findings import TaskFinding
from leaderboard.gate.wording import HEADINGS
from sandbox.text import log_line


def document(decision: GateDecision) -> dict[str, Any]:
    wanted, against = decision.thresholds, decision.against

    def check(each: GateCheck) -> dict[str, Any]:
        baseline = against.baseline if against and each.kind not in WITHOUT_BASELINE else None
        name = wording.name_of(each, decision)
        return {"name": name, **dataclasses.asdict(each), "baseline": baseline}

    counts = ["trials", "pending", "our_errors", "missing", "retired_tasks", "discarded_attempts"]
    steps = wording.steps(decision)
    return {
        "campaign": decision.campaign,
        "answer": decision.answer,
        "complete": decision.complete,
        "confidence": wanted.confidence,
        "confidence_left": confidence_left(decision.looks, wanted.confidence),
        "scope": wanted.scope,
        "looks": decision.looks,
        **{name: getattr(decision, name) for name in counts},
        "checks": list(map(check, decision.checks)),
        "deciding": list(map(check, decision.deciding)),
        "reasons": wording.reasons(decision),
        "advice": [sentence for sentence, _ in steps],
        "commands": [command for _, command in steps if command],
        "warnings": decision.warnings,
        "rounds": decision.rounds and dataclasses.asdict(decision.rounds),
        "tasks": {name: [t.task for t in tasks] for name, tasks in decision.tasks.items()},
        "details": [
            task.document()
            for tasks in decision.tasks.values()
            for task in tasks
            if task.trials or task.lines
        ],
    }


def for_page(decision: GateDecision) -> dict[str, Any]:
    """What leaderboard/_gate_answer.html shows. It names tasks only if they are `inspectable`."""
    firsts = {check.kind: check for check in reversed(decision.checks)}
    checks = [
        (
            check in decision.deciding,
            wording.meaning_of(check, decision) if check is firsts[check.kind] else "",
            list(zip(HEADINGS, cells, strict=True)),
        )
        for check, cells in zip(decision.checks, wording.rows(decision), strict=True)
    ]
    return {
        "decision": decision,
        "headings": HEADINGS,
        "checks": checks,
        "reasons": wording.reasons(decision, plain=True),
        "basis": wording.basis(decision),
        "task_lists": list(wording.task_lists(decision)),
        "steps": wording.steps(decision),
    }


def details(decision: GateDecision) -> Iterator[str]:
    """The tasks and the advice, as lines of plain text."""
    for tasks in wording.task_lists(decision):
        yield tasks.heading
        for title, task in tasks.detailed:
            yield f"  {log_line(title)}"
            yield from (f"    {log_line(line)}" for line in task_lines(task))
        if tasks.others:
            yield f"  {log_line(tasks.others)}"
    if steps := wording.steps(decision):
        yield "To settle it"
    for sentence, command in steps:
        yield f"  {sentence}"
        if command:
            yield f"    {command}"


def task_lines(task: TaskFinding) -> list[str]:
    return task.lines + [f"To run it again: {task.command}"] * bool(task.command)
