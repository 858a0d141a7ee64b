"""Finds a trial's reference, wherever it is told: in its file, its task, or a registered suite."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from benchmark.models import Campaign, Import, Suite, Task, Trial
from benchmark.suites.material import written_reference
from benchmark.suites.pairing import pair_tasks
from benchmark.trials.tool_kinds import ToolKinds
from benchmark.trials.writes import WritePair, pair_writes
from sandbox.grading.evidence import Evidence
from sandbox.suites.content import NO_CHANGE, TaskPart, compared_parts
from sandbox.suites.task import ReferenceCall
from sandbox.text import parse_json
from sandbox.trace import Call

Reference = tuple[Call, ...]


def writes_of(trial: Trial, evidence: Evidence) -> list[WritePair] | None:
    """None where nothing tells what its task required, or it has no conversation."""
    reference = evidence.reference
    if reference is None:
        reference = references_of(trial.campaign, [trial.task]).get(trial.task_id)
    if reference is None or not evidence.trace.steps:
        return None
    return pair_writes(reference, evidence.trace.steps, ToolKinds(evidence.briefing.tools))


def references_of(campaign: Campaign, tasks: Sequence[Task]) -> dict[int, Reference]:
    """By id, of the fixed tasks that have one. A trial's evidence may have its own."""
    found, lacking = {}, []
    for task in (each for each in tasks if not each.cases):
        if (reference := _own(task)) is not None:
            found[task.pk] = reference
        elif isinstance(campaign.origin, Import):
            lacking.append(task)
    return found | _registered(lacking) if lacking else found


def shown_suites() -> list[int]:
    """The registered ones that may tell anyone a reference, the newest last."""
    suites = Suite.objects.exclude(format=Suite.Format.RESULTS).only("private", "marked_public")
    return [suite.pk for suite in suites.order_by("added_at", "id") if not suite.hidden]


def _own(task: Task) -> Reference | None:
    if task.reference is not None:
        return written_reference(task)
    if not (written := task.content.get(TaskPart.REFERENCE)):
        return () if task.content.get(TaskPart.CHANGE) == NO_CHANGE else None
    # An export's text, which is cut off if it is long, and which anyone may have written.
    with contextlib.suppress(ValueError, TypeError):
        return tuple(ReferenceCall(**parse_json(line)).as_call() for line in written.split("\n"))
    return None


def _registered(tasks: Sequence[Task]) -> dict[int, Reference]:
    order, by_suite = shown_suites(), defaultdict(list)
    namesakes = Q(name__endswith=tasks[0].name.rpartition("/")[2]) if len(tasks) == 1 else Q()
    for task in Task.objects.filter(namesakes, suite__in=order, reference__isnull=False):
        by_suite[task.suite_id].append(task)
    found = {}
    for suite in order:
        for ours, theirs in pair_tasks(tasks, by_suite[suite]).pairs:
            # Many suites number their tasks.
            told_apart = compared_parts(ours.content, theirs.content) or not ours.name.isdigit()
            if told_apart and not theirs.cases and (reference := _own(theirs)) is not None:
                found[ours.pk] = reference
    return found
