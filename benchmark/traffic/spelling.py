"""Logs, tools and tables each spell values and names in their own way."""

import contextlib
import functools
import re
from typing import Any

from sandbox.text import parse_json

UUID = re.compile(r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


def unpacked(value: Any) -> Any:
    """JSON that a log holds as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with contextlib.suppress(ValueError):
            return parse_json(value)
    return value


def without_hyphens(value: Any) -> Any:
    """A UUID as Django and SQLAlchemy store it in SQLite. Any other value stays as it is."""
    is_uuid = isinstance(value, str) and "-" in value and UUID.fullmatch(value)
    return value.replace("-", "").lower() if is_uuid else value


@functools.lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+", "_", name).lower().strip("_")
