"""How much work one draw may cause. It is counted, not timed, so every machine agrees."""

from typing import Any

from sandbox.formats.native.varying.functions import require_small

# In characters handled. A draw of a large task takes about a hundredth of it.
MAX_WORK = 3_000_000
_EACH = 10


class WorkAllowance:
    def __init__(self) -> None:
        self._left = MAX_WORK

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise ValueError("this takes too much work for one draw; use fewer or shorter loops")

    def weigh(self, value: Any) -> Any:
        """Gives the value back, unless it is too large."""
        size, parts = 0, [value]
        for part in parts:
            size += _EACH
            if isinstance(part, str):
                size += len(part)
            elif isinstance(part, list | tuple):
                parts += part
            elif isinstance(part, dict):
                parts += (*part, *part.values())
            require_small(max(size, len(parts)))
        self.spend(size)
        return value
