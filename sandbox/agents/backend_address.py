"""A trial's `backend_url`. Each request waits there until the trial's thread has made it a step."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace

from starlette.types import Receive, Scope, Send

from sandbox.agents.serving import TRIAL_OVER, WaitingRoom, read_body, serving
from sandbox.episode.episode import Episode
from sandbox.errors import InputError
from sandbox.isolation.http.messages import JSON, Request, Response, response_to
from sandbox.trace import Call, Step

MAX_BODY_BYTES = 2**20
_OWN_PAGE = re.compile(r"(https?://(127\.[\d.]+|localhost)(:\d+)?)?(?=/(?!/))")


def _refusal(status: int, words: str) -> Response:
    return Response(status, (("content-type", JSON),), json.dumps({"error": words}).encode())


# No client tries again after this status.
_OVER = _refusal(410, TRIAL_OVER)


@dataclass(frozen=True)
class PendingRequest:
    request: Request
    response: Future[Response]

    def call(self, episode: Episode) -> Call:
        if episode.api is None:
            raise InputError(
                f"the agent sent a request to its back end, but {episode.task.domain.name} has "
                "none; name one under `backend:` in its domain.yaml"
            )
        return episode.api.call_for(self.request)

    def answer(self, result: Step, text: str) -> None:
        """`text` is the call's result, followed by any note of the harness."""
        response, note = response_to(result), text.removeprefix(result.text).strip()
        self.response.set_result(_noted(response, note) if note else response)


def _noted(response: Response, note: str) -> Response:
    """A tool hands its model the body, which must still parse."""
    try:
        value = json.loads(response.body)
    except ValueError:
        return replace(response, body=response.body + f"\n\n{note}".encode())
    if isinstance(value, dict):
        return replace(response, body=json.dumps(value | {"harness_note": note}).encode())
    return replace(response, headers=(*response.headers, ("harness-note", json.dumps(note))))


class TrialBackend:
    """An ASGI application. `deliver` is called in the server's thread, and must not block."""

    def __init__(self, deliver: Callable[[PendingRequest], None]) -> None:
        self.url, self.asked, self._deliver = "", False, deliver
        self.requests = WaitingRoom(_OVER)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.asked = True
        if (body := await read_body(receive, MAX_BODY_BYTES)) is None:
            return
        if len(body) > MAX_BODY_BYTES:
            response = _refusal(413, f"A request may have {MAX_BODY_BYTES // 2**20} MB at most.")
        else:
            request = _request(scope, body)
            response = await self.requests.wait(
                lambda to: self._deliver(PendingRequest(request, to))
            )
        bare = response.status in (204, 304)
        headers = [(name, self._header(name, value)) for name, value in response.headers]
        headers += [] if bare else [("content-length", str(len(response.body)))]
        raw = [(name.encode(), value.encode("latin-1", "replace")) for name, value in headers]
        await send({"type": "http.response.start", "status": response.status, "headers": raw})
        await send({"type": "http.response.body", "body": b"" if bare else response.body})

    def _header(self, name: str, value: str) -> str:
        """A redirect names the server as the sandbox knows it."""
        own = _OWN_PAGE.match(value) if name.lower() == "location" else None
        return self.url + value[own.end() :] if own else value


def _request(scope: Scope, body: bytes) -> Request:
    path = scope["raw_path"].decode("latin-1").removeprefix(scope.get("root_path", "")) or "/"
    query = scope["query_string"].decode("latin-1")
    headers = tuple((k.decode("latin-1"), v.decode("latin-1")) for k, v in scope["headers"])
    return Request(scope["method"], f"{path}?{query}" if query else path, headers, body)


@contextlib.contextmanager
def local_backend(deliver: Callable[[PendingRequest], None]) -> Iterator[TrialBackend]:
    """At a port of its own, since many clients drop the path of a base URL."""
    backend = TrialBackend(deliver)
    with serving(backend) as backend.url, contextlib.closing(backend.requests):
        yield backend
