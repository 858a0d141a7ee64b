"""A verification as a job. The replay of each trial is a part."""

import logging
from collections.abc import Collection
from dataclasses import replace

from benchmark.imports.verifying import checks
from benchmark.imports.verifying.versions import Reason, TaskVersions
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.kind import JobKind, Part
from benchmark.models import Job
from benchmark.runs import isolation
from benchmark.suites import registry
from benchmark.suites.sandboxes import sandbox_options, search_backend
from benchmark.trials import archive
from sandbox.episode.replay import Mismatch, RecordedTrial, ReplayResult, replay
from sandbox.episode.task_fit import TaskFit
from sandbox.errors import InputError, SandboxError
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.lineup import case_of
from sandbox.suites.task import TaskSpec

logger = logging.getLogger(__name__)
Replayed = tuple[ReplayResult, Reason | None, archive.Packed | None]
_MISFILED = "The file itself graded it against the reference of another task."


class VerificationJob(JobKind):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        suite = job.suite
        assert suite and job.campaign
        self._first, self._packer = job.campaign.first_trial, archive.Packer()
        self._pool, self._obstacle = None, ""
        try:
            options = sandbox_options(search_backend(suite.format), clock=suite.clock)
            self._pool = SandboxPool(registry.files_of(suite), isolation.here("auto"), options)
            self._fit = TaskFit(self._pool.suite)
        except InputError as error:
            self._obstacle = str(error)

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def run(self, part: Part) -> Replayed:
        name, recorded, versions = in_database(checks.recorded_trial, part.item)
        try:
            found, reason = self._replay(name, recorded, versions)
        except (InputError, SandboxError) as error:
            return ReplayResult(Mismatch.SANDBOX, str(error)), None, None
        except Exception as error:
            logger.exception("The replay of a trial of %s hit a fault in Twentyfold", name)
            detail = f"A fault in Twentyfold ({type(error).__name__}); see the worker's log."
            return ReplayResult(Mismatch.SANDBOX, detail), None, None
        return found, reason, self._packer.pack(found.evidence, name) if found.evidence else None

    def _replay(
        self, name: str, recorded: RecordedTrial, versions: TaskVersions
    ) -> tuple[ReplayResult, Reason | None]:
        if (pool := self._pool) is None:
            raise InputError(self._obstacle)
        if recorded.evidence.misfiled:
            return ReplayResult(Mismatch.WRONG_TASK, _MISFILED), None
        task = _as_played(pool.suite.tasks[name], recorded, self._first)
        if isinstance(task, ReplayResult):
            return task, None
        misfit = self._fit.misfit(task, recorded.evidence.trace)
        found = misfit or replay(pool, task, recorded)
        reason = versions.reason_for(found.mismatch, pool, task, recorded)
        # Another task's conversation says nothing of this task, so it stays undecided.
        foreign = found.mismatch is Mismatch.WRONG_TASK and reason is not Reason.OTHER_VERSION
        if misfit and not foreign:
            found = replace(misfit, outcome=replay(pool, task, recorded).outcome)
        return found, reason

    def store(self, job: Job, item: int, result: Replayed) -> None:
        checks.store(item, *result)

    @classmethod
    def due(cls, job: Job, held: Collection[int], most: int) -> list[int]:
        waiting = job.verification.checks.filter(result="").exclude(pk__in=held).order_by("id")
        return list(waiting.values_list("pk", flat=True)[:most])

    @classmethod
    def conclude(cls, job: Job) -> None:
        checks.conclude(job)


def _as_played(task: TaskSpec, recorded: RecordedTrial, first: int) -> TaskSpec | ReplayResult:
    """Or else why it cannot have been, so that no uploader picks easy variants."""
    if not (variant := recorded.variant):
        return ReplayResult(Mismatch.NO_VARIANT) if task.cases else task
    if not task.cases:
        return ReplayResult(Mismatch.VARIANT, "It has a variant, and its task does not vary.")
    if variant.case != (due := case_of(task.cases, recorded.number - first + 1)):
        detail = f"It has the case {variant.case}, where a board gives this trial {due}."
        return ReplayResult(Mismatch.MIX, detail)
    if recorded.evidence.variant not in (None, variant):
        return ReplayResult(Mismatch.VARIANT, "Its variant is not the one in its evidence.")
    try:
        task.require_drawable(variant)
        return task.drawn(variant)
    except InputError as error:
        return ReplayResult(Mismatch.VARIANT, str(error))
