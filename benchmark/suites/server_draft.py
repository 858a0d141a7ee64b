"""Drafts a suite from an MCP server and its schema, and starts the server to see that it works."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.suites import authoring
from benchmark.suites.draft_folder import (
    DOMAIN,
    ServerDraft,
    ServerOrigin,
    given_variables,
    try_draft,
    write_draft,
)
from sandbox.errors import InputError, SandboxError
from sandbox.textfile import read_text

_NODE_FILES = (".js", ".mjs", ".cjs", ".ts", ".mts")
_PYTHON_IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_NODE_IMPORT = re.compile(r"""(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"']+)["']""")
_VARIABLE = re.compile(r"""(?:environ(?:\.get)?|getenv|process\.env)[\[(.]\s*["']?(\w+)""")
_DATABASE_WORD = re.compile(r"(^|_)(DB|DATABASE|DSN|SQLITE|POSTGRES(QL)?|PG)(_|$)")
_POSTGRESQL = re.compile(r"""psycopg|asyncpg|pg8000|["'](pg|postgres)["']|postgres(ql)?[:+]""")


def draft_suite(folder: Path, origin: ServerOrigin) -> ServerDraft:
    """Nothing is written unless the server starts, so a corrected command can be run again."""
    name = authoring.name_for_new(folder)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                found = _write(Path(scratch).resolve(), name, origin)
            except (InputError, SandboxError) as fault:
                place = re.escape(f"{Path(scratch).resolve()}/{DOMAIN}/")
                raise InputError(re.sub(rf"{place}(domain.yaml:\d+: )?", "", str(fault))) from None
            folder.mkdir(parents=True, exist_ok=True)
            for entry in Path(scratch).iterdir():
                shutil.move(entry, folder)
        authoring.write_schemas(folder)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror or error}") from None
    return found


def _write(folder: Path, name: str, origin: ServerOrigin) -> ServerDraft:
    domain = folder / DOMAIN
    (domain / "tasks").mkdir(parents=True)
    try:
        program, *arguments = shlex.split(origin.command)
    except ValueError:
        raise InputError('--from-mcp takes a command, such as "python server.py"') from None
    python = origin.python
    if program.endswith(".py"):
        program, arguments = "python", [program, *arguments]
    if re.fullmatch(r"python[\d.]*", Path(program).name):
        python, program = python or (program if "/" in program else ""), "{python}"
    command, source = _copy_server([program, *arguments], domain)
    database = origin.database or ("postgresql" if _POSTGRESQL.search(source) else "sqlite")
    variables = _variables(origin, source)
    about: dict[str, Any] = {"server": {"command": command, "env": variables}, "database": database}
    write_draft(folder, name, about, origin.schema, origin.seed)
    tools, tables = try_draft(folder, about, python)
    told = (variable for variable, value in variables.items() if "{database}" in value)
    unread = [each for each in told if source and each.lower() not in source.lower()]
    return ServerDraft(name, database, variables, python, tools, tables, unread)


def _copy_server(words: list[str], domain: Path) -> tuple[list[str], str]:
    """Copy the files that the command names, and what they import. Returns it, and their text."""
    command, entries, root = list(words), dict[Path, None](), Path.cwd()
    for at, word in enumerate(words):
        if words[at - 1] == "-m" and words[0] == "{python}":
            entries |= dict.fromkeys(_modules(root, word))
        elif (path := _located(word)) and (at or "/" in word):
            if at == 0 and len(words) > 1 and words[1].endswith(_NODE_FILES):
                command[0] = str(path)
                continue
            if not entries:
                homes = path.parents if path.suffix in _NODE_FILES else ()
                root = next((p for p in homes if (p / "package.json").exists()), path.parent)
            if path.is_relative_to(root):
                entries[path] = None
                command[at] = ("" if at else "./") + str(path.relative_to(root))
    files = _with_imports(list(entries), root)
    if (root / "package.json").exists() and any(each.suffix in _NODE_FILES for each in files):
        files[root / "package.json"] = ""
        if (root / "node_modules").exists():
            # Beside the domain, where Node finds it and it is no part of the suite's digest.
            (domain.parent / "node_modules").symlink_to(root / "node_modules")
    for file in files:
        (target := domain / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    return command, "\n".join(files.values())


def _located(word: str) -> Path | None:
    path = Path(os.path.expanduser(word))
    return path.parent.resolve() / path.name if os.path.isfile(path) else None


def _with_imports(waiting: list[Path], root: Path) -> dict[Path, str]:
    found: dict[Path, str] = {}
    while waiting:
        file = waiting.pop()
        if file in found:
            continue
        found[file] = text = read_text(file) if file.suffix in (".py", *_NODE_FILES) else ""
        if file.suffix == ".py":
            lists = (one or several for one, several in _PYTHON_IMPORT.findall(text))
            waiting += [p for each in lists for n in each.split(",") for p in _modules(root, n)]
        for name in _NODE_IMPORT.findall(text) if file.suffix in _NODE_FILES else ():
            for ending in ("", ".js", ".ts", ".json", "/index.js"):
                path = (file.parent / f"{name}{ending}").resolve()
                waiting += [path] if path.is_file() and path.is_relative_to(root) else []
    return found


def _modules(root: Path, name: str) -> Iterator[Path]:
    """The source of a top-level module or package, if it lies in `root`."""
    if top := re.match(r"\s*(\w+)", name):
        yield from root.glob(f"{top[1]}.py")
        yield from root.glob(f"{top[1]}/**/*.py")


def _variables(origin: ServerOrigin, source: str) -> dict[str, str]:
    given = given_variables(origin)
    if "{database}" in " ".join([origin.command, *given.values()]):
        return given
    names = sorted(set(filter(_DATABASE_WORD.search, _VARIABLE.findall(source))) - given.keys())
    if len(names) != 1:
        seen = f" (it reads {', '.join(names)})" if names else ""
        raise InputError(
            f"say which variable tells the server where its database is{seen}, "
            "as in --env 'APP_DB={database}'"
        )
    return {names[0]: "{database}", **given}
