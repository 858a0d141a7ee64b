"""Draws the values that a task's `vary` describes."""

import hashlib
import math
import operator
import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from sandbox.formats.native.varying import fakes
from sandbox.formats.native.varying.values import exact, from_json, to_json, to_text
from sandbox.suites.content import spelt
from sandbox.suites.variant import End, Variant
from sandbox.suites.yaml_file import unknown
from sandbox.text import canonical, parse_json, shorten

KINDS = ({"like"}, {"fake"}, {"one_of"}, {"min", "max"}, {"min", "max", "step"})
_WILD = {"#": string.digits, "?": string.ascii_uppercase}
_MARK = re.compile(r"\\([#?])|[#?]")
_MAX_PATTERN = 200
_MOST_AT_AN_END = 4
_MAX_FAKE = 500
# The characters that each place of an id may have. A fake has none.
Shape = tuple[str, ...]


@dataclass
class Drawing:
    """The chance of one trial, which has `place` among its case's trials.

    All of it is hashed from `key` and a value's name. So no value tells of another, and no release
    of Python changes a draw.
    """

    key: tuple[str, ...]
    place: int
    among: int
    # The texts in which an id or a name is already in use.
    written: Callable[[], Iterable[str]]
    with_faker: bool = True
    # The names that all of several cases draw alike. The others tell the cases apart.
    shared: frozenset[str] = frozenset()
    # Whether the domain's records hold a text of that shape.
    seeded: Callable[[str, Shape], bool] = lambda text, shape: False
    ends: dict[str, End] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)

    def value(self, name: str, rule: dict[str, Any]) -> Any:
        """Raises ValueError if the rule allows no value."""
        if "like" in rule:
            return self._like(name, to_text(rule["like"]))
        if "fake" in rule:
            return self._fake(name, to_text(rule["fake"]))
        if "one_of" not in rule:
            return self._in_range(name, rule["min"], rule["max"], rule.get("step"))
        if not isinstance(options := rule["one_of"], list | tuple) or not options:
            raise ValueError("one_of takes a list of one value or more, such as [low, high]")
        return options[self.choice(name, len(options))]

    def choice(self, name: str, count: int) -> int:
        """Each comes up among the case's trials, where they are enough."""
        turn = self._turn(name, count)
        if turn is None:
            return self._below(count, name, self.place)
        return (turn + self._below(count, name, "first")) % count

    def _below(self, count: int, *about: Any) -> int:
        digest = hashlib.sha256(canonical([self.key, about]).encode()).digest()
        return int.from_bytes(digest) % count

    def _turn(self, name: str, count: int) -> int | None:
        """Which of `count` things falls to this trial, if one does. Each falls to another."""
        if self.among < max(count, 2) or count > 100:
            return None
        moved: dict[int, int] = {}
        for turn in range(count):
            # The start of a shuffle of the places.
            other = turn + self._below(self.among - turn, name, "turn", turn)
            if moved.get(other, other) == self.place:
                return turn
            moved[other] = moved.get(turn, turn)
        return None

    def _in_range(self, name: str, low: Any, high: Any, step: Any) -> Any:
        low, high, step = _range(low, high, step)
        last = math.ceil((high - low) / (Decimal(step) if isinstance(step, int) else step))
        # One failure at an end shows a fault, and it takes a few to show that the end is its cause.
        times = round(self.among / (5 if name in self.shared else 3))
        turn = self._turn(name, 2 * max(1, min(times, _MOST_AT_AN_END)))
        at = self._below(last + 1, name, self.place) if turn is None else turn % 2 * last
        if last and at in (0, last):
            self.ends[name] = "max" if at else "min"
        value = high if at == last else low + at * step
        return value if isinstance(value, date) else exact(value)

    def _like(self, name: str, pattern: str) -> str:
        if len(pattern) > _MAX_PATTERN:
            raise ValueError(f"like takes a pattern of at most {_MAX_PATTERN} characters")
        wild = sum(not each[1] for each in _MARK.finditer(pattern))

        def attempt(number: int) -> str:
            def fill(mark: re.Match[str]) -> str:
                options = mark[1] or _WILD[mark[0]]
                return options[self._below(len(options), name, self.place, number, mark.start())]

            return _MARK.sub(fill, pattern)

        # One or two characters are a count or a seat, and no id.
        if len(pattern) < 3 or not wild:
            return attempt(0)
        found = self._unused(attempt, 300, shape := _shape(pattern))
        if found is None and is_number(shape):
            # It may be a postcode, beside a table that is numbered through. A key would be refused.
            found = self._unused(attempt, 300, None)
        if found is None:
            raise ValueError(f"the values like {pattern!r} are in use; give it another # or ?")
        return found

    def _fake(self, name: str, provider: str) -> str:
        if provider not in fakes.PROVIDERS:
            dates = "; draw a date or a number with min and max"
            advice = dates if re.search("date|time|year|int|number$", provider) else ""
            raise ValueError(unknown("provider", provider, sorted(fakes.PROVIDERS)) + advice)

        def attempt(number: int) -> str:
            if self.with_faker:
                return fakes.fake(provider, self._below(2**64, name, self.place, number))
            return fakes.sample(provider, number)

        # A seed may well hold every state and currency.
        return self._unused(attempt, 25, ()) or attempt(0)

    def _unused(
        self, attempt: Callable[[int], str], attempts: int, shape: Shape | None
    ) -> str | None:
        """With no `shape`, the records are not asked."""
        for text in map(attempt, range(attempts)):
            if text in self._used or (shape is not None and self.seeded(text, shape)):
                continue
            if not any(_holds(each, text) for each in self.written()):
                self._used.add(text)
                return text
        return None


