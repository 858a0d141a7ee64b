"""Writes the first files of a suite around a team's own server or service, and tries them."""

import json
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from benchmark.suites.sandboxes import trying
from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.formats.native.lock_versions import LOCK_VERSION
from sandbox.grading.rules import OUTSIDE
from sandbox.text import parse_json
from sandbox.textfile import read_text
from sandbox.trace import Tool

DOMAIN = "main"
_A_LOG = re.compile(r"(^|_)((audit|activity|change|event)?_?log(s|_?entry)?|audit(s|_?trail)?)$")
FREE_TEXT = re.compile(r"(^|_)(notes?|comments?|reason|description|message|body|summary)$")
# A mere look-up writes these.
_LAST_USE = re.compile(r"(?i)last_?(used|seen|access|login|view)\w*")
_POLICY = "Replace this with the rules that your agent must follow.\n"
_TASK = """\
# yaml-language-server: $schema=../../.schema/task.json
request: Replace this with the user's first message.
date: {today}
reference:
  # The calls of one right solution, each as {{tool: NAME, arguments: {{…}}}}. The server has:
{tools}
  calls: []
  reply: Replace this with what a good agent says at the end.
"""


@dataclass(frozen=True)
class ServerOrigin:
    command: str
    schema: Path | None
    seed: Path | None = None
    # Left empty, these are worked out from the server's source.
    database: str = ""
    variables: tuple[str, ...] = ()
    python: str = ""


@dataclass(frozen=True)
class ServerDraft:
    name: str
    database: str
    variables: dict[str, str]
    # The interpreter that `suite add` must be given, if any.
    python: str
    tools: list[str]
    tables: list[str]
    # Those that lead to the database, and that the server's source never names.
    unread_variables: list[str]


def write_draft(
    folder: Path, name: str, about: dict[str, Any], schema: Path | None, seed: Path | None
) -> None:
    """`about` is what domain.yaml holds."""
    domain, paths = folder / DOMAIN, {"schema.sql": schema, "seed.sql": seed}
    scripts = {file: read_text(path) for file, path in paths.items() if path}
    (domain / "tasks").mkdir(parents=True, exist_ok=True)
    for file, text in (scripts | {"policy.md": _POLICY}).items():
        (domain / file).write_text(text, encoding="utf-8")
    _write_yaml(folder / "suite.yaml", "", {"format": 2, "name": name})
    _write_yaml(domain / "domain.yaml", "../", about)
    _write_task(domain, ())


def try_draft(folder: Path, about: dict[str, Any], python: str) -> tuple[list[str], list[str]]:
    """Start its server, and write in what that shows. Returns the names of its tools and tables."""
    suite = load_suite(folder, python)
    (task,) = suite.tasks.values()
    with trying(suite) as pool, pool.open(task) as sandbox:
        tools, layout = sandbox.tools, parse_json(sandbox.effects()[DOMAIN])["layout"]
    layout = {name: table for name, table in layout.items() if not table.get("derived")}
    if "server" in about:
        about = about | {"tools": {tool.name: {"read_only": tool.only_reads} for tool in tools}}
    _write_yaml(folder / DOMAIN / "domain.yaml", "../", about, _advice(layout))
    _write_task(folder / DOMAIN, tools)
    return [tool.name for tool in tools], list(layout)


def given_variables(origin: ServerOrigin) -> dict[str, str]:
    if any("=" not in each for each in origin.variables):
        raise InputError("--env takes NAME=VALUE, such as APP_DB={database}")
    return dict(each.split("=", 1) for each in origin.variables)


def _advice(layout: dict[str, Any]) -> str:
    """Left as comments, since each would let more pass, and a guess must not do that."""
    lines = []
    for name, table in layout.items():
        if name.startswith(OUTSIDE):
            # Its `body` is all that a call sends, amounts included.
            continue
        guess: dict[str, Any] = {}
        if table["key"] == ["id"] and not table.get("generated_id"):
            guess["generated_id"] = True
        loose = FREE_TEXT.search, _LAST_USE.match, LOCK_VERSION.fullmatch
        own = (c for c in table["columns"] if c not in table["key"])
        if columns := [c for c in own if any(test(c) for test in loose)]:
            guess["free_text"] = columns
        if _A_LOG.search(name):
            guess = {"ignore": True}
        if guess:
            shown = yaml.safe_dump(guess, default_flow_style=True, sort_keys=False, width=1000)
            lines.append(f"#   {name}: {shown}")
    heading = "# Guessed from names. Take the # from each line that is true.\n# tables:\n"
    return heading + "".join(lines) if lines else ""


def _write_yaml(path: Path, up: str, value: dict[str, Any], ending: str = "") -> None:
    heading = f"# yaml-language-server: $schema={up}.schema/{path.stem}.json\n"
    style = None if up else False
    text = yaml.safe_dump(value, sort_keys=False, default_flow_style=style, allow_unicode=True)
    path.write_text(heading + text + ending, encoding="utf-8")


def _write_task(domain: Path, tools: tuple[Tool, ...]) -> None:
    shapes = (f"{each.name}({', '.join(each.parameters.get('properties', ()))})" for each in tools)
    listed = "\n".join(f"  #   {json.dumps(shape)[1:-1]}" for shape in shapes)
    text = _TASK.format(today=date.today(), tools=listed)
    (domain / "tasks/first.yaml").write_text(text, encoding="utf-8")
