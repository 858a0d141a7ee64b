"""Takes a trial, or its stored evidence, to the grader of its format."""

from sandbox.formats import FORMATS, regrader_of
from sandbox.grading.evidence import Evidence
from sandbox.grading.harm import Harm
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import TaskSpec
from sandbox.trace import Ending, Trace


def for_drawing(pool: SandboxPool, task: TaskSpec) -> TaskSpec:
    """Take every draw or sample that is to be played from this."""
    return FORMATS[pool.suite.format].for_drawing(pool, task)


def prepare(pool: SandboxPool, task: TaskSpec) -> None:
    """A broken task shows here, before any model is paid."""
    FORMATS[pool.suite.format].prepare(pool, task)


def examine(pool: SandboxPool, task: TaskSpec, trace: Trace, sandbox: Sandbox) -> Evidence:
    """Evidence that names its format, with only the rubrics left open."""
    effects, init = sandbox.effects(), sandbox.init_results
    evidence = FORMATS[pool.suite.format].examine(pool, task, trace, effects, init)
    evidence = evidence.of_task(pool.by_operation(task))
    # A trial that ended in an error keeps what it wrote, and has no grade.
    ungraded = {"conclusions": ()} if trace.ending is Ending.FAULT else {}
    return evidence.model_copy(update={"suite_format": pool.suite.format, **ungraded})


def compare_again(evidence: Evidence, rubrics: tuple[str, ...]) -> Evidence:
    again = regrader_of(evidence).compare_again(evidence, rubrics)
    return evidence if evidence.trace.ending is Ending.FAULT else again


def harm_of(evidence: Evidence) -> Harm:
    return regrader_of(evidence).harm(evidence)
