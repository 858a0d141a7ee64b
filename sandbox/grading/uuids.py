"""Finds UUIDs, and tokens like them, in records that no schema describes."""

import re
from collections.abc import Iterable
from typing import Any

from sandbox.text import canonical

_UUID = re.compile(
    r"(?i)(?<![^\W_])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{20,128})(?![^\W_])"
)
_ESCAPE = re.compile(r"\\(u....|.)")
_BARE = re.compile(r"([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})")


def spellings(id: str) -> list[str]:
    """In SQLite a UUID is stored without the hyphens that it has wherever code writes it out."""
    return [id, "-".join(parts.groups())] if (parts := _BARE.fullmatch(id)) else [id]


def uuids_in(values: Iterable[Any]) -> list[str]:
    return _UUID.findall(_ESCAPE.sub(" ", canonical(list(values))))
