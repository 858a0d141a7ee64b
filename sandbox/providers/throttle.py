"""Limits the calls in flight to one endpoint: halved on a rate limit, regained call by call."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

_POLL_SECONDS = 0.25


class Throttle:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._active = 0
        self._limit = math.inf
        self._closed_until = 0.0

    @contextlib.contextmanager
    def slot(self, checkpoint: Callable[[], None]) -> Iterator[None]:
        """Wait for a turn. `checkpoint` is called meanwhile, and raises to give up."""
        while not self._enter():
            checkpoint()
        try:
            yield
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify()

    def _enter(self) -> bool:
        with self._changed:
            closed_for = self._closed_until - time.monotonic()
            if closed_for > 0 or self._active + 1 > self._limit:
                self._changed.wait(closed_for if 0 < closed_for < _POLL_SECONDS else _POLL_SECONDS)
                return False
            self._active += 1
            return True

    def back_off(self, seconds: float) -> None:
        with self._changed:
            now = time.monotonic()
            # Calls that were refused together count as one signal.
            if now >= self._closed_until:
                self._limit = max(min(self._limit, self._active) / 2, 1)
            self._closed_until = max(self._closed_until, now + seconds)

    def recover(self) -> None:
        with self._changed:
            self._limit += 1 / self._limit
