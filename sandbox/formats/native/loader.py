"""Loads a suite in Twentyfold's own format."""

import functools
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sandbox.errors import InputError
from sandbox.formats.material import Passage
from sandbox.formats.native import beside
from sandbox.formats.native.backend import backend_program
from sandbox.formats.native.checks import all_checks
from sandbox.formats.native.contents import Contents, is_domain, withheld_of
from sandbox.formats.native.other_records import check_outside, kept_files
from sandbox.formats.native.schema import CallSection, DomainFile, SuiteFile, TaskFile
from sandbox.formats.native.server import server_program, tools_program
from sandbox.formats.native.terms import Alternative, TaskTerms
from sandbox.formats.native.varying.cases import varies
from sandbox.formats.native.varying.template import TaskTemplate
from sandbox.grading.allowed import AllowedValues
from sandbox.search.index import sections
from sandbox.suites.gate_terms import GateTerms
from sandbox.suites.manifest import Manifest, is_content
from sandbox.suites.task import Domain, Meanwhile, ReferenceCall, SuiteSpec, TaskSpec
from sandbox.suites.yaml_file import SourceLines, read_model, read_yaml, unknown, validate
from sandbox.textfile import MAX_SQL_BYTES, read_text
from sandbox.trace import DONE

FORMAT = "twentyfold"
PREAMBLE = f"""\
You handle requests for the business whose policy follows. Act through the tools: the records that \
you leave are the outcome, and saying that something is done does not do it. The person you are \
talking to sees your messages but not your tool calls. Ask them for what you cannot look up.

When the request is settled and you need nothing more from them, tell them the outcome and end \
that message with {DONE}. The conversation stops there, so never put it after a question."""
# Reads a domain's handbook, once.
_Handbook = Callable[[], tuple[Passage, ...]]


def load(
    folder: Path, python: str = "", manifest: Manifest | None = None, original: Path | None = None
) -> SuiteSpec:
    """`python` runs the servers that domains name, and is ours if empty.

    `original` is the folder of which this one is an unpacked copy.
    """
    manifest = manifest or manifest_of(folder)
    about, _ = read_model(folder / "suite.yaml", SuiteFile)
    tasks: dict[str, TaskSpec] = {}
    for domain_folder in filter(is_domain, sorted(folder.iterdir())):
        reader = TaskReader(domain_folder, python, original or folder)
        paths = sorted(filter(is_content, domain_folder.glob("tasks/*")))
        if not paths:
            raise InputError(f"{domain_folder / 'tasks'}: put at least one task file here")
        for path in paths:
            if path.suffix.lower() not in (".yaml", ".yml"):
                raise InputError(f"{path}: only .yaml task files belong in this folder")
            task = reader.task(path.stem, *read_yaml(path))
            if task.id in tasks:
                raise InputError(f"{path}: {tasks[task.id].places.file} has the same name")
            tasks[task.id] = task
    if not tasks:
        raise InputError(f"{folder}: no domain here; a domain is a folder with tools.py and tasks/")
    return SuiteSpec(about.name or folder.name, FORMAT, about.description, folder, manifest, tasks)


def manifest_of(folder: Path) -> Manifest:
    """It watches nothing, since trials that count run from a stored copy."""
    try:
        names = beside.versioned(contents := Contents.of(folder))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return Manifest({}, Manifest.of({name: contents.sources.path(name) for name in names}).files)


def handbook(domain_folder: Path) -> tuple[Passage, ...]:
    return tuple(
        Passage(source=f"handbook/{path.name}", title=title.strip(), text=text)
        for path in sorted(filter(is_content, domain_folder.glob("handbook/*.md")))
        for title, text in sections(read_text(path))
    )


def _domain(folder: Path, python: str, original: Path) -> Domain:
    path = folder / "domain.yaml"
    about, places = (
        read_model(path, DomainFile) if path.exists() else (DomainFile(), SourceLines(path))
    )
    check_outside(about, places)
    kind, others = about.database, about.has_other_records
    withheld = withheld_of(original) if about.backend else []
    if about.backend and about.server:
        raise places.error(("backend",), "a domain has a backend or a server; keep one")
    if about.backend:
        program = backend_program(folder, about.backend, kind, places, python, withheld, others)
    elif about.server:
        program = server_program(folder, about.server, kind, places, python, others)
    else:
        program = tools_program(folder, kind, places)
    policy = folder / "policy.md"
    return Domain(
        folder.name,
        # An agent that ships with its back end holds its own prompt.
        "" if about.backend and not policy.exists() else read_text(policy),
        (program,),
        tables=about.tables,
        places=places,
        contracts=about.contracts,
        read_only={name: each.read_only for name, each in about.tools.items()},
        outside=about.outside,
        files=kept_files(folder, about, places, withheld),
        checks=tuple(each.model_dump(exclude_defaults=True) for each in about.checks),
    )


