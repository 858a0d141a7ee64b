"""Registers suites, and finds their files again."""

import logging
import os
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from benchmark.models import Finding, Suite, Task
from benchmark.suites import material, storage, visibility
from benchmark.suites.sandboxes import trying
from benchmark.trials import archive
from sandbox.errors import InputError, SandboxError
from sandbox.formats import FORMATS, find_interpreter, load_suite, require_option
from sandbox.formats.base import SuiteOption
from sandbox.formats.examination import for_drawing
from sandbox.formats.material import Offer, ReferenceRun
from sandbox.formats.native import loader as native
from sandbox.formats.native.sources import Sources
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import SuiteSpec
from sandbox.suites.yaml_file import unknown
from sandbox.text import printable, shorten

log = logging.getLogger(__name__)
STARTER = "starter"
BUILT_IN = (STARTER, "advanced")
# The version last read under each name, with the copy and the interpreter that it was read for.
_loaded: dict[str, tuple[object, SuiteSpec]] = {}


@dataclass
class SuiteLocations:
    """Where a worker keeps suites, if not where they were registered."""

    folders: dict[str, Path] = field(default_factory=dict)
    python: str | None = None


on_this_host = SuiteLocations()


class BrokenTasks(InputError):
    """`faults` says of each task whose reference fails why."""

    def __init__(self, faults: dict[str, str]) -> None:
        first, *others = faults
        also = f"\nThese are broken too: {shorten(', '.join(others), 500)}" * bool(others)
        super().__init__(faults[first] + also)
        self.faults = faults


def runnable() -> QuerySet[Suite]:
    return Suite.objects.exclude(format=Suite.Format.RESULTS).order_by("-added_at")


def names() -> list[str]:
    """Of all that can be run, with the built-in suites that nobody has used yet."""
    return sorted({*BUILT_IN, *runnable().values_list("name", flat=True)})


def unused() -> list[str]:
    """The built-in suites that are not registered yet, since that takes seconds."""
    return [name for name in BUILT_IN if not runnable().filter(name=name).exists()]


def newest_versions() -> list[Suite]:
    newest = {suite.name: suite for suite in runnable().defer("files").reverse()}
    return [newest[name] for name in sorted(newest)]


def _built_in_folder(name: str) -> Path:
    return settings.STARTER_SUITE.with_name(name)


def _is_built_in(suite: Suite) -> bool:
    """A user may have registered a suite of their own as `advanced` before ours came."""
    if suite.name == STARTER or suite.name not in BUILT_IN:
        return suite.name == STARTER
    folder = Path(suite.folder)
    installed = folder.parts[-3:] == ("twentyfold", "suites", suite.name)
    return not suite.folder or installed or folder == _built_in_folder(suite.name)


def add(
    folder: Path,
    name: str = "",
    python: str = "",
    test_list: Path | None = None,
    clock: str = "",
    private: bool = False,
) -> Suite:
    """Read a suite, try it in a sandbox, and only then store it."""
    test_list = test_list and test_list.expanduser().resolve()
    loaded = load_suite(folder, python, test_list)
    slug = slugify(name or loaded.name)[:100]
    if not slug:
        raise InputError(f"{name or loaded.name!r} cannot name a suite; choose one with --name")
    earlier = runnable().filter(name=slug).first() or Suite(name=slug)
    if _is_built_in(earlier) and loaded.folder != _built_in_folder(slug):
        raise InputError(f"{slug} is the built-in suite's name; choose another with --name")
    if clock:
        require_option(FORMATS[loaded.format], SuiteOption.CLOCK)
    model = Suite(
        name=slug,
        python=python and find_interpreter(python),
        test_list=str(test_list or ""),
        clock=clock and _moment(clock),
        private=private,
    )
    return _register(loaded, model)


def _moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"{text!r} is not a time; write it as 2025-10-01T13:00:00Z") from None
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()


def find(given: str) -> Suite | None:
    """By its name or its folder. A path means its folder, though it may read like a name."""
    folder = Path(given).expanduser().resolve()
    in_folder = runnable().filter(folder=folder)
    if os.sep in given and folder.is_dir():
        return in_folder.first()
    named = runnable().filter(name=slugify(given)).first()
    return named or (Suite(name=given) if given in BUILT_IN else in_folder.first())


def _latest(name: str) -> Suite:
    if (latest := find(name)) is None:
        raise InputError(f"{unknown('suite', name, names())} (twentyfold suite add PATH adds one)")
    if Path(name, "suite.yaml").exists() and Path(name).resolve() != _folder(latest):
        log.warning("%s is the suite in %s. The one here is ./%s", name, _folder(latest), name)
    return latest


