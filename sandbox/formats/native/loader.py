"""Loads a suite in Twentyfold's own format."""

from datetime import datetime
from pathlib import Path

from sandbox.errors import InputError
from sandbox.formats.material import Passage
from sandbox.formats.native.schema import DomainFile, SuiteFile, TaskFile
from sandbox.formats.native.server import tools_server
from sandbox.search.index import sections
from sandbox.suites.manifest import Manifest, is_content
from sandbox.suites.task import (
    Contract,
    Domain,
    ReferenceCall,
    SuiteSpec,
    TableDeclaration,
    TaskSpec,
)
from sandbox.suites.yaml_file import SourceLines, read_model
from sandbox.textfile import read_text
from sandbox.trace import DONE

FORMAT = "twentyfold"
PREAMBLE = f"""\
You handle requests for the business whose policy follows. Act through the tools: the records that \
you leave are the outcome, and saying that something is done does not do it. The person you are \
talking to sees your messages but not your tool calls. Ask them for what you cannot look up.

When the request is settled and you need nothing more from them, tell them the outcome and end \
that message with {DONE}. The conversation stops there, so never put it after a question."""


def _domain_folders(folder: Path) -> list[Path]:
    marks = ("tools.py", "tasks", "schema.sql", "policy.md")
    entries = filter(is_content, sorted(folder.iterdir()))
    return [entry for entry in entries if any((entry / mark).exists() for mark in marks)]


def load(folder: Path) -> SuiteSpec:
    about, _ = read_model(folder / "suite.yaml", SuiteFile)
    tasks: dict[str, TaskSpec] = {}
    for domain_folder in _domain_folders(folder):
        domain = _domain(domain_folder)
        paths = sorted(filter(is_content, domain_folder.glob("tasks/*")))
        if not paths:
            raise InputError(f"{domain_folder / 'tasks'}: put at least one task file here")
        for path in paths:
            if path.suffix.lower() not in (".yaml", ".yml"):
                raise InputError(f"{path}: only .yaml task files belong in this folder")
            task = _task(path, domain)
            if task.id in tasks:
                raise InputError(f"{path}: {tasks[task.id].places.file} has the same name")
            tasks[task.id] = task
    if not tasks:
        raise InputError(f"{folder}: no domain here; a domain is a folder with tools.py and tasks/")
    # Modules beside the domains can be imported by their tools, so they are content too.
    sources = [folder / "suite.yaml", *_domain_folders(folder), *sorted(folder.glob("*.py"))]
    manifest = Manifest.of({path.name: path for path in sources})
    return SuiteSpec(about.name or folder.name, FORMAT, about.description, folder, manifest, tasks)


def handbook(domain_folder: Path) -> tuple[Passage, ...]:
    return tuple(
        Passage(source=f"handbook/{path.name}", title=title.strip(), text=text)
        for path in sorted(filter(is_content, domain_folder.glob("handbook/*.md")))
        for title, text in sections(read_text(path))
    )


def _domain(folder: Path) -> Domain:
    path = folder / "domain.yaml"
    about, places = (
        read_model(path, DomainFile) if path.exists() else (DomainFile(), SourceLines(path))
    )
    for required in ("schema.sql", "tools.py"):
        read_text(folder / required)
    server = tools_server(folder)
    tables = {
        name: TableDeclaration(tuple(t.free_text), tuple(t.unordered), t.generated_id, t.references)
        for name, t in about.tables.items()
    }
    policy = read_text(folder / "policy.md")
    contracts = {name: Contract(c.result, tuple(c.recover)) for name, c in about.contracts.items()}
    return Domain(folder.name, policy, (server,), tables=tables, places=places, contracts=contracts)


def _task(path: Path, domain: Domain) -> TaskSpec:
    file, places = read_model(path, TaskFile)
    moment = datetime.fromisoformat(file.date)
    return TaskSpec(
        id=f"{domain.name}/{path.stem}",
        domain=domain,
        places=places,
        request=file.request,
        facts="\n".join(f"- {fact}" for fact in file.facts),
        preamble=PREAMBLE,
        notes=f"It is now {moment:%A, %Y-%m-%d, %H:%M}.",
        setup={domain.name: {"date": file.date, "rows": file.rows}},
        reference=tuple(ReferenceCall(each.tool, each.arguments) for each in file.reference.calls),
        reply=file.reference.reply,
        rubrics=tuple(file.rubrics),
        user_turns=file.user_turns,
    )
