"""Reads the JSON Lines that ThinkingBox's `tb infer` writes."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from benchmark.imports.readers.transcript import Transcript, text_of
from benchmark.imports.records import (
    MAX_STEPS,
    ImportedTrial,
    Reading,
    RunDescription,
    TaskNote,
    Tokens,
    checked,
)
from benchmark.imports.upload import FileError
from sandbox.formats.thinkingbox import effects
from sandbox.formats.thinkingbox.effects import compare
from sandbox.formats.thinkingbox.loader import FORMAT
from sandbox.grading.evidence import Briefing, Evidence, Judgement, RubricQuestion
from sandbox.trace import Call, Ending, Tool, Usage

_ENDINGS = {
    "done": Ending.DONE,
    "end_turn_tool": Ending.END_TOOL,
    "agent_limit": Ending.CALL_LIMIT,
    "user_limit": Ending.TURN_LIMIT,
    "user_done": Ending.USER_LEFT,
    "no_user_llm": Ending.NO_USER,
}
_DIFFERENCE = re.compile(
    r"^\d+\. Path: (.*)\n +Type: (.*)\n +Result: +(\S.*)\n +Golden: +(\S.*)", re.MULTILINE
)
_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b")


class _Call(BaseModel):
    id: str = ""
    name: str = ""
    arguments: Any = None


class _Message(_Call):
    T: str = "Text"
    role: str = ""
    content: Any = None
    tool_calls: list[_Call] = Field([], max_length=MAX_STEPS)
    metadata: dict[str, Any] = {}


class _Answer(BaseModel):
    question: str = ""
    answer: bool | None = None
    motivation: str | None = None


class _Judging(BaseModel):
    judge_motivation: list[_Answer] | None = None


class _Test(BaseModel):
    result: bool
    is_system_error: bool = False
    tb: str = ""
    metadata: _Judging = _Judging()


class _Context(BaseModel):
    effects: dict[str, Any] = {}


class _Tool(BaseModel):
    name: str
    description: str = ""
    input_schema: dict[str, Any] = {}
    is_end_turn: bool = False


class _Cached(BaseModel):
    cached_tokens: Tokens | None = None


class _Usage(BaseModel):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    input_tokens_details: _Cached | None = None

    def buckets(self) -> Usage:
        cached = (self.input_tokens_details or _Cached()).cached_tokens or 0
        return Usage.from_totals(self.input_tokens, self.output_tokens, cached)


class _Metadata(BaseModel):
    repetition: int = 0
    scenario: str = ""
    error: Any = None


class _Row(BaseModel):
    uid: str
    messages: list[_Message] = Field([], max_length=MAX_STEPS)
    test_result: _Test | None = None
    test_context: _Context | None = None
    tools: list[_Tool] | None = None
    usage: list[_Usage] | None = None
    metadata: _Metadata = _Metadata()
    is_system_error: bool = False
    finish_reason: str = ""


def read(records: Iterable[tuple[int, Any]]) -> Reading:
    results = (_result(line, checked(_Row, line, record)) for line, record in records)
    return Reading("tb infer", RunDescription(suite="thinkingbox", first_trial=0), results)


def _result(line: int, row: _Row) -> ImportedTrial:
    transcript = _transcript(row.messages)
    task = TaskNote(row.uid, row.metadata.scenario, transcript.request)
    outcome, reason = _verdict(line, row)
    usage = tuple(each.buckets() for each in row.usage or ())
    # A provider that reports no usage leaves zeros, and a trial with no reply used nothing.
    replied = any(step.role == "agent" for step in transcript.steps)
    counted = all(each.prompt for each in usage) if usage else outcome == "error" and not replied
    ending = _ENDINGS.get(row.finish_reason, Ending.UNKNOWN)
    trace = transcript.trace(
        Ending.FAULT if row.is_system_error else ending,
        reason if row.is_system_error else "",
        usage if counted else (),
    )
    tools = tuple(
        Tool(
            name=tool.name,
            description=tool.description,
            parameters=tool.input_schema,
            ends_conversation=tool.is_end_turn,
        )
        for tool in row.tools or ()
    )
    answers = row.test_result.metadata.judge_motivation if row.test_result else None
    comparison = _comparison(line, row)
    evidence = Evidence(
        suite_format=FORMAT,
        briefing=Briefing(system="\n\n".join(transcript.system), tools=tools),
        trace=trace,
        states=comparison.states if comparison else None,
        rules=comparison.rules if comparison else {},
        differences=tuple(comparison.differences) if comparison else (),
        judgements=tuple(
            Judgement(
                question=RubricQuestion(rubric=each.question, text=trace.last_reply),
                answer=each.answer,
                reason=each.motivation or "",
            )
            for each in answers or ()
        ),
    )
    if outcome == "fail" and evidence.differences:
        reason = "; ".join(map(str, evidence.differences[:3]))
    number = row.metadata.repetition
    return ImportedTrial(
        line, task, number, outcome, reason, {}, usage if counted else None, evidence
    )


def _verdict(line: int, row: _Row) -> tuple[str | None, str]:
    if row.is_system_error:
        error = row.metadata.error
        return "error", text_of(error.get("message") if isinstance(error, dict) else error)
    if not (test := row.test_result):
        if row.finish_reason == "skipped":
            return None, ""
        raise FileError(line, "this trial has no test_result; import a run that was graded")
    raised = _raised(test.tb)
    if test.is_system_error:
        return "error", raised
    return ("pass", "") if test.result else ("fail", raised)


def _raised(traceback: str) -> str:
    """A failed comparison of states lists its differences under the exception's own line."""
    if found := _DIFFERENCE.findall(traceback):
        path, kind, actual, required = found[0]
        value = f"has {actual} entries" if "length" in kind else f"is {actual}"
        # Opposite a null it prints the other side's type, and not its value.
        if kind.startswith("result is None"):
            required = "a value"
        elif kind.endswith("golden is None"):
            value = "has a value"
        first = f"{path} {value}, where {required} is required"
        more = f" (+{len(found) - 1} more)" * (len(found) > 1)
        whole_row = actual == required
        return (f"{path}: {kind}" if whole_row else first) + more
    lines = traceback.strip().splitlines() or [""]
    starts = [at for at, line in enumerate(lines) if _EXCEPTION.match(line)]
    return "\n".join(lines[starts[-1] if starts else -1 :])


def _comparison(line: int, row: _Row) -> effects.StateComparison | None:
    effects = row.test_context.effects if row.test_context else {}
    for report in effects.values():
        entries = (report.get("diff") if isinstance(report, dict) else None) or []
        listed = isinstance(entries, list) and all(isinstance(each, dict) for each in entries)
        if not listed and "golden_db_state" in report:
            raise FileError(line, "the diff in test_context.effects should be a list of objects")
    return compare(effects)


def _transcript(messages: list[_Message]) -> Transcript:
    transcript, thought = Transcript(), ""
    for message in messages:
        text, tag = text_of(message.content), message.metadata.get("tag")
        if message.T == "ToolResponse":
            transcript.answer(message.id, message.name, text)
        elif tag == "think":
            thought = f"{thought}\n\n{text}".strip()
        elif message.T in ("ToolCall", "ParallelToolCall") or message.role == "assistant":
            made = [message] if message.T == "ToolCall" else message.tool_calls
            calls = [Call(id=c.id, name=c.name, arguments=text_of(c.arguments)) for c in made]
            transcript.add("assistant", text, calls, thought)
            thought = ""
        else:
            transcript.add("harness" if message.metadata.get("is_dummy") else message.role, text)
    if thought:
        transcript.add("assistant", "", reasoning=thought)
    return transcript
