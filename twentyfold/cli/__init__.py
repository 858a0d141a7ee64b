"""The `twentyfold` console script: Django's commands, on a database that is ready."""

import contextlib
import ctypes
import difflib
import fcntl
import gc
import io
import os
import platform
import resource
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NoReturn

from twentyfold import __version__

_PACKAGES = ("twentyfold", "leaderboard", "review", "benchmark", "accounts", "sandbox")
_WITHOUT_DATABASE = ("bench", "check", "help", "makemigrations", "migrate", "showmigrations")
# In production these log JSON lines, for a collector.
_SERVICES = ("serve", "worker")
# A command that is in no group is listed after them.
_GROUPS = {
    "Test an agent": ("run", "try", "resume", "extend", "choose", "mcp"),
    "Read and share results": ("report", "compare", "explain", "results", "campaign"),
    "Gate a release": ("ci", "gate"),
    "Write tasks and check their grading": ("suite", "regrade"),
    "Operate a site": ("up", "serve", "worker", "board", "submission", "user", "database"),
    "Work on Twentyfold": ("bench",),
}


class _OurPackages:
    """Finds our packages beside this one, whatever the working folder or PYTHONPATH holds."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in _PACKAGES:
            return None
        return PathFinder.find_spec(name, [str(Path(__file__).parents[2])])


def set_up_django() -> None:
    import django

    django.setup()
    # What is imported lives as long as the process, so the collector need never look at it.
    gc.freeze()
    # Reading one state makes thousands of objects, which go again without the collector's help.
    gc.set_threshold(20_000)
    gc.enable()


def main() -> None:
    try:
        _run_command()
    except KeyboardInterrupt:
        sys.exit(130)


def _run_command() -> None:
    _allow_any_text()
    sys.meta_path.insert(0, _OurPackages())
    os.environ["DJANGO_SETTINGS_MODULE"] = "twentyfold.settings"
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name == "--version":
        print(__version__)
        return
    gc.disable()
    if name in ("up", "serve"):
        _share_one_heap()
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands
    from django.db import DatabaseError

    try:
        if name not in _SERVICES:
            settings.LOGGING["handlers"]["stderr"]["formatter"] = "plain"
        set_up_django()
        if name in ("-h", "--help"):
            print(_overview())
            return
        if name not in (known := [*get_commands(), "help"]):
            close = "".join(
                f" Did you mean {c}?" for c in difflib.get_close_matches(name, known, 1)
            )
            _refuse(f"there is no command {name!r}.{close} See twentyfold --help.")
        # A restore migrates by itself, as far as the backup needs.
        unprepared = name in _WITHOUT_DATABASE or sys.argv[1:3] == ["database", "restore"]
        if not unprepared and not {"-h", "--help"} & set(sys.argv):
            _migrate()
    except ImproperlyConfigured as error:
        _refuse(str(error))
    except DatabaseError as error:
        _refuse(f"the database cannot be opened: {error}")
    _allow_many_sockets()
    try:
        execute_from_command_line(["twentyfold", *sys.argv[1:]])
        sys.stdout.flush()
    except UnicodeEncodeError as error:
        # Bytes in an argument or a file's name that are not text in the locale's encoding.
        near = error.object[max(error.start - 40, 0) : error.end + 40]
        _refuse(f"{near!a} is not valid {error.encoding} text; type or rename it again")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _allow_any_text() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # Such a locale cannot name a file with an accent, and only a new start changes that.
        os.execve(sys.executable, sys.orig_argv, {**os.environ, "PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _share_one_heap() -> None:
    """glibc would give each thread a heap, and each would keep as much as it ever needed."""
    if platform.libc_ver()[0] == "glibc":
        m_arena_max = -8
        ctypes.CDLL(None).mallopt(m_arena_max, 1)


def _refuse(message: str) -> NoReturn:
    print(f"twentyfold: {message}", file=sys.stderr)
    sys.exit(2)


def _overview() -> str:
    from django.core.management import get_commands, load_command_class

    left = {name: app for name, app in get_commands().items() if app.startswith("twentyfold")}
    lines = ["usage: twentyfold COMMAND [options]"]
    for heading, names in (_GROUPS | {"Other commands": sorted(left)}).items():
        if present := [(name, left.pop(name)) for name in names if name in left]:
            lines += ["", f"{heading}:"]
            lines += [f"  {name:<11} {load_command_class(app, name).help}" for name, app in present]
    return "\n".join([*lines, "", "Each command takes --help."])


def _migrate() -> None:
    from django.conf import settings
    from django.db import connection

    from twentyfold import schema

    # Two commands may start at once on a new home.
    with open(settings.HOME / "migrate.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not schema.is_current():
            with _lock_across_hosts():
                _refuse_another_programs_database()
                schema.migrate()
    connection.close()


def _refuse_another_programs_database() -> None:
    """A team's shell often sets DATABASE_URL for the very service that it wants to test."""
    from django.db import connection

    tables = set(connection.introspection.table_names())
    others = tables - {*connection.introspection.django_table_names(), "django_migrations"}
    if connection.vendor == "postgresql" and others and "benchmark_suite" not in tables:
        _refuse(
            f"DATABASE_URL names another program's database, with tables such as {min(others)!r}. "
            "Nothing was written to it. Unset the variable for Twentyfold, as in "
            "`DATABASE_URL= twentyfold ...`. To share it instead, first run `twentyfold migrate`."
        )


@contextlib.contextmanager
def _lock_across_hosts() -> Iterator[None]:
    """A transaction of its own holds the lock, since a pooler keeps a session for no longer."""
    from django.db import connections

    with contextlib.closing(connections.create_connection("default")) as holder:
        if holder.vendor != "postgresql":
            yield
            return
        with holder.cursor() as cursor:
            cursor.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0")
            try:
                cursor.execute("SELECT pg_advisory_xact_lock(20)")
                yield
            finally:
                cursor.execute("ROLLBACK")


def _allow_many_sockets() -> None:
    """A live trial holds about six, and the usual soft limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
