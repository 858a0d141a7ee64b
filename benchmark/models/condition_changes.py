"""How the conditions of two campaigns differ, wherever each of them ran."""

from typing import Any, NamedTuple

from benchmark.models.campaign import Campaign
from benchmark.models.conditions import Conditions
from benchmark.models.origins import Import
from sandbox.providers.config import ModelConfig

_LABELS = {
    "user": "simulated user",
    "user_prompt": "simulated user's prompt",
    "judge": "judge",
    "judge_passes": "judge's passes",
    "conversation": "rules of conversation",
    "faults": "injected faults",
    "search": "policy search",
}
# These set the examination. The rest, such as limits, are a team's to tune along with its agent.
_EXAMINERS = ("user", "user_prompt", "judge", "judge_passes", "conversation")


class ConditionChange(NamedTuple):
    field: str
    old: Any
    new: Any

    @property
    def bars_a_gate(self) -> bool:
        """Faults that only the candidate meets cannot flatter it, so those may be asked about."""
        return self.field in _EXAMINERS or (self.field == "faults" and self.old is not None)

    def __str__(self) -> str:
        label = _LABELS.get(self.field, self.field.replace("_", " "))
        if self.field not in ("user", "judge"):
            return label
        old, new = (each.spec if isinstance(each, ModelConfig) else "none" for each in self[1:])
        if old == new:
            return f"{label} ({new}, at another address or with other settings)"
        return f"{label} ({old}, then {new})"


def _states_conditions(campaign: Campaign) -> bool:
    return not isinstance(campaign.origin, Import) or campaign.origin.states_conditions


def condition_changes(first: Campaign, second: Campaign) -> list[ConditionChange]:
    """As far as both say. The tasks, and the number of trials, are no part of this."""
    stated = _states_conditions(first) and _states_conditions(second)
    before, after = (each.board.conditions.shared() for each in (first, second))
    known = ["faults", *(role for role in before.supporting if role in after.supporting)]
    fields = Conditions.model_fields if stated else known
    found = (ConditionChange(name, getattr(before, name), getattr(after, name)) for name in fields)
    return [c for c in found if c.old != c.new and c.field not in ("trials", "tasks")]


def condition_caveats(first: Campaign, second: Campaign) -> list[str]:
    said = []
    if changes := condition_changes(first, second):
        named = "; ".join(map(str, changes))
        said.append(f"These ran under different conditions, which may explain a change: {named}.")
    silent = [each.name for each in (first, second) if not _states_conditions(each)]
    if silent and first.board_id != second.board_id:
        said.append(
            "A file that does not state its conditions may hide another user or judge: "
            f"{' and '.join(silent)}."
        )
    return said
