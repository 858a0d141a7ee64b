"""The parts of a tau2-bench task that we read. Its own code reads the rest, in the sandbox."""

from typing import Any, Literal

from pydantic import BaseModel

RewardPart = Literal["DB", "ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"]


class ScenarioParts(BaseModel):
    reason_for_call: str
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str = ""


class UserScenario(BaseModel):
    persona: str | None = None
    instructions: ScenarioParts | str

    @property
    def reason(self) -> str:
        told = self.instructions
        return (told if isinstance(told, str) else told.reason_for_call).strip()

    def __str__(self) -> str:
        parts = {"Who you are": self.persona, "Why you are getting in touch": self.reason}
        if isinstance(told := self.instructions, ScenarioParts):
            parts["What you know"] = told.known_info
            parts["What you do not know"] = told.unknown_info
            parts["How you behave"] = told.task_instructions
        return "\n\n".join(f"{title}:\n{text.strip()}" for title, text in parts.items() if text)


class ReferenceAction(BaseModel):
    name: str
    arguments: dict[str, Any]
    requestor: Literal["assistant", "user"] = "assistant"


class RewardCriteria(BaseModel):
    actions: list[ReferenceAction] | None = None
    env_assertions: list[Any] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None
    reward_basis: list[RewardPart] = ["DB", "COMMUNICATE"]

    @property
    def compares_databases(self) -> bool:
        """An empty list of actions requires that nothing changes. No list requires nothing."""
        stated = self.actions is not None or self.env_assertions is not None
        return stated and "DB" in self.reward_basis


class StartingState(BaseModel):
    message_history: list[Any] | None = None


class Tau2Task(BaseModel):
    id: str
    user_scenario: UserScenario
    initial_state: StartingState | None = None
    evaluation_criteria: RewardCriteria | None = None
    user_tools: list[str] | None = None
