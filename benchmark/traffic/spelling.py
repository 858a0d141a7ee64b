"""Logs, tools and tables each spell values and names in their own way."""

import contextlib
import functools
import re
from typing import Any

from sandbox.text import parse_json


def unpacked(value: Any) -> Any:
    """JSON that a log holds as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with contextlib.suppress(ValueError):
            return parse_json(value)
    return value


@functools.lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+", "_", name).lower().strip("_")
