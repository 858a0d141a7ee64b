"""Serves the site until SIGINT or SIGTERM."""

import asyncio
import contextlib
import logging
import os
import signal
import socket

from django.conf import settings

from sandbox.errors import InputError

# Each connection inherits these, where the system has them.
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    # The kernel would take megabytes that nobody reads, and we would have to make them.
    "TCP_NOTSENT_LOWAT": 2**16,
    # A reader that takes nothing for this many milliseconds is dropped.
    "TCP_USER_TIMEOUT": 600_000,
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {port}: {cause}. Choose one with --port") from None
    for name, value in _TCP_OPTIONS.items():
        if hasattr(socket, name):
            listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    if not os.environ.get("TWENTYFOLD_SITE_URL"):
        settings.SITE_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (settings.HOME / "address").write_text(settings.SITE_URL)
    return listener


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """A request that outlasts a stop is cancelled, which Uvicorn would log as a fault of ours."""
    return not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)


def serve(listener: socket.socket) -> None:
    import uvicorn

    # No access log: sign-in links and reset links are in the path.
    config = uvicorn.Config(
        "twentyfold.asgi:application",
        log_config=None,
        access_log=False,
        lifespan="off",
        # Longer than proxies keep an idle connection, or we could close one as they send on it.
        timeout_keep_alive=130,
        timeout_graceful_shutdown=3,
    )
    logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
    # Uvicorn raises the signal again once it has stopped, and the caller has more to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
