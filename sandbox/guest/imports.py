"""Gives the names of our top-level packages to a user's code that has its own."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_OUR_NAMES = ("accounts", "benchmark", "leaderboard", "review", "sandbox")
_OUR_ROOT = Path(__file__).parents[2]


class _UsersFinder:
    """The order of `sys.path` is not enough: ours would beat a folder with no `__init__.py`."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders) if name in _OUR_NAMES else None


def prefer(folders: Sequence[str]) -> None:
    """Import from these folders first. Modules of ours that are loaded go on working."""
    sys.path[:0] = folders
    finder = _UsersFinder([folder for folder in folders if Path(folder) != _OUR_ROOT])
    taken = {name for name in _OUR_NAMES if finder.find_spec(name)}
    if taken:
        sys.meta_path.insert(0, finder)
    for loaded in [name for name in sys.modules if name.partition(".")[0] in taken]:
        del sys.modules[loaded]
