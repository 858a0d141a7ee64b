"""Reads a run of tau2-bench, which keeps no states."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from benchmark.imports.readers.json_stream import JsonStream
from benchmark.imports.readers.tau import (
    TauAction,
    TauCriteria,
    TauMessage,
    by_reward,
    shortfall,
    transcript_of,
)
from benchmark.imports.readers.transcript import text_of
from benchmark.imports.records import (
    MAX_STEPS,
    MAX_TASKS,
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
from benchmark.imports.upload import MB, FileError, Upload, opened
from sandbox.formats.tau2.content import written_content
from sandbox.grading.evidence import Briefing, Evidence, Judgement, RubricQuestion
from sandbox.providers.config import ModelConfig
from sandbox.suites.content import MAX_PART, Content
from sandbox.text import printable, shorten
from sandbox.trace import Call, Ending, Usage

FORMAT_NAME = "tau2-bench"
# A tau2 file gives its policy and references once, and each trial's evidence repeats them.
_MAX_REPEATED = 1024 * MB
_USUAL_STEPS = 200
_FAULTS = ("infrastructure_error", "unexpected_error", "user_error")
_ENDINGS = {
    "user_stop": Ending.USER_LEFT,
    "agent_stop": Ending.DONE,
    "max_steps": Ending.TURN_LIMIT,
    "too_many_errors": Ending.TURN_LIMIT,
    "agent_error": Ending.TURN_LIMIT,
    "timeout": Ending.TIME_LIMIT,
    "context_window_exceeded": Ending.CONTEXT_FULL,
    **dict.fromkeys(_FAULTS, Ending.FAULT),
}


class _Assertion(BaseModel):
    nl_assertion: str = ""
    met: bool | None = None
    justification: str | None = None


class _Communication(BaseModel):
    info: str = ""
    met: bool | None = None


class _ActionCheck(BaseModel):
    action: TauAction = TauAction()


class _Reward(BaseModel):
    reward: float
    action_checks: list[_ActionCheck] | None = None
    reward_basis: list[str] | None = None
    nl_assertions: list[_Assertion] | None = None
    communicate_checks: list[_Communication] | None = None

    @property
    def reference(self) -> tuple[Call, ...] | None:
        """The one that it was graded against."""
        return TauCriteria(actions=[each.action for each in self.action_checks or ()]).reference

    @property
    def unsaid(self) -> list[str]:
        counted = "COMMUNICATE" in (self.reward_basis or ())
        checks = self.communicate_checks or () if counted else ()
        return [each.info for each in checks if each.met is False]

    def judgements(self, said: str) -> tuple[Judgement, ...]:
        counted = "NL_ASSERTION" in (self.reward_basis or ())
        return tuple(
            Judgement(
                question=RubricQuestion(rubric=each.nl_assertion, text=said),
                answer=each.met,
                reason=each.justification or "",
            )
            for each in (self.nl_assertions or () if counted else ())
        )


class _Simulation(BaseModel):
    task_id: TaskName
    trial: int | None = None
    termination_reason: str = ""
    agent_cost: Dollars | None = None
    user_cost: Dollars | None = None
    reward_info: _Reward | None = None
    messages: list[TauMessage] | None = Field(default=None, max_length=MAX_STEPS)
    policy: str | None = None


class _Listed(BaseModel):
    id: str


class _Settings(BaseModel):
    """Only these are read, since real files hold API keys beside them."""

    temperature: float | None = None
    reasoning_effort: Any = None


class _Player(BaseModel):
    llm: str | None = None
    implementation: str | None = None
    llm_args: _Settings | None = None

    def unless(self, usual: str) -> str | None:
        return _label(self.implementation) if self.implementation != usual else None


class _Environment(BaseModel):
    domain_name: str = ""
    policy: str = ""


class _Run(BaseModel):
    num_trials: TrialCount | None = None
    max_steps: Tokens | None = None
    retrieval_config: str | None = None
    agent_info: _Player = _Player()
    user_info: _Player | None = None
    environment_info: _Environment = _Environment()

    @property
    def user(self) -> ModelConfig | None:
        """Its model, and its kind where that is not the usual one, as with a voice."""
        user = self.user_info or _Player()
        settings = user.llm_args or _Settings()
        if not (spec := ", ".join(filter(None, (_label(user.llm), user.unless("user_simulator"))))):
            return None
        effort = _label(text_of(settings.reasoning_effort))
        return ModelConfig(spec=spec, temperature=settings.temperature, reasoning_effort=effort)


def _label(text: str | None) -> str | None:
    return printable(shorten(text, 100)) if text else None


class _Scenario(BaseModel):
    instructions: str | dict[str, Any] = ""

    @property
    def domain(self) -> Any:
        return None if isinstance(self.instructions, str) else self.instructions.get("domain")


class _Task(BaseModel):
    id: TaskName
    user_scenario: _Scenario = _Scenario()
    evaluation_criteria: TauCriteria | None = None

    def summary(self, written: dict[str, Any]) -> "_TaskSummary":
        told = self.user_scenario.instructions
        request = told if isinstance(told, str) else text_of(told.get("reason_for_call"))
        try:
            content = written_content(written)
        except ValidationError:
            content = {}
        reference = (self.evaluation_criteria or TauCriteria()).reference
        return _TaskSummary(shorten(request, MAX_PART), reference, content)


class _TaskSummary(NamedTuple):
    request: str = ""
    reference: tuple[Call, ...] | None = None
    content: Content = {}
    misfiled: bool = False


def read(upload: Upload) -> Reading:
    def simulations() -> Iterator[tuple[int, _Simulation]]:
        stream = JsonStream(upload)
        for _ in stream.fields("simulations"):
            yield from ((line, checked(_Simulation, line, it)) for line, it in stream.items())
        if stream.peek():
            raise FileError(stream.line, "more follows the run; import one run from each file")

    return _run(upload, simulations())


def read_folder(upload: Upload) -> Reading:
    """A results.json that lists the simulations, with a file for each in a folder beside it."""
    folder = upload.folder and upload.folder / "simulations"
    if not (folder and folder.is_dir()):
        raise FileError(
            None,
            "this only lists a tau2-bench run; import it beside its folder simulations, "
            "or save the run as one JSON file",
        )
    upload.parts = sorted(each for each in folder.glob("*.json") if each.name[0] != ".")
    stream, present = JsonStream(upload), {each.stem for each in upload.parts}
    for _ in stream.fields("simulation_index"):
        if stream.peek() != "[":
            stream.skip()
            continue
        listed = {checked(_Listed, line, entry).id for line, entry in stream.items()}
        for odd, cause in ((listed - present, "is missing"), (present - listed, "is not listed")):
            if odd:
                raise FileError(None, f"simulations/{shorten(min(odd), 100)}.json {cause}")

    def simulations() -> Iterator[tuple[int, _Simulation]]:
        for path in upload.parts:
            with opened(path, str(path)) as part:
                simulation = checked(_Simulation, 1, JsonStream(part).value())
            yield 0, simulation

    return _run(upload, simulations())


def _run(upload: Upload, simulations: Iterable[tuple[int, _Simulation]]) -> Reading:
    run, tasks = _heading(JsonStream(upload))
    domain, model = run.environment_info.domain_name, run.agent_info.llm or ""
    declared = RunDescription(
        name=model,
        suite=f"{FORMAT_NAME} {domain}",
        model=model,
        some_conditions={
            "user": run.user,
            "search": _label(run.retrieval_config),
            "max_steps": run.max_steps if run.max_steps != _USUAL_STEPS else None,
        },
        first_trial=0,
        trials=run.num_trials,
        tasks=[TaskNote(n, domain, t.request, content=t.content) for n, t in tasks.items()],
    )

    def results() -> Iterator[ImportedTrial]:
        repeated, misfiled, references = 0, 0, {each.reference for each in tasks.values()}
        for line, simulation in simulations:
            task = tasks.get(simulation.task_id, _TaskSummary())
            graded = simulation.reward_info and simulation.reward_info.reference
            # No calls may also mean that none were checked, so alone that shows no mix-up.
            if (graded or misfiled) and graded != (task.reference or ()) and graded in references:
                task, misfiled = task._replace(reference=graded, misfiled=True), misfiled + 1
            repeated += 0 if simulation.policy else len(run.environment_info.policy)
            repeated += sum(100 + len(c.name) + len(c.arguments) for c in task.reference or ())
            if repeated > _MAX_REPEATED:
                limit = f"{_MAX_REPEATED // MB:,} MB"
                raise FileError(line, f"its trials' policies and references exceed {limit} in all")
            yield _simulation(line, simulation, task, run.environment_info)
        scaffold = run.agent_info.unless("llm_agent")
        departures = [f"{scaffold} scaffold"] * bool(scaffold) + ["mixed-up tasks"] * bool(misfiled)
        if around := " and ".join(departures):
            declared.some_conditions["scaffold"] = around
            declared.agent = f"{_label(model) or 'An agent'} with {around}"
        if misfiled:
            declared.notes.append(
                f"Trials that are filed under one task, and were graded as another: {misfiled:,}. "
                "Its figures by task are not those of these tasks."
            )

    return Reading(FORMAT_NAME, declared, results())


def _heading(stream: JsonStream) -> tuple[_Run, dict[str, _TaskSummary]]:
    """The run's settings and its tasks, wherever they stand in the file."""
    run, tasks, domain = None, {}, None
    for key in stream.fields("info", "tasks", "domain"):
        if key == "info":
            run = checked(_Run, stream.line, stream.value())
        elif key == "domain":
            domain = stream.value()
        else:
            for line, record in stream.items():
                task = checked(_Task, line, record)
                tasks[task.id] = task.summary(record)
                domain = domain or task.user_scenario.domain
                if len(tasks) > MAX_TASKS:
                    raise FileError(line, f"there are more tasks than the limit of {MAX_TASKS:,}")
        if run and tasks:
            break
    run = run or _Run()
    if isinstance(domain, str) and not run.environment_info.domain_name:
        # Files that other harnesses put together name it only at their top, or in their tasks.
        run.environment_info.domain_name = domain
    return run, tasks


