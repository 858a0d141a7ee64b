"""The conversation over A2A, through the official client. A trial is a context."""

import asyncio
import uuid
from typing import Any

import httpx2
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, get_text_parts, new_data_part, new_text_part
from a2a.types import AgentCard, GetTaskRequest, Message, Role, SendMessageRequest, Task, TaskState
from a2a.utils.constants import (
    AGENT_CARD_WELL_KNOWN_PATH,
    PROTOCOL_VERSION_CURRENT,
    VERSION_HEADER,
    TransportProtocol,
)
from google.protobuf.json_format import MessageToDict

from sandbox.agents.service.client import ServiceError, ServiceLine
from sandbox.agents.service.protocol import ServiceProtocol, TurnReply, TurnRequest
from sandbox.errors import Cause

_POLL_SECONDS = 0.25
_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_ANSWERED = (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED)


class _OverLine(httpx2.AsyncBaseTransport):
    """Takes every request of the SDK through our guards, wherever the agent's card sends it.

    It may block, since each turn has an event loop to itself.
    """

    def __init__(self, line: ServiceLine) -> None:
        self._line = line

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body = await request.aread()
        headers = {VERSION_HEADER: request.headers.get(VERSION_HEADER, PROTOCOL_VERSION_CURRENT)}
        content = self._line.send(request.method, str(request.url), body, headers)
        return httpx2.Response(200, content=content)


class A2aProtocol(ServiceProtocol):
    def __init__(self, line: ServiceLine) -> None:
        super().__init__(line)
        self._card: AgentCard | None = None
        self._context = ""
        # The task that waits for the user's answer, and its artifacts that have been read.
        self._task = ""
        self._artifacts: list[Any] = []

    def exchange(self, request: TurnRequest) -> TurnReply:
        try:
            return self.read(_fields_in(asyncio.run(self._send(request))))
        except ServiceError:
            raise
        except Exception as error:
            # For a reply that is not A2A, the SDK raises its own errors, protobuf's and Python's.
            raise self.line.error(str(error) or repr(error), Cause.BAD_REPLY) from None

    async def _send(self, request: TurnRequest) -> list[Any]:
        """The messages and artifacts that make up the answer."""
        message = Message(
            message_id=uuid.uuid4().hex,
            context_id=self._context or request.trial,
            task_id=self._task,
            role=Role.ROLE_USER,
            parts=[new_text_part(request.message), new_data_part(request.model_dump())],
        )
        async with httpx2.AsyncClient(transport=_OverLine(self.line), trust_env=False) as http:
            client = await self._client(http)
            sending = client.send_message(SendMessageRequest(message=message))
            (response,) = [each async for each in sending]
            if response.HasField("message"):
                self._context = response.message.context_id or self._context
                return [response.message]
            task = response.task
            while task.status.state in _UNDER_WAY and not self.line.hung_up.wait(_POLL_SECONDS):
                task = await client.get_task(GetTaskRequest(id=task.id))
            return self._answer_in(task)

    async def _client(self, http: httpx2.AsyncClient) -> Client:
        if self._card is None:
            base = self.line.client.url.removesuffix(AGENT_CARD_WELL_KNOWN_PATH)
            try:
                self._card = await A2ACardResolver(http, base).get_agent_card()
            except ServiceError as error:
                error.message += f", for its card at {AGENT_CARD_WELL_KNOWN_PATH}"
                raise
        bindings: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
        config = ClientConfig(
            streaming=False, httpx_client=http, supported_protocol_bindings=bindings
        )
        return ClientFactory(config).create(self._card)

    def _answer_in(self, task: Task) -> list[Any]:
        status = task.status
        if status.state not in _ANSWERED:
            said = " ".join(get_text_parts(status.message.parts))
            raise self.line.error(f"{TaskState.Name(status.state)} {said}", Cause.SERVER)
        fresh = [each for each in task.artifacts if each not in self._artifacts]
        waiting = status.state == TaskState.TASK_STATE_INPUT_REQUIRED
        self._task, self._artifacts = (task.id, list(task.artifacts)) if waiting else ("", [])
        self._context = task.context_id or self._context
        return [*fresh, status.message]


def _fields_in(answer: list[Any]) -> dict[str, Any]:
    """Text is the reply, unless the structured data gives one."""
    texts = (text for each in answer for text in get_text_parts(each.parts))
    fields: dict[str, Any] = {"reply": "\n\n".join(dict.fromkeys(texts))}
    for each in answer:
        for data in (MessageToDict(each.metadata), *get_data_parts(each.parts)):
            fields |= data if isinstance(data, dict) else {}
    return fields
