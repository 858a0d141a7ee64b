"""Reads what `results export` writes. Anyone may have edited it since."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue, field_validator

from benchmark.exports.trial_lines import FORMAT, FORMAT_NAME
from benchmark.imports.records import (
    MAX_STEPS,
    MAX_TASKS,
    MAX_TOKENS,
    Dollars,
    ImportedTrial,
    Reading,
    RunDescription,
    TaskName,
    TaskNote,
    TrialCount,
    checked,
)
from benchmark.imports.upload import FileError
from benchmark.models import OutcomeChoice, Source
from benchmark.models.checkout import Checkout
from benchmark.models.conditions import MAX_TRIALS, Conditions
from benchmark.trials.harm import stated_harm
from sandbox.episode.faults import Faults
from sandbox.episode.progress import seen_by_agent
from sandbox.grading.evidence import Evidence
from sandbox.grading.harm import HarmClass
from sandbox.grading.money import MAX_CENTS
from sandbox.suites.content import Content, TaskPart, lines
from sandbox.suites.gate_terms import GateTerms
from sandbox.suites.variant import Variant
from sandbox.text import printable, shorten
from sandbox.trace import Usage

_VERSIONS = (FORMAT, str(FORMAT))
_MAX_VARIANT = 100_000
_CaseName = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\p{Cc}]*$")]


class _Drawn(BaseModel):
    case: _CaseName
    values: dict[str, JsonValue]


class _Task(BaseModel):
    task: TaskName
    domain: str | None = None
    request: str | None = None
    retired: bool = False
    content: dict[str, str] | None = None
    cases: list[_CaseName] = Field(default=[], max_length=MAX_TRIALS)
    gate_terms: GateTerms | None = None

    @property
    def note(self) -> TaskNote:
        given = self.content or {}
        content: Content = {part: lines([given[part]]) for part in TaskPart if part in given}
        texts = self.task, self.domain or "", self.request or ""
        return TaskNote(*texts, self.retired, content, list(dict.fromkeys(self.cases)))


class _Unfinished(BaseModel):
    tasks: list[_Task] = []
    cost_usd: dict[str, Dollars | None] = {}


class _Line(_Task):
    campaign: str = ""
    name: str = ""
    source: str = ""
    suite: str = ""
    model: str | None = None
    agent: str = ""
    checkout: Checkout | None = None
    weights: Literal["", "open", "closed"] | None = None
    baseline: bool = False
    faults: Faults | None = None
    conditions: Conditions | None = None
    trials_per_task: TrialCount | None = None
    first_trial: Literal[0, 1] | None = None
    earlier_trials: int = Field(default=0, ge=0, le=10**9)
    tasks: int = Field(default=0, ge=0, le=MAX_TASKS)
    restarts: int = Field(default=0, ge=0, le=10**9)
    stopped_early: bool = False
    cost_declared: bool = False
    discarded_attempts: list[Any] | None = None
    trial: int
    variant: _Drawn | None = None
    place: int | None = None
    outcome: OutcomeChoice | None
    reason: str | None = None
    our_error: bool = False
    harm: HarmClass | None = None
    harm_money: float | None = Field(default=None, ge=0, le=MAX_CENTS / 100)
    cost_usd: Dollars | None = None
    user_cost_usd: Dollars | None = None
    judge_cost_usd: Dollars | None = None
    evidence: Evidence | None = None
    unfinished: _Unfinished | None = None

    @field_validator("outcome", mode="before")
    @classmethod
    def as_typed(cls, outcome: Any) -> Any:
        return outcome.strip().casefold() if isinstance(outcome, str) else outcome

    @field_validator("conditions")
    @classmethod
    def storable(cls, conditions: Conditions | None) -> Conditions | None:
        """They are stored as they come, and pages show them."""
        for value in (
            conditions.shared().model_dump(exclude={"tasks"}).values() if conditions else ()
        ):
            for each in value.values() if isinstance(value, dict) else [value]:
                if isinstance(each, str) and each != printable(shorten(each)):
                    raise ValueError("a text in them is too long, or holds a control character")
                if isinstance(each, float) and not math.isfinite(each):
                    raise ValueError("a number in them should be finite")
        return conditions

    @field_validator("evidence", mode="before")
    @classmethod
    def of_a_size(cls, evidence: Any) -> Any:
        match evidence:
            case {"trace": {"steps": list(steps)}} if len(steps) > MAX_STEPS:
                raise ValueError(f"a trace is limited to {MAX_STEPS:,} steps")
        return evidence

    @field_validator("evidence", mode="before")
    @classmethod
    def with_todays_names(cls, evidence: Any) -> Any:
        """Stored exports say `foreign` for `inferred`."""
        match evidence:
            case {"rules": dict(rules)}:
                for rule in rules.values():
                    if isinstance(rule, dict) and "foreign" in rule:
                        rule["inferred"] = rule.pop("foreign")
        return evidence

    @field_validator("evidence")
    @classmethod
    def renderable(cls, evidence: Evidence | None) -> Evidence | None:
        """What pages take for granted, beyond the types."""
        for step in evidence.trace.steps if evidence else ():
            if (step.role == "tool") != (step.answers is not None):
                raise ValueError("a tool step, and no other, names the call that it answers")
            if not math.isfinite(step.seconds or 0):
                raise ValueError("a step's seconds should be a finite number")
            if step.usage and step.usage.prompt + step.usage.output > MAX_TOKENS:
                raise ValueError(f"a step used more than {MAX_TOKENS:,} tokens")
        for each in evidence.differences if evidence else ():
            rows = (each.start, each.required, each.actual)
            if each.field is None and not all(isinstance(row, dict | None) for row in rows):
                raise ValueError("a difference without a field should hold whole rows")
        return evidence

    @field_validator("evidence")
    @classmethod
    def of_a_format(cls, evidence: Evidence | None) -> Evidence | None:
        """The first exports name none. Only our own format declares its rules."""
        if evidence is None or evidence.suite_format or not (evidence.states or evidence.rules):
            return evidence
        declared = any(not rule.inferred for rule in evidence.rules.values())
        return evidence.model_copy(
            update={"suite_format": "twentyfold" if declared else "thinkingbox"}
        )


def read(records: Iterable[tuple[int, Any]]) -> Reading:
    declared = RunDescription()
    return Reading(FORMAT_NAME, declared, _results(records, declared))


def _results(
    records: Iterable[tuple[int, Any]], declared: RunDescription
) -> Iterator[ImportedTrial]:
    first: tuple[int, _Line] | None = None
    discarded = 0
    for line, record in records:
        if isinstance(record, dict) and record.get("twentyfold", FORMAT) not in _VERSIONS:
            raise FileError(
                line, f"only version {FORMAT} of the export can be read; upgrade Twentyfold"
            )
        trial = checked(_Line, line, record)
        first = first or (line, trial)
        for key in ("campaign", "trials_per_task", "first_trial", "tasks"):
            if getattr(trial, key) != getattr(first[1], key):
                raise FileError(
                    line, f"{key} differs from line {first[0]}; import one campaign from each file"
                )
        _declare(declared, trial)
        # A file cannot declare fewer restarts than its lines list.
        discarded += len(trial.discarded_attempts or ())
        declared.restarts = max(declared.restarts, trial.restarts, discarded)
        costs = {"agent": trial.cost_usd, "user": trial.user_cost_usd}
        yield ImportedTrial(
            line,
            trial.note,
            trial.trial,
            trial.outcome.value if trial.outcome else None,
            trial.reason or "",
            costs | {"judge": trial.judge_cost_usd},
            _usage(trial.evidence),
            trial.evidence,
            trial.our_error,
            _variant(line, trial),
            trial.place,
            stated_harm(trial.outcome, trial.harm, trial.harm_money),
        )
    if first and first[1].source == Source.MEASURED and not declared.conditions:
        # Such an export has no `agent` yet. Only a bare model's run was named as its model.
        declared.agent = declared.agent or printable(shorten(declared.name))


def _variant(line: int, trial: _Line) -> Variant | None:
    """The line gives its case and values, and its evidence the rest."""
    whole = trial.evidence.variant if trial.evidence else None
    given = dict(trial.variant or {})
    if not (found := whole.model_copy(update=given) if whole else given and Variant(**given)):
        return None
    checked(_Drawn, line, {"case": found.case, "values": found.values})
    try:
        text = json.dumps(dict(found), allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        text = b""
    if not 0 < len(text) <= _MAX_VARIANT or b"\\u0000" in text:
        raise FileError(line, "variant: it is too long, or holds a value that is no text or number")
    return found


def _declare(declared: RunDescription, trial: _Line) -> None:
    declared.name, declared.suite = trial.name or trial.campaign, trial.suite
    declared.model, declared.weights = trial.model or "", trial.weights or ""
    declared.trials, declared.first_trial = trial.trials_per_task, trial.first_trial
    declared.earlier_trials = declared.earlier_trials or trial.earlier_trials
    declared.task_count = trial.tasks
    declared.baseline |= trial.baseline or trial.source == Source.BASELINE
    declared.stopped_early |= trial.stopped_early
    declared.cost_declared |= trial.cost_declared
    declared.agent = declared.agent or printable(shorten(trial.agent))
    declared.checkout = declared.checkout or trial.checkout
    declared.faults = declared.faults or trial.faults
    declared.conditions = declared.conditions or trial.conditions
    for task in (trial, *(trial.unfinished.tasks if trial.unfinished else ())):
        if task.gate_terms:
            declared.gate_terms[printable(task.task.strip())] = task.gate_terms.document()
    if trial.unfinished:
        declared.tasks = [each.note for each in trial.unfinished.tasks]
        declared.other_costs = trial.unfinished.cost_usd


def _usage(evidence: Evidence | None) -> tuple[Usage, ...] | None:
    steps = seen_by_agent((evidence or Evidence()).trace.steps)
    replies = [step for step in steps if step.role == "agent"]
    usage = tuple(step.usage for step in replies if step.usage)
    return usage if usage and len(usage) == len(replies) else None
