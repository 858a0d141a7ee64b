"""The table of suite formats, and finding the one for a folder or for stored evidence."""

import os
import shutil
import sys
from pathlib import Path

from sandbox.errors import InputError
from sandbox.formats.base import Regrader, SuiteFormat, SuiteOption
from sandbox.formats.native.format import NativeFormat
from sandbox.formats.tau2.format import Tau2Format
from sandbox.formats.thinkingbox.format import ThinkingBoxFormat
from sandbox.grading.evidence import Evidence
from sandbox.suites.task import SuiteSpec

# A folder is in the first format whose marker it holds.
FORMATS: dict[str, SuiteFormat] = {
    each.name: each for each in (NativeFormat(), ThinkingBoxFormat(), Tau2Format())
}


def find_interpreter(name: str) -> str:
    """An absolute path that keeps its links, since a link is what selects a virtual environment."""
    found = shutil.which(os.path.expanduser(name))
    if not found:
        raise InputError(f"{name} is not an executable; give the path of a Python interpreter")
    return os.path.abspath(found)


def load_suite(folder: Path, python: str = "", test_list: Path | None = None) -> SuiteSpec:
    """Read a suite of any format. No suite code runs."""
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    format = next((each for each in FORMATS.values() if (folder / each.marker).exists()), None)
    if format is None:
        markers = " or ".join(f"{each.marker} ({each.title})" for each in FORMATS.values())
        around = next((each for each in folder.parents if (each / "suite.yaml").exists()), None)
        hint = f". It lies inside the suite {around}" if around else ""
        raise InputError(f"{folder} is not a suite: it has no {markers}{hint}")
    if python:
        require_option(format, SuiteOption.PYTHON)
    if test_list:
        require_option(format, SuiteOption.TEST_LIST)
    return format.load(folder, find_interpreter(python or sys.executable), test_list)


def formats_taking(option: SuiteOption) -> str:
    """Their titles, for a sentence."""
    return " and ".join(each.title for each in FORMATS.values() if option in each.options)


def require_option(format: SuiteFormat, option: SuiteOption) -> None:
    if option not in format.options:
        raise InputError(
            f"{option} applies only to {formats_taking(option)} suites, "
            f"and this is a {format.title} suite; leave it out"
        )


def regrader_of(evidence: Evidence) -> Regrader:
    """Evidence of a format that this installation lacks, or of none, stands as it was graded."""
    return FORMATS.get(evidence.suite_format) or Regrader()
