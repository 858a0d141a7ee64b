"""Plays a list of calls in a fresh sandbox, and grades what they leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sandbox.formats.examination import examine
from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import State
from sandbox.guest.excerpt import Change
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.text import canonical
from sandbox.trace import ANY_REQUEST, DONE, Ending, Step, Tool, Trace, is_look_up


@dataclass(frozen=True)
class ProbeRun:
    evidence: Evidence
    tools: tuple[Tool, ...]

    @property
    def results(self) -> list[Step]:
        return self.evidence.trace.all_results

    @property
    def state(self) -> State | None:
        return self.state_as(lambda state: state) if self.evidence.states else None

    def state_as(self, seen: Callable[[State], State]) -> State:
        """Of a large table it has only the change, since each run keeps another excerpt."""
        if (states := self.evidence.states) is None:
            return {}
        start, state = seen(states.start), dict(seen(states.actual))
        for table in self.evidence.excerpted.keys() & state.keys():
            change = Change.between(start[table], state[table])
            state[table] = change.added
            state[f"{table} (removed)"] = sorted(change.removed, key=canonical)
        return state

    @property
    def can_pass(self) -> bool:
        return self.evidence.can_pass

    def only_reads(self, call: ReferenceCall) -> bool:
        named = (tool.only_reads for tool in self.tools if tool.name == call.tool != ANY_REQUEST)
        return next(named, is_look_up(call.tool, call.arguments, ()))

    def differs_from(self, other: "ProbeRun") -> str:
        """The first way in which two runs of the same calls differ, if they do."""
        for ours, theirs in zip(self.results, other.results, strict=True):
            if ours.text != theirs.text and ours.answers:
                return f"{ours.answers.name} answers differently"
        if self.can_pass != other.can_pass:
            return "the verdict differs"
        return "the final state differs" if self.state != other.state else ""


def _graded(pool: SandboxPool, task: TaskSpec, sandbox: Sandbox, steps: list[Step]) -> ProbeRun:
    said = Step(role="agent", text=f"{task.reply} {DONE}")
    trace = Trace(steps=(Step(role="user", text=task.request), *steps, said), ending=Ending.DONE)
    tools = tuple(tool for tool, _ in sandbox.catalogue.values())
    # A call may name a back end's method and path, and so reach a tool under another name.
    for call in (each.as_call() for each in task.reference or ()):
        if call.name not in sandbox.catalogue and (reached := sandbox.tool_for(call)):
            tools += (reached.model_copy(update={"name": call.name}),)
    return ProbeRun(examine(pool, task, trace, sandbox), tools)


def run_calls(pool: SandboxPool, task: TaskSpec, calls: Sequence[ReferenceCall]) -> ProbeRun:
    with pool.open(task) as sandbox:
        return _graded(pool, task, sandbox, [sandbox.call(call.as_call()) for call in calls])


def idle_then_reference(
    pool: SandboxPool, task: TaskSpec, idle_reply: str
) -> tuple[ProbeRun, ProbeRun]:
    """Both in one sandbox, since asking for the effects changes nothing."""
    with pool.open(task) as sandbox:
        idle = _graded(pool, replace(task, reply=idle_reply), sandbox, [])
        steps = [sandbox.call(call.as_call()) for call in task.reference or ()]
        return idle, _graded(pool, task, sandbox, steps)
