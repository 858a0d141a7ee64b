"""Makes a fork's time and random draws follow what the worker writes before each request.

The worker's half is `sandbox.isolation.request_stamp`. A fork that is given no stamp keeps the real
clock and real randomness.
"""

import math
import mmap
import os
import random
import struct
import sys
import threading
from typing import Any

from sandbox.guest.clock import Builtin

# A serial number, the time (NaN for the real one), whether the request is an aside, and a key for
# its draws. An aside, such as listing the tools, may or may not happen when a trial is repeated.
STAMP = struct.Struct("=Qd?16s")

_real_bytes = os.urandom
_real_seed = random.Random.seed
_lock = threading.RLock()
# Stands in for the system's entropy while it is set.
_entropy: random.Random | None = None
_stamp: mmap.mmap | None = None
_server = b""
_serial = 0
_moment: float | None = None
_before_aside: list[tuple[Any, Any]] = []


def install() -> None:
    """Call before importing suite code. What it draws on import is the same in every template."""
    global _entropy
    _entropy = random.Random(0)
    # `secrets` and numpy draw through `SystemRandom`, which keeps its own name for the function.
    os.urandom = vars(random)["_urandom"] = Builtin(_bytes)
    random.Random.seed = _seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    random.seed()


def follow(descriptor: int | None, server: str) -> None:
    """Call in a new fork, with the file that holds its stamp if it has one."""
    global _entropy, _stamp, _server
    _entropy, _server = None, server.encode()
    if descriptor is not None:
        _stamp = mmap.mmap(descriptor, STAMP.size, access=mmap.ACCESS_READ)
        os.close(descriptor)
    random.seed()
    if numpy := sys.modules.get("numpy.random"):
        generator = getattr(numpy, "get_bit_generator", object)()
        # It has no such sequence once the suite has chosen a seed itself.
        if getattr(generator, "seed_seq", True) is not None:
            numpy.seed(list(_bytes(16)))


def catch_up() -> None:
    """Take up the stamp of the current request, if it is a new one."""
    global _entropy, _serial, _moment
    if _stamp is None:
        return
    with _lock:
        serial, at, aside, key = STAMP.unpack_from(_stamp)
        if serial == _serial:
            return
        _serial, _moment = serial, None if math.isnan(at) else at
        _entropy = random.Random(key + _server)
        # The shared generators are put back, not seeded anew, since a tool may have seeded them.
        while _before_aside:
            restore, state = _before_aside.pop()
            restore(state)
        if aside:
            _before_aside.append((random.setstate, random.getstate()))
            if numpy := sys.modules.get("numpy.random"):
                _before_aside.append((numpy.set_state, numpy.get_state(legacy=False)))


def moment() -> float | None:
    catch_up()
    return _moment


def _bytes(size: int) -> bytes:
    catch_up()
    return _real_bytes(size) if _entropy is None else _entropy.randbytes(size)


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _real_seed(self, _bytes(32) if a is None else a, version)
