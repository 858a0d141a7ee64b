"""The simulated user, who holds the task's private facts."""

from collections.abc import Sequence

from sandbox.errors import ProviderError
from sandbox.providers.base import Model
from sandbox.suites.task import TaskSpec
from sandbox.text import without_thoughts
from sandbox.trace import DONE, Step

END = "<END>"
PROMPT = f"""\
You are playing a person who has contacted a service desk. You are not the assistant: write only \
this person's next message, briefly and in plain words.

Your private notes are below. Give a fact from them only when the agent asks for it or the notes \
say to raise it. If you are asked for something that the notes and your own messages do not cover, \
say that you do not know; never make up a name, number or date. Keep to what you came for.

When the agent has dealt with your request, or has made clear that it cannot, and has asked you \
nothing, reply with just {END}.

Your private notes:
{{facts}}"""
_ATTEMPTS = 3


class SimulatedUser:
    def __init__(self, model: Model, task: TaskSpec, prompt: str | None = None) -> None:
        """In `prompt`, `{facts}` marks where the private facts go."""
        self._model = model
        self._system = (prompt or PROMPT).replace("{facts}", task.facts or "(none)")

    def answer(self, steps: Sequence[Step]) -> tuple[Step, bool]:
        view = _as_the_user_sees_it(steps)
        for _ in range(_ATTEMPTS):
            reply = self._model.complete(self._system, view, ())
            if text := without_thoughts(reply.text):
                said = text.replace(END, "").replace(DONE, "").strip()
                step = Step(role="user", text=said, seconds=reply.seconds, usage=reply.usage)
                return step, said != text
        raise ProviderError(f"the simulated user gave {_ATTEMPTS} empty replies")


class FactsUser:
    """With no model to play the user, any question brings out all that they know."""

    def __init__(self, task: TaskSpec) -> None:
        self._facts = task.facts or "I have nothing to add."

    def answer(self, steps: Sequence[Step]) -> tuple[Step, bool]:
        return Step(role="user", text=self._facts), False


def _as_the_user_sees_it(steps: Sequence[Step]) -> list[Step]:
    """Only what was said, with the roles swapped and strictly alternating."""
    view = [Step(role="user", text="Hello, how can I help?")]
    for step in steps:
        if step.role == "user":
            view.append(Step(role="agent", text=step.text))
        elif step.role == "agent" and step.said:
            earlier = [view.pop().text] if view[-1].role == "user" else []
            view.append(Step(role="user", text="\n\n".join([*earlier, step.said])))
    return view
