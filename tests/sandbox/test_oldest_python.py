"""A team's own interpreter may be Python 3.10, which is older than ours."""

import subprocess
import sys

from sandbox.suites.program import ROOT

IN_THEIR_INTERPRETER = ("sandbox/guest", "sandbox/isolation/entrypoint.py", "twentyfold/hosts")


def test_what_runs_in_a_teams_interpreter_needs_only_python_3_10(tmp_path):
    options = ["--config-file=", "--python-version=3.10", "--follow-imports=silent"]
    # A domain's tools.py runs in our own.
    options += ["--exclude=domain_server", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *options, *IN_THEIR_INTERPRETER]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
