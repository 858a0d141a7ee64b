"""Runs the console script in a fork of a process that has already imported our libraries.

It is a process of its own with its own settings, as ever, but it starts in half the time.
"""

import atexit
import contextlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path

# Nothing here may read the settings or the environment as it is imported.
LIBRARIES = """
    celery.app.base celery.app.amqp celery.worker.worker celery.worker.consumer celery.fixups.django
    django.contrib.admin django.core.management.commands.migrate django.db.migrations.executor
    django.db.backends.sqlite3.base django.forms django.template django.urls environ genai_prices
    httpx2 httpcore2 jsonschema kombu.transport.memory numpy rich.progress rich.table yaml
    sandbox.trial sandbox.agents.kinds sandbox.formats sandbox.soundness.survey
"""
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, *LIBRARIES.split()])


def _main(arguments, env, folder, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for descriptor in (1, 2):
        os.dup2(os.open(f"{outputs}/{descriptor}", os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv = ["twentyfold", *arguments]
    from twentyfold.cli import main

    try:
        main()
    finally:
        atexit._run_exitfuncs()


def run_forked(arguments, env, seconds):
    # It imports from its working folder, and a test may have changed ours.
    with contextlib.chdir(Path(__file__).parents[1]):
        forkserver.ensure_running()
    with tempfile.TemporaryDirectory() as outputs:
        files = [Path(outputs, name) for name in "12"]
        for each in files:
            each.touch()
        process = _context.Process(target=_main, args=(arguments, env, os.getcwd(), outputs))
        process.start()
        process.join(seconds)
        late = process.is_alive()
        if late:
            process.kill()
            process.join()
        out, err = (each.read_text() for each in files)
    assert not late, f"no end after {seconds} s: {err}"
    return subprocess.CompletedProcess(arguments, process.exitcode, out, err)
