"""Sandboxes with this installation's settings."""

import contextlib
from collections.abc import Iterator

from django.conf import settings

from sandbox.errors import InputError, SandboxError
from sandbox.formats import FORMATS
from sandbox.isolation import backends
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.search.typesense import Typesense
from sandbox.suites.task import SuiteSpec


def search_backend(format: str) -> str | None:
    if format not in FORMATS or not FORMATS[format].uses_search:
        return None
    return "typesense" if settings.TYPESENSE_URL else "embedded"


def sandbox_options(
    search: str | None, call_seconds: float = 60, clock: str = ""
) -> SandboxOptions:
    if search == "typesense" and not settings.TYPESENSE_URL:
        raise InputError("this board searches with Typesense; set TWENTYFOLD_TYPESENSE_URL")
    real = Typesense(settings.TYPESENSE_URL, settings.TYPESENSE_KEY)
    hidden = (str(settings.HOME),)
    return SandboxOptions(call_seconds, real if search == "typesense" else None, hidden, clock)


@contextlib.contextmanager
def trying(loaded: SuiteSpec, clock: str = "") -> Iterator[SandboxPool]:
    """For a suite that its author is trying out, so a server that breaks is theirs to mend."""
    options = sandbox_options(None, clock=clock)
    with SandboxPool(loaded, backends.choose(settings.ISOLATION), options) as pool:
        try:
            yield pool
        except SandboxError as fault:
            raise InputError(str(fault)) from None