def _seed_sql(domain_folder: Path) -> str:
    paths = (domain_folder / "schema.sql", domain_folder / "seed.sql")
    texts = (read_text(path, MAX_SQL_BYTES) for path in paths if path.exists())
    return "\n".join(texts).replace("''", "'")


class TaskReader:
    """Reads a domain once, and then any task's file for it."""

    def __init__(self, folder: Path, python: str, original: Path) -> None:
        self.domain = _domain(folder, python, original)
        self._passages = functools.cache(functools.partial(handbook, folder))
        self._seed_sql = functools.cache(functools.partial(_seed_sql, folder))

    def task(self, name: str, file: Any, places: SourceLines) -> TaskSpec:
        id = f"{self.domain.name}/{name}"
        # Taken out first, so that they change no draw of a task that varies.
        own = [key for key in GateTerms.model_fields if isinstance(file, dict) and key in file]
        gate_terms = validate({key: file.pop(key) for key in own}, GateTerms, places)
        build = functools.partial(_task, id, self.domain, self._passages, gate_terms)
        if not varies(file):
            return build(validate(file, TaskFile, places), places)
        template = TaskTemplate(id, file, places, build, self._seed_sql)
        return replace(template.sample(template.cases[0]), variant=None)


def _task(
    id: str,
    domain: Domain,
    passages: _Handbook,
    gate_terms: GateTerms,
    file: TaskFile,
    places: SourceLines,
) -> TaskSpec:
    other = file.meanwhile
    checks, places = all_checks(file.checks, domain, places)
    moment = datetime.fromisoformat(file.date)
    return TaskSpec(
        id=id,
        domain=domain,
        places=places,
        request=file.request,
        facts="\n".join(f"- {fact}" for fact in file.facts),
        preamble=PREAMBLE,
        notes=f"It is now {moment:%A, %Y-%m-%d, %H:%M}.",
        setup={domain.name: _setup(file, checks, domain)},
        reference=_calls(file.reference.calls),
        reply=file.reference.reply,
        rubrics=tuple(each.question for each in file.rubrics),
        check=_terms(file, places, passages),
        user_turns=file.user_turns,
        user_says=tuple(file.user_says),
        meanwhile=Meanwhile(other.after, _calls(other.calls)) if other else None,
        gate_terms=gate_terms,
    )


def _calls(calls: list[CallSection]) -> tuple[ReferenceCall, ...]:
    return tuple(ReferenceCall(each.tool, each.arguments) for each in calls)


def _setup(file: TaskFile, queries: list[dict[str, Any]], domain: Domain) -> dict[str, Any]:
    checks = {"checks": queries} if queries else {}
    allowed = {"allowed": list(file.allow)} if domain.outside or domain.files else {}
    return {"date": file.date, "rows": file.rows, **checks, **allowed}


def _terms(file: TaskFile, places: SourceLines, passages: _Handbook) -> TaskTerms:
    for name in (each for each in file.allow if "." not in each):
        raise places.error(("allow", name), f"write {name!r} as TABLE.COLUMN")
    return TaskTerms(
        alternatives=tuple(
            Alternative(_calls(each.calls), each.reply) for each in file.alternatives
        ),
        allow={name: AllowedValues(**dict(each)) for name, each in file.allow.items()},
        rubrics_on_calls=tuple(each.question for each in file.rubrics if each.tool_calls),
        needs=_needs(file, places, passages()) if "needs" in file.model_fields_set else None,
    )


def _needs(file: TaskFile, places: SourceLines, passages: tuple[Passage, ...]) -> tuple[str, ...]:
    """A file's name stands for all of its passages."""
    names = []
    for number, need in enumerate(file.needs):
        if not (found := [each.name for each in passages if need in (each.name, each.source)]):
            cause = unknown("passage", need, [each.name for each in passages])
            raise places.error(("needs", number), cause if passages else "there is no handbook")
        names += found
    return tuple(dict.fromkeys(names))
