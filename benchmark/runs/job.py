"""A run as a job. Each trial is a part."""

import errno
import logging
from collections.abc import Collection

from django.db import DatabaseError

from benchmark.jobs import control
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.kind import JobKind, Part, Stop
from benchmark.models import Job, Pause, PauseCause, Run, Trial, plain_sql
from benchmark.runs import recovery, results, scheduling, variants
from benchmark.runs.journals import StoredJournal
from benchmark.runs.references import ReferenceKeeper
from benchmark.runs.remainders import keep_remainder
from benchmark.runs.stage import Stage
from benchmark.runs.superseded import require_current
from benchmark.trials import archive
from benchmark.trials.verdicts import machine_verdict
from sandbox.errors import BrokenDraw, InputError, Interrupted, SandboxError
from sandbox.formats.examination import for_drawing
from sandbox.grading.evidence import Evidence
from sandbox.suites.task import TaskSpec
from sandbox.trace import Ending, Trace
from sandbox.trial import TrialResult, run_trial

logger = logging.getLogger(__name__)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SO_FAR = """SELECT k.name, t.number, t.place, CAST(t.variant AS TEXT), j.data
    FROM benchmark_trial t
    JOIN benchmark_task k ON k.id = t.task_id LEFT JOIN benchmark_journalrow j ON j.trial_id = t.id
    WHERE t.id = %s ORDER BY j.position"""


class RunJob(JobKind):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._run = run_of(job)
        board = self._run.campaign.board
        in_database(require_current, board.suite, board.conditions)
        self._stage = Stage(self._run, job)
        self._references = ReferenceKeeper(self._run.campaign.board.suite, self._stage.pool)
        self._packer = archive.Packer()

    @property
    def delay(self) -> str:
        return self._stage.delay

    def close(self) -> None:
        self._stage.close()

    def run(self, part: Part) -> results.Graded:
        rows = in_database(plain_sql.rows, _SO_FAR, part.item)
        name, number, place, variant, _ = rows[0]
        self._references.keep(name)
        task, stored = self._stage.pool.suite.tasks[name], [row[-1] for row in rows if row[-1]]
        try:
            if task.cases:
                task = for_drawing(self._stage.pool, task)
                task = variants.drawn_for(self._run, task, part.item, number, variant)
            result = self._play(part, task, place or number, stored)
        except (BrokenDraw, SandboxError) as error:
            evidence = Evidence(trace=Trace(ending=Ending.FAULT, detail=str(error)))
            result = TrialResult(evidence, error, continuable=isinstance(error, SandboxError))
        except InputError as error:
            raise Stop(Pause(PauseCause.SETUP, str(error))) from None
        if obstacle := _obstacle(result):
            if result.suspended:
                raise Stop(obstacle)
            part.halt()
            in_database(control.pause, self.job.pk, obstacle)
        if result.suspended:
            raise Interrupted(result.evidence.trace.detail)
        verdict = machine_verdict(result.evidence, self._run.roles.get("judge"))
        facts = {"trial": part.item, "outcome": verdict.outcome}
        logger.info("A trial ended", extra={**facts, "ending": result.evidence.trace.ending.value})
        return results.Graded(result, self._packer.pack(result.evidence, name), verdict)

    def _play(self, part: Part, task: TaskSpec, turn: int, stored: list[bytes]) -> TrialResult:
        """`turn` is as in `Trial.turn`, and `stored` is its journal so far."""
        pool, setup = self._stage.pool, self._stage.setup
        journal = StoredJournal(self.job, part, self._run.roles, stored)

        def checkpoint() -> None:
            journal.store_bills()
            # An agent that could not go on later finishes its trial first.
            if part.lost or setup.agent.resumable:
                part.checkpoint()

        try:
            result = run_trial(pool, task, setup, turn, journal, checkpoint)
        except DatabaseError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                why = f"A trial's files could not be written: {error.strerror}."
                raise Stop(Pause(PauseCause.STORAGE, why)) from error
            logger.exception("Trial %s hit a fault in Twentyfold", part.item)
            detail = f"A fault in Twentyfold ({type(error).__name__}); see the worker's log."
            trace = Trace(ending=Ending.FAULT, detail=detail)
            return TrialResult(Evidence(trace=trace).of_task(task), continuable=True)
        finally:
            journal.store_bills()
        may_fail = not result.evidence.can_pass or result.evidence.judgements
        if may_fail and not result.error and setup.agent.resumable and not part.lost:
            in_database(keep_remainder, part.item, journal)
        return result

    def store(self, job: Job, item: int, result: results.Graded) -> None:
        results.finish(run_of(job), item, result)

    @classmethod
    def due(cls, job: Job, held: Collection[int], most: int) -> list[int]:
        return scheduling.next_trials(job, held, most)

    @classmethod
    def conclude(cls, job: Job) -> None:
        scheduling.conclude(run_of(job))

    @classmethod
    def orphaned(cls, job: Job, items: Collection[int]) -> None:
        Trial.objects.filter(pk__in=items).update(orphaned=True)

    @classmethod
    def retry(cls, job: Job) -> None:
        recovery.retry(run_of(job))


def run_of(job: Job) -> Run:
    """With the job and the campaign as the caller has them."""
    assert job.campaign
    run = plain_sql.load(Run, job.campaign_id)
    run.job, run.campaign = job, job.campaign
    return run


def _obstacle(result: TrialResult) -> Pause | None:
    """What would stop every other trial too."""
    if not result.needs_a_person:
        return None
    if isinstance(result.error, InputError):
        return Pause(PauseCause.SETUP, str(result.error))
    cause = PauseCause.AGENT_REFUSED if result.role == "agent" else PauseCause.REFUSED
    return Pause(cause, str(result.error))
