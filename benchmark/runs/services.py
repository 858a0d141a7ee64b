"""The connection test of an agent service: one message, with one tool that does nothing."""

import dataclasses
import logging
import time

from django.conf import settings

from benchmark.runs.endpoints import PING
from benchmark.runs.trial_setup import Endpoints
from sandbox.agents.base import GatewayAddress
from sandbox.episode.limits import Limits
from sandbox.errors import Cause, InputError, ProviderError
from sandbox.providers.config import ModelConfig
from sandbox.trace import Call, Step, Usage

SECONDS = 30
_PONG = Step(role="tool", text="The connection works.")
# The service is there, and only a trial can show whether it works.
_INCONCLUSIVE = (Cause.SERVER, Cause.RATE_LIMIT, Cause.CONNECTION)

log = logging.getLogger(__name__)


@dataclasses.dataclass
class ServiceTest:
    called: bool = False
    usage: Usage | None = None
    # Why there was no reply, if there was none.
    trouble: str = ""


def ping_service(config: ModelConfig, connect: Endpoints, seconds: float = SECONDS) -> ServiceTest:
    """Raises ProviderError if the address, the key or the protocol is wrong."""
    from sandbox.agents.service.client import ServiceError
    from sandbox.agents.service.conversation import Service
    from sandbox.agents.service.gateway import Flooded

    access, test = connect.to_service(config), ServiceTest()
    if settings.PRODUCTION:
        # This is no worker, and must not take a worker's port.
        access = dataclasses.replace(access, gateway=GatewayAddress(url=access.gateway.url))
    with Service(config, access).converse("This is a connection test.", [PING]) as service:
        service.tell("This is a connection test. Call the ping tool, and reply with the word OK.")
        deadline = time.monotonic() + seconds
        try:
            while not isinstance(event := service.receive(deadline), str):
                if not isinstance(event, Call):
                    test.usage = event
                elif time.monotonic() > deadline:
                    raise TimeoutError
                else:
                    test.called = True
                    service.answer(_PONG, _PONG.text)
        except (TimeoutError, Flooded):
            test.trouble = f"the agent service gave no reply within {seconds:g} s"
        except ServiceError as error:
            if not error.reached or error.cause not in _INCONCLUSIVE:
                raise
            test.trouble = str(error)
    if test.trouble and settings.PRODUCTION and not test.called:
        test.trouble += ". That may be because only trials, on workers, can reach tools"
    return test


def try_service(config: ModelConfig, limits: Limits | None) -> list[Usage | None]:
    """For a service that the operator named. Raises InputError if no trial could run."""
    try:
        test = ping_service(config, Endpoints(), min(SECONDS, (limits or Limits()).agent_seconds))
    except ProviderError as error:
        advice = "--agent-key-env" if error.cause is Cause.KEY else "--agent-url and its protocol"
        raise InputError(f"at {config.url}, {error}; check {advice}") from None
    if test.trouble:
        log.warning("In the connection test, %s.", test.trouble)
        return []
    return [test.usage]
