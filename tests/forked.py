"""Runs the console script in a fork of a process that has already imported most of our code.

It is a process of its own with its own settings, as ever, but it starts a second sooner.
"""

import atexit
import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, "tests.preloaded"])


def _main(arguments, env, folder, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, output in enumerate(outputs, 1):
        with output:
            os.dup2(output.fileno(), descriptor)
    # The old ones remember what kind of file they wrote to.
    sys.stdout, sys.stderr = (os.fdopen(each, "w", 1, closefd=False) for each in (1, 2))
    sys.stderr.reconfigure(errors="backslashreplace")
    sys.argv = ["twentyfold", *arguments]
    from twentyfold.cli import main

    try:
        main()
    finally:
        atexit._run_exitfuncs()


class Fork:
    """What the tests use of a `subprocess.Popen`. An output that is given no file gets a pipe."""

    def __init__(self, arguments, env, stdout=None, stderr=None):
        # It imports from its working folder, and a test may have changed ours.
        with contextlib.chdir(Path(__file__).parents[1]):
            forkserver.ensure_running()
        self.args = list(map(str, arguments))
        (self.stdout, out), (self.stderr, err) = map(_ends, (stdout, stderr))
        env = {name: str(value) for name, value in env.items()}
        given = (self.args, env, os.getcwd(), (out, err))
        self._process = _context.Process(target=_main, args=given, daemon=True)
        with out, err:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as readers:
            texts = readers.map(_rest_of, (self.stdout, self.stderr))
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(texts)

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _ends(file):
    """Ours to read from, and the fork's to write to."""
    if file:
        return None, Connection(os.dup(file.fileno()))
    ours, theirs = os.pipe()
    return os.fdopen(ours), Connection(theirs)


def _rest_of(pipe):
    if pipe.closed:
        return ""
    with pipe:
        return pipe.read()


def run_forked(arguments, env, seconds):
    with tempfile.TemporaryFile("a+") as stdout, tempfile.TemporaryFile("a+") as stderr:
        process = Fork(arguments, env, stdout, stderr)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        late = process.poll() is None
        process.kill()
        status = process.wait()
        stdout.seek(0)
        stderr.seek(0)
        out, err = stdout.read(), stderr.read()
    assert not late, f"no end after {seconds} s: {err}"
    return subprocess.CompletedProcess(process.args, status, out, err)
