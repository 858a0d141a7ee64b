"""Calls a model, retrying what is the provider's fault and nothing else."""

import pkgutil
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sandbox.errors import Cause, ProviderError
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.base import SystemPrompt
from sandbox.providers.config import ModelConfig
from sandbox.providers.failures import (
    is_transient,
    network_failure,
    reported_failure,
    status_failure,
)
from sandbox.providers.table import PROVIDERS
from sandbox.providers.throttle import Throttle
from sandbox.providers.wire import BadReply, Wire
from sandbox.text import parse_json
from sandbox.trace import Step, Tool, Usage


@dataclass(frozen=True)
class RetryPolicy:
    attempts: int = 6
    first_wait: float = 1.0
    longest_wait: float = 120.0
    reply_seconds: float = 600.0


class Endpoint:
    """One model at one address. Threads share it, and with it one throttle."""

    def __init__(
        self,
        config: ModelConfig,
        key: str,
        retries: RetryPolicy,
        addresses: AddressPolicy | None = None,
    ) -> None:
        """`addresses` applies to a submitted model. By default, it lets only public hosts by."""
        from sandbox.providers.guarded_transport import GuardedTransport
        from sandbox.providers.transport import http_client

        self.config = config
        self._key = key
        self._retries = retries
        self._throttle = Throttle()
        provider = PROVIDERS[config.provider]
        headers, transport = provider.headers(key), None
        if config.submitted:
            allowed = replace(addresses or AddressPolicy(), loopback=bool(config.loopback))
            transport = GuardedTransport(allowed, headers, retries.reply_seconds)
        self._http = http_client(retries.reply_seconds, headers, transport)
        # Why the latest call had to be tried again; None once one succeeds.
        self.trouble: ProviderError | None = None
        wire: type[Wire] = pkgutil.resolve_name(provider.wire)
        self._wire = wire(config, key, self._http, retries.reply_seconds)

    def close(self) -> None:
        self._http.close()

    def complete(
        self,
        system: SystemPrompt,
        steps: Sequence[Step],
        tools: Sequence[Tool],
        spend: Callable[[Usage | None], None],
        checkpoint: Callable[[], None],
    ) -> Step:
        """`spend` hears of every billed reply; `checkpoint` raises to abandon the call."""
        for attempt in range(1, self._retries.attempts + 1):
            with self._throttle.slot(checkpoint):
                checkpoint()
                try:
                    step = self._attempt(system, steps, tools, spend)
                except ProviderError as error:
                    error.spec = self.config.spec
                    if not is_transient(error):
                        raise
                    self.trouble = latest = error
                    backoff = self._retries.first_wait * 2 ** (attempt - 1) * random.uniform(0.5, 1)
                    wait = min(max(error.retry_after or 0, backoff), self._retries.longest_wait)
                    # With 529, a server says that it is overloaded.
                    if error.cause is Cause.RATE_LIMIT or error.status == 529:
                        self._throttle.back_off(wait)
                else:
                    self._throttle.recover()
                    self.trouble = None
                    return step
            until = time.monotonic() + wait
            while attempt < self._retries.attempts and (left := until - time.monotonic()) > 0:
                checkpoint()
                time.sleep(min(left, 0.25))
        latest.attempts = attempt
        raise latest

    def _attempt(
        self,
        system: SystemPrompt,
        steps: Sequence[Step],
        tools: Sequence[Tool],
        spend: Callable[[Usage | None], None],
    ) -> Step:
        import httpx2

        started, usage, billed = time.monotonic(), None, False
        try:
            reply = parse_json(self._redact(self._wire.send(system, steps, tools)))
            usage = self._wire.usage(reply)
            step, billed = self._wire.read(reply), True
        except httpx2.HTTPStatusError as error:
            step = _failed_step(status_failure(error.response, self._redact))
        except BadReply as error:
            # Gateways such as OpenRouter report an upstream error within a 200.
            report = error.args[0]
            code = report.get("code") if isinstance(report, dict) else None
            status = code if isinstance(code, int) else 200
            step = _failed_step(reported_failure(status, report, self._redact))
        except httpx2.HTTPError as error:
            raise network_failure(error, self._redact) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ProviderError(
                "the reply is not in this provider's format", Cause.BAD_REPLY
            ) from None
        finally:
            if billed or usage:
                spend(usage)
        seconds = round(time.monotonic() - started, 3)
        return step.model_copy(update={"usage": usage, "seconds": seconds})

    def _redact(self, text: str) -> str:
        # A short key is a placeholder such as "ollama", and may well be a word of the reply.
        if len(self._key) < 8:
            return text
        escaped = self._key.replace("\\", "\\\\")
        in_json = escaped.replace('"', '\\"')
        quoted = (in_json.replace("/", "\\/"), in_json, escaped.replace("'", "\\'"), escaped)
        for spelling in dict.fromkeys((*quoted, self._key)):
            text = text.replace(spelling, "[key]")
        return text


def _failed_step(error: ProviderError | None) -> Step:
    """A failure that is not the provider's is the agent's."""
    if error:
        raise error from None
    return Step(role="agent", failed=True)


@dataclass(frozen=True)
class MeteredModel:
    """An endpoint as one role of one trial uses it."""

    endpoint: Endpoint
    spend: Callable[[Usage | None], None]
    checkpoint: Callable[[], None] = lambda: None

    def complete(self, system: SystemPrompt, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        return self.endpoint.complete(system, steps, tools, self.spend, self.checkpoint)
