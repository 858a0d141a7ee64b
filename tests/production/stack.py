"""PostgreSQL, Redis and workers of a test's own, all on private sockets."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg

from tests.forked import Fork
from tests.installation import wait_until
from tests.parts import require
from tests.postgres import postgres_server


class Stack:
    def __init__(self, installation, database, folder):
        self.installation, self.database, self.folder = installation, database, folder
        self.workers, self._redis = [], None
        self.socket = f"{folder}/redis.sock"
        installation.env |= {
            "DATABASE_URL": database,
            "REDIS_URL": f"unix://{self.socket}",
            "TWENTYFOLD_SECRET_KEY": "shared-by-every-host-" + "0123456789" * 4,
        }

    def restart_redis(self):
        """It comes back empty."""
        self.stop_redis()
        command = ["redis-server", "--port", "0", "--unixsocket", self.socket, "--save", ""]
        self._redis = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: os.path.exists(self.socket))

    def stop_redis(self):
        if self._redis:
            self._redis.kill()
            self._redis.wait()
            os.unlink(self.socket)
            self._redis = None

    def worker(self, *options, prefix=()):
        """A worker with a home of its own. Its log is the file at `.log`."""
        home = tempfile.mkdtemp(dir=self.folder)
        arguments = ["worker", *map(str, options)]
        env = self.installation.env | {"TWENTYFOLD_HOME": home}
        start = subprocess.Popen if prefix else Fork
        if prefix:
            arguments = [*prefix, sys.executable, "-m", "twentyfold", *arguments]
        with open(f"{home}/log", "w") as log:
            process = start(arguments, env=env, stdout=log, stderr=log)
        process.log = log.name
        self.workers.append(process)
        return process

    @property
    def logs(self):
        return "".join(Path(each.log).read_text() for each in self.workers)

    def sql(self, query, *values):
        with psycopg.connect(self.database) as connection:
            return connection.execute(query, values).fetchall()

    def end_leases(self, which="TRUE"):
        """A lease that is short enough to wait for could lapse under a slow but living worker."""
        self.sql(f"UPDATE benchmark_claim SET lease_until = now() WHERE {which} RETURNING id")

    def close(self):
        for process in self.workers:
            process.kill()
            process.wait()
        self.stop_redis()


@contextlib.contextmanager
def production_stack(installation):
    """Turns an installation into a production one, with an empty database."""
    require(shutil.which("redis-server"), "redis-server is not installed")
    with (
        postgres_server() as database,
        tempfile.TemporaryDirectory(prefix="stack-") as folder,
        contextlib.closing(Stack(installation, database, folder)) as stack,
    ):
        stack.restart_redis()
        yield stack
