"""The suite that imported results belong to. Call these inside a transaction.

Files with the same tasks share a suite, so that they share a board. Tasks are the same if their
names are, and no part of their content differs; a file with no texts fits any. The first file to be
public gives the suite its name and its task texts. Until then an upload keeps its own in its
campaign, and a suite that several labs wait on shows those of none.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import astuple

from django.conf import settings
from django.db.models import F, Q

from benchmark.imports.readers import tau2
from benchmark.imports.records import TaskNote
from benchmark.models import Board, Campaign, Import, Suite, Task
from benchmark.models.privacy import private_origin
from benchmark.runs.naming import slug_of
from benchmark.suites import visibility
from sandbox.suites.content import TaskPart, of_request
from sandbox.text import canonical

_UNNAMED = "uploaded"
# The revision that leaves out the tasks which a file marks as retired.
_RETIRED_IN = 2
_OWN_DIGITS = 32
_DESCRIPTION = ("domain", "request", "content", "cases", "rubrics")


def suite_for(tasks: list[TaskNote], name: str, declared: str, owner: int | None) -> Suite:
    """The suite of exactly these tasks, locked. `declared` is the file's own name for it."""
    private = _is_private(tasks, name, slug_of(declared))
    names: list[object] = [*sorted(task.name for task in tasks)]
    if retired := sorted(task.name for task in tasks if task.retired):
        names.append({"retired": retired})
    # Private results never join a public suite, and may need a place beside it.
    digest, apart = _digest(names), _digest([*names, {"private": True}])
    suites = Suite.objects.select_for_update().filter(format=Suite.Format.RESULTS)
    # The digests of all suites with these names end alike.
    alike = Q(digest__endswith=digest[_OWN_DIGITS:]) | Q(digest=apart)
    known, given = list(suites.filter(alike).order_by("private", "id")), _fingerprints(tasks)
    fitting = [each for each in known if (each.private or not private) and _fits(each, given)]
    fitting = [each for each in fitting if not _would_disclose(each, tasks)]
    if (suite := _by_domains(fitting, tasks)) is None:
        own = _digest([*names, given, private])[:_OWN_DIGITS] + digest[_OWN_DIGITS:]
        suite, new = suites.get_or_create(
            name=name,
            digest=own if known else digest,
            defaults={
                "format": Suite.Format.RESULTS,
                "task_count": len(tasks),
                "private": private,
                "files": given,
                "revision": _RETIRED_IN if retired else 1,
            },
        )
        if new:
            Task.objects.bulk_create(_task(suite, note) for note in tasks)
            visibility.follow_tasks(suite)
    elif not _is_settled(suite):
        others = Campaign.objects.filter(board__suite=suite).exclude(owner=owner)
        if owner and others.exists():
            name, tasks = _UNNAMED, [TaskNote(task.name) for task in tasks]
        _remember(suite, given)
        _describe(suite, name, tasks)
    elif owner is None:
        _remember(suite, given)
        plain = suite.name == tau2.FORMAT_NAME and not suite.tasks.exclude(domain="").exists()
        if plain and name.startswith(f"{suite.name}-"):
            _name_domain(suite, name)
        _fill_blanks(suite, tasks)
    return suite


def held_back(name: str, tasks: list[TaskNote]) -> dict[str, object]:
    """What an upload says of its suite, to keep until `before_publishing`."""
    return {"suite": name, "tasks": [astuple(task) for task in tasks]}


def before_publishing(campaign: Campaign) -> None:
    """If this upload is the first of its suite to be public, it describes the suite."""
    suite = Suite.objects.get(boards__campaigns=campaign)
    if suite.format != Suite.Format.RESULTS:
        return
    if not (own := Import.objects.get(pk=campaign.pk).held_back):
        return
    Import.objects.filter(pk=campaign.pk).update(held_back=None)
    tasks = [TaskNote(*each) for each in own["tasks"]]
    if not _is_settled(suite):
        _describe(suite, own["suite"], tasks)
    if _is_private(tasks, own["suite"]):
        Suite.objects.filter(pk=suite.pk).update(private=True)
    campaign.refresh_from_db(fields=["board"])


