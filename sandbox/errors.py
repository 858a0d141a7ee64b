"""The faults that cross module boundaries, sorted by whose they are."""

import enum
from collections.abc import Sequence

# Each unpacked copy of a suite that this process uses, and the folder in which it was written.
ORIGINALS: dict[str, str] = {}


def as_authored(text: str) -> str:
    """Names the author's own files in place of their copies."""
    for copy, original in list(ORIGINALS.items()):
        text = text.replace(copy, original)
    return text


class _NamesFiles(Exception):
    def __str__(self) -> str:
        return as_authored(super().__str__())


class InputError(_NamesFiles):
    """A file or option that a person can correct. The message says where and how."""


class BrokenDraw(InputError):
    """One variant of a task cannot be made or solved. Others may be sound."""


class SandboxError(_NamesFiles):
    """A tool server crashed, stalled or overflowed. Never the agent's fault."""


class Cause(enum.Enum):
    """Why a call to a model failed. The label holds no provider's words, so anyone may see it."""

    label: str

    def __new__(cls, value: str, label: str = "") -> "Cause":
        member = object.__new__(cls)
        member._value_, member.label = value, label
        return member

    KEY = "key", "a refused key"
    CREDIT = "credit", "no credit"
    SPEND_CAP = "spend_cap", "a spend cap or usage limit"
    UNKNOWN_MODEL = "unknown_model", "an unknown model"
    REDIRECT = "redirect", "a redirect"
    ADDRESS = "address", "a forbidden address"
    REJECTED = "rejected", "a rejected request"
    MODERATION = "moderation", "a prompt refused by moderation"
    REPLY_LIMIT = "reply_limit", "a reply limit that is too high for the model"
    CONTEXT_FULL = "context_full", "a full context"
    TRUNCATED = "truncated", "a prompt that the server cut short"
    RATE_LIMIT = "rate_limit", "a rate limit"
    SERVER = "server", "a server error"
    CONNECTION = "connection", "a failed connection"
    CERTIFICATE = "certificate", "an untrusted certificate"
    TOO_SLOW = "too_slow", "a reply that took too long"
    TOO_LARGE = "too_large", "a reply that is too large"
    BAD_REPLY = "bad_reply", "a bad reply"
    OTHER = "other", "an error"


_ADVICE = {
    Cause.KEY: "; check the key",
    Cause.CREDIT: "; the account has no credit",
    Cause.SPEND_CAP: "; the account has reached a spend cap or usage limit, so raise it or wait",
    Cause.UNKNOWN_MODEL: "; check the model's name and the base URL",
}
# These hold for one request, however often it is sent.
REJECTIONS = {
    Cause.REJECTED: "rejected the request",
    Cause.MODERATION: "refused this prompt in moderation",
    Cause.REPLY_LIMIT: "has no room for so long a reply; lower --max-output-tokens",
}
_IN_TRANSIT = (Cause.CONNECTION, Cause.CERTIFICATE, Cause.TOO_SLOW, Cause.TOO_LARGE)


class ProviderError(Exception):
    """A call to a model failed. Code reads the fields; `str()` makes a sentence of them."""

    def __init__(
        self,
        message: str = "",
        cause: Cause = Cause.OTHER,
        *,
        status: int | None = None,
        body: str = "",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.status = status
        # The provider's words for people, and the start of the error object that they came in.
        self.message = message
        self.body = body
        self.retry_after = retry_after
        # The endpoint fills these in: the model, and the number of tries after which it gave up.
        self.spec = ""
        self.attempts = 0

    def __str__(self) -> str:
        detail = self.message
        if self.status:
            detail = f"HTTP {self.status}: {self.message or self.body}"
        elif self.cause in _IN_TRANSIT:
            detail = f"the connection failed ({self.message})"
        if self.attempts:
            often = f" {self.attempts} times in a row" * (self.attempts > 1)
            return f"{self.spec} failed{often}: {detail}"
        if self.spec and self.status and isinstance(self, EndpointRefused):
            return f"{self.spec} was refused{_ADVICE.get(self.cause, '')} ({detail})"
        if self.spec and self.cause in REJECTIONS:
            return f"{self.spec} {REJECTIONS[self.cause]} ({detail})"
        return detail


class EndpointRefused(ProviderError):
    """A bad key, an unknown model or no credit: no retry can help."""


class TemperatureRefused(ProviderError):
    """A rejection that names the temperature."""


class ContextOverflow(ProviderError):
    """The conversation no longer fits the model."""


class CannotContinue(Exception):
    """The journal does not lead back to where the trial was, so it ends as an error."""


class Interrupted(Exception):
    """The caller asked for the trial to be abandoned."""


def kept_from(hosts: Sequence[str]) -> str:
    """What to do about hosts that an agent tried, and may not reach. The latest few are named."""
    options = " ".join(f"--agent-allow {each}" for each in hosts[-3:])
    return (
        f"The agent was kept from {', '.join(hosts[-3:])}. If that is its back end, add "
        "--agent-env NAME={backend}, naming the variable that holds its address. "
        f"If a test may safely go there, add {options}"
    )
