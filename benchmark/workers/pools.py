"""Warm sandboxes for a worker's jobs that belong to no running campaign."""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings

from benchmark.models import Suite
from benchmark.suites import registry
from sandbox.isolation import backends
from sandbox.isolation.pool import SandboxPool

IDLE_SECONDS = 10


@dataclass
class _WarmPool:
    pool: SandboxPool
    borrowers: int = 0
    returned: float = 0


class WarmPools:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pools: dict[tuple[object, ...], _WarmPool] = {}

    @contextlib.contextmanager
    def borrow(self, suite: Suite) -> Iterator[SandboxPool]:
        """Raises InputError if the suite's files on this host are not this version's."""
        key = suite.identity, suite.folder, suite.python, suite.clock
        with self._lock:
            if key not in self._pools:
                search = registry.search_backend(suite.format)
                options = registry.sandbox_options(search, clock=suite.clock)
                files, backend = registry.files_of(suite), backends.choose(settings.ISOLATION)
                self._pools[key] = _WarmPool(SandboxPool(files, backend, options))
            warm = self._pools[key]
            warm.borrowers += 1
        try:
            yield warm.pool
        finally:
            with self._lock:
                warm.borrowers, warm.returned = warm.borrowers - 1, time.monotonic()

    def close_idle(self, seconds: float = IDLE_SECONDS) -> None:
        with self._lock:
            for key, warm in list(self._pools.items()):
                if not warm.borrowers and time.monotonic() - warm.returned >= seconds:
                    self._pools.pop(key).pool.close()

    def close(self) -> None:
        """Waits for the jobs that are under way."""
        self.close_idle(0)
        while self._pools:
            time.sleep(0.05)
            self.close_idle(0)


warm_pools = WarmPools()
