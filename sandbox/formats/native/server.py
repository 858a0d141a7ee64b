"""The program that serves a domain's `tools.py`."""

import sys
from pathlib import Path

from sandbox.suites.program import ROOT, Program


def tools_server(folder: Path) -> Program:
    return Program(
        name=folder.name,
        python=sys.executable,
        module="sandbox.guest.domain_server",
        arguments=(str(folder),),
        import_from=(str(folder), str(folder.parent), ROOT),
    )
