"""The program that serves a domain from a team's own HTTP back end."""

import json
import os
from pathlib import Path

from pydantic import Field

from sandbox.formats.native.server import (
    CommandSection,
    DatabaseKind,
    OptionalWords,
    Variables,
    Words,
    executable,
    readable_from,
    require_database,
    uses_database,
)
from sandbox.formats.native.sources import source_folder
from sandbox.suites.fields import Text
from sandbox.suites.program import OUR_PYTHON, ROOT, DatabaseSource, HttpSource, Program
from sandbox.suites.yaml_file import SourceLines

# Run as modules, these are forked from the template and get the task's clock.
_PYTHON_PROGRAMS = ("alembic", "daphne", "fastapi", "flask", "gunicorn", "hypercorn", "uvicorn")


class BackendSection(CommandSection):
    command: Words = Field(description="Starts an HTTP server on {port}, from its source's folder.")
    source: Text = Field(default=".", description="Its folder, from the domain's.")
    migrate: OptionalWords = Field(
        default=[], description="Makes its tables, in place of schema.sql."
    )
    openapi: Text | None = Field(
        default=None, description="Its OpenAPI document: a path that it serves, or a file."
    )
    headers: Variables = Field(default={}, description="For requests that lack them.")


def backend_program(
    folder: Path,
    backend: BackendSection,
    database: DatabaseKind,
    places: SourceLines,
    python: str,
    withheld: list[Path],
    other_records: bool,
) -> Program:
    """`withheld` are the files of the suite's sources that no sandbox may read."""
    source = source_folder(folder, backend.source)
    if not source.is_dir():
        raise places.error(("backend", "source"), f"there is no folder {source}")
    if backend.migrate or (folder / "schema.sql").exists() or not other_records:
        require_database("backend", backend, places)
    if not any("{port}" in word for word in (*backend.command, *backend.env.values())):
        advice = 'the server must be told where to listen, as in env: {PORT: "{port}"}'
        raise places.error(("backend", "command"), advice)
    command, migrate = _command(backend.command), _command(backend.migrate)
    python, programs = python or OUR_PYTHON, [*command[:1], *migrate[:1]]
    homes = [os.path.dirname(each) for each in (python, *programs) if os.path.isabs(each)]
    path = [*homes, str(source / "node_modules/.bin"), "/usr/local/bin", "/usr/bin", "/bin"]
    makes_tables = uses_database(backend) and not (folder / "schema.sql").exists()
    http = HttpSource(
        backend.openapi or "",
        _document(folder, source, backend.openapi, places),
        places.of("backend", "openapi"),
        tuple(backend.headers.items()),
        places.of("backend", "migrate") if migrate or makes_tables else "",
    )
    secret = tuple(os.path.realpath(each) for each in withheld)
    unlinked = [each.name for each in withheld if each.parent == source]
    readable = (*readable_from(folder, source, programs), *_node_installations(homes))
    given = (command, backend.env, migrate, unlinked)
    return Program(
        name=folder.name,
        python=python,
        module="twentyfold.hosts.http_server",
        arguments=(str(source), database, *map(json.dumps, given)),
        environment=(("PATH", os.pathsep.join(dict.fromkeys(path))),),
        import_from=(ROOT,),
        readable=tuple(each for each in readable if each not in secret),
        withheld=secret,
        database=DatabaseSource(
            database, folder, places.of("backend", "command"), backend.role, http
        ),
    )


def _command(words: list[str]) -> list[str]:
    if words and words[0] in _PYTHON_PROGRAMS:
        return ["{python}", "-m", *words]
    return [executable(words[0]), *words[1:]] if words else []


def _node_installations(homes: list[str]) -> list[str]:
    """`npm` is a script among other files, and needs the `node` beside it."""
    parts = (Path(home, each) for home in homes for each in ("node", "../lib/node_modules"))
    return [os.path.normpath(each) for each in parts if each.exists()]


def _document(folder: Path, source: Path, openapi: str | None, places: SourceLines) -> Path | None:
    if not openapi or openapi.startswith("/"):
        return None
    for home in (source, folder):
        if (file := Path(os.path.normpath(home / openapi))).is_relative_to(home) and file.is_file():
            return file
    cause = f"there is no file {openapi} within {source}; a path that it serves starts with /"
    raise places.error(("backend", "openapi"), cause)
