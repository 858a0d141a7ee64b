"""One real tool-calling request to a submitted endpoint, and its failure in plain words."""

import re
import threading

from django.core.cache import cache

from accounts.roles import Viewer
from benchmark.campaigns.endpoints import probe
from benchmark.errors import Refused
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import RetryPolicy
from sandbox.text import printable, shorten

TESTS_PER_HOUR = 60
SECONDS = 45
# A slow endpoint holds a web thread, so only a few may at once.
_slots = threading.BoundedSemaphore(3)
_CAUSES = (
    (r"^HTTP 40[13]", "api_key", "The endpoint does not accept this key."),
    (
        r"^HTTP 402|insufficient_quota|credit balance",
        "api_key",
        "The account behind this key has no credit.",
    ),
    (
        r"^HTTP 3",
        "base_url",
        "The endpoint redirects, which is not followed. Give the final URL.",
    ),
    (
        r"^HTTP 40[45]|model_not",
        "model",
        "No such model is served here. Check its name and the URL.",
    ),
    (r"^HTTP 429", "api_key", "The provider is limiting this key's requests. Try again shortly."),
    (r"^HTTP 4", "model", "The endpoint rejects a request with tools and these settings."),
    (r"^HTTP 5", "base_url", "The endpoint has a fault of its own."),
    (r"CERTIFICATE_VERIFY", "base_url", "The endpoint's certificate is not trusted."),
    (r"exceeds|did not end|timed out", "base_url", "The reply was too long or too slow."),
    (
        r"provider's format|^HTTP 200",
        "base_url",
        "This does not answer as the chosen provider's API does.",
    ),
    (r"", "base_url", "The endpoint cannot be reached."),
)


def _explained(fault: str) -> Refused:
    bracketed = re.search(r"\((HTTP \d.*)\)\Z", fault, re.DOTALL)
    said = bracketed[1] if bracketed else fault.split("in a row: ", 1)[-1]
    field, words = next(each[1:] for each in _CAUSES if re.search(each[0], said))
    # Of a provider's error object, only the message is meant for people.
    said = re.sub(r"""\{.*?'message': (['"])(.*?)\1[,}].*""", r"\2", said)
    return Refused(f"{words} Details: {printable(shorten(said.rstrip(': ')))}", field)


def try_endpoint(viewer: Viewer, agent: ModelConfig, key: str) -> str:
    """Say what happened, or raise Refused for the field that is most likely at fault."""
    cache.add(counter := f"connection-tests-{viewer.pk}", 0, 3600)
    if cache.incr(counter) > TESTS_PER_HOUR:
        raise Refused(f"You may test {TESTS_PER_HOUR} connections an hour.", status=429)
    if not _slots.acquire(timeout=2):
        raise Refused("Other connections are being tested. Try again in a moment.", status=429)
    try:
        step, _ = probe(agent, key, True, RetryPolicy(attempts=1, reply_seconds=SECONDS))
    except InputError as fault:
        raise _explained(str(fault).removeprefix(agent.spec)) from None
    finally:
        _slots.release()
    if not step.calls:
        return "The endpoint answers, but the model did not call the test tool. It may score badly."
    unmetered = "" if step.usage else " It reports no token counts, so its cost will be unknown."
    return f"Connected: the model called the test tool in {step.seconds:.1f} s.{unmetered}"
