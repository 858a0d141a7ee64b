"""Sorts what a provider or the network reports into causes."""

import email.utils
import re
import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any

from sandbox.errors import Cause, ContextOverflow, EndpointRefused, ProviderError
from sandbox.text import parse_json, shorten

_REFUSING_STATUSES = {
    401: Cause.KEY,
    402: Cause.CREDIT,
    403: Cause.KEY,
    404: Cause.UNKNOWN_MODEL,
    405: Cause.UNKNOWN_MODEL,
} | dict.fromkeys(range(300, 400), Cause.REDIRECT)
_REFUSING_WORDS = {
    Cause.CREDIT: "insufficient_quota|credit balance",
    Cause.UNKNOWN_MODEL: "model_not_found|not a valid model|invalid model",
    Cause.KEY: "api key not valid",
}
_OVERFLOW = (
    r"context[ _](length|window|size|limit)|maximum context|(prompt|input) is too long"
    r"|maximum (model|prompt) length|request_too_large|exceeds the maximum number of tokens"
)
_GARBLED = (
    r"tool_use_failed|failed to parse (tool call|input at pos)|error parsing tool call"
    r"|does not match the expected [\w-]+ format"
)


def status_failure(response: Any, redact: Callable[[str], str]) -> ProviderError | None:
    try:
        report = parse_json(response.text)
    except ValueError:
        report = response.text.strip()
    report = report or response.reason_phrase
    return reported_failure(response.status_code, report, redact, _retry_after(response.headers))


def _retry_after(headers: Any) -> float | None:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    moment = email.utils.parsedate_tz(value)
    return email.utils.mktime_tz(moment) - time.time() if moment else None


def reported_failure(
    status: int, report: Any, redact: Callable[[str], str], retry_after: float | None = None
) -> ProviderError | None:
    """What an error body stands for.

    None if the server could not parse what its model wrote: that is the model's doing, like any
    bad call.
    """
    body = redact(str(report))

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, body, re.IGNORECASE))

    def error(kind: type[ProviderError], cause: Cause) -> ProviderError:
        message = shorten(redact(_message(report)))
        return kind(message, cause, status=status, body=shorten(body), retry_after=retry_after)

    worded = next((cause for cause, words in _REFUSING_WORDS.items() if says(words)), None)
    if refusal := _REFUSING_STATUSES.get(status, worded):
        return error(EndpointRefused, refusal)
    if status != 429 and says(_OVERFLOW):
        return error(ContextOverflow, Cause.CONTEXT_FULL)
    if says(_GARBLED):
        return None
    if status == 429:
        return error(ProviderError, Cause.RATE_LIMIT)
    if status in (408, 409) or status >= 500:
        return error(ProviderError, Cause.SERVER)
    return error(ProviderError, Cause.BAD_REPLY if status == 200 else Cause.REJECTED)


def _message(report: Any) -> str:
    """Of an error object, only the message is meant for people."""
    while isinstance(report, dict) and (inner := report.get("error") or report.get("message")):
        report = inner
    return str(report)


def network_failure(error: BaseException, redact: Callable[[str], str]) -> ProviderError:
    """Each layer wraps the exception of the one below, so the cause is somewhere in the chain."""
    import httpx2

    if isinstance(error.__cause__, ProviderError):
        return error.__cause__
    cause = Cause.CONNECTION
    for link in _chain(error):
        if isinstance(link, ssl.SSLCertVerificationError):
            cause = Cause.CERTIFICATE
        elif isinstance(link, httpx2.ReadTimeout | httpx2.WriteTimeout):
            cause = Cause.TOO_SLOW
    return ProviderError(shorten(redact(str(error.__cause__ or error))), cause)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def is_transient(error: ProviderError) -> bool:
    """Whether the same request may well succeed later."""
    final = isinstance(error, EndpointRefused | ContextOverflow)
    return not final and error.cause is not Cause.REJECTED
