"""What to run in a sandbox, and what its interpreter needs to see."""

import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sandbox.errors import InputError

# Where our own packages are: a checkout, or site-packages.
ROOT = str(Path(__file__).resolve().parents[2])
# Started as `../env/bin/python`, Python keeps the `..`, which a sandbox cannot mount. The last part
# is left alone, since that link is what selects a virtual environment.
OUR_PYTHON = str(Path(sys.executable).parent.resolve() / Path(sys.executable).name)
# What migrations take the time to be. They run once, for tasks of any date.
MIGRATION_DATE = "2020-01-01T00:00:00+00:00"
_DESCRIBE = """
import sys
del sys.path[0]
import importlib.util, json
spec = sys.argv[1] and importlib.util.find_spec(sys.argv[1])
print(json.dumps({
    "version": sys.version_info[:2],
    "path": sys.path,
    "prefixes": [sys.prefix, sys.base_prefix],
    "package": spec and (list(spec.submodule_search_locations or []) or [spec.origin]) or [],
}))
"""


@dataclass(frozen=True)
class HttpSource:
    """What is particular to a server that speaks HTTP."""

    # Its OpenAPI document as the domain names it, with the file unless it is a path that is served.
    openapi: str
    file: Path | None
    place: str
    headers: tuple[tuple[str, str], ...]
    # The `file:line` of what makes its tables. Empty where schema.sql does.
    migration: str


@dataclass(frozen=True)
class DatabaseSource:
    """The database that Twentyfold keeps for a server which knows nothing of it."""

    kind: Literal["sqlite", "postgresql"]
    # Holds schema.sql, and perhaps seed.sql.
    folder: Path
    # The `file:line` where the server is named.
    place: str
    # Of PostgreSQL: the role that the server acts as, where the domain names one.
    role: str | None = None
    http: HttpSource | None = None

    @property
    def migration(self) -> str:
        return self.http.migration if self.http else ""

    @property
    def scripts(self) -> list[Path]:
        paths = (self.folder / "schema.sql", self.folder / "seed.sql")
        return [path for path in paths[bool(self.migration) :] if path.exists()]


@dataclass(frozen=True)
class Program:
    """A Python module or script, or with neither, the command in `arguments`."""

    name: str
    python: str
    module: str = ""
    script: str = ""
    arguments: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    import_from: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    # Files and folders that it may not read, even within those.
    withheld: tuple[str, ...] = ()
    database: DatabaseSource | None = None
    # For a domain's tools.py, the SQL files that make its database.
    seed: tuple[Path, ...] = ()

    @property
    def has_database(self) -> bool:
        """Whether its state lies in a database that we make and read."""
        return bool(self.database or self.seed)

    @property
    def scripts(self) -> list[Path]:
        return self.database.scripts if self.database else list(self.seed)


@dataclass(frozen=True)
class Interpreter:
    path: tuple[str, ...]
    prefixes: tuple[str, ...]
    # Where the top-level package that was asked about lives, if it is installed.
    package: tuple[str, ...]


@functools.cache
def describe(python: str, package: str = "") -> Interpreter:
    """Ask an interpreter about itself. This imports no suite code."""
    environment = {name: os.environ[name] for name in ("HOME", "PATH") if name in os.environ}
    try:
        answer = subprocess.run(
            [python, "-c", _DESCRIBE, package], capture_output=True, env=environment, timeout=60
        )
        facts = json.loads(answer.stdout)
    except OSError as error:
        raise InputError(f"cannot run the interpreter {python}: {error.strerror}") from None
    except (ValueError, subprocess.TimeoutExpired):
        raise InputError(f"{python} did not answer as a Python interpreter does") from None
    if facts["version"] < [3, 10]:
        raise InputError(f"{python} is older than Python 3.10, which sandboxes need")
    path = tuple(entry for entry in facts["path"] if Path(entry).exists())
    return Interpreter(path, tuple(facts["prefixes"]), tuple(facts["package"]))


def links(executable: str) -> list[str]:
    """Every hop from a virtual environment's `python` to the real file."""
    hops = [executable]
    while os.path.islink(hops[-1]) and len(hops) < 16:
        target = os.path.join(os.path.dirname(hops[-1]), os.readlink(hops[-1]))
        hops.append(os.path.normpath(target))
    return hops
