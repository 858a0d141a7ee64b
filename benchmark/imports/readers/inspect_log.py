"""Reads Inspect AI's logs, as .json or as .eval, which is a zip file. An epoch is a trial."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, Field

from benchmark.imports.readers.json_stream import MAX_LARGE_RECORD, JsonStream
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
    TrialCount,
    checked,
)
from benchmark.imports.upload import EXPANSION_FROM, MB, FileError, Upload
from benchmark.imports.zipped import ZippedFiles
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.providers.config import ModelConfig
from sandbox.text import printable, shorten
from sandbox.trace import Call, Ending, Usage

# A run that was cut off has only the second.
HEADERS = ("header.json", "_journal/start.json")
_VALUES = {"c": 1, "yes": 1, "true": 1, "i": 0, "n": 0, "no": 0, "false": 0}
MAX_EVENTS = 500_000


class _Attachments:
    """Long texts, which a sample stores once and its messages name. Each use is a copy."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._line, self._left = 0, EXPANSION_FROM

    def turn_to(self, line: int, texts: dict[str, str]) -> None:
        """A sample earns a few uses of what it holds. Beyond that, the file has one allowance."""
        self._line, self._texts = line, texts
        self._left = min(self._left, EXPANSION_FROM) + 4 * sum(map(len, texts.values()))

    def expand(self, text: str) -> str:
        if (found := self._texts.get(text.removeprefix("attachment://"))) is None:
            return text
        self._left -= len(found)
        if self._left < 0:
            raise FileError(
                self._line,
                f"its messages repeat attachments beyond the limit of {EXPANSION_FROM // MB} MB",
            )
        return found


class _Named(BaseModel):
    name: str = ""


class _Dataset(BaseModel):
    sample_ids: list[TaskName] | None = None


class _Config(BaseModel):
    epochs: TrialCount | None = None


class _Role(BaseModel):
    model: str


class _Eval(BaseModel):
    task: str
    model: str = ""
    dataset: _Dataset = _Dataset()
    config: _Config = _Config()
    scorers: list[_Named] | None = None
    model_roles: dict[str, _Role | list[_Role]] | None = None

    def playing(self, *roles: str) -> ModelConfig | None:
        """A task names its own roles, so only the customary names are known."""
        given = [found for role in roles if (found := (self.model_roles or {}).get(role))]
        models = (m.model for each in given for m in (each if isinstance(each, list) else [each]))
        return ModelConfig(spec=printable(shorten(", ".join(models), 100))) if given else None


class _Headline(BaseModel):
    scorer: str = ""


class _Results(BaseModel):
    headline: _Headline | None = None


class _Header(BaseModel):
    eval: _Eval
    results: _Results | None = None

    @property
    def scorer(self) -> str:
        first = self.eval.scorers[0].name if self.eval.scorers else ""
        return (self.results and self.results.headline and self.results.headline.scorer) or first


class _Call(BaseModel):
    id: str = ""
    function: str = ""
    arguments: Any = None


class _Error(BaseModel):
    message: str = ""


class _Message(BaseModel):
    id: str | None = None
    role: str = ""
    content: str | list[dict[str, Any]] = ""
    source: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: Any = None
    function: str | None = None
    error: _Error | None = None

    def part(self, kind: str, attachments: _Attachments) -> str:
        """Its text or its reasoning. A long one may be stored apart from the message."""
        parts = [{"text": self.content}] if isinstance(self.content, str) else self.content
        texts = (text_of(each[kind]) for each in parts if kind in each)
        return "\n".join(map(attachments.expand, texts))


class _Usage(BaseModel):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    input_tokens_cache_read: Tokens | None = None
    input_tokens_cache_write: Tokens | None = None
    total_cost: Dollars | None = None

    def buckets(self) -> Usage:
        return Usage(
            input=self.input_tokens,
            output=self.output_tokens,
            cache_read=self.input_tokens_cache_read or 0,
            cache_write=self.input_tokens_cache_write or 0,
        )


class _Choice(BaseModel):
    message: _Message = _Message()


