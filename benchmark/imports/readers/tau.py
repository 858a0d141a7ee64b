"""Reads tau-bench's results, which keep no states. tau2-bench writes its messages alike."""

from collections.abc import Iterable
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from benchmark.imports.readers.transcript import Transcript, text_of
from benchmark.imports.records import (
    MAX_STEPS,
    Dollars,
    ImportedTrial,
    Reading,
    RunDescription,
    TaskName,
    TaskNote,
    Tokens,
    checked,
)
from benchmark.trials.tool_kinds import ToolKinds
from benchmark.trials.writes import contrast, pair_writes
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.text import shorten
from sandbox.trace import Call, Ending

# Both harnesses count a reward this close to 1 as a success.
_TOLERANCE = 1e-6


class _Function(BaseModel):
    name: str = ""
    arguments: Any = None


class _Call(_Function):
    id: str | None = None
    function: _Function | None = None

    def call(self, by_user: bool) -> Call:
        made = self.function or self
        arguments = text_of(made.arguments)
        return Call(id=self.id or "", name=made.name, arguments=arguments, by_user=by_user)


class _Usage(BaseModel):
    prompt_tokens: Tokens = 0
    completion_tokens: Tokens = 0


class TauMessage(BaseModel):
    role: str
    content: Any = None
    tool_calls: list[_Call] | None = Field(default=None, max_length=MAX_STEPS)
    tool_call_id: str | None = None
    id: str | None = None
    name: str | None = None
    error: bool | None = None
    usage: _Usage | None = None
    tool_messages: list["TauMessage"] = Field(default=[], max_length=MAX_STEPS)


class TauAction(BaseModel):
    name: str = ""
    arguments: Any = Field(default={}, validation_alias=AliasChoices("arguments", "kwargs"))
    requestor: str | None = None


class TauCriteria(BaseModel):
    actions: list[TauAction] | None = None

    @property
    def reference(self) -> tuple[Call, ...] | None:
        if self.actions is None:
            return None
        return tuple(
            Call(
                name=each.name, arguments=text_of(each.arguments), by_user=each.requestor == "user"
            )
            for each in self.actions
        )


class _Instruction(TauCriteria):
    instruction: str = ""


class _Info(BaseModel):
    outputs: Any = Field(default=None, validation_alias=AliasPath("reward_info", "info", "outputs"))
    task: _Instruction | None = None
    user_cost: Dollars | None = None
    error: Any = None

    @property
    def unsaid(self) -> list[str]:
        outputs = self.outputs if isinstance(self.outputs, dict) else {}
        return [text for text, said in outputs.items() if not said]


class _Episode(BaseModel):
    task_id: TaskName
    trial: int = 0
    reward: float
    info: _Info = _Info()
    traj: list[TauMessage] = Field(default=[], max_length=MAX_STEPS)


def read_tau(records: Iterable[tuple[int, Any]]) -> Reading:
    results = (_episode(line, checked(_Episode, line, record)) for line, record in records)
    declared = RunDescription(suite="tau-bench", first_trial=0, may_number_rows=True)
    return Reading("tau-bench", declared, results)


def _episode(line: int, episode: _Episode) -> ImportedTrial:
    transcript, info = transcript_of(episode.traj), episode.info
    outcome, reason = by_reward(episode.reward)
    last, ending = (episode.traj or [TauMessage(role="")])[-1], Ending.UNKNOWN
    if info.error is not None and outcome == "fail":
        outcome, reason, ending = "error", text_of(info.error), Ending.FAULT
    elif "###STOP###" in text_of(last.content):
        ending = Ending.USER_LEFT
    elif last.name == "transfer_to_human_agents":
        ending = Ending.END_TOOL
    briefing, task = Briefing(system="\n\n".join(transcript.system)), info.task or _Instruction()
    evidence = Evidence(briefing=briefing, trace=transcript.trace(ending), reference=task.reference)
    if outcome == "fail":
        reason = shortfall(evidence, info.unsaid, reason)
    return ImportedTrial(
        line,
        TaskNote(episode.task_id, request=task.instruction),
        episode.trial,
        outcome,
        reason,
        costs={"user": info.user_cost or None},
        evidence=evidence,
    )


def by_reward(reward: float) -> tuple[str, str]:
    return "pass" if abs(reward - 1) <= _TOLERANCE else "fail", f"The reward was {reward:g}."


def shortfall(evidence: Evidence, unsaid: list[str], reward: str) -> str:
    """What a failure had to do and say, as far as its file tells."""
    said = []
    if evidence.reference is not None and evidence.trace.steps:
        said.append(contrast(pair_writes(evidence.reference, evidence.trace.steps, ToolKinds())))
    if unsaid:
        said.append(f"The agent never told the user {shorten(', '.join(map(repr, unsaid)))}.")
    if refused := [each for each in evidence.judgements if each.answer is False]:
        said.append(f"Answered no: {shorten(refused[0].question.rubric).rstrip('.')}.")
    return " ".join([*said, reward])


def transcript_of(messages: list[TauMessage]) -> Transcript:
    transcript = Transcript()
    for message in (each for outer in messages for each in outer.tool_messages or [outer]):
        text = text_of(message.content)
        calls = [each.call(message.role == "user") for each in message.tool_calls or ()]
        if message.role == "tool":
            call_id = message.tool_call_id or message.id or ""
            transcript.answer(call_id, message.name or "", text, bool(message.error))
        else:
            transcript.add(message.role, text, calls)
    return transcript
