"""Names a value by the part that it plays in its variant, so that two variants can be compared."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from benchmark.trials.tool_kinds import in_utc
from sandbox.grading.evidence import Evidence
from sandbox.text import canonical
from sandbox.trace import Call

# A shorter value, such as a quantity, too often equals another by chance.
_TELLING = 4


class Roles:
    """The right refund is `@refund.amount.0` in every variant of a case, whatever its size."""

    def __init__(self, reference: Iterable[Call], drawn: Mapping[str, Any]) -> None:
        self._at: dict[tuple[str, str], list[str]] = defaultdict(list)
        # By role. The reference's come first, in the order of its calls.
        self.values: dict[str, str] = {}
        for call in reference:
            for name, value in flattened(call.parsed() or {}):
                earlier = self._at[call.name, name]
                self.values[f"@{call.name}.{name}.{len(earlier)}"] = _spelled(value)
                earlier.append(_spelled(value))
        self.values |= {f"@{name}": _spelled(value) for name, value in drawn.items()}

    @classmethod
    def of_trial(cls, evidence: Evidence) -> "Roles | None":
        """None unless its task varies."""
        return cls(evidence.reference or (), evidence.variant.values) if evidence.variant else None

    def of(self, value: Any, tool: str = "", name: str = "") -> str | None:
        """Of a tool's argument, or of an id wherever it stands. None if it plays no part."""
        text = _spelled(value)
        if expected := self._at.get((tool, name)):
            if text in expected:
                return f"@{tool}.{name}.{expected.index(text)}"
        elif not tool or len(text) >= _TELLING:
            return next((role for role, each in self.values.items() if each == text), None)
        return None


def flattened(arguments: dict[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{within}{name}.")
        else:
            yield within + name, in_utc(value)


def _spelled(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (value if isinstance(value, str) else canonical(value)).lower()
