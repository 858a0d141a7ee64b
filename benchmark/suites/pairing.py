"""Finds the same task among those of two suite versions or imports. Its name is only a label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from benchmark.models import Campaign, Import, Suite, Task
from sandbox.suites.content import TaskPart, compared_parts, differing_parts
from sandbox.text import shorten

Pair = tuple[Task, Task]


@dataclass(frozen=True)
class PartEdit:
    part: TaskPart
    old: str
    new: str

    def __str__(self) -> str:
        """The first place where they differ."""
        old, new = _first_difference(self.old, self.new)
        return f"{self.part.label}: {old or 'nothing'} → {new or 'nothing'}"

    def document(self) -> dict[str, Any]:
        return {"part": self.part.value, "old": self.old, "new": self.new}


@dataclass(frozen=True)
class TaskEdit:
    baseline: Task
    candidate: Task
    changes: tuple[PartEdit, ...]


@dataclass(frozen=True)
class TaskPairing:
    # (baseline, candidate), in the baseline's order. No part that both know differs.
    pairs: list[Pair]
    edited: list[TaskEdit]
    # The baseline's and the candidate's tasks that are in neither list.
    missing: list[Task]
    added: list[Task]
    # Those of `pairs` of which nothing could be compared.
    by_name_only: list[Pair]
    # What could not be compared of some of the other pairs.
    uncompared: list[TaskPart]

    @property
    def caveats(self) -> list[str]:
        """They name no task, so anyone may read them."""
        said = []
        if self.by_name_only:
            share = f"{len(self.by_name_only):,} of {len(self.pairs):,}"
            said.append(f"Tasks paired by name only, since a file holds no task texts: {share}.")
        if self.uncompared:
            parts = ", ".join(part.label for part in self.uncompared)
            said.append(f"One side lacks parts of its tasks, so these were not compared: {parts}.")
        return said


def tasks_of(campaign: Campaign) -> list[Task]:
    """Retired ones too."""
    return [as_known_to(campaign, task) for task in Task.objects.filter(tallies__campaign=campaign)]


def as_known_to(campaign: Campaign, task: Task) -> Task:
    """Imports share tasks, and each knows only what its own file said. This changes `task`."""
    if isinstance(campaign.origin, Import):
        given = campaign.origin.given_parts
        task.content = {part: text for part, text in task.content.items() if part in given}
        task.gate_terms = campaign.origin.gate_terms.get(task.name, {})
    return task


def pair_tasks(baseline: Iterable[Task], candidate: Iterable[Task]) -> TaskPairing:
    ours, theirs = list(baseline), list(candidate)
    namesakes = list(_namesakes(ours, theirs))
    partner: dict[Task, Task] = {}
    taken: set[Task] = set()

    def join(offers: Iterable[Pair]) -> list[Pair]:
        made = []
        for old, new in offers:
            if old not in partner and new not in taken:
                partner[old] = new
                taken.add(new)
                made.append((old, new))
        return made

    equal = dict(join(pair for pair in namesakes if not _edits(*pair)))
    equal |= join(_renamed(ours, theirs, partner, taken))
    edited = join(pair for pair in namesakes if not _share_only_a_number(*pair))
    pairs = [(old, equal[old]) for old in ours if old in equal]
    known = _compared(pairs)
    lacking = {part for parts in known.values() if parts for part in TaskPart if part not in parts}
    return TaskPairing(
        pairs,
        [TaskEdit(old, new, _edits(old, new)) for old, new in edited],
        missing=[task for task in ours if task not in partner],
        added=[task for task in theirs if task not in taken],
        by_name_only=[pair for pair, parts in known.items() if not parts],
        uncompared=[
            part for part in TaskPart if part in lacking and part is not TaskPart.REFERENCE
        ],
    )


def _edits(old: Task, new: Task) -> tuple[PartEdit, ...]:
    parts = differing_parts(old.content, new.content)
    return tuple(PartEdit(part, old.content[part], new.content[part]) for part in parts)


def _compared(pairs: list[Pair]) -> dict[Pair, list[TaskPart]]:
    """A task of a registered suite is itself, however little of it is stored."""
    suites = Suite.objects.filter(pk__in={old.suite_id for old, new in pairs if old == new})
    registered = set(suites.exclude(format=Suite.Format.RESULTS).values_list("pk", flat=True))
    return {
        (old, new): compared_parts(old.content, new.content)
        for old, new in pairs
        if not (old == new and old.suite_id in registered)
    }


def _short_name(task: Task) -> str:
    return task.name.removeprefix(f"{task.domain}/")


def _namesakes(ours: list[Task], theirs: list[Task]) -> Iterator[Pair]:
    """A file may name the domain apart from the task, or not at all."""
    by_name, by_short_name = {task.name: task for task in theirs}, defaultdict(list)
    for task in theirs:
        by_short_name[_short_name(task)].append(task)
    short_names = Counter(map(_short_name, ours))
    for old in ours:
        short = _short_name(old)
        alone = short_names[short] == len(by_short_name[short]) == 1
        # Such a name says where it belongs, whatever a file calls the domain.
        whole = "/" in old.name or ":" in old.name
        if (new := by_name.get(old.name)) and (whole or not _placed(old, new)):
            yield old, new
        for new in by_short_name[short]:
            if old.domain == new.domain if _placed(old, new) else alone:
                yield old, new


def _placed(old: Task, new: Task) -> bool:
    return bool(old.domain and new.domain)


def _share_only_a_number(old: Task, new: Task) -> bool:
    """Many suites number their tasks."""
    unlike = TaskPart.REQUEST in differing_parts(old.content, new.content)
    return unlike and _short_name(old).isdigit() and not _placed(old, new)


def _renamed(
    ours: list[Task], theirs: list[Task], paired: dict[Task, Task], taken: set[Task]
) -> Iterator[Pair]:
    """Where tasks share a request, only what grades them can tell which is which."""
    requests = Counter(task.content.get(TaskPart.REQUEST) for task in ours)
    by_request = defaultdict(list)
    for task in theirs:
        by_request[task.content.get(TaskPart.REQUEST)].append(task)
    for old in ours:
        if old in paired or not (request := old.content.get(TaskPart.REQUEST)):
            continue
        alone = requests[request] == len(by_request[request]) == 1
        if not alone and not {TaskPart.CHECKS, TaskPart.CHANGE} & old.content.keys():
            continue
        for new in (each for each in by_request[request] if each not in taken):
            graded = {TaskPart.CHECKS, TaskPart.CHANGE} & old.content.keys() & new.content.keys()
            if (alone or graded) and not differing_parts(old.content, new.content):
                yield old, new
                break


def _first_difference(old: str, new: str) -> tuple[str, str]:
    sides = old.split("\n"), new.split("\n")
    old, new = (next((x for x in a if x not in b), "") for a, b in (sides, sides[::-1]))
    if not (old or new):
        old, new = (" ".join(side) for side in sides)
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    start = max((min(len(old), len(new)) if same is None else same) - 100, 0)
    cut = "…" if start else ""
    return shorten(cut + old[start:], 200), shorten(cut + new[start:], 200)
