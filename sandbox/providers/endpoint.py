"""Calls a model, retrying what is the provider's fault and nothing else."""

import os
import pkgutil
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sandbox.errors import Cause, EndpointRefused, ProviderError, TemperatureRefused
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.base import SystemPrompt
from sandbox.providers.config import ModelConfig
from sandbox.providers.failures import (
    is_transient,
    network_failure,
    reported_failure,
    status_failure,
    without_key,
)
from sandbox.providers.metering import credible, truncated
from sandbox.providers.table import PROVIDERS
from sandbox.providers.throttle import Throttle
from sandbox.providers.tool_forms import OfferedTools
from sandbox.providers.wire import BadReply, Wire, parts
from sandbox.text import parse_json
from sandbox.trace import Finish, Step, Tool, Usage

_NO_KEY = (
    "No key was sent, since a provider's usual variable is used only at its own address. Name the "
    "variable that holds the key; the options are --api-key-env, --user-api-key-env and "
    "--judge-api-key-env."
)


@dataclass(frozen=True)
class RetryPolicy:
    attempts: int = 6
    first_wait: float = 1.0
    longest_wait: float = 120.0
    reply_seconds: float = 600.0
    # However many attempts it takes, a rate limit is waited out for this long.
    rate_limit_seconds: float = 0.0

    def wait(self, attempt: int, asked: float | None) -> float:
        backoff = self.first_wait * 2.0 ** min(attempt - 1, 6) * random.uniform(0.5, 1)
        return min(max(asked or 0, backoff), self.longest_wait)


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
        from sandbox.providers.transport import client_for

        if not config.url:
            raise EndpointRefused(f"{config.spec} needs a base URL", Cause.ADDRESS)
        self.config = config
        self._key = key
        self._retries = retries
        self._throttle = Throttle()
        provider = PROVIDERS[config.provider]
        headers = provider.headers(key)
        if not config.submitted and config.at_its_provider:
            named = provider.header_variables.items()
            headers |= {name: value for name, each in named if (value := os.environ.get(each))}
        self._http = client_for(
            config, retries.reply_seconds, headers, addresses or AddressPolicy()
        )
        # Why the latest call had to be tried again; None once one succeeds.
        self.trouble: ProviderError | None = None
        self._answered_at = 0.0
        # Set once the server has shown that it takes roles only in turn.
        self._alternating = False
        wire: type[Wire] = pkgutil.resolve_name(provider.wire)
        self._wire = wire(config, self._http)
        # Set once the model has shown that it takes no temperature, where that was optional.
        self.temperature_left_out = False
        without = config.model_copy(update={"temperature": None})
        self._wire_without_temperature = wire(without, self._http)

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
        offered = OfferedTools(tools)

        def ask(system: SystemPrompt, steps: Sequence[Step]) -> Step:
            return self._with_accepted_temperature(
                lambda wire: self._attempt(wire, system, steps, offered.tools, spend), checkpoint
            )

        step = self._in_accepted_form(ask, system, [*map(offered.as_sent, steps)])
        # A stranger's reply stands whatever it counts, or a low count would buy another try.
        usage = step.usage if self.config.loopback or not self.config.submitted else None
        if usage and (cut_from := truncated(system, tools, steps, usage.prompt)):
            raise EndpointRefused(
                f"{self.config.spec} read only {usage.prompt:,} tokens of a prompt of {cut_from:,} "
                "characters, so its server drops what does not fit its context. Raise the server's "
                "context (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp)",
                Cause.TRUNCATED,
            )
        return offered.as_meant(step)

    def _in_accepted_form(
        self,
        ask: Callable[[SystemPrompt, Sequence[Step]], Step],
        system: SystemPrompt,
        steps: Sequence[Step],
    ) -> Step:
        plain = _alternating(system, steps)
        if plain is None or not self._alternating:
            try:
                return ask(system, steps)
            except ProviderError as error:
                if plain is None or error.cause is not Cause.REJECTED:
                    raise
        step = ask(*plain)
        self._alternating = True
        return step

    def _with_accepted_temperature(
        self, send: Callable[[Wire], Step], checkpoint: Callable[[], None]
    ) -> Step:
        if not self.temperature_left_out:
            try:
                return self._retry(lambda: send(self._wire), checkpoint)
            except TemperatureRefused:
                if not self.config.temperature_optional:
                    raise
        step = self._retry(lambda: send(self._wire_without_temperature), checkpoint)
        self.temperature_left_out = True
        return step

    def _retry(self, send: Callable[[], Step], checkpoint: Callable[[], None]) -> Step:
        started, attempt, faults = time.monotonic(), 0, 0
        while True:
            attempt += 1
            with self._throttle.slot(checkpoint):
                checkpoint()
                try:
                    step = send()
                except ProviderError as error:
                    error.spec = self.config.spec
                    if not is_transient(error):
                        raise
                    self.trouble = latest = error
                    wait = self._retries.wait(attempt, error.retry_after)
                    # With 529, a server says that it is overloaded.
                    if error.cause is Cause.RATE_LIMIT or error.status == 529:
                        self._throttle.back_off(wait)
                else:
                    self._throttle.recover()
                    self.trouble, self._answered_at = None, time.monotonic()
                    return step
            limited = latest.cause is Cause.RATE_LIMIT
            faults += not limited
            spent = (attempt if limited else faults) >= self._retries.attempts
            if spent and not (limited and self._worth_waiting(started)):
                latest.attempts = attempt
                raise latest
            until = time.monotonic() + wait
            while (left := until - time.monotonic()) > 0:
                checkpoint()
                time.sleep(min(left, 0.25))

    def _worth_waiting(self, started: float) -> bool:
        """While other calls get through, this one's turn will come. A stranger may not stall so."""
        since = started if self.config.submitted else max(started, self._answered_at)
        return time.monotonic() - since < self._retries.rate_limit_seconds

    def _attempt(
        self,
        wire: Wire,
        system: SystemPrompt,
        steps: Sequence[Step],
        tools: Sequence[Tool],
        spend: Callable[[Usage | None], None],
    ) -> Step:
        import httpx2

        started, usage, billed = time.monotonic(), None, False
        limit = self.config.max_output_tokens
        result: Step | ProviderError
        try:
            reply = parse_json(self._redact(wire.send(system, steps, tools)))
            usage = credible(wire.usage(reply))
            result = wire.read(reply)
            # Servers seldom charge for a reply that they could not parse, or count its tokens.
            billed = not result.failed
        except httpx2.HTTPStatusError as error:
            result = status_failure(error.response, self._redact, limit)
        except BadReply as error:
            # Gateways such as OpenRouter report an upstream error within a 200.
            report = error.args[0]
            code = report.get("code") if isinstance(report, dict) else None
            status = code if isinstance(code, int) else 200
            result = reported_failure(status, report, self._redact, limit)
        except httpx2.HTTPError as error:
            result = network_failure(error, self._redact)
        except (ValueError, LookupError, TypeError, AttributeError):
            result = ProviderError("the reply is not in this provider's format", Cause.BAD_REPLY)
        finally:
            if billed or usage:
                spend(usage)
        if isinstance(result, ProviderError):
            if result.cause is Cause.KEY and not self._key and not self.config.submitted:
                result.message = f"{_NO_KEY} It said: {result.message}"
            raise result from None
        if result.finish is Finish.REFUSAL:
            # A call that was begun before the refusal is withdrawn with it.
            result = result.model_copy(update={"calls": (), "wire": None})
        seconds = round(time.monotonic() - started, 3)
        return result.model_copy(update={"usage": usage, "seconds": seconds})

    def _redact(self, text: str) -> str:
        return without_key(text, self._key)


def _alternating(system: SystemPrompt, steps: Sequence[Step]) -> tuple[str, list[Step]] | None:
    """The same words for a server that takes one system message, and no `user` after a result.

    None if the conversation has that form already.
    """
    merged: list[Step] = []
    for step in steps:
        if step.role == "harness" and merged and (result := merged[-1]).answers:
            merged[-1] = result.model_copy(update={"text": f"{result.text}\n\n{step.text}"})
        else:
            merged.append(step)
    if len(merged) == len(steps) and len(parts(system)) < 2:
        return None
    return "\n\n".join(parts(system)), merged


@dataclass(frozen=True)
class MeteredModel:
    """An endpoint as one role of one trial uses it."""

    endpoint: Endpoint
    spend: Callable[[Usage | None], None]
    checkpoint: Callable[[], None] = lambda: None

    def complete(self, system: SystemPrompt, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        return self.endpoint.complete(system, steps, tools, self.spend, self.checkpoint)
