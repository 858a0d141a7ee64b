"""Drafts a suite from an HTTP service's folder, and starts the service to see that it works."""

import os
import re
import shlex
from dataclasses import dataclass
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
from benchmark.suites.service_survey import ServiceSurvey
from sandbox.errors import InputError, SandboxError


@dataclass(frozen=True)
class ServiceDraft(ServerDraft):
    # The stand-ins, whose replies are still to be written.
    outside: list[str]


def draft_from_service(folder: Path, service: Path, origin: ServerOrigin) -> ServiceDraft:
    """The draft stays if the service does not start, since a guess is easiest to correct there."""
    name, service = authoring.name_for_new(folder), service.expanduser().resolve()
    if not service.is_dir():
        raise InputError(f"{service}: there is no such folder")
    try:
        survey = ServiceSurvey(service)
        about = _about(survey, origin, folder.resolve() / DOMAIN)
        schema = origin.schema
        if not (schema or "migrate" in about["backend"]) and (found := survey.file("schema.sql")):
            schema = service / found
        write_draft(folder, name, about, schema, origin.seed)
        authoring.write_schemas(folder)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror or error}") from None
    python = origin.python or survey.python()
    try:
        tools, tables = try_draft(folder, about, python)
    except (InputError, SandboxError) as fault:
        again = shlex.join(
            ["twentyfold", "suite", "add", str(folder)] + ["--python", python] * bool(python)
        )
        raise InputError(
            f"{fault}\nThe draft is written. Correct {folder / DOMAIN}/domain.yaml. Then: {again}"
        ) from None
    variables, outside = about["backend"]["env"], list(about.get("outside", ()))
    return ServiceDraft(name, about["database"], variables, python, tools, tables, [], outside)


def _about(survey: ServiceSurvey, origin: ServerOrigin, domain: Path) -> dict[str, Any]:
    try:
        command = shlex.split(origin.command) or survey.command()
    except ValueError:
        raise InputError("--command takes a command, such as './server --port {port}'") from None
    database = origin.database or survey.database()
    variables = survey.environment(database, command, given_variables(origin))
    section = {
        "command": command,
        "source": os.path.relpath(survey.folder, domain),
        "migrate": [] if origin.schema else survey.migration(command),
        "env": variables,
        "openapi": survey.openapi(),
        "headers": survey.headers(),
    }
    outside = {
        name: [
            {"method": method, "path": path, "reply": {}}
            for method, path in survey.requests_to(name) or [("POST", "/replace-this")]
        ]
        for name in re.findall(r"\{outside\.(\w+)\}", " ".join(variables.values()))
    }
    about = {"backend": {key: value for key, value in section.items() if value}}
    return about | {"database": database} | ({"outside": outside} if outside else {})
