"""One outside service in one trial: what it answers, and what it was sent."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from sandbox.guest.state_report import Row, json_value
from sandbox.isolation.outside.bodies import parse_body
from sandbox.suites.outside import Route
from sandbox.text import canonical, printable, shorten, with_texts
from sandbox.trace import READING_METHODS

MAX_CALLS = 1000
MAX_BODY_BYTES = 2**20
MAX_RECORDED_BYTES = 16 * 2**20
_MAX_REFUSALS = 20
# A header, such as Stripe's, PayPal's or Razorpay's; or a field of the body, such as Square's.
_KEY_HEADER = re.compile(r".*idempoten.*|paypal-request-id")
_KEY_FIELD = re.compile(r"(?i)idempoten(cy|ce)_?key")
_FORM_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,6})?")
_BLANK = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any


class OutsideStandIn:
    def __init__(self, name: str, routes: Sequence[Route], position: int) -> None:
        self.name, self._routes = name, routes
        # Far from a seed's ids and from another service's, so that each number means one thing.
        self._number = 900_000 + 2 * MAX_CALLS * position
        self._lock = threading.Lock()
        self._rows: list[Row] = []
        self._refusals: list[str] = []
        self._bytes, self._full = 0, False
        # By method, path and idempotency key: the body that was sent, and its reply.
        self._keys: dict[tuple[str, str, str], tuple[Any, Reply]] = {}

    @property
    def id_columns(self) -> list[str]:
        """Those that hold an id which a reply gave out."""
        return list(dict.fromkeys(c for each in self._routes for c in _numbered(each).values()))

    @property
    def rows(self) -> list[Row]:
        with self._lock:
            return self._rows.copy()

    def new_refusals(self) -> list[str]:
        """Since this was last asked."""
        with self._lock:
            found, self._refusals = self._refusals, []
        return found

    def begin(self) -> None:
        """What the server sent as it started is no part of the trial."""
        with self._lock:
            self._rows.clear()

    def answer(self, method: str, target: str, headers: dict[str, str], data: bytes) -> Reply:
        too_large = len(data) > MAX_BODY_BYTES
        kind = headers.get("content-type", "")
        body, given_key = _without_key(None if too_large else parse_body(data, kind), headers)
        row = {"method": method, "path": _readable(target), "body": body}
        matches = ((each, each.match(method, target)) for each in self._routes)
        route, parts = next((each for each in matches if each[1] is not None), (None, None))
        reads = route.read_only if route else None
        reads = method in READING_METHODS if reads is None else reads
        with self._lock:
            if route is None or parts is None:
                return self._refuse(row, not reads, 404, "it matches no stand-in", len(data))
            if too_large:
                return self._refuse(row, not reads, 413, f"it has over {MAX_BODY_BYTES:,} bytes", 0)
            key = method, target, given_key
            if earlier := self._keys.get(key):
                if canonical(earlier[0]) == canonical(body):
                    return earlier[1]
                # The real service refuses this too, so it has no effect to grade.
                cause = "its idempotency key was first sent with another body"
                return self._refuse(row, False, 400, cause, 0, "idempotency_error")
            typed = _with_numbers(body) if "form" in kind.lower() else body
            blanks = {**parts, "body": typed, "n": self._number + 1}
            reply = Reply(route.status, with_texts(route.reply, lambda each: _filled(each, blanks)))
            ids = {column: _filled(text, blanks) for text, column in _numbered(route).items()}
            if not reads and self._record(row | ids, len(data)):
                self._number += 1
                if key[2]:
                    self._keys[key] = body, reply
            return reply

    def _refuse(
        self,
        row: Row,
        graded: bool,
        status: int,
        cause: str,
        size: int,
        kind: str = "invalid_request_error",
    ) -> Reply:
        """A write that only a stand-in refuses would have been made in production."""
        path = printable(shorten(row["path"], 200))
        told = f"{row['method']} {path} to {self.name} was refused: {cause}"
        if len(self._refusals) < _MAX_REFUSALS:
            self._refusals.append(told)
        if graded:
            self._record(row | {"refused": cause}, size)
        return Reply(status, {"error": {"type": kind, "message": told}})

    def _record(self, row: Row, size: int) -> bool:
        self._bytes += size
        if len(self._rows) < MAX_CALLS and self._bytes <= MAX_RECORDED_BYTES:
            self._rows.append(row)
        elif not self._full:
            self._full = True
            cause = f"more than {MAX_CALLS:,} calls or {MAX_RECORDED_BYTES // 2**20} MB were sent"
            self._rows.append(row | {"body": None, "refused": cause})
            self._refusals.append(f"{self.name} stopped recording: {cause}")
        return not self._full


def _without_key(body: Any, headers: dict[str, str]) -> tuple[Any, str]:
    """The body and the idempotency key, which says only whether this call repeats another."""
    keys = [value for name, value in headers.items() if _KEY_HEADER.fullmatch(name)]
    if isinstance(body, dict):
        keys += [str(value) for name, value in body.items() if value and _KEY_FIELD.fullmatch(name)]
        body = {name: value for name, value in body.items() if not _KEY_FIELD.fullmatch(name)}
    return None if body == {} else body, next(filter(None, keys), "")


def _with_numbers(form: Any) -> Any:
    """A service that is sent `amount=4400` answers with a number."""
    if not isinstance(form, dict):
        return form
    return {
        name: json_value(value) if _FORM_NUMBER.fullmatch(str(value)) else value
        for name, value in form.items()
    }


def _readable(target: str) -> str:
    """Without escapes, but for those that would change how it splits."""
    pieces = re.split(r"(?i)(%2[356BF]|%3[DF])", target)
    pieces[::2] = (unquote(each, errors="backslashreplace") for each in pieces[::2])
    return "".join(pieces)


def _numbered(route: Route) -> dict[str, str]:
    """Each text of its reply that holds {n}, with the column that records it."""

    def texts(value: Any, place: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from texts(each, f"{place}.{key}")
        elif isinstance(value, str) and "{n}" in value:
            yield value, place

    found: dict[str, str] = {}
    for text, column in texts(route.reply, "reply"):
        found.setdefault(text, column)
    return found


def _filled(value: str, blanks: dict[str, Any]) -> Any:
    """A text that is one blank takes its value's type. Other text in braces stays."""

    def meant(blank: re.Match[str]) -> Any:
        first, *keys = blank[1].split(".")
        if first not in blanks:
            return blank[0]
        found = blanks[first]
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    whole = _BLANK.fullmatch(value)
    return meant(whole) if whole else _BLANK.sub(lambda blank: str(meant(blank)), value)
