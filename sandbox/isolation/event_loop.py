"""Event loops that run beside a worker's threads, for as long as it does."""

import asyncio
import threading

_lock = threading.Lock()
_running: dict[str, asyncio.AbstractEventLoop] = {}


def event_loop(name: str) -> asyncio.AbstractEventLoop:
    """It starts, in a thread of that name, when it is first asked for."""
    with _lock:
        if name not in _running:
            _running[name] = asyncio.new_event_loop()
            threading.Thread(target=_running[name].run_forever, name=name, daemon=True).start()
        return _running[name]
