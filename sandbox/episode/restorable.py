"""An episode's sandbox, which its journal can always bring back to where it was."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import TypeVar

from sandbox.episode.dry_run import DryRun
from sandbox.episode.journal import Answered, Journal, Opened
from sandbox.episode.retrieval import select
from sandbox.episode.rules import EpisodeRules
from sandbox.episode.tools import AgentTools
from sandbox.episode.write_guard import WriteGuard
from sandbox.errors import CannotContinue, SandboxError
from sandbox.formats import FORMATS
from sandbox.formats.examination import prepare
from sandbox.grading.evidence import Briefing
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import TaskSpec
from sandbox.text import shorten
from sandbox.trace import Step

_START_ATTEMPTS = 3
T = TypeVar("T")


class RestorableSandbox:
    """With the tools and the briefing that it gives the agent."""

    # A crash replaces these three.
    current: Sandbox
    tools: AgentTools
    guard: WriteGuard

    def __init__(self, task: TaskSpec, rules: EpisodeRules, number: int, journal: Journal) -> None:
        self._task, self._rules, self._number, self._journal = task, rules, number, journal
        # The second is the task with the prompt that the first holds.
        self.briefing, self.briefed = Briefing(), task

    @contextlib.contextmanager
    def open(self, pool: SandboxPool, opened: Opened, request: str | None) -> Iterator[None]:
        """`request` is the user's first message, if there is one yet."""
        self._pool, self._opened, self._request = pool, opened, request
        with contextlib.ExitStack() as self._sandboxes:
            self._build()
            yield

    def despite_a_crash(self, step: Callable[[], T]) -> T:
        """A broken sandbox is our fault, so the step is taken once more in a new one."""
        try:
            return step()
        except SandboxError as crash:
            with contextlib.suppress(SandboxError):
                self._sandboxes.__exit__(type(crash), crash, None)
        self._build()
        return step()

    def brief(self, request: str | None) -> None:
        """Retrieval contracts choose once, from the user's first message."""
        self._request, task, saved = request, self._task, 0
        if self._rules.retrieval and request is not None:
            suite = self._pool.suite
            handbook = FORMATS[suite.format].handbook(suite, task)
            chosen = select(self._rules.retrieval, request, task, self.tools.offered, handbook)
            task, saved = chosen.task, chosen.tokens_saved
            self.tools.narrow(chosen.tools)
        self.briefed, offered = task.advised(self.current.instructions), self.tools.offered
        system = self.briefed.system_prompt
        self.briefing = Briefing(
            system=system, tools=offered, history=task.history, tokens_saved=saved
        )
        tools_size = len(json.dumps([[each.description, each.parameters] for each in offered]))
        self._journal.briefing_size = len(system) + tools_size

    def _build(self) -> None:
        """A fresh sandbox, brought to where the journal ends."""
        rules, task = self._rules, self._task
        self.current = sandbox = self._start()
        dry_run = DryRun(self._pool, task, self._opened)
        self.guard = WriteGuard(sandbox, dry_run, rules.check_writes, rules.refuse_stale_writes)
        self.tools = AgentTools(sandbox, task, rules, self._number, self.guard)
        self.brief(self._request)
        self._replay()

    def _start(self) -> Sandbox:
        def attempt() -> Sandbox:
            prepare(self._pool, self._task)
            opening = self._pool.open(self._task, self._opened.seed, self._opened.at)
            return self._sandboxes.enter_context(opening)

        for _ in range(_START_ATTEMPTS - 1):
            with contextlib.suppress(SandboxError):
                return attempt()
        return attempt()

    def _replay(self) -> None:
        answered = (entry for entry in self._journal.entries if isinstance(entry, Answered))
        for number, entry in enumerate(answered, 1):
            recorded = entry.step
            assert recorded.answers
            if not agree(recorded, again := self.tools.repeat(recorded, entry.at)):
                raise CannotContinue(
                    "The trial was interrupted, and its sandbox could not be rebuilt: call "
                    f"{number}, {recorded.answers.name}, answered {shorten(again.text, 200)} "
                    f"where it had answered {shorten(recorded.text, 200)}"
                )


def agree(recorded: Step, again: Step) -> bool:
    """Two errors agree whatever their words, which may hold an address or a library's version."""
    same = recorded.failed == again.failed and recorded.fault == again.fault
    same = same and recorded.held == again.held
    # A stored result may have the server's words without its structured content.
    told = recorded.text in (again.text, again.summary or again.text)
    return same and (recorded.failed or recorded.held or told)
