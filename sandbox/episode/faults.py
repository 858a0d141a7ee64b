"""Seeded faults between an agent and its tools. They never change the required state."""

import json
import random
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal, get_args

from pydantic import Field

from sandbox.text import parse_json
from sandbox.trace import Call, Record, Step, Tool

FaultKind = Literal["refused", "timeout", "corrupt"]
KINDS: tuple[FaultKind, ...] = get_args(FaultKind)
REFUSED = '{"error": "503 Service Unavailable. The request was not processed."}'
TIMED_OUT = '{"error": "504 Gateway Timeout. No answer came in time."}'
ERROR_PAGE = "<html><body><h1>502 Bad Gateway</h1></body></html>"


class Faults(Record):
    rate: float = Field(gt=0, le=1)
    kinds: tuple[FaultKind, ...] = KINDS
    seed: int = 0

    def __str__(self) -> str:
        return f"{', '.join(self.kinds)} on {self.rate * 100:g}% of calls, seed {self.seed}"


class FaultInjector:
    """Each draw depends on the tool and how often it was called, so agents meet the same faults."""

    def __init__(self, faults: Faults, task: str, trial: int) -> None:
        self._faults = faults
        self._seed = f"{faults.seed} {task} {trial}"
        self._calls: Counter[str] = Counter()
        self._owed: set[str] = set()

    def call(self, call: Call, tool: Tool, make: Callable[[Call], Step]) -> Step:
        self._calls[call.name] += 1
        chance = random.Random(f"{self._seed} {call.name} {self._calls[call.name]}")
        unfit = "timeout" if tool.only_reads else "corrupt"
        kinds = [kind for kind in self._faults.kinds if kind != unfit]
        # The call after a fault is spared, so that every fault can be recovered from.
        if call.name in self._owed or not kinds or chance.random() >= self._faults.rate:
            self._owed.discard(call.name)
            return make(call)
        if (kind := chance.choice(kinds)) == "refused":
            step = Step(role="tool", answers=call, text=REFUSED, failed=True)
        elif (step := make(call)).failed:
            return step
        elif kind == "timeout":
            step = step.model_copy(update={"text": TIMED_OUT, "failed": True})
        else:
            step = step.model_copy(update={"text": _corrupt(step.text, chance)})
        self._owed.add(call.name)
        return step.model_copy(update={"fault": kind})


def _corrupt(text: str, chance: random.Random) -> str:
    """The same shape with one amount made negative, or else one string made an error page."""
    try:
        root = [parse_json(text)]
    except ValueError:
        return ERROR_PAGE
    places: list[tuple[Any, Any]] = [(root, 0)]
    for holder, key in places:
        if isinstance(value := holder[key], dict | list):
            places += [
                (value, each) for each in (value if isinstance(value, dict) else range(len(value)))
            ]
    amounts = [(h, k) for h, k in places if type(h[k]) is float and h[k] > 0]
    strings = [(h, k) for h, k in places if isinstance(h[k], str)]
    if not (pools := [each for each in (amounts, strings) if each]):
        return ERROR_PAGE
    holder, key = chance.choice(chance.choice(pools))
    holder[key] = ERROR_PAGE if isinstance(holder[key], str) else -holder[key]
    return json.dumps(root[0], ensure_ascii=False)
