"""Where a conversation stands, worked out from its journal's entries alone."""

from collections.abc import Sequence

from sandbox.episode.journal import Answered, Said
from sandbox.trace import Step


class Progress:
    def __init__(self, first: Step) -> None:
        """`first` is the user's request, or the agent's greeting. Neither is in the journal."""
        self.steps = [first]
        self.agent_turns = self.agent_calls = self.user_calls = self.empty_replies = 0
        self.agent_seconds = 0.0
        # Those that the agent got, the opening one included.
        self.user_messages = int(first.role == "user")
        self.user_left = False
        self._latest = 0

    @property
    def latest(self) -> Step:
        """The latest step of the agent or the user."""
        return self.steps[self._latest]

    @property
    def since_latest(self) -> list[Step]:
        """What has followed from it: results, and the harness's notes."""
        return self.steps[self._latest + 1 :]

    @property
    def request(self) -> str | None:
        """The user's first message, once there is one."""
        return next((s.text for s in self.steps if s.role == "user" and not s.calls), None)

    @property
    def user_answers(self) -> int:
        return self.user_messages - 1

    def take(self, entry: Said | Answered) -> None:
        step = entry.step
        if step.role == "agent":
            self.agent_turns += 1
            self.agent_seconds += step.seconds or 0
            self.empty_replies = 0 if step.text or step.calls else self.empty_replies + 1
        elif step.role == "user" and not step.calls:
            self.user_messages += 1
        elif step.role == "tool":
            self.user_calls += step.users_own
            self.agent_calls += not step.users_own
        if isinstance(entry, Said) and step.role != "harness":
            self._latest = len(self.steps)
            self.user_left |= entry.leaving
        self.steps.append(step)


def seen_by_agent(steps: Sequence[Step]) -> list[Step]:
    """What its model read or wrote: no greeting made in its name, and none of the user's calls."""
    seen = [step for step in steps if not step.users_own]
    greeted = [step.role for step in seen[:2]] == ["agent", "user"] and not seen[0].usage
    return seen[1:] if greeted else seen
