"""One trial, from its journal to its evidence."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sandbox.agents.base import AgentDriver, AgentError
from sandbox.agents.harness import Harness
from sandbox.agents.user import SimulatedUser, UserMistake
from sandbox.episode.episode import Episode
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Excused, Journal, Judged, Role
from sandbox.episode.limits import Limits
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import (
    BrokenDraw,
    CannotContinue,
    EndpointRefused,
    InputError,
    Interrupted,
    ProviderError,
    SandboxError,
)
from sandbox.grading import judge
from sandbox.grading.evidence import Evidence, Judgement
from sandbox.grading.verdict import judge_answers, open_questions
from sandbox.isolation.pool import SandboxPool
from sandbox.providers.base import Model, SystemPrompt
from sandbox.providers.endpoint import Endpoint, MeteredModel
from sandbox.providers.failures import is_transient
from sandbox.suites.conversation import ConversationRules
from sandbox.suites.task import TaskSpec
from sandbox.trace import Ending, Step, Tool

_STOPS = (
    AgentError,
    CannotContinue,
    InputError,
    Interrupted,
    ProviderError,
    SandboxError,
    UserMistake,
)


@dataclass(frozen=True)
class TrialSetup:
    """What all the trials of a campaign share."""

    agent: AgentDriver
    user: Endpoint | None = None
    judge: Endpoint | None = None
    user_prompt: str | None = None
    judge_passes: int = 1
    limits: Limits = field(default_factory=Limits)
    harness: Harness = field(default_factory=Harness)
    faults: Faults | None = None
    conversation: ConversationRules = field(default_factory=ConversationRules)
    # How long an agent that could not go on later waits for the user's model to come back.
    outage_seconds: float = 0


@dataclass(frozen=True)
class TrialResult:
    evidence: Evidence
    # What cut the trial short, and whose turn it was then.
    error: Exception | None = None
    role: Role = "agent"
    # Whether a later run can go on from its journal.
    continuable: bool = False

    @property
    def needs_a_person(self) -> bool:
        """Such as a refused key or changed files, which would stop every other trial too."""
        stopping = isinstance(self.error, EndpointRefused | InputError)
        return stopping and not isinstance(self.error, BrokenDraw)

    @property
    def entrants_error(self) -> bool:
        """Any other error is ours: the worker's, the sandbox's, the user's or the judge's."""
        return self.role == "agent" and isinstance(self.error, ProviderError | AgentError)

    @property
    def our_outage(self) -> bool:
        """The model of the user or the judge gave no answer, and may well give one later."""
        return self.role != "agent" and _is_outage(self.error)

    @property
    def suspended(self) -> bool:
        """It has no verdict, and goes on later."""
        return self.evidence.trace.ending is Ending.INTERRUPTED


def run_trial(
    pool: SandboxPool,
    task: TaskSpec,
    setup: TrialSetup,
    number: int = 1,
    journal: Journal | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> TrialResult:
    """Play a trial from where its journal ends, and grade it.

    `checkpoint` is called between steps, and raises Interrupted to suspend the trial. That and
    every other error is part of the result, with the trace up to it.
    """
    journal, harness = journal or Journal(), setup.harness

    def model(role: Role, endpoint: Endpoint) -> Model:
        return MeteredModel(endpoint, functools.partial(journal.bill, role), checkpoint)

    user, conversation = None, setup.conversation
    if setup.user:
        player = model("user", setup.user)
        if not setup.agent.resumable:
            player = _Awaited(player, setup.outage_seconds)
        user = SimulatedUser(player, task, setup.user_prompt, conversation.user_stays)
    rules = harness.applied_to(EpisodeRules(setup.limits, setup.faults, conversation=conversation))
    episode = Episode(harness.brief(task), rules, user, journal, number, checkpoint)
    resumed = bool(journal.entries) and episode.requested
    evidence = None
    try:
        with episode.open(pool):
            if not episode.over:
                if resumed and not setup.agent.resumable:
                    raise CannotContinue(
                        "The trial was cut off, and the agent's own memory cannot be restored."
                    )
                setup.agent.play(episode)
            evidence = episode.examine()
        if setup.judge:
            return _judged(evidence, model("judge", setup.judge), setup.judge_passes, journal)
    except _STOPS as error:
        return _cut_short(episode, error, setup.agent, evidence or episode.left_behind)
    return TrialResult(evidence)


def _is_outage(error: Exception | None) -> bool:
    # With no attempts behind it, the model did answer, and the answer was of no use.
    return isinstance(error, ProviderError) and is_transient(error) and error.attempts > 0


@dataclass(frozen=True)
class _Awaited:
    """A model whose outages are waited out."""

    model: Model
    seconds: float

    def complete(self, system: SystemPrompt, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        deadline = time.monotonic() + self.seconds
        while True:
            try:
                return self.model.complete(system, steps, tools)
            except ProviderError as error:
                if not _is_outage(error) or time.monotonic() > deadline:
                    raise


def _cut_short(
    episode: Episode, error: Exception, agent: AgentDriver, seen: Evidence
) -> TrialResult:
    """`seen` holds the states, if they could still be read."""
    role: Role = "judge" if episode.over else "user" if episode.awaits_user else "agent"
    begun = episode.journal.entries and episode.requested
    restorable = agent.resumable or episode.over or not begun
    continuable = restorable and not isinstance(error, CannotContinue | BrokenDraw)
    if episode.ending and episode.ending.breakdown:
        # The agent has failed, whatever went wrong afterwards.
        ending, detail = episode.ending, episode.detail
    elif continuable and isinstance(error, Interrupted | EndpointRefused | InputError):
        ending, detail = Ending.INTERRUPTED, str(error)
    else:
        ending, detail = Ending.FAULT, str(error)
    trace = episode.trace(ending, detail)
    evidence = seen if seen.states else Evidence().of_task(episode.task)
    own = {"briefing": episode.briefing, "trace": trace, "conclusions": ()}
    evidence = evidence.model_copy(update=own)
    return TrialResult(evidence, error, role, continuable)


def _judged(evidence: Evidence, model: Model, passes: int, journal: Journal) -> TrialResult:
    """Put each open rubric to the judge. If it keeps failing, the rubric stays open."""
    outage, excused = None, isinstance(journal.entries[-1], Excused)
    while True:
        answers = judge_answers(evidence)
        unasked = (each for each in open_questions(evidence, answers) if each not in answers)
        if (question := next(unasked, None)) is None:
            return TrialResult(evidence, outage, "judge", True) if outage else TrialResult(evidence)
        earlier = (each.judgement for each in journal.entries if isinstance(each, Judged))
        new = [each for each in earlier if each.question == question]
        try:
            while len(new) < passes:
                new.append(judge.ask(model, question))
                journal.append(Judged(judgement=new[-1]))
        except EndpointRefused:
            raise
        except ProviderError as error:
            outage = error if _is_outage(error) and not excused else outage
            new = [Judgement(question=question, reason=f"The judge failed: {error}")]
        evidence = evidence.model_copy(update={"judgements": (*evidence.judgements, *new)})
