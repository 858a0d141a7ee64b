"""Tells whether a conversation belongs to the task that it is filed under.

Tasks often share their starting records, so the calls of one replay cleanly under another.
"""

import re
from collections import defaultdict

from sandbox.episode.replay import Mismatch, ReplayResult
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.trace import Trace

_WORD = re.compile(r"[\w-]{5,}")


def _identifiers(text: str) -> set[str]:
    """Words such as a booking code or a user name, which mix letters and digits."""
    words = set(_WORD.findall(text.casefold()))
    return {word for word in words if re.search(r"\d", word) and re.search(r"[a-z].*[a-z]", word)}


def _plain(text: str) -> str:
    return " ".join(text.split())


class TaskFit:
    def __init__(self, suite: SuiteSpec) -> None:
        self._by_request = {_plain(task.request): task.id for task in suite.tasks.values()}
        self._known = {t.id: _identifiers(f"{t.request} {t.facts}") for t in suite.tasks.values()}
        self._holders: dict[str, set[str]] = defaultdict(set)
        for name, identifiers in self._known.items():
            for each in identifiers:
                self._holders[each].add(name)

    def misfit(self, task: TaskSpec, trace: Trace) -> ReplayResult | None:
        said = [_plain(step.text) for step in trace.steps if step.role == "user" and step.text]
        if not said:
            return None
        if not task.greeting:
            if _plain(task.request) in said:
                return None
            if other := self._by_request.get(said[0]):
                return ReplayResult(Mismatch.WRONG_TASK, f"It opens with the request of {other}.")
            return ReplayResult(Mismatch.REQUEST, "It does not open with the task's request.")
        own = self._known[task.id]
        if not own or own & _identifiers(" ".join(said)):
            return None
        heard: set[str] = set()
        for step in trace.steps:
            new = _identifiers(step.text) - heard
            heard |= new
            if step.role == "user" and (foreign := sorted(new & self._holders.keys())):
                other = min(self._holders[foreign[0]])
                detail = f"The user gives none of this task's details, but {foreign[0]} of {other}."
                return ReplayResult(Mismatch.WRONG_TASK, detail)
        return None
