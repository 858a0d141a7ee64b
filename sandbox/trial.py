"""One trial, from its journal to its evidence."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from sandbox.agents.base import AgentDriver, AgentError
from sandbox.agents.harness import Harness
from sandbox.agents.user import SimulatedUser
from sandbox.episode.episode import CannotContinue, Episode, EpisodeRules
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Journal, Judged, Role
from sandbox.episode.limits import Limits
from sandbox.errors import EndpointRefused, InputError, Interrupted, ProviderError, SandboxError
from sandbox.grading import judge
from sandbox.grading.evidence import Evidence, Judgement
from sandbox.grading.verdict import judge_answers, open_questions
from sandbox.isolation.pool import SandboxPool
from sandbox.providers.base import Model
from sandbox.providers.endpoint import Endpoint, MeteredModel
from sandbox.suites.conversation import ConversationRules
from sandbox.suites.task import TaskSpec
from sandbox.trace import Ending, Trace

_STOPS = (AgentError, CannotContinue, InputError, Interrupted, ProviderError, SandboxError)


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
        return isinstance(self.error, EndpointRefused | InputError)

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
        user = SimulatedUser(player, task, setup.user_prompt, conversation.user_stays)
    rules = harness.applied_to(EpisodeRules(setup.limits, setup.faults, conversation=conversation))
    episode = Episode(harness.brief(task), rules, user, journal, number, checkpoint)
    resumed = bool(journal.entries) and episode.requested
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
            evidence = _judged(evidence, model("judge", setup.judge), setup.judge_passes, journal)
    except _STOPS as error:
        return _cut_short(episode, error, setup.agent)
    return TrialResult(evidence)


def _cut_short(episode: Episode, error: Exception, agent: AgentDriver) -> TrialResult:
    role: Role = "judge" if episode.over else "user" if episode.awaits_user else "agent"
    begun = episode.journal.entries and episode.requested
    restorable = agent.resumable or episode.over or not begun
    continuable = restorable and not isinstance(error, CannotContinue)
    if episode.ending and episode.ending.breakdown:
        # The agent has failed, whatever went wrong afterwards.
        ending, detail = episode.ending, episode.detail
    elif continuable and isinstance(error, Interrupted | EndpointRefused | InputError):
        ending, detail = Ending.INTERRUPTED, str(error)
    else:
        ending, detail = Ending.FAULT, str(error)
    trace = Trace(steps=tuple(episode.steps), ending=ending, detail=detail)
    return TrialResult(Evidence(briefing=episode.briefing, trace=trace), error, role, continuable)


def _judged(evidence: Evidence, model: Model, passes: int, journal: Journal) -> Evidence:
    """Put each open rubric to the judge. If it keeps failing, the rubric stays open."""
    while True:
        answers = judge_answers(evidence)
        unasked = (each for each in open_questions(evidence, answers) if each not in answers)
        if (question := next(unasked, None)) is None:
            return evidence
        earlier = (each.judgement for each in journal.entries if isinstance(each, Judged))
        new = [each for each in earlier if each.question == question]
        try:
            while len(new) < passes:
                new.append(judge.ask(model, question))
                journal.append(Judged(judgement=new[-1]))
        except EndpointRefused:
            raise
        except ProviderError as error:
            new = [Judgement(question=question, reason=f"The judge failed: {error}")]
        evidence = evidence.model_copy(update={"judgements": (*evidence.judgements, *new)})