def current(name: str) -> Suite:
    """The version that a suite's folder holds now, registered if it is new. Else the last one."""
    folder = _folder(latest := _latest(name))
    if _only_stored(latest):
        return latest
    if latest.tree and native.manifest_of(folder).digest == latest.digest:
        _keep(latest, storage.pack(folder, latest.files, latest.needs))
    elif not latest.pk:
        # A built-in suite's first use, as in the demo. Reading its stored copy is enough.
        unread = SuiteSpec(name, native.FORMAT, "", folder, native.manifest_of(folder), {})
        return _register(unread, latest)
    elif (loaded := _read(latest)).manifest.digest != latest.digest:
        return _register(loaded, latest)
    material.store_texts(latest, files_of(latest))
    return latest


def as_it_is(name_or_folder: str, python: str = "") -> tuple[SuiteSpec, Suite]:
    """A suite's files, broken or not, and its latest registration, which for a folder is blank."""
    known = name_or_folder == STARTER or runnable().filter(name=name_or_folder).exists()
    if not known and Path(name_or_folder).expanduser().is_dir():
        return load_suite(Path(name_or_folder), python), Suite()
    latest = _latest(name_or_folder)
    return files_of(latest) if _only_stored(latest) else _read(latest), latest


def files_of(suite: Suite, reread: bool = False) -> SuiteSpec:
    """This version's tasks. Raises InputError, naming the files, if this machine lacks some.

    `reread` looks again at a folder that is not stored.
    """
    if suite.format == native.FORMAT:
        if not suite.tree:
            _keep(suite, storage.pack(_folder(suite), suite.files))
        return _unpacked(suite)
    loaded = _loaded.get(suite.name, (None, None))[1]
    if reread or loaded is None or loaded.manifest.digest != suite.digest:
        loaded = _read(suite)
    loaded.manifest.require_equal(suite.files)
    return loaded


def _only_stored(suite: Suite) -> bool:
    return bool(suite.tree) and not (_folder(suite) / "suite.yaml").exists()


def _folder(suite: Suite) -> Path:
    # A built-in suite moves with the installation.
    folder = _built_in_folder(suite.name) if _is_built_in(suite) else Path(suite.folder)
    return on_this_host.folders.get(suite.name, folder).expanduser().resolve()


def _python(suite: Suite) -> str:
    takes_python = suite.format in FORMATS and SuiteOption.PYTHON in FORMATS[suite.format].options
    return (on_this_host.python or suite.python) if takes_python else ""


def _read(suite: Suite) -> SuiteSpec:
    here, test_list = _folder(suite), Path(suite.test_list) if suite.test_list else None
    if test_list and test_list.is_relative_to(suite.folder):
        test_list = here / test_list.relative_to(suite.folder)
    loaded = load_suite(here, _python(suite), test_list)
    _loaded[suite.name] = None, loaded
    return loaded


def _unpacked(suite: Suite, blobs: dict[str, bytes] | None = None) -> SuiteSpec:
    folder, python = _folder(suite), _python(suite)
    paths = map(Sources.of(folder).path, suite.needs) if suite.needs else ()
    if missing := [os.path.relpath(each, folder) for each in paths if not each.exists()]:
        raise InputError(
            f"{suite} needs {', '.join(missing)} in {folder}. Installed packages, dotfiles and "
            "git-ignored files are not stored with a suite, so put them there, or give a worker "
            f"the folder that has them with --suite {suite.name}=PATH. "
            "If it can do without them, run twentyfold suite add again"
        )
    copy = storage.unpack(suite.tree, folder, blobs)
    read_for, loaded = _loaded.get(suite.name, (None, None))
    if loaded is None or read_for != (copy, python):
        loaded = copy.load(suite.files, python and find_interpreter(python))
        _loaded[suite.name] = (copy, python), loaded
    return loaded


def _keep(suite: Suite, packed: storage.PackedSuite) -> None:
    """A version stays the same when a README, or what is left out, comes or goes."""
    if (suite.tree, suite.needs) != (packed.tree, packed.needs):
        archive.store_shared(packed.blobs)
        suite.tree, suite.needs = packed.tree, packed.needs
        suite.save(update_fields=["tree", "needs"])


def _register(loaded: SuiteSpec, model: Suite) -> Suite:
    """It is the copy that is tried, so nothing is stored that works only in its own folder."""
    model.format, model.folder = loaded.format, str(loaded.folder)
    model.files, model.digest = loaded.manifest.files, loaded.manifest.digest
    model.tree, model.needs, blobs = "", [], {}
    if loaded.format == native.FORMAT:
        packed = storage.pack(loaded.folder, model.files)
        model.tree, model.needs, blobs = packed.tree, packed.needs, packed.blobs
        loaded = _unpacked(model, blobs)
    with trying(loaded, model.clock) as pool:
        model.offers = _list_offers(pool, blobs)
        # The project's tests draw every case of a built-in suite at both ends of its ranges.
        runs, drafts = _try_references(pool, at_the_ends=not _is_built_in(model))
        tasks = {k: pool.by_operation(v) for k, v in loaded.tasks.items() if k not in drafts}
    for name, fault in drafts.items():
        log.warning("The draft %s is left out: %s", name, fault)
    with transaction.atomic():
        archive.store_shared(blobs)
        return _store(replace(loaded, tasks=tasks), model, runs)


