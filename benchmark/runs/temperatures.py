"""Records what became of a format's default temperatures, which some models refuse."""

from benchmark.models import Board, Suite
from benchmark.models.conditions import Conditions
from sandbox.providers.config import ModelConfig

# Each model with an optional temperature, and the same as its latest connection test left it.
_tested: dict[ModelConfig, ModelConfig] = {}


def with_default(model: ModelConfig | None, temperature: float | None) -> ModelConfig | None:
    # A model that is told to reason refuses a temperature.
    if not model or temperature is None or model.reasoning_effort:
        return model
    return model.model_copy(update={"temperature": temperature, "temperature_optional": True})


def note_test(config: ModelConfig, left_out: bool) -> None:
    if config.temperature_optional:
        sent = {"temperature": None if left_out else config.temperature}
        _tested[config] = config.model_copy(update=sent | {"temperature_optional": None})


def as_tested(suite: Suite, conditions: Conditions) -> Conditions:
    """With the temperatures that are really sent. A board that opened untested keeps its own."""
    roles = conditions.supporting
    if not (tested := {role: _tested[each] for role, each in roles.items() if each in _tested}):
        return conditions
    board = Board.objects.measured(suite, conditions)
    if board and any(each.temperature_optional for each in board.conditions.supporting.values()):
        return conditions
    return conditions.model_copy(update=tested)
