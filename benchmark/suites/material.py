"""Keeps what people read of a task with the suite's version, so that pages need no folder.

Each policy, handbook and table is stored once under its digest, however many tasks have it.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.models import Suite, Task, TaskMaterial
from benchmark.trials import archive
from sandbox.formats import FORMATS
from sandbox.formats.material import Passage, ReferenceRun
from sandbox.grading.evidence import Evidence
from sandbox.suites.content import TaskPart
from sandbox.suites.task import ReferenceCall, SuiteSpec
from sandbox.suites.variant import Variant
from sandbox.text import printable
from sandbox.trace import Call

_DRAWN = ("request", "facts", "rubrics", "reference", "notes", "variant")


@dataclass(frozen=True)
class Material:
    request: str = ""
    facts: str = ""
    rubrics: tuple[str, ...] = ()
    reference: tuple[Call, ...] | None = None
    # What the agent is told of this task alone, such as the date.
    notes: str = ""
    variant: Variant | None = None
    policy: str = ""
    handbook: tuple[Passage, ...] = ()
    # Empty until the reference has been run. Where the task varies, it is of the case's sample.
    run: ReferenceRun = field(default_factory=ReferenceRun)

    def as_drawn(self, evidence: Evidence) -> "Material":
        """With the texts of the evidence's variant."""
        return replace(self, **{name: getattr(evidence, name) for name in _DRAWN})


def of(task: Task, case: str = "") -> Material:
    """Of a task that varies, this is the sample of `case`, or without one, of its first."""
    known = Material(task.request, task.facts, tuple(task.rubrics), written_reference(task))
    if (stored := TaskMaterial.objects.filter(task=task).first()) is None:
        return Material() if case else known
    parts = archive.read_shared([stored.policy_id, stored.handbook_id, stored.run_id or ""])
    run = parts[stored.run_id] | {"tables": stored.tables} if stored.run_id else {}
    known = replace(known, notes=stored.notes)
    if sample := run.pop("samples", {}).get(case or next(iter(task.cases), "")):
        run = archive.read_shared([sample])[sample]
        known = known.as_drawn(Evidence(**run.pop("drawn")))
    elif case:
        known, run = Material(), {}
    tables = run.pop("tables", {})
    rows = archive.read_shared(list(tables.values()))
    return replace(
        known,
        policy=parts[stored.policy_id],
        handbook=tuple(Passage(**each) for each in parts[stored.handbook_id]),
        run=ReferenceRun(start={table: rows[each] for table, each in tables.items()}, **run),
    )


def of_trial(task: Task, evidence: Evidence) -> Material:
    """With the trial's own variant. If its evidence lacks that, no sample takes its place."""
    if evidence.variant:
        return of(task, evidence.variant.case).as_drawn(evidence)
    known = of(task)
    return Material(policy=known.policy, handbook=known.handbook) if task.cases else known


def reference_of(task: Task, evidence: Evidence) -> tuple[Call, ...] | None:
    """That of `of_trial`, with no query."""
    return evidence.reference if evidence.variant or task.cases else written_reference(task)


def written_reference(task: Task) -> tuple[Call, ...] | None:
    if task.reference is None:
        return None
    return tuple(ReferenceCall(**call).as_call() for call in task.reference)


@transaction.atomic
def _store_contents(suite: Suite, loaded: SuiteSpec) -> None:
    """For the tasks that are new, or that only the database has described so far."""
    lacking = list(suite.tasks.select_for_update().exclude(content__has_key=TaskPart.CHECKS))
    for task in lacking:
        task.content |= FORMATS[loaded.format].content(loaded.tasks[task.name])
        task.gate_terms = loaded.tasks[task.name].gate_terms.document()
    Task.objects.bulk_update(lacking, ["content", "gate_terms"], batch_size=200)


def store_texts(suite: Suite, loaded: SuiteSpec) -> None:
    """The content, policy and handbook of each task that lacks them. No suite code runs."""
    _store_contents(suite, loaded)
    if not (lacking := list(suite.tasks.filter(material=None).values_list("name", "pk"))):
        return
    shared: dict[str, bytes] = {}
    rows = []
    for name, pk in lacking:
        task = loaded.tasks[name]
        handbook = [each.model_dump() for each in FORMATS[loaded.format].handbook(loaded, task)]
        rows.append(
            TaskMaterial(
                task_id=pk,
                policy_id=archive.share(shared, task.domain.policy),
                handbook_id=archive.share(shared, handbook),
                notes=printable(task.notes),
            )
        )
    # A handbook is read from the folder only now, maybe long after the digest was taken.
    loaded.manifest.require_intact()
    with transaction.atomic():
        archive.store_shared(shared)
        TaskMaterial.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def store_runs(suite: Suite, runs: dict[str, ReferenceRun]) -> None:
    """By task name, after `store_texts`. A run that is stored already stays."""
    shared: dict[str, bytes] = {}
    changes: dict[str, dict[str, Any]] = {}
    for name, run in runs.items():
        own = _stored(shared, run)
        for case, sample in run.samples.items():
            drawn = {"drawn": sample.drawn.model_dump(mode="json", exclude_defaults=True)}
            digest = archive.share(shared, _stored(shared, sample.run) | drawn)
            own.setdefault("samples", {})[case] = digest
        changes[name] = {"tables": own.pop("tables"), "run": archive.share(shared, own)}
    archive.store_shared(shared)
    for task in suite.tasks.select_for_update().filter(name__in=runs):
        TaskMaterial.objects.filter(task=task, run=None).update(**changes[task.name])
        task.content |= runs[task.name].changes
        task.save(update_fields=["content"])


def _stored(shared: dict[str, bytes], run: ReferenceRun) -> dict[str, Any]:
    own = run.model_dump(
        mode="json", exclude={"start", "changes", "samples"}, exclude_defaults=True
    )
    tables = {table: archive.share(shared, rows) for table, rows in run.start.items()}
    return own | {"tables": tables}


def blobs_of(suites: QuerySet[Suite]) -> set[str]:
    """All that their tasks' material is kept in."""
    stored = TaskMaterial.objects.filter(task__suite__in=suites)
    found = {key for row in stored.values_list("policy", "handbook", "run") for key in row if key}
    found |= {key for each in stored.values_list("tables", flat=True) for key in each.values()}
    for digest in set(stored.exclude(task__cases=[]).values_list("run", flat=True)) - {None}:
        samples = archive.read_shared([digest])[digest].get("samples", {}).values()
        for key, sample in archive.read_shared(list(samples)).items():
            found |= {key, *sample.get("tables", {}).values()}
    return found


def never_run() -> QuerySet[Task]:
    """The tasks whose reference's results or change could be stored, and are not."""
    lacking = Q(material__run=None) | ~Q(content__has_key=TaskPart.CHANGE)
    return Task.objects.filter(lacking, suite__format__in=FORMATS)
