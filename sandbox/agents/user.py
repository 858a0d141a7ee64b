"""The simulated user, who holds the task's private facts."""

from collections.abc import Sequence

from sandbox.errors import ProviderError
from sandbox.providers.base import Model
from sandbox.suites.task import TaskSpec
from sandbox.text import without_thoughts
from sandbox.trace import DONE, Finish, Step

END = "<END>"
_ROLE = """\
You are playing a person who has contacted a service desk. You are not the assistant: write only \
this person's next message, briefly and in plain words."""
PROMPT = f"""\
{_ROLE}

Your private notes are below. Give a fact from them only when the agent asks for it or the notes \
say to raise it. If you are asked for something that the notes and your own messages do not cover, \
say that you do not know; never make up a name, number or date. Keep to what you came for.

When the agent has dealt with your request, or has made clear that it cannot, and has asked you \
nothing, reply with just {END}.

Your private notes:
{{facts}}"""
STAYING_PROMPT = f"""\
{_ROLE}

Your private notes are below. They are true, and they and this conversation are all that you know. \
Give what the agent has just asked for, and volunteer nothing unless the notes say to. Spell every \
id, name, place, date and number exactly as it stands there, character for character, and make \
none up. Where you know only part of what is asked, give that part and ask once about the rest. \
Where you know none of it, say that you do not know.

Agree to a proposal only if it fits your notes. If the notes tell you how to react, such as to \
insist after a refusal, do so. Do not do the agent's work, and never quote or mention the notes.

You do not hang up. When your need is met and the agent has asked you nothing, thank it and say \
that this settles the matter.

Your private notes:
{{facts}}"""
REMINDER = "(Your last message was empty. Write this person's next message.)"
UNKNOWN = "I do not know."
_ATTEMPTS = 3
_NOT_BY_CHOICE = {
    Finish.LENGTH: "the simulated user's reply was cut off at its token limit before it spoke",
    Finish.REFUSAL: "the simulated user's model refused to answer",
}


class SimulatedUser:
    def __init__(
        self, model: Model, task: TaskSpec, prompt: str | None = None, stays: bool = False
    ) -> None:
        """In `prompt`, `{facts}` marks where the private facts go."""
        prompt = prompt or (STAYING_PROMPT if stays else PROMPT)
        self._model, self._stays = model, stays
        self._system = prompt.replace("{facts}", task.facts or "(none)")

    def answer(self, steps: Sequence[Step]) -> tuple[Step, bool]:
        view = _as_the_user_sees_it(steps)
        reminded = [*view[:-1], Step(role="user", text=f"{view[-1].text}\n\n{REMINDER}")]
        for attempt in range(_ATTEMPTS):
            reply = self._model.complete(self._system, reminded if attempt else view, ())
            text = "" if reply.finish is Finish.REFUSAL else without_thoughts(reply.text)
            if text or (self._stays and not reply.finish):
                break
        if reply.finish and not text:
            # Counting them as gone would blame the agent.
            raise ProviderError(_NOT_BY_CHOICE[reply.finish])
        said = text.replace(END, "").replace(DONE, "").strip()
        leaving = not self._stays and (said != text or not text)
        said = said or (UNKNOWN if self._stays else "")
        return Step(role="user", text=said, seconds=reply.seconds, usage=reply.usage), leaving


class FactsUser:
    """With no model to play the user, any question brings out all that they know."""

    def __init__(self, task: TaskSpec) -> None:
        self._facts = task.facts or "I have nothing to add."

    def answer(self, steps: Sequence[Step]) -> tuple[Step, bool]:
        return Step(role="user", text=self._facts), False


def _as_the_user_sees_it(steps: Sequence[Step]) -> list[Step]:
    """Only what was said, with the roles swapped and strictly alternating."""
    silence = Step(role="user", text="(The agent says nothing.)")
    view = [Step(role="user", text="Hello, how can I help?")]
    for step in steps:
        if step.role == "user":
            view += [silence] * (view[-1].role == "agent") + [Step(role="agent", text=step.text)]
        elif said := step.said if step.role == "agent" else step.shown:
            earlier = [view.pop().text] if view[-1].role == "user" else []
            view.append(Step(role="user", text="\n\n".join([*earlier, said])))
    return view + [silence] * (view[-1].role == "agent")
