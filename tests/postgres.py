"""A private PostgreSQL server on a socket of its own."""

import atexit
import contextlib
import functools
import glob
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.installation import wait_until
from tests.parts import require

# PostgreSQL refuses to run as root.
_OWNER = "nobody" if os.geteuid() == 0 else None


class Url(str):
    """A server's address, with `restart()`."""


def _own_folder():
    folder = tempfile.TemporaryDirectory(prefix="pg-")
    if _OWNER:
        shutil.chown(folder.name, _OWNER)
    return folder


def _run(folder, program, *arguments):
    found = [shutil.which("initdb"), *sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"))]
    require(any(found), "PostgreSQL's initdb is not installed")
    programs = Path(next(filter(None, found))).resolve().parent
    command = [programs / program, "-D", f"{folder}/data", *arguments]
    subprocess.run(command, user=_OWNER, cwd=folder, check=True, stdout=subprocess.DEVNULL)


@functools.cache
def _blank_cluster():
    """Copying one is several times as fast as making one."""
    atexit.register((folder := _own_folder()).cleanup)
    _run(folder.name, "initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
    return f"{folder.name}/data"


@contextlib.contextmanager
def postgres_server():
    with _own_folder() as folder:
        subprocess.run(["cp", "-Rp", _blank_cluster(), folder], check=True)
        control = functools.partial(_run, folder, "pg_ctl", "-w", "-l", f"{folder}/log")
        control("-o", f"-k {folder} -c listen_addresses='' -c fsync=off", "start")
        try:
            url = Url(f"postgres://test@/postgres?host={folder}")
            url.restart = lambda: control("-m", "fast", "restart")
            yield url
        finally:
            control("-m", "immediate", "stop")


@contextlib.contextmanager
def pgbouncer(url):
    """The address of a pooler before that server, which lends a session for one transaction."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    require(program, "PgBouncer is not installed")
    folder = Path(url.rpartition("=")[2])
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npostgres = host={folder} user=test\n"
        f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n"
        # Whatever a client leaves in a session is then lost at once, and not only under load.
        "pool_mode = transaction\nserver_reset_query_always = 1\n"
    )
    command = [program, "-q", folder / "pgbouncer.ini"]
    with subprocess.Popen(command, user=folder.owner()) as process:
        try:
            wait_until((folder / ".s.PGSQL.6432").exists)
            yield f"{url}&port=6432"
        finally:
            process.terminate()
