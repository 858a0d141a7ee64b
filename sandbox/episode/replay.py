"""Makes a finished trial's calls again, and says whether what was recorded of it holds."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from sandbox.episode.faults import Faults
from sandbox.episode.restorable import agree
from sandbox.episode.rules import EpisodeRules
from sandbox.episode.tools import AgentTools
from sandbox.errors import SandboxError
from sandbox.formats import FORMATS
from sandbox.formats.examination import examine, prepare
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import Outcome, grade, judge_answers
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.conversation import ConversationRules
from sandbox.suites.task import TaskSpec
from sandbox.suites.variant import Variant
from sandbox.text import parse_json, shorten
from sandbox.trace import Call, Ending, Step, Trace

# Far enough to move the year, the month, the weekday and the hour.
_ANOTHER_TIME = 400.4 * 86_400


class Mismatch(StrEnum):
    """Why a trial is not confirmed."""

    OUTCOME = "outcome"
    RESULT = "result"
    CALLS = "calls"
    REQUEST = "request"
    WRONG_TASK = "wrong_task"
    VARIANT = "variant"
    MIX = "mix"
    # These leave it unchecked: they speak neither for the record nor against it.
    NO_TRACE = "no_trace"
    NO_VARIANT = "no_variant"
    UNKNOWN_TASK = "unknown_task"
    UNREPEATABLE = "unrepeatable"
    UNJUDGED = "unjudged"
    SANDBOX = "sandbox"

    @property
    def contradicts(self) -> bool:
        return self in ("outcome", "result", "calls", "request", "wrong_task", "variant", "mix")


@dataclass(frozen=True)
class RecordedTrial:
    evidence: Evidence
    outcome: str
    number: int
    faults: Faults | None = None
    # Our own grader fails an agent that broke down, and keeps every answer of its judge.
    graded_by_us: bool = False
    variant: Variant | None = None
    # What seeded its faults, if not its number.
    place: int | None = None


@dataclass(frozen=True)
class ReplayResult:
    mismatch: Mismatch | None = None
    detail: str = ""
    # Of a trial whose state agrees: its own trace and judgements, with the replay's states.
    evidence: Evidence | None = None
    # It passed on a judge's word as well as on its state, and no judge was asked again.
    judged: bool = False
    # What its calls earn in this suite. A trial that is not what it claims to be fails.
    outcome: Outcome = Outcome.PENDING


def replay(pool: SandboxPool, task: TaskSpec, recorded: RecordedTrial) -> ReplayResult:
    """Calls no model. Raises SandboxError if the sandbox fails."""
    steps = _after_history(task, recorded.evidence)
    if not any(step.role == "agent" for step in steps):
        # An error claims nothing, and may have come before the first step.
        return ReplayResult(None if recorded.outcome == "error" else Mismatch.NO_TRACE)
    if odd := _unpaired_call(steps):
        detail = f"The calls to {shorten(odd.name, 100)} and their results do not pair up."
        return ReplayResult(Mismatch.CALLS, detail, outcome=Outcome.FAIL)
    prepare(pool, task)
    again, evidence = _make_calls(pool, task, recorded, steps, time.time())
    if len(again) and not _same(steps[len(again) - 1], again[-1]):
        found = _other_result(pool, task, recorded, steps, again)
        if found.mismatch is Mismatch.UNREPEATABLE:
            return found
        return replace(found, outcome=_outcome_regardless(pool, task, recorded, steps))
    assert evidence is not None
    if recorded.outcome == "error":
        own = {"briefing": recorded.evidence.briefing, "trace": recorded.evidence.trace}
        return ReplayResult(evidence=evidence.model_copy(update=own | {"conclusions": ()}))
    return _compare_outcomes(recorded, evidence)


def _after_history(task: TaskSpec, evidence: Evidence) -> Sequence[Step]:
    """Other harnesses record the task's earlier conversation too, which a sandbox starts with."""
    steps = evidence.trace.steps
    earlier = [step.answers.name for step in task.history if step.answers]
    made = [(at, step.answers.name) for at, step in enumerate(steps) if step.answers]
    made = made[: len(earlier)]
    if earlier and not evidence.briefing.history and [name for _, name in made] == earlier:
        return steps[made[-1][0] + 1 :]
    return steps


def _unpaired_call(steps: Sequence[Step]) -> Call | None:
    """Only results are replayed, so they must be those of the calls that a reader is shown."""
    waiting: list[Call] = []
    for step in steps:
        if step.role == "agent":
            if waiting:
                return waiting[0]
            waiting = list(step.calls)
        elif step.answers and not step.answers.by_user:
            if step.answers not in waiting:
                return step.answers
            waiting.remove(step.answers)
    # An ending may cut off the last reply's calls.
    return None


