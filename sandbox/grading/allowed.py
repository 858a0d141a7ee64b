"""The values that a column may take in place of the reference's."""

import functools
import math
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from pydantic import FiniteFloat, StrictInt, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from sandbox.text import canonical
from sandbox.trace import Record

Bound = StrictInt | FiniteFloat | str
Point = Decimal | date | time


class AllowedValues(Record):
    """A range with its ends included, or a list, or a pattern that the whole text matches."""

    min: Bound | None = None
    max: Bound | None = None
    one_of: tuple[Any, ...] | None = None
    pattern: str | None = None

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        bounds = [each for each in (self.min, self.max) if each is not None]
        if bool(bounds) + (self.one_of is not None) + (self.pattern is not None) != 1:
            raise ValueError("takes min and max (or one of them), or one_of, or pattern")
        if self.one_of == ():
            raise ValueError("lists no value in one_of")
        if self.pattern is not None:
            _matcher(self.pattern)
        ends: list[Any] = [point(each) for each in bounds]
        if None in ends:
            bad = bounds[ends.index(None)]
            raise ValueError(f"ends at {bad!r}; write a number, 2026-03-02 or 14:30")
        try:
            if len(ends) == 2 and ends[0] > ends[1]:
                raise ValueError("has a min above its max")
        except TypeError:
            raise ValueError("has a min and a max of different kinds") from None
        return self

    def admits(self, value: Any) -> bool:
        if self.one_of is not None:
            return any(_same(value, each) for each in self.one_of)
        if self.pattern is not None:
            text = str(value) if type(value) is int else value
            return _matcher(self.pattern).isinstance_python(text, strict=True)
        return _ordered(self.min, value, 1) and _ordered(self.max, value, -1)

    @property
    def highest(self) -> list[Decimal]:
        """The numbers that it names and admits, but for a range's lower end."""
        named = map(point, self.one_of or [self.max])
        return [each for each in named if isinstance(each, Decimal)]

    def __str__(self) -> str:
        if self.one_of is not None:
            return "one of " + ", ".join(map(canonical, self.one_of))
        if self.pattern is not None:
            return f"text that matches {self.pattern}"
        if self.min is None or self.max is None:
            return f"at most {self.max}" if self.min is None else f"at least {self.min}"
        return f"from {self.min} to {self.max}"


def without_noise(number: float) -> float:
    """So that 0.1 + 0.2 is 0.3. Among millions, a float's last bits lie before the ninth place."""
    short = round(number, 4)
    return short if abs(number - short) <= 4 * math.ulp(number) else round(number, 9)


def point(value: Any) -> Point | None:
    """The number, day, moment or time of day that a value spells."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        # Rounded as in the diff, so that 49.9 + 0.1 is 50.
        number = Decimal(str(without_noise(value) if isinstance(value, float) else value))
        return number if number.is_finite() else None
    except InvalidOperation:
        pass
    for kind in (date, datetime, time):
        try:
            return kind.fromisoformat(str(value))
        except ValueError:
            continue
    return None


def _ordered(bound: Bound | None, value: Any, direction: int) -> bool:
    if bound is None:
        return True
    end: Any = point(bound)
    at: Any = point(value)
    if isinstance(at, datetime) and type(end) is date:
        at = at.date()
    elif isinstance(at, datetime | time) and getattr(end, "tzinfo", True) is None:
        at = at.replace(tzinfo=None)
    try:
        return bool(at >= end if direction > 0 else at <= end)
    except TypeError:
        return False


def _same(value: Any, choice: Any) -> bool:
    # YAML reads an unquoted 101 as a number, which a text column holds as "101".
    if isinstance(number := point(choice), Decimal) and not isinstance(choice, str):
        return value == str(choice) if isinstance(value, str) else point(value) == number
    return bool(value == choice)


@functools.lru_cache(maxsize=256)
def _matcher(pattern: str) -> SchemaValidator:
    """This engine never backtracks, so no text of an agent's can keep it busy."""
    try:
        SchemaValidator(core_schema.str_schema(pattern=pattern))
        return SchemaValidator(core_schema.str_schema(pattern=rf"\A(?:{pattern})\z"))
    except SchemaError as error:
        cause = str(error).strip().splitlines()[-1].removeprefix("error: ")
        raise ValueError(f"has a pattern that cannot be read: {cause}") from None