def _digest(names: list[object]) -> str:
    return hashlib.sha256(canonical(names).encode()).hexdigest()


def _fingerprints(tasks: Iterable[TaskNote]) -> dict[str, str]:
    """Of each part that is given. A suite keeps these in `files`, even while it shows none."""
    found = {}
    for task in tasks:
        if request := task.request or task.content.get(TaskPart.REQUEST):
            found[task.name] = _digest([*request.split()])[:16]
        for part in task.content.keys() - {TaskPart.REQUEST}:
            found[canonical([task.name, part])] = _digest([task.content[part]])[:16]
    return found


def _fits(suite: Suite, given: dict[str, str]) -> bool:
    return all(suite.files.get(name, each) == each for name, each in given.items())


def _would_disclose(suite: Suite, tasks: list[TaskNote]) -> bool:
    """That a list of names is public says nothing about the texts of a later file."""
    if not settings.PRODUCTION or suite.hidden:
        return False
    return bool({task.name for task in tasks if task.request} - suite.files.keys())


def _remember(suite: Suite, given: dict[str, str]) -> None:
    suite.files = given | suite.files
    suite.save(update_fields=["files"])


def _by_domains(suites: list[Suite], tasks: list[TaskNote]) -> Suite | None:
    """Where the texts leave a choice, the first with the same domains."""
    domains = {each.domain for each in tasks}
    same = (s for s in suites if set(s.tasks.values_list("domain", flat=True)) == domains)
    return next(same, suites[0]) if len(suites) > 1 else next(iter(suites), None)


def _task(suite: Suite, note: TaskNote) -> Task:
    described = {name: getattr(note, name) for name in ("name", *_DESCRIPTION)}
    return Task(suite=suite, retired_in=_RETIRED_IN if note.retired else None, **described)


def _is_private(tasks: list[TaskNote], *names: str) -> bool:
    requests = {task.name: task.request for task in tasks}
    return private_origin(Suite.objects.all(), names, requests) is not None


def _is_settled(suite: Suite) -> bool:
    return Campaign.objects.filter(Q(public=True) | Q(owner=None), board__suite=suite).exists()


def _describe(suite: Suite, name: str, notes: list[TaskNote]) -> None:
    suite.name = name
    suite.save(update_fields=["name"])
    # None of these is public, so no link to them breaks.
    for board in suite.boards.all():
        names = Board.names(suite, board.source, board.conditions)
        Board.objects.filter(pk=board.pk).update(**names)
    tasks = {task.name: task for task in suite.tasks.all()}
    if any(tasks[note.name].domain != note.domain for note in notes):
        _outdate_scores(suite)
    for note in notes:
        task = tasks[note.name]
        task.domain, task.request, task.cases = note.domain, note.request, note.cases
        task.content, task.rubrics = of_request(note.request) | note.content, note.rubrics
    Task.objects.bulk_update(tasks.values(), _DESCRIPTION, batch_size=200)


def _fill_blanks(suite: Suite, notes: list[TaskNote]) -> None:
    """The operator's later imports fill in what earlier ones left blank, and nothing else."""
    tasks = {task.name: task for task in suite.tasks.all()}
    if any(note.domain and not tasks[note.name].domain for note in notes):
        _outdate_scores(suite)
    for note in notes:
        task = tasks[note.name]
        if (note.domain and not task.domain) or note.content.keys() - task.content.keys():
            task.domain, task.request = task.domain or note.domain, task.request or note.request
            task.content, task.cases = note.content | task.content, task.cases or note.cases
            task.rubrics = task.rubrics or note.rubrics
            task.save(update_fields=_DESCRIPTION)


def _name_domain(suite: Suite, name: str) -> None:
    """Its first file named none. Its boards may be public, so they keep their addresses."""
    suite.name = name
    suite.save(update_fields=["name"])
    for board in suite.boards.all():
        fingerprint = Board.names(suite, board.source, board.conditions)["fingerprint"]
        Board.objects.filter(pk=board.pk).update(fingerprint=fingerprint)


def _outdate_scores(suite: Suite) -> None:
    """They are kept by domain."""
    Campaign.objects.filter(board__suite=suite, revision__gt=0).update(revision=F("revision") + 1)
