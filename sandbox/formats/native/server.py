"""The program that serves a domain's tools: its `tools.py`, or an MCP server that it names."""

import json
import os
import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sandbox.formats.native.beside import SCRIPT_ENDINGS
from sandbox.suites.fields import Section, Text, Word
from sandbox.suites.program import OUR_PYTHON, ROOT, DatabaseSource, Program, links
from sandbox.suites.yaml_file import SourceLines
from sandbox.textfile import MAX_SQL_BYTES, read_text

DatabaseKind = Literal["sqlite", "postgresql"]


def _quoted(word: Any) -> Any:
    """Without quotes, YAML reads {python} as a mapping."""
    if isinstance(word, dict) and list(word.values()) == [None]:
        return f"{{{next(iter(word))}}}"
    return word


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError('is a list of words, such as ["{python}", server.py]')
    return value


_Word = Annotated[Word, BeforeValidator(_quoted)]
Words = Annotated[list[_Word], Field(min_length=1), BeforeValidator(_listed)]
OptionalWords = Annotated[list[_Word], BeforeValidator(lambda value: _listed(value or []))]
Variables = Annotated[dict[Text, _Word], BeforeValidator(lambda value: value or {})]


class CommandSection(Section):
    command: Words
    env: Variables = Field(
        default={}, description="Its environment. {database} is the trial's file or URL."
    )
    role: Text | None = Field(
        default=None, description="The PostgreSQL role that it acts as, under row-level policies."
    )


class ServerSection(CommandSection):
    command: Words = Field(description="Starts an MCP server on stdio, from the domain's folder.")


def server_program(
    folder: Path,
    server: ServerSection,
    database: DatabaseKind,
    places: SourceLines,
    python: str,
    other_records: bool,
) -> Program:
    """`places` is of domain.yaml. `python` is ours if empty.

    A server with `other_records`, which are files or outside calls, may have no database.
    """
    schema = folder / "schema.sql"
    if not other_records or schema.exists() or uses_database(server):
        read_text(schema, MAX_SQL_BYTES)
        require_database("server", server, places)
    _require_scripts(folder, server, places)
    command = [executable(server.command[0]), *server.command[1:]]
    return Program(
        name=folder.name,
        python=python or OUR_PYTHON,
        module="twentyfold.hosts.named_server",
        arguments=(str(folder), database, json.dumps(command), json.dumps(server.env)),
        import_from=(ROOT,),
        readable=readable_from(folder, folder, command[:1]),
        database=DatabaseSource(database, folder, places.of("server", "command"), server.role),
    )


def executable(word: str) -> str:
    if word in ("{python}", "python", "python3"):
        return "{python}"
    return word if "/" in word else shutil.which(word) or word


def readable_from(folder: Path, source: Path, programs: list[str]) -> tuple[str, ...]:
    """What a domain's server needs to see. A team may link to its code in place of copying it."""
    entries = (*source.iterdir(), folder.parent / "node_modules")
    linked = [str(entry.resolve()) for entry in entries if entry.is_symlink() and entry.exists()]
    hops = [hop for each in programs if os.path.isabs(each) for hop in links(each)]
    return str(source), str(folder.parent), *linked, *hops


def uses_database(server: CommandSection) -> bool:
    return any("{database}" in word for word in (*server.command, *server.env.values()))


def require_database(key: str, server: CommandSection, places: SourceLines) -> None:
    if not uses_database(server):
        raise places.error(
            (key, "env"),
            'the server must be told where its database is, as in env: {APP_DB: "{database}"}',
        )


def _require_scripts(folder: Path, server: ServerSection, places: SourceLines) -> None:
    for number, word in enumerate(server.command):
        if word.startswith("-") or "{" in word or not word.endswith(SCRIPT_ENDINGS):
            continue
        at = ("server", "command", number)
        if not Path(os.path.normpath(folder / word)).is_relative_to(folder):
            advice = "copy it there or link to it, so that a change to it changes the suite"
            raise places.error(at, f"{word} is outside the domain's folder; {advice}")
        if not (folder / word).exists():
            raise places.error(at, f"there is no file {word} in {folder}")


def tools_program(folder: Path, database: DatabaseKind, places: SourceLines) -> Program:
    read_text(folder / "schema.sql", MAX_SQL_BYTES)
    if database != "sqlite":
        raise places.error(("database",), f"tools.py works on SQLite; {database} needs server:")
    read_text(folder / "tools.py")
    return Program(
        name=folder.name,
        python=OUR_PYTHON,
        module="twentyfold.hosts.domain_server",
        arguments=(str(folder),),
        # The server puts the suite on its path once it has imported all of ours.
        import_from=(ROOT,),
        readable=(str(folder), str(folder.parent)),
        seed=tuple(each for each in (folder / "schema.sql", folder / "seed.sql") if each.exists()),
    )
