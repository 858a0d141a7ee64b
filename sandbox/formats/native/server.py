"""The program that serves a domain's `tools.py`."""

from pathlib import Path

from sandbox.suites.program import OUR_PYTHON, ROOT, Program


def tools_server(folder: Path) -> Program:
    return Program(
        name=folder.name,
        python=OUR_PYTHON,
        module="twentyfold.hosts.domain_server",
        arguments=(str(folder),),
        # The server puts the suite on its path once it has imported all of ours.
        import_from=(ROOT,),
        readable=(str(folder), str(folder.parent)),
    )