@dataclass
class Redrawing(Drawing):
    """Gives the values of a variant from elsewhere, if chance could have."""

    claimed: Variant = field(kw_only=True)

    def value(self, name: str, rule: dict[str, Any]) -> Any:
        if name not in self.claimed.values:
            raise ValueError("the variant lacks it")
        given = self.claimed.values[name]
        if not self._allows(name, rule, given):
            raise ValueError(f"the task cannot draw {shorten(canonical(given), 100)}")
        return from_json(given)

    def choice(self, name: str, count: int) -> int:
        return self.claimed.wording

    def _allows(self, name: str, rule: dict[str, Any], given: Any) -> bool:
        if "like" in rule:
            options = _shape(to_text(rule["like"]))
            fits = isinstance(given, str) and len(given) == len(options)
            return fits and all(map(operator.contains, options, given))
        if "fake" in rule:
            # Another release of Faker may know other names.
            return isinstance(given, str) and 0 < len(given) <= _MAX_FAKE
        if "one_of" in rule:
            return canonical(given) in map(canonical, parse_json(spelt(to_json(rule["one_of"]))))
        low, high, step = _range(rule["min"], rule["max"], rule.get("step"))
        value = from_json(given)
        kinds = (type(low),) if isinstance(low, date) else (int, Decimal)
        if type(value) not in kinds or not low <= value <= high:
            return False
        if low < high and value in (low, high):
            self.ends[name] = "min" if value == low else "max"
        return bool(value == high or not (value - low) % step)


def _shape(pattern: str) -> Shape:
    return tuple(_WILD.get(part, part[-1]) for part in re.findall(r"(?s)\\[#?]|.", pattern))


def is_number(shape: Shape) -> bool:
    return bool(shape) and all(options in string.digits for options in shape)


def _holds(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0:
        if not (text[at - 1 : at].isalnum() or text[at + len(word) : at + len(word) + 1].isalnum()):
            return True
        at = text.find(word, at + 1)
    return False


def _range(low: Any, high: Any, step: Any) -> tuple[Any, Any, Any]:
    if not all(type(each) in (int, Decimal) for each in (low, high)):
        try:
            kind = datetime if ":" in to_text(low) + to_text(high) else date
            low, high = (kind.fromisoformat(to_text(each)) for each in (low, high))
        except ValueError:
            raise ValueError(
                "min and max are both numbers, days such as 2026-03-02, or moments such as "
                "2026-03-02 14:30"
            ) from None
    step = 1 if step is None else step
    if isinstance(low, date) and type(step) is int:
        step = timedelta(minutes=step) if isinstance(low, datetime) else timedelta(days=step)
    kinds = (timedelta,) if isinstance(low, date) else (int, Decimal)
    if type(step) not in kinds or step <= step * 0 or (type(low) is date and step.seconds):
        raise ValueError("step is a number above 0: for days, whole days, and for moments, minutes")
    if low > high:
        raise ValueError(f"min, {to_text(low)}, is above max, {to_text(high)}")
    return low, high, step
