"""The few Typesense routes that ThinkingBox servers use, for one sandbox."""

import contextlib
import json
import socket
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from sandbox.search.index import TextIndex

MAX_BODY_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Typesense:
    """A real server to pass requests to."""

    url: str
    key: str = field(default="", repr=False)


class Search:
    """One sandbox's collections. `fault` is set when we could not answer as Typesense would."""

    def __init__(self, upstream: Typesense | None, repeatable: bool = False) -> None:
        self._repeatable = repeatable
        self._upstream = upstream
        self._collections: dict[str, list[dict[str, Any]]] = {}
        self._created_upstream: set[str] = set()
        self.fault = ""
        self.searches = 0

    def close(self) -> None:
        """Delete what a trial that ended early left on the real server."""
        while self._upstream and self._created_upstream:
            with contextlib.suppress(OSError, ValueError, HTTPException):
                _forward(self._upstream, "DELETE", self._created_upstream.pop(), b"")

    def serve(self, connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            _Handler(connection, ("sandbox", 0), self)  # type: ignore[arg-type]

    def answer(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        self.searches += urlsplit(target).path.endswith("search")
        try:
            if self._upstream:
                return self._pass_on(self._upstream, method, target, body)
            status, reply = self._route(method, target, json.loads(body) if body else {})
        except Exception as error:
            # A tool would pass this on as an ordinary error, and the agent would get the blame.
            self.fault = f"policy search could not answer {method} {urlsplit(target).path}: {error}"
            status, reply = 400, {"message": self.fault}
        return status, json.dumps(reply).encode()

    def _pass_on(
        self, upstream: Typesense, method: str, target: str, body: bytes
    ) -> tuple[int, bytes]:
        status, reply = _forward(upstream, method, target, body)
        path = urlsplit(target).path.rstrip("/")
        if (method, path) == ("POST", "/collections") and status in (201, 409):
            collection = f"/collections/{quote(json.loads(body)['name'], safe='')}"
            if status == 409 and self._repeatable and collection not in self._created_upstream:
                # A resumed trial draws the same name as before, and may find what it left.
                _forward(upstream, "DELETE", collection, b"")
                status, reply = _forward(upstream, method, target, body)
            if status == 201:
                self._created_upstream.add(collection)
        elif method == "DELETE":
            self._created_upstream.discard(path)
        return status, reply

    def _route(self, method: str, target: str, body: Any) -> tuple[int, Any]:
        url = urlsplit(target)
        options = dict(parse_qsl(url.query))
        match method, [unquote(part) for part in url.path.strip("/").split("/")]:
            case "GET", ["health"]:
                return 200, {"ok": True}
            case "POST", ["collections"]:
                self._collections[body["name"]] = []
                return 201, body
            case _, ["collections", name, *_] if name not in self._collections:
                return 404, {"message": "Not Found"}
            case "GET", ["collections", name]:
                return 200, {"name": name, "num_documents": len(self._collections[name])}
            case "DELETE", ["collections", name]:
                del self._collections[name]
                return 200, {"name": name}
            case "POST", ["collections", name, "documents"]:
                self._collections[name].append(body)
                return 201, body
            case "GET", ["collections", name, "documents", "search"]:
                return 200, self._search({**options, "collection": name})
            case "POST", ["multi_search"]:
                return 200, {"results": [self._search(options | one) for one in body["searches"]]}
        raise ValueError("the embedded index has no such route")

    def _search(self, options: dict[str, Any]) -> dict[str, Any]:
        if options.get("filter_by"):
            raise ValueError("the embedded index does not support filter_by")
        documents = self._collections[options["collection"]]
        query = options.get("q", "")
        index = TextIndex((d.get("source", ""), d.get("text", "")) for d in documents)
        scores = dict(index.search(query))
        if query == "*" or "embedding" in options.get("query_by", ""):
            # A vector search returns the nearest documents even when no word matches.
            scores |= {at: 0.0 for at in range(len(documents)) if at not in scores}
        best = max(scores.values(), default=0) or 1
        hits = [
            {
                "document": documents[at],
                "highlights": [],
                "text_match": round(1_000_000 * score / best),
                "vector_distance": round(1 - 0.9 * score / best, 6),
            }
            for at, score in scores.items()
        ]
        page = int(options.get("per_page", 10))
        if not (column := options.get("group_by")):
            return {"found": len(hits), "hits": hits[:page]}
        groups: dict[Any, list[Any]] = {}
        for at, hit in zip(scores, hits, strict=True):
            groups.setdefault(documents[at].get(column), []).append(hit)
        size = int(options.get("group_limit", 3))
        grouped = [{"group_key": [key], "hits": found[:size]} for key, found in groups.items()]
        return {"found": len(groups), "grouped_hits": grouped[:page]}


def _forward(upstream: Typesense, method: str, target: str, body: bytes) -> tuple[int, bytes]:
    # The key is the operator's, so suite code does not get the routes that manage the server.
    path = unquote(urlsplit(target).path)
    if not target.startswith(("/collections", "/multi_search", "/health")) or ".." in path:
        raise ValueError("this route is not passed on")
    headers = {"X-TYPESENSE-API-KEY": upstream.key, "Content-Type": "application/json"}
    url = upstream.url.rstrip("/") + target
    request = urllib.request.Request(url, body or None, headers, method=method)
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return response.status, response.read(MAX_BODY_BYTES)
    except urllib.error.HTTPError as refusal:
        with refusal:
            if refusal.code >= 500 or refusal.code in (401, 403):
                raise
            return refusal.code, refusal.read(MAX_BODY_BYTES)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1
    server: Any

    def _respond(self) -> None:
        body = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), MAX_BODY_BYTES))
        status, reply = self.server.answer(self.command, self.path, body)
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _respond

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""
