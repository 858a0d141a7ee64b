"""Which suites are marked public. Data is born unmarked, unless its tasks are public already."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from benchmark.models import Suite, Task
from benchmark.models.privacy import private_holders
from benchmark.suites.pairing import pair_tasks
from sandbox.formats.native.loader import manifest_of
from sandbox.suites.content import TaskPart


def all_public(tasks: Iterable[Task], name: str | None = None) -> bool:
    """Whether one public suite, of this name if one is given, has each of them with its content."""
    tasks = list(tasks)
    public = Suite.objects.filter(marked_public=True, private=False, task_count__gte=len(tasks))
    public = public.exclude(format=Suite.Format.RESULTS).defer("files").order_by("-added_at")
    for suite in public.filter(name=name) if name else public:
        pairing = pair_tasks(tasks, suite.tasks.only("suite", "name", "domain", "content"))
        if len(pairing.pairs) == len(tasks) and not pairing.by_name_only:
            return True
    return False


def follow_tasks(suite: Suite) -> None:
    """A new version follows the earlier ones, and an import any suite, if it shows no new task."""
    name = None if suite.format == Suite.Format.RESULTS else suite.name
    if not suite.private and not suite.marked_public and all_public(suite.tasks.all(), name):
        suite.marked_public = True
        suite.save(update_fields=["marked_public"])


def remember_public() -> None:
    """What was shown once stays known, in whichever suite its tasks turn up.

    Only tasks that vary are followed, since no other suite ranks a submitter's own endpoint.
    """
    Suite.objects.filter(marked_public=True, private=False).update(was_public=True)
    varied = Task.objects.exclude(cases=[]).exclude(suite__format=Suite.Format.RESULTS)
    if not (secret := list(varied.filter(suite__was_public=False).select_related("suite"))):
        return
    shown = {_essence(task) for task in varied.filter(suite__was_public=True)}
    # A built-in suite is public whether or not this installation has registered it.
    built_in = manifest_of(settings.STARTER_SUITE).files
    shipped = {digest for name, digest in built_in.items() if "/tasks/" in name}
    known = {task.suite_id for task in secret if _essence(task) in shown}
    known |= {task.suite_id for task in secret if not shipped.isdisjoint(task.suite.files.values())}
    Suite.objects.filter(pk__in=known).update(was_public=True)


def _essence(task: Task) -> tuple[str, str]:
    return task.content.get(TaskPart.REQUEST), task.content.get(TaskPart.CHANGE)


class Marked(NamedTuple):
    name: str
    public: bool
    # The hidden suites whose records a replay gave to some version, which so stays hidden too.
    held_back_by: list[str]
    # The names of imports that hold its tasks.
    followed: list[str]
    left_private: list[str]

    def sentences(self) -> Iterator[str]:
        if names := ", ".join(self.held_back_by):
            yield f"{self.name} stays hidden wherever a replay gave it the records of {names}."
            yield f"Those show only once you mark {names} public, and then {self.name} again."
            return
        yield f"Every version of {self.name} is now {'public' if self.public else 'private'}."
        if self.followed:
            yield f"So are the imports that hold its tasks: {', '.join(self.followed)}."
        if self.left_private:
            names = ", ".join(self.left_private)
            yield f"These imports hold its tasks, and stay private until you mark each: {names}."


@transaction.atomic
def mark(suite: Suite, public: bool) -> Marked:
    """Every version."""
    others = Suite.objects.filter(format=Suite.Format.RESULTS).exclude(name=suite.name)
    following = others.filter(Q(private=False, marked_public=True) if public else Q(private=True))
    before = set(following.values_list("pk", flat=True))
    suite.set_private(not public)
    if public:
        for imported in others.filter(private=False, marked_public=False):
            follow_tasks(imported)
        Suite.follow_replays()
        remember_public()
    followed = set(following.exclude(pk__in=before).values_list("name", flat=True))
    left, held_back_by = set(), set()
    if public:
        replayed = others.filter(boards__campaigns__verifications__suite__name=suite.name)
        left = set(replayed.filter(private=True).values_list("name", flat=True))
        left.update(private_holders(Suite.objects.defer("files"), suite.name))
        sources = Suite.objects.filter(
            verifications__gave_states=True, verifications__campaign__board__suite__name=suite.name
        )
        held_back_by = {each.name for each in sources.defer("files") if each.hidden}
    return Marked(suite.name, public, sorted(held_back_by), sorted(followed), sorted(left))


def how_to_show(suites: Iterable[Suite]) -> list[str]:
    """A line for each name that is hidden only because nobody has marked it."""
    return [
        f"The site shows the scores on {name}, and these tasks only to reviewers. "
        f"To show them to everyone: twentyfold suite mark {name} public"
        for name in sorted({each.name for each in suites if each.hidden and not each.private})
    ]
