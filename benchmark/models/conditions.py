"""All that moves a score apart from the agent. Campaigns share a board when theirs are equal."""

import hashlib
import re

from sandbox.episode.faults import Faults
from sandbox.episode.limits import Limits
from sandbox.providers.config import ModelConfig
from sandbox.suites.conversation import ConversationRules
from sandbox.text import canonical
from sandbox.trace import Record

MAX_TRIALS = 2000


class Conditions(Record):
    """A new field must default to None, which leaves stored boards their fingerprints."""

    trials: int
    # None stands for every task of the suite.
    tasks: tuple[str, ...] | None = None
    user: ModelConfig | None = None
    user_prompt: str | None = None
    judge: ModelConfig | None = None
    # How often each rubric is put to the judge. None is once.
    judge_passes: int | None = None
    search: str | None = None
    clock: str | None = None
    limits: Limits | None = None
    faults: Faults | None = None
    conversation: ConversationRules | None = None
    # Whether the agent's model may make several calls at once. None leaves it to the provider.
    parallel_tool_calls: bool | None = None
    # Of an imported run, where it departs from its benchmark's own.
    scaffold: str | None = None
    max_steps: int | None = None

    @property
    def supporting(self) -> dict[str, ModelConfig]:
        """The simulated user and the judge, by role, where it has them."""
        return {role: model for role in ("user", "judge") if (model := getattr(self, role))}

    def roles_with(self, agent: ModelConfig) -> dict[str, ModelConfig]:
        """Every model of a trial, by role, as it is called under these conditions."""
        if self.parallel_tool_calls is not None:
            agent = agent.model_copy(update={"parallel_tool_calls": self.parallel_tool_calls})
        return {"agent": agent, **self.supporting}

    def shared(self) -> "Conditions":
        """For an export, and to compare with one. An address and a prompt become their digests."""
        hidden: dict[str, object] = {"user_prompt": _concealed(self.user_prompt)}
        for role, model in self.supporting.items():
            address = {"base_url": _concealed(model.base_url)}
            hidden[role] = ModelConfig.model_validate(model.identity | address)
        return self.model_copy(update=hidden)

    def fingerprint(self, suite_digest: str, source: str) -> str:
        facts = self.model_dump(mode="json", exclude_none=True)
        facts |= {role: model.identity for role, model in self.supporting.items()}
        return hashlib.sha256(canonical([suite_digest, source, facts]).encode()).hexdigest()


def _concealed(text: str | None) -> str | None:
    if not text or re.fullmatch("digest:[0-9a-f]{16}", text):
        return text
    return f"digest:{hashlib.sha256(canonical(text).encode()).hexdigest()[:16]}"
