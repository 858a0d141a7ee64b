"""Compresses a download with a third of the memory that Django's settings for zlib take.

Each paused download holds its compressor for as long as it waits.
"""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpRequest
from django.middleware.gzip import GZipMiddleware

_GZIP_HEADER = 16


class Compression(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if not response.streaming or response.has_header("Content-Encoding"):
            return super().process_response(request, response)
        plain = response.streaming_content
        if super().process_response(request, response).has_header("Content-Encoding"):
            response.streaming_content = _compressed(plain)
        return response


def _compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(wbits=_GZIP_HEADER + 14, memLevel=5)
    yield from filter(None, map(compressor.compress, chunks))
    yield compressor.flush()
