"""Suite formats."""

import os
import shutil
import sys
from pathlib import Path

from sandbox.errors import InputError
from sandbox.formats.native import loader as native
from sandbox.formats.thinkingbox import loader as thinkingbox
from sandbox.suites.task import SuiteSpec


def find_interpreter(name: str) -> str:
    """An absolute path that keeps its links, since a link is what selects a virtual environment."""
    found = shutil.which(os.path.expanduser(name))
    if not found:
        raise InputError(f"{name} is not an executable; give the path of a Python interpreter")
    return os.path.abspath(found)


def load_suite(folder: Path, python: str = "", test_list: Path | None = None) -> SuiteSpec:
    """Read a suite of either format. No suite code runs."""
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    if (folder / "suite.yaml").exists():
        if python or test_list:
            raise InputError("--python and --test-list apply only to ThinkingBox suites")
        return native.load(folder)
    if (folder / "dataset").is_dir():
        return thinkingbox.load(folder, find_interpreter(python or sys.executable), test_list)
    raise InputError(
        f"{folder} is not a suite: it has neither suite.yaml nor ThinkingBox's dataset/ folder"
    )
