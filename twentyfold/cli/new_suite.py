"""`suite new`: the skeleton, or a draft from a team's own MCP server or HTTP service."""

import dataclasses
import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import get_args

from benchmark.suites import authoring
from benchmark.suites.draft_folder import DOMAIN, ServerDraft, ServerOrigin
from benchmark.suites.server_draft import draft_suite
from benchmark.suites.service_draft import draft_from_service
from sandbox.errors import InputError
from sandbox.formats.native.server import DatabaseKind
from twentyfold.cli.command import note, print_json
from twentyfold.cli.options import Options


def add_new_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("from your own MCP server or HTTP service").add_argument
    add("--from-mcp", metavar="COMMAND", help='starts it on stdio, such as "python server.py"')
    add("--from-service", type=Path, metavar="FOLDER", help="holds an HTTP service's code")
    add("--command", help="starts that service on {port} (default: by its code)")
    add("--schema", type=Path, metavar="FILE", help="the SQL that makes its tables")
    add("--seed", type=Path, metavar="FILE", help="the SQL that adds the rows of every task")
    add("--database", choices=get_args(DatabaseKind), help="(default: by what it imports)")
    add("--env", action="append", metavar="NAME=VALUE", help="such as 'APP_DB={database}'")
    add("--python", metavar="EXE", help="has the server's packages")


def new_suite(options: Options) -> None:
    if options["from_mcp"] is not None and options["from_service"]:
        raise InputError("give --from-mcp or --from-service, and not both")
    if options["command"] and not options["from_service"]:
        raise InputError("--command goes with --from-service")
    if options["from_mcp"] is not None or options["from_service"]:
        return _from_server(options)
    for name in ("schema", "seed", "database", "env", "python"):
        if options[name]:
            raise InputError(f"--{name} goes with --from-mcp or --from-service")
    name, path = authoring.new_suite(options["path"]), options["path"]
    if options["json"]:
        print_json({"name": name})
    else:
        print(f"Wrote the suite {name}. Play its task: twentyfold try {path} renew")


def _from_server(options: Options) -> None:
    service = options["from_service"]
    if not (service or options["schema"]):
        raise InputError("--from-mcp needs --schema, the SQL file that makes the server's tables")
    origin = ServerOrigin(
        options["from_mcp"] or options["command"] or "",
        options["schema"],
        options["seed"],
        options["database"] or "",
        tuple(options["env"] or ()),
        options["python"] or "",
    )
    path = options["path"]
    draft: ServerDraft
    if service:
        draft = draft_from_service(path, service, origin)
        if draft.outside:
            note(f"Write the replies of {', '.join(draft.outside)} under `outside` in domain.yaml.")
    else:
        draft = draft_suite(path, origin)
    for variable in draft.unread_variables:
        note(
            f"The server's source never names {variable}. Unless a library reads it, the server "
            f"will miss the trial's database. Then correct `env` in {path / DOMAIN}/domain.yaml."
        )
    if options["json"]:
        return print_json(dataclasses.asdict(draft))
    told = next((f" in {k}" for k, value in draft.variables.items() if "{database}" in value), "")
    trial = ["twentyfold", "run", str(path), "--model", "baseline:reference", "--trials", "1"]
    python = ["--python", draft.python] if draft.python else []
    server = f"for the service in {service}" if service else "with a copy of the server"
    print(
        f"Wrote the suite {draft.name}, {server}. It started on {draft.database}"
        f"{told}.\nTools: {', '.join(draft.tools)}\nTables: {', '.join(draft.tables)}\n"
        f"Edit policy.md, tasks/first.yaml and domain.yaml in {path / DOMAIN}. Then try it: "
        + shlex.join(trial + python)
    )