class _Output(BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None


class _Event(BaseModel):
    event: str = ""
    output: Any = None


class _Score(BaseModel):
    value: Any
    explanation: str | None = None


class _Sample(BaseModel):
    id: TaskName
    epoch: int
    input: str | list[_Message] = ""
    messages: list[_Message] = Field([], max_length=MAX_STEPS)
    scores: dict[str, _Score] | None = None
    error: _Error | None = None
    events: list[_Event] = Field([], max_length=MAX_EVENTS)
    attachments: dict[str, str] = {}


def read_json(upload: Upload) -> Reading:
    stream = JsonStream(upload, MAX_LARGE_RECORD)
    header = {key: stream.value() for key in stream.fields(*_Header.model_fields)}
    if stream.peek():
        raise FileError(stream.line, "more follows the log; import one log from each file")

    def samples() -> Iterator[tuple[int, Any]]:
        stream = JsonStream(upload, MAX_LARGE_RECORD)
        for _ in stream.fields("samples"):
            if stream.peek() == "[":
                yield from stream.items()
            else:
                stream.skip()

    log = checked(_Header, 1, header)
    attachments = _Attachments()
    return _reading(log, (_result(*each, log.scorer, attachments) for each in samples()))


def read_eval(files: ZippedFiles) -> Reading:
    with files.member(next(name for name in HEADERS if name in files.names)) as header:
        log = checked(_Header, 1, JsonStream(header, MAX_LARGE_RECORD).value())

    def results() -> Iterator[ImportedTrial]:
        attachments = _Attachments()
        for name in files.names:
            if name.startswith("samples/") and name.endswith(".json"):
                with files.member(name) as sample:
                    record = JsonStream(sample, MAX_LARGE_RECORD).value()
                    result = _result(0, record, log.scorer, attachments)
                yield result

    return _reading(log, results())


def _reading(log: _Header, results: Iterable[ImportedTrial]) -> Reading:
    run = log.eval
    declared = RunDescription(
        name=run.model,
        suite=run.task.replace("/", " "),
        model=run.model,
        baseline=run.model.startswith("mockllm/"),
        some_conditions={"user": run.playing("user"), "judge": run.playing("grader", "judge")},
        first_trial=1,
        trials=run.config.epochs,
        tasks=[TaskNote(name) for name in run.dataset.sample_ids or ()],
    )
    return Reading("Inspect", declared, results)


def _result(line: int, record: Any, scorer: str, attachments: _Attachments) -> ImportedTrial:
    sample = checked(_Sample, line, record)
    outcome, reason = _verdict(line, sample, scorer)
    transcript = Transcript()
    attachments.turn_to(line, sample.attachments)
    for message in sample.messages:
        text = message.part("text", attachments)
        if message.role == "tool":
            text = message.error.message if message.error else text
            call_id = text_of(message.tool_call_id)
            transcript.answer(call_id, message.function or "", text, bool(message.error))
        else:
            calls = [
                Call(id=each.id, name=each.function, arguments=text_of(each.arguments))
                for each in message.tool_calls or ()
            ]
            transcript.add(message.role, text, calls, message.part("reasoning", attachments))
    used = _usage(line, sample)
    usage = tuple(each.buckets() for each in used)
    costs = [each.total_cost for each in used]
    cost = sum(each or 0 for each in costs) if costs and None not in costs else None
    failed = outcome == "error"
    trace = transcript.trace(Ending.FAULT if failed else Ending.UNKNOWN, reason * failed, usage)
    evidence = Evidence(briefing=Briefing(system="\n\n".join(transcript.system)), trace=trace)
    given = [_Message(role="user", content=sample.input)] if isinstance(sample.input, str) else None
    asked = (each for each in given or sample.input if isinstance(each, _Message))
    request = next((each.part("text", attachments) for each in asked if each.role == "user"), "")
    task = TaskNote(sample.id, request=request)
    return ImportedTrial(
        line, task, sample.epoch, outcome, reason, {"agent": cost}, usage or None, evidence
    )


def _usage(line: int, sample: _Sample) -> list[_Usage]:
    """Of each reply, or none unless all are known. A sample's own total includes its scorer's."""
    outputs = (checked(_Output, line, e.output or {}) for e in sample.events if e.event == "model")
    by_reply = {each.choices[0].message.id: each.usage for each in outputs if each.choices}
    replies = [m.id for m in sample.messages if m.role == "assistant" and m.source != "input"]
    used = [usage for reply in replies if reply and (usage := by_reply.get(reply))]
    return used if len(used) == len(replies) else []


def _verdict(line: int, sample: _Sample, scorer: str) -> tuple[str, str]:
    scores = sample.scores or {}
    # A scorer's own name may have its package in front.
    name = next((each for each in (scorer, scorer.rpartition("/")[2]) if each in scores), None)
    name = name if scorer else next(iter(scores), None)
    place = f"sample {shorten(sample.id, 100)}, epoch {sample.epoch},"
    if name is None:
        if sample.error:
            return "error", sample.error.message
        raise FileError(line, f"{place} has no score; import a log that was scored")
    score = scores[name]
    if score.value is None:
        return "error", f"The scorer {name} left it unscored."
    word = str(score.value).strip().casefold()
    try:
        value = _VALUES[word] if word in _VALUES else float(word)
    except ValueError:
        value = None
    if value not in (0, 1):
        raise FileError(
            line,
            f"{place} has the score {shorten(text_of(score.value), 40)} from {name}, which is "
            "neither a pass nor a failure; score the log with a scorer that gives C or I",
        )
    reason = f"The scorer {name} gave {score.value}. {score.explanation or ''}".strip()
    return "pass" if value else "fail", reason
