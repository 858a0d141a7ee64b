"""How a host tells the worker of a fault in a suite's files."""

import json
from collections.abc import Callable
from typing import Any


class Mistake(Exception):
    """A fault in a suite's files. `at` is the path to it within the task's YAML, if it is there."""

    def __init__(self, message: str, at: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.at = at


def answered(work: Callable[[], Any]) -> tuple[str, bool]:
    """The text of a reserved tool's result, and whether it failed."""
    try:
        return json.dumps(work(), default=repr), False
    except Exception as error:
        return as_result(error), True


def as_result(error: Exception) -> str:
    if isinstance(error, Mistake):
        return json.dumps({"error": str(error), "at": error.at})
    return json.dumps({"error": f"{type(error).__name__}: {error}"})