def _simulation(
    line: int, simulation: _Simulation, task: _TaskSummary, environment: _Environment
) -> ImportedTrial:
    ended, messages = simulation.termination_reason, simulation.messages or []
    outcome, reason = by_reward(simulation.reward_info.reward if simulation.reward_info else 0)
    if ended in _FAULTS and outcome == "fail":
        outcome, reason = "error", f"The run ended with {ended}."
    elif not simulation.reward_info:
        raise FileError(line, "this simulation has no reward_info; import a run that was graded")
    replies = [message.usage for message in messages if message.role == "assistant"]
    usage = tuple(
        Usage(input=used.prompt_tokens, output=used.completion_tokens) for used in replies if used
    )
    if messages and messages[0].role == "assistant" and not replies[0]:
        # The harness opens with a greeting of its own, which no model wrote.
        usage = Usage(), *usage
    counted = len(usage) == len(replies) and any(each.prompt for each in usage)
    unusual = ended in ("too_many_errors", "agent_error") or ended not in _ENDINGS
    trace = transcript_of(messages).trace(
        _ENDINGS.get(ended, Ending.UNKNOWN), ended if unusual else "", usage * counted
    )
    said = "\n\n".join(trace.replies)
    evidence = Evidence(
        briefing=Briefing(system=simulation.policy or environment.policy),
        trace=trace,
        judgements=simulation.reward_info.judgements(said) if simulation.reward_info else (),
        reference=task.reference,
        misfiled=task.misfiled,
    )
    if outcome == "fail" and simulation.reward_info:
        reason = shortfall(evidence, simulation.reward_info.unsaid, reason)
    return ImportedTrial(
        line,
        TaskNote(simulation.task_id, environment.domain_name, task.request),
        simulation.trial or 0,
        outcome,
        reason,
        # It writes 0 for a model whose price it does not know.
        costs={"agent": simulation.agent_cost or None, "user": simulation.user_cost or None},
        usage=usage if counted else None,
        evidence=evidence,
    )
