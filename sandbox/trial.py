"""One trial, from a fresh sandbox to its evidence."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from sandbox.agents.agent_class import OwnAgent, OwnConversation
from sandbox.agents.harness import Harness
from sandbox.agents.model_loop import Conversation, Limits
from sandbox.agents.user import SimulatedUser
from sandbox.episode.faults import FaultInjector
from sandbox.episode.tools import AgentTools
from sandbox.errors import EndpointRefused, InputError, Interrupted, ProviderError, SandboxError
from sandbox.formats.examination import examine, prepare
from sandbox.grading import judge
from sandbox.grading.evidence import Briefing, Evidence, Judgement
from sandbox.grading.verdict import judge_answers, open_questions
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.providers.base import Model
from sandbox.suites.task import TaskSpec
from sandbox.trace import Ending, Trace

_START_ATTEMPTS = 3


@dataclass(frozen=True)
class TrialSetup:
    agent: Model | OwnAgent
    user: Model | None = None
    judge: Model | None = None
    user_prompt: str | None = None
    judge_passes: int = 1
    limits: Limits = field(default_factory=Limits)
    # Raises Interrupted to abandon the trial.
    checkpoint: Callable[[], None] = lambda: None
    harness: Harness = field(default_factory=Harness)
    faults: FaultInjector | None = None


@dataclass(frozen=True)
class TrialResult:
    evidence: Evidence
    # Set when no further trial can succeed until a person acts.
    obstacle: str = ""


def run_trial(pool: SandboxPool, task: TaskSpec, setup: TrialSetup) -> TrialResult:
    """Play and grade one trial. Faults are part of the result, with the trace up to them."""
    user = SimulatedUser(setup.user, task, setup.user_prompt) if setup.user else None
    briefed, rest = setup.harness.brief(task), (user, setup.limits, setup.checkpoint)
    if isinstance(setup.agent, OwnAgent):
        conversation: Conversation = OwnConversation(setup.agent, briefed, None, *rest)
    else:
        conversation = Conversation(briefed, setup.agent, *rest)
    briefing, ending, detail = Briefing(), Ending.FAULT, ""
    try:
        with contextlib.ExitStack() as stack:
            sandbox = _start(stack, pool, task)
            tools = AgentTools(sandbox, task, setup.harness, setup.faults)
            briefing = Briefing(system=briefed.system_prompt, tools=tools.tools)
            ending, detail = conversation.run(tools)
            effects = sandbox.effects()
        trace = Trace(steps=tuple(conversation.steps), ending=ending, detail=detail)
        evidence = examine(pool, task, trace, effects, sandbox.init_results)
    except (Interrupted, InputError, ProviderError, SandboxError) as fault:
        # Changed files and refused keys say nothing of this trial, so it is run again later.
        blocked = isinstance(fault, EndpointRefused | InputError)
        if not ending.breakdown:
            ending = Ending.INTERRUPTED if blocked or type(fault) is Interrupted else Ending.FAULT
            detail = str(fault)
        trace = Trace(steps=tuple(conversation.steps), ending=ending, detail=detail)
        return TrialResult(Evidence(briefing=briefing, trace=trace), str(fault) if blocked else "")
    return consult(
        setup.judge, evidence.model_copy(update={"briefing": briefing}), setup.judge_passes
    )


def _start(stack: contextlib.ExitStack, pool: SandboxPool, task: TaskSpec) -> Sandbox:
    """Until the agent has acted, a fault can be retried without giving it a second chance."""

    def attempt() -> Sandbox:
        prepare(pool, task)
        return stack.enter_context(pool.open(task))

    for _ in range(_START_ATTEMPTS - 1):
        with contextlib.suppress(SandboxError):
            return attempt()
    return attempt()


def consult(model: Model | None, evidence: Evidence, passes: int = 1) -> TrialResult:
    """Put the open rubrics to the judge. If it fails, the trial is kept and stays pending.

    After an interruption or a refused key the rubric is still unasked, so calling again continues.
    """
    while model is not None:
        answers = judge_answers(evidence)
        unasked = [each for each in open_questions(evidence, answers) if each not in answers]
        if not unasked:
            break
        try:
            new = [judge.ask(model, unasked[0]) for _ in range(passes)]
        except Interrupted:
            break
        except EndpointRefused as refusal:
            return TrialResult(evidence, str(refusal))
        except ProviderError as fault:
            new = [Judgement(question=unasked[0], reason=f"The judge failed: {fault}")]
        evidence = evidence.model_copy(update={"judgements": (*evidence.judgements, *new)})
    return TrialResult(evidence)
