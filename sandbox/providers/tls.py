"""The certificates that our HTTP clients trust."""

import functools
import os
import ssl

import httpx2


def tls_context() -> ssl.SSLContext:
    """One for all clients, since reading the certificates takes 40 ms."""
    return _context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@functools.cache
def _context(*named_places: str | None) -> ssl.SSLContext:
    return httpx2.create_ssl_context()
