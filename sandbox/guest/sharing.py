"""Keeps a template's memory shared with its forks.

A fork gets a copy of each page that it writes to, and Python writes to an object even to read it.
"""

import ctypes
import gc
import sys
import sysconfig
import types

# The versions whose way of marking an object as immortal (PEP 683) has been tried.
_KNOWN = ((3, 12), (3, 13))


def share_memory() -> None:
    """Call once, just before the first fork. Nothing that exists then is ever freed."""
    gc.collect()
    if can_make_immortal():
        _make_immortal()
    # Frozen objects are never visited by the collector.
    gc.freeze()
    # A fork lives for one trial, and gains little from frequent collections.
    gc.set_threshold(50_000)


def can_make_immortal() -> bool:
    return (
        sys.implementation.name == "cpython"
        and sys.version_info[:2] in _KNOWN
        and (sys.byteorder, sys.maxsize) == ("little", 2**63 - 1)
        and not any(map(sysconfig.get_config_var, ("Py_GIL_DISABLED", "Py_DEBUG")))
    )


def _make_immortal() -> None:
    """Give every object the reference count of `None`, which Python then leaves alone."""
    count_of = ctypes.c_uint32.from_address
    immortal = count_of(id(None)).value
    waiting = gc.get_objects()
    while waiting:
        found = waiting.pop()
        if (count := count_of(id(found))).value >= 2**31:
            continue
        count.value = immortal
        waiting += gc.get_referents(found)
        # The collector is not told of these.
        if type(found) is dict:
            waiting += found
        elif type(found) is types.CodeType:
            waiting += (found.co_consts, found.co_names)
