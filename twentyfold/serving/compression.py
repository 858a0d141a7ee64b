"""Django's gzip, with less memory for a download that waits for its reader."""

import zlib
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest
from django.middleware.gzip import GZipMiddleware


class Compression(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if not response.streaming or response.has_header("Content-Encoding"):
            return super().process_response(request, response)
        plain = response.streaming_content
        # Django decides and sets the headers. Its own stream would keep the last chunk, unpacked.
        if super().process_response(request, response).has_header("Content-Encoding"):
            response.streaming_content = _gzipped(plain)
        return response


def _gzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    # 16 more asks for gzip's header. The default memory level takes 110 KB more.
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS, memLevel=5)
    yield from map(packer.compress, chunks)
    yield packer.flush()
