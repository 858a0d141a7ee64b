"""Makes a team's HTTP back end look like a server of tools.

The other half is `twentyfold.hosts.http_server`, which starts it and passes requests on.
"""

import base64
from typing import Any

from sandbox.errors import InputError, SandboxError
from sandbox.isolation.connection import Connection, Rejected
from sandbox.isolation.http.api import HttpApi
from sandbox.isolation.http.messages import Request, Response
from sandbox.isolation.http.operation import BadArguments
from sandbox.isolation.reserved import MAX_STATE_BYTES
from sandbox.suites.program import HttpSource
from sandbox.text import shorten
from sandbox.textfile import read_text

# The host gives up so much sooner than the worker, and so has time to say what went wrong.
GRACE_SECONDS = 10


class HttpServer:
    announced_tools = False

    def __init__(self, host: Connection, api: HttpApi) -> None:
        self.name = self.place = host.name
        self._host, self.api = host, api

    def notify(self, method: str) -> None:
        pass

    def request(self, method: str, params: dict[str, Any], max_bytes: int) -> dict[str, Any]:
        if method == "initialize":
            return ask(self._host, "serve")
        if method == "tools/list":
            return {"tools": self.api.listing()}
        try:
            request = self.api.request_for(params["name"], params["arguments"])
        except BadArguments as error:
            raise Rejected(str(error)) from None
        response = self.send(request, max_bytes)
        content = [{"type": "text", "text": response.text}]
        return {"content": content, "isError": response.status >= 400, "response": response}

    def send(self, request: Request, max_bytes: int) -> Response:
        name, body = f"{request.method} {request.target}", base64.b64encode(request.body).decode()
        sent = vars(request) | {"body": body, "name": shorten(name, 100), "limit": max_bytes}
        answer = ask(self._host, "send", sent)
        headers = tuple((name, value) for name, value in answer["headers"])
        return Response(answer["status"], headers, base64.b64decode(answer["body"]), answer["log"])


def ask(host: Connection, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
    """The host's refusals are never the agent's fault."""
    given = {"seconds": host.seconds - GRACE_SECONDS, **(params or {})}
    try:
        return host.request(method, given, MAX_STATE_BYTES)
    except Rejected as refusal:
        raise SandboxError(str(refusal)) from None


def read_api(source: HttpSource, served: Response | None) -> HttpApi:
    """`served` is the answer to a request for the document, if that is no file."""
    if not source.openapi:
        return HttpApi({}, source.headers)
    # Imported only when needed, since its models are slow to load.
    from sandbox.isolation.http.openapi import read_operations

    place = f"{source.place}: {source.openapi}"
    if served and served.status != 200:
        answer = shorten(" ".join(served.text.split()))
        why = f". The server's log ends:\n{served.log}" if served.log else ""
        raise InputError(f"{place} answered {answer}{why}")
    text = read_text(source.file) if source.file else served.text if served else ""
    return HttpApi(read_operations(text, place), source.headers)
