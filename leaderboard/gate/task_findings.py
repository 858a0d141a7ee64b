"""What the gate says of single tasks. Only those who may inspect the suites may read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet

from benchmark.models import Task, Trial
from benchmark.scoring.breakdown import worst_first
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.paired import PairedCase
from leaderboard.gate.checks import THRESHOLDS, CheckKind
from leaderboard.gate.failure import Failure, failure_of
from leaderboard.gate.question import Against, Question
from leaderboard.gate.single_tasks import SingleTask
from leaderboard.gate.weighing import Weighing
from sandbox.suites.content import spelt
from sandbox.suites.gate_terms import GateTerms

# With their headings, in the order in which they are shown.
LISTS = {
    "broken": "Broken",
    "doubtful": "Possibly broken",
    "slipped": "Did worse, perhaps by chance",
    "failing": "Did not always pass",
    "edited": "Edited",
    "missing": "Missing",
    "mended": "Mended",
    "added": "Added",
    "known_to_fail": "Known to fail, and not counted",
    "unchecked": "Unchecked, and not counted",
}
_MAX_SLIPS_QUOTED = 3
_DRIFTED = (
    "Its reference makes the same calls as in the baseline, and now leaves other records. "
    "So a tool has changed, or a record that it reads."
)


@dataclass(frozen=True)
class TaskFinding:
    task: str
    # Its trials in the baseline and in the candidate, where they bear on the finding.
    trials: tuple[OutcomeCounts | None, OutcomeCounts] | None = None
    # How one of its trials failed, or what was edited in it.
    lines: list[str] = field(default_factory=list)
    failure: Failure | None = None
    # Those of its cases that the finding is about.
    cases: Sequence[PairedCase] = ()
    terms: GateTerms = field(default_factory=GateTerms)
    # It is named for its harm, and not for its passes.
    more_harm: bool = False
    # That runs it again. Only the command line knows one.
    command: str = ""

    def document(self) -> dict[str, Any]:
        sides = zip(("baseline", "candidate"), self.trials or (), strict=False)
        counts = {
            name: {"trials": side.planned, "passed": side.passed, "undecided": side.undecided}
            for name, side in sides
            if side
        }
        cases = {"cases": [case.document() for case in self.cases]} if self.cases else {}
        told: dict[str, Any] = {
            "cause": self.failure and self.failure.cause,
            "command": self.command,
        }
        told |= {"more_harm": self.more_harm}
        found = {"task": self.task, **counts, **cases, **self.terms.document(), "diff": self.lines}
        return found | {name: value for name, value in told.items() if value}


def task_findings(
    question: Question, found: Weighing, trials: QuerySet[Trial]
) -> dict[str, list[TaskFinding]]:
    """Failures are taken from `trials`, which are the candidate's."""

    def note(each: SingleTask, failing: bool = True) -> TaskFinding:
        sides = each.baseline, each.candidate
        plain = TaskFinding(
            each.task.name, sides, cases=each.cases, terms=each.terms, more_harm=each.more_harm
        )
        own = trials.filter(task=each.task.task_id, outcome__in=["fail", "error"])
        own = own.filter(case__in=[case.name for case in each.cases]) if each.cases else own
        if not failing or not (trial := worst_first(own).first()):
            return plain
        return replace(plain, lines=(failure := failure_of(trial)).lines, failure=failure)

    gate, singly = question.gate, found.singly
    changed = {each.task.task_id for each in singly.broken + singly.doubtful + singly.mended}
    known = (e for e in gate.tried if e.terms.known_to_fail and e.task.task_id not in changed)
    # What was cut short before it failed is no more in doubt than all the rest.
    doubtful = (e for e in singly.doubtful if e.task.ran.slips or not (gate.sizes and e.task.owed))
    drafts = (task for task in question.candidate.tasks if gate.terms_of(task).unchecked)
    lists = {
        "broken": list(map(note, sorted(singly.broken, key=lambda each: _worst_first(each)[:2]))),
        "doubtful": list(map(note, doubtful)),
        "slipped": [note(each, at < _MAX_SLIPS_QUOTED) for at, each in enumerate(found.slipped)],
        "mended": [note(each, failing=False) for each in singly.mended],
        "known_to_fail": [note(each._replace(cases=()), failing=False) for each in known],
        "unchecked": [TaskFinding(task.name) for task in drafts],
    }
    if against := question.against:
        tried = {each.task.task_id: each for each in gate.tried}
        added = (tried[task.pk] for task in against.pairing.added if task.pk in tried)
        lists["broken"] += [
            TaskFinding(edit.candidate.name, lines=[_DRIFTED, *map(str, edit.changes)])
            for edit in against.drifted
        ]
        lists |= {
            "edited": _edits(against),
            "missing": [TaskFinding(task.name) for task in against.pairing.missing],
            "added": [note(e) if e.candidate.slips else TaskFinding(e.task.name) for e in added],
        }
    if any(check.kind in (*THRESHOLDS, CheckKind.HARM_RISE) for check in found.deciding):
        named = {each.task for tasks in lists.values() for each in tasks if each.trials}
        rest = (e for e in gate.tried if e.candidate.slips and e.task.name not in named)
        worst = sorted(rest, key=_worst_first)
        lists["failing"] = [
            note(each._replace(cases=()), at < _MAX_SLIPS_QUOTED) for at, each in enumerate(worst)
        ]
    return {name: lists.get(name, []) for name in LISTS}


def _worst_first(each: SingleTask) -> tuple[int, int, float]:
    harm, seen = each.task.all_harm, each.candidate
    return -harm.irreversible, -harm.wrong, -seen.slips / seen.planned


def _edits(against: Against) -> list[TaskFinding]:
    lines: dict[Task, list[str]] = {task: [] for task in against.edited}
    for edit in (each for each in against.pairing.edited if each not in against.drifted):
        lines[edit.candidate] += map(str, edit.changes)
    for task, (old, new) in against.eased.items():
        values = ((key, getattr(old, key), getattr(new, key)) for key in new.eased_from(old))
        lines[task] += [f"{key}: {spelt(was)} → {spelt(now)}" for key, was, now in values]
    return [TaskFinding(task.name, lines=said) for task, said in lines.items()]
