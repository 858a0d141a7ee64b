"""The values of expressions, and how they are spelt as JSON, as text and in SQL.

A number is an int or a Decimal, never a float, so that sums of money are exact.
"""

import contextlib
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from sandbox.suites.yaml_file import Fractional
from sandbox.text import map_leaves

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d([+-]\d\d:\d\d)?)?")
# What hides a quote from SQL, or starts one. Each may be left open by the end of the text.
_SQL_SPAN = re.compile(r"""'[^']*('|\Z)|"[^"]*("|\Z)|--[^\n]*(\n|\Z)|/\*.*?(\*/|\Z)""", re.DOTALL)
_MAX_DIGITS = 18


def exact(number: int | float | Decimal) -> int | Decimal:
    value = Decimal(repr(number)) if isinstance(number, float) else Decimal(number)
    if not value.is_finite() or (value and not -60 < value.adjusted() < _MAX_DIGITS):
        raise ValueError(f"a number may have at most {_MAX_DIGITS} digits before its point")
    return int(value) if value == value.to_integral_value() else value


def from_json(value: Any) -> Any:
    return map_leaves(value, _typed)


def _typed(value: Any) -> Any:
    if isinstance(value, float):
        return exact(value)
    if isinstance(value, str) and (iso := _ISO.fullmatch(value)):
        with contextlib.suppress(ValueError):
            return (datetime if iso[1] else date).fromisoformat(value)
    return value


def to_json(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Decimal):
        return Fractional(to_text(value))
    if isinstance(value, list | tuple):
        return [to_json(each) for each in value]
    if isinstance(value, dict):
        return {to_text(key): to_json(each) for key, each in value.items()}
    return to_text(value)


def to_text(value: Any) -> str:
    """A fraction has two places or more, as money has."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction.rstrip('0'):0<2}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return ", ".join(map(to_text, value))
    if isinstance(value, timedelta):
        raise ValueError("a length of time cannot be written; add it to a date, or take its .days")
    if isinstance(value, dict):
        raise ValueError(f"a mapping is no text; pick one of {', '.join(map(str, value))}")
    # Jinja's stand-in for a missing value says here what is missing, or else is blank.
    if not str(value):
        return ""
    raise ValueError("this is no value; a function or method needs its (…)")


def as_text(literals: Sequence[str], values: Sequence[Any]) -> str:
    """A value goes between each literal and the next."""
    pairs = zip(values, literals[1:], strict=True)
    return literals[0] + "".join(to_text(value) + after for value, after in pairs)


def as_sql(literals: Sequence[str], values: Sequence[Any]) -> str:
    """The same, where a value stays a value whether or not its author put quotes around it."""
    parts, opened = [], ""
    for before, value in zip(literals, values, strict=False):
        spans = list(_SQL_SPAN.finditer(opened + before))
        opened = ""
        if spans and not any(spans[-1].groups()):
            opened = spans[-1][0][: 1 if spans[-1][0][0] in "'\"" else 2]
        if opened in ("'", '"'):
            parts += [before, to_text(value).replace(opened, opened * 2)]
        else:
            parts += [before, "…" if opened else _sql_literal(value)]
    return "".join(parts) + literals[-1]


def _sql_literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_sql_literal, value))
    if value is None or isinstance(value, int | Decimal):
        # After a minus, a bare negative number would start a comment.
        return f"({to_text(value)})" if value and value < 0 else to_text(value) or "NULL"
    return "'" + to_text(value).replace("'", "''") + "'"