def _make_calls(
    pool: SandboxPool,
    task: TaskSpec,
    recorded: RecordedTrial,
    steps: Sequence[Step],
    at: float,
    regardless: bool = False,
) -> tuple[list[Step], Evidence | None]:
    """The steps as they come out now, up to the first that differs; if none does, the evidence."""
    rules = FORMATS[pool.suite.format].conventions.rules or ConversationRules()
    turn = recorded.place or recorded.number
    offered = {tool.name for tool in recorded.evidence.briefing.tools}
    again: list[Step] = []
    with pool.open(task, secrets.token_hex(16), at) as sandbox:
        tools = AgentTools(sandbox, task, EpisodeRules(faults=recorded.faults), turn)
        # A harness may have hidden these. Tools that appear later are in no briefing.
        withheld = {tool.name for tool in sandbox.tools} - offered if offered else set()

        def repeat(step: Step, call: Call) -> Step:
            if call.by_user:
                return sandbox.call(call, at)
            hidden = step.failed and call.name in withheld
            skipped = rules.end_tool_stops_calls and not step.text and tools.ends_conversation(step)
            if hidden or skipped or step.held:
                return step
            searches, result = sandbox.search.searches, tools.repeat(step, at)
            # Each search backend ranks a handbook in its own way, and writes no record.
            searched = sandbox.search.searches > searches and not (step.failed or result.failed)
            return result.model_copy(update={"text": step.text}) if searched else result

        for step in steps:
            again.append(repeat(step, step.answers) if step.answers else step)
            if not (regardless or _same(step, again[-1])):
                return again, None
        trace = recorded.evidence.trace.model_copy(update={"steps": tuple(again)})
        return again, examine(pool, task, trace, sandbox)


def _outcome_regardless(
    pool: SandboxPool, task: TaskSpec, recorded: RecordedTrial, steps: Sequence[Step]
) -> Outcome:
    """Of all its calls, whatever the tools answer now."""
    try:
        _, evidence = _make_calls(pool, task, recorded, steps, time.time(), regardless=True)
    except SandboxError:
        return Outcome.PENDING
    return _compare_outcomes(recorded, evidence).outcome if evidence else Outcome.PENDING


def _same(recorded: Step, again: Step) -> bool:
    """Another harness may lay out JSON differently, and need not mark what it took for an error."""
    if agree(recorded, again):
        return True
    try:
        equal = recorded.text == again.text or parse_json(recorded.text) == parse_json(again.text)
    except ValueError:
        return False
    return equal and recorded.fault == again.fault


def _other_result(
    pool: SandboxPool,
    task: TaskSpec,
    recorded: RecordedTrial,
    steps: Sequence[Step],
    again: list[Step],
) -> ReplayResult:
    """A tool that does not even agree with itself is no evidence against a file."""
    theirs, ours = steps[len(again) - 1], again[-1]
    assert theirs.answers
    number = sum(step.answers is not None for step in again)
    call = f"Call {number}, {shorten(theirs.answers.name, 100)},"
    second, _ = _make_calls(pool, task, recorded, steps[: len(again)], time.time() + _ANOTHER_TIME)
    if len(second) == len(again) and not _same(ours, second[-1]):
        return ReplayResult(Mismatch.UNREPEATABLE, f"{call} answers differently each time.")
    pairs = enumerate(zip(theirs.text, ours.text, strict=False))
    parting = next((at for at, (a, b) in pairs if a != b), min(len(theirs.text), len(ours.text)))
    start = max(parting - 40, 0)
    here, there = ("…" * bool(start) + shorten(s.text[start:], 120) for s in (ours, theirs))
    return ReplayResult(Mismatch.RESULT, f"{call} answers “{here}” where the file has “{there}”.")


def _compare_outcomes(recorded: RecordedTrial, found: Evidence) -> ReplayResult:
    """The state must allow the recorded outcome, given whatever the recorded judge answered."""
    theirs, claimed = recorded.evidence, recorded.outcome
    asked = {question.rubric: question for each in found.conclusions for question, _ in each.given}
    judgements = tuple(
        each.model_copy(update={"question": asked.get(each.question.rubric, each.question)})
        for each in theirs.judgements
    )
    own = {"briefing", "trace", "replaced_judgements"}
    kept = {name: getattr(theirs, name) for name in own} | {"judgements": judgements}
    evidence = graded = found.model_copy(update=kept)
    if theirs.trace.ending.breakdown and claimed == "pass" and not recorded.graded_by_us:
        # Another harness grades the state that its own limit left.
        trace = Trace(steps=theirs.trace.steps, ending=Ending.UNKNOWN)
        graded = evidence.model_copy(update={"trace": trace})
    verdict = grade(graded, judge_answers(graded))
    if verdict.outcome == "error" and theirs.trace.ending is not Ending.FAULT:
        return ReplayResult(Mismatch.SANDBOX, verdict.reason)
    if verdict.outcome == "pending" and claimed == "pass":
        if recorded.graded_by_us:
            return ReplayResult(Mismatch.UNJUDGED, verdict.reason)
        # Other harnesses need not keep their judge's answers, so only its word is unconfirmed.
        return ReplayResult(Mismatch.UNJUDGED, verdict.reason, evidence, outcome=Outcome.PASS)
    outcome = Outcome.PENDING if verdict.outcome == "error" else verdict.outcome
    if verdict.outcome in (claimed, "pending"):
        # The file's judge stands in for ours, unless the file may have failed it on its state.
        refused = claimed == "fail" and any(each.answer is False for each in judgements)
        outcome = Outcome(claimed) if claimed == "pass" or refused else outcome
        judged = claimed == "pass" and verdict.judged
        return ReplayResult(evidence=evidence, judged=judged, outcome=outcome)
    detail = f"The file says {claimed}, but the replay says {verdict.outcome}. {verdict.reason}"
    return ReplayResult(Mismatch.OUTCOME, detail, outcome=outcome)