def _try_references(
    pool: SandboxPool, at_the_ends: bool
) -> tuple[dict[str, ReferenceRun], dict[str, str]]:
    """What each did, and why any draft's failed. Nobody has vouched for those, so they may."""
    format, tasks, runs, faults = FORMATS[pool.suite.format], pool.suite.tasks, {}, {}
    for name, task in tasks.items() if format.tries_references else ():
        try:
            if at_the_ends:
                format.try_out(pool, task)
            runs[name] = format.study(pool, task)
        except (InputError, SandboxError) as fault:
            faults[name] = str(fault)
    broken = {name: fault for name, fault in faults.items() if not tasks[name].gate_terms.unchecked}
    if broken:
        raise BrokenTasks(broken)
    if faults and not runs:
        raise InputError(next(iter(faults.values())))
    return runs, faults


def _list_offers(pool: SandboxPool, blobs: dict[str, bytes]) -> str:
    listed: dict[str, Offer] = {}
    tasks = sorted(pool.suite.tasks.values(), key=lambda task: task.gate_terms.unchecked)
    for task in (each for each in tasks if each.domain.name not in listed):
        sample = for_drawing(pool, task).sample(task.cases[0]) if task.cases else task
        with pool.open(sample) as sandbox:
            listed[task.domain.name] = Offer(tools=sandbox.tools, advice=sandbox.instructions)
    return archive.share(blobs, {name: offer.model_dump() for name, offer in listed.items()})


def offers(suite: Suite) -> dict[str, Offer]:
    """By domain. Starting the servers takes seconds, so it is done once for a version."""
    if not suite.offers:
        blobs: dict[str, bytes] = {}
        with trying(files_of(suite), suite.clock) as pool:
            suite.offers = _list_offers(pool, blobs)
        archive.store_shared(blobs)
        suite.save(update_fields=["offers"])
    stored = archive.read_shared([suite.offers])[suite.offers]
    return {domain: Offer.model_validate(each) for domain, each in stored.items()}


def tool_names(suite: Suite) -> set[str]:
    """The agent's, of every domain."""
    found = {tool.name for offer in offers(suite).values() for tool in offer.tools}
    # A server may bring a tool out only after a call, such as a login.
    for task in files_of(suite).tasks.values():
        if any(server.database for server in task.domain.servers):
            found |= {call.tool for call in task.reference or ()}
    return found


def _store(loaded: SuiteSpec, model: Suite, runs: dict[str, ReferenceRun]) -> Suite:
    """Register this version under the name and settings of `model`."""
    name, keys = model.name, ("folder", "python", "test_list", "clock", "tree", "needs", "offers")
    place = {key: getattr(model, key) for key in keys}
    if model.private:
        model.set_private(True)
    # What a check found under another clock or interpreter may no longer hold.
    same = Suite.objects.filter(name=name, digest=loaded.manifest.digest)
    outdated = same.exclude(clock=model.clock, python=model.python)
    Finding.objects.filter(task__suite__in=outdated).delete()
    outdated.update(checked_at=None, check_notes="")
    suite, created = Suite.objects.update_or_create(
        name=name,
        digest=loaded.manifest.digest,
        defaults={**place, "added_at": timezone.now()},
        create_defaults={
            **place,
            "format": loaded.format,
            "description": printable(loaded.description),
            "files": loaded.manifest.files,
            "task_count": len(loaded.tasks),
            "private": model.private or runnable().filter(name=name, private=True).exists(),
            "marked_public": name in BUILT_IN
            and model.folder == str(_built_in_folder(name).resolve()),
        },
    )
    if created:
        Task.objects.bulk_create(
            Task(
                suite=suite,
                name=task.id,
                domain=task.domain.name,
                request=printable(task.request),
                facts=printable(task.facts),
                reference=task.reference and [call.document() for call in task.reference],
                rubrics=[printable(rubric) for rubric in task.rubrics],
                cases=list(task.cases),
            )
            for task in loaded.tasks.values()
        )
    material.store_texts(suite, loaded)
    material.store_runs(suite, runs)
    if suite.private:
        suite.set_private(True)
    elif created:
        visibility.follow_tasks(suite)
    visibility.remember_public()
    suite.refresh_from_db(fields=["was_public"])
    return suite
