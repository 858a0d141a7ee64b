"""Checks and packs a file's trials into a temporary file, before the database is touched."""

import itertools
import math
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, NamedTuple

from benchmark.imports.records import MAX_TASKS, ROLES, ImportedTrial, RunDescription, TaskNote
from benchmark.imports.upload import MB, FileError
from benchmark.models import Tally
from benchmark.models.conditions import MAX_TRIALS
from benchmark.models.privacy import ABSENT_TASK
from benchmark.scoring.wording import counted
from benchmark.trials import archive
from benchmark.trials.harm import TrialHarm, counted_harm
from benchmark.trials.verdicts import failure_summary
from sandbox.formats.examination import harm_of
from sandbox.grading.harm import Harm
from sandbox.providers.pricing import Rates
from sandbox.suites.content import MAX_PART, of_request
from sandbox.suites.lineup import Lineup, case_of
from sandbox.text import printable, shorten

MAX_CAMPAIGN_TRIALS = 250_000
MAX_TASK_NAME = 300
_BATCH_TRIALS, _BATCH_BYTES = 500, 8 * MB


@dataclass(frozen=True)
class Spooled:
    task: str
    number: int
    outcome: str
    our_error: bool
    reason: str
    costs: dict[str, float | None]
    failure: dict[str, Any] | None
    harm: TrialHarm
    packed: archive.Packed | None
    variant: dict[str, Any] | None


@dataclass(frozen=True)
class Grid:
    """Every trial that the campaign should have."""

    tasks: list[TaskNote]
    first_trial: int
    trials: int
    marks: dict[str, str]
    costs: dict[str, float | None]
    # Each task's only trial becomes the first, whatever its number in the file.
    renumbered: bool
    # Of the tasks that vary.
    lineups: dict[str, Lineup]


class _Placed(NamedTuple):
    line: int
    number: int
    place: int | None
    case: str


class Spool:
    def __init__(self, file: IO[bytes], rates: Rates | None, trusted: bool) -> None:
        """Every error in a file that is not `trusted` is its agent's, whatever the file says."""
        self._file, self._rates, self._trusted = file, rates, trusted
        self._tasks: dict[str, TaskNote] = {}
        # The line and the mark of each task and trial.
        self._seen: dict[tuple[str, int], tuple[int, str]] = {}
        self._drawn: dict[str, list[_Placed]] = {}
        self._shared: set[str] = set()
        self._packer = archive.Packer()
        self._costs: dict[str, list[float | None]] = {role: [] for role in ROLES}

    @property
    def unpriced(self) -> int:
        return self._costs["agent"].count(None)

    def __len__(self) -> int:
        return len(self._costs["agent"])

    def add(self, result: ImportedTrial) -> None:
        line, number = result.line, result.number
        task = self._note(line, result.task)
        if not 0 <= number <= MAX_TRIALS:
            raise FileError(line, f"a trial's number should be from 0 to {MAX_TRIALS:,}")
        if earlier := self._seen.get((task, number)):
            place = f"also on line {earlier[0]}" if earlier[0] else "in two of its files"
            raise FileError(line, f"task {task} trial {number} is {place}; keep one of the two")
        ours = self._trusted and result.our_error and result.outcome == "error"
        mark = Tally.OUR_ERROR if ours else Tally.MARKS[result.outcome or ""]
        self._seen[task, number] = line, mark
        _check_size(line, len(self._tasks), len(self._seen))
        if result.variant or result.place is not None:
            case = result.variant.case if result.variant else ""
            self._drawn.setdefault(task, []).append(_Placed(line, number, result.place, case))
        if not result.outcome:
            return
        costs = {role: result.costs.get(role) for role in ROLES} | {"agent": self._cost(result)}
        for role, cost in costs.items():
            self._costs[role].append(cost)
        packed = self._packer.pack(result.evidence, task) if result.evidence else None
        if packed:
            new = {key: data for key, data in packed.shared.items() if key not in self._shared}
            self._shared.update(new)
            packed = replace(packed, shared=new)
        failure = failure_summary(result.evidence) if result.outcome == "fail" else None
        reason = printable(shorten(result.reason, 4000))
        variant = result.variant.model_dump(mode="json") if result.variant else None
        harm = counted_harm(result.outcome, ours, result.evidence, self._believed(result))
        spooled = Spooled(
            task, number, result.outcome, ours, reason, costs, failure, harm, packed, variant
        )
        pickle.dump(spooled, self._file)

    def _believed(self, result: ImportedTrial) -> Harm | None:
        """A file that is not trusted cannot state less harm than its own evidence shows."""
        if self._trusted or not (result.harm and result.evidence):
            return result.harm
        shown = harm_of(result.evidence)
        return shown if shown.kind.harmful and shown.order > result.harm.order else result.harm

    def _cost(self, result: ImportedTrial) -> float | None:
        """Rates that a person gave come before the file's own cost, and a list price after it."""
        own = result.costs.get("agent")
        if self._rates and result.usage is not None and (own is None or self._rates.declared):
            return math.fsum(map(self._rates.cost, result.usage))
        return own

    def _note(self, line: int | None, task: TaskNote) -> str:
        name = printable(task.name.strip())
        if not 0 < len(name) <= MAX_TASK_NAME:
            raise FileError(line, f"a task needs a name of 1 to {MAX_TASK_NAME} characters")
        known = self._tasks.get(name, TaskNote(name))
        domain = printable(shorten(task.domain.strip(), 100))
        if domain and known.domain and domain != known.domain:
            raise FileError(
                line,
                f"task {name} is in the domain {domain} here and in {known.domain} above; "
                "give each task a name of its own",
            )
        request = known.request or printable(shorten(task.request, MAX_PART))
        cases = known.cases or task.cases
        # A varied task is known by its template, and its request is only a sample.
        worded = {} if known.request or cases else of_request(task.request)
        content = task.content | worded | known.content
        self._tasks[name] = TaskNote(
            name, known.domain or domain, request, known.retired or task.retired, content, cases
        )
        return name

    def grid(self, declared: RunDescription, trials: int | None) -> Grid:
        if not self:
            raise FileError(None, "there are no trials in it")
        if trials and trials < (declared.trials or 0):
            raise FileError(
                None,
                f"it declares {counted(declared.trials or 0, 'trial')} a task; leave out --trials",
            )
        numbers = {number for _, number in self._seen}
        one_each = len(self._seen) == len(self._tasks) > 1
        if renumbered := declared.may_number_rows and one_each and not trials and numbers != {0}:
            self._seen = {(task, 0): seen for (task, _), seen in self._seen.items()}
            numbers = {0}
        first = min(*numbers, 1) if declared.first_trial is None else declared.first_trial
        trials = trials or declared.trials or min(max(numbers) - first + 1, MAX_TRIALS)
        span = range(first, first + trials)
        for (_, number), (line, _) in self._seen.items():
            if number not in span:
                allowed = f"{counted(trials, 'trial')} {first} to {span[-1]}"
                raise FileError(line, f"trial {number} is outside the {allowed}")
        for task in declared.tasks:
            self._note(None, task)
        # Where only their number is known, that is enough to keep the campaign incomplete.
        stand_ins = (TaskNote(f"{ABSENT_TASK}{number})") for number in itertools.count(1))
        if (retired := sum(task.retired for task in self._tasks.values())) == len(self._tasks):
            raise FileError(None, "every task in it is retired")
        while len(self._tasks) - retired < declared.task_count:
            self._note(None, next(stand_ins))
        _check_size(None, len(self._tasks), len(self._tasks) * trials)
        absent = 0, Tally.MARKS[""]
        marks = {
            task: "".join(self._seen.get((task, number), absent)[1] for number in span)
            for task in self._tasks
        }
        costs = {
            role: _total([*spent, declared.other_costs.get(role, 0)])
            for role, spent in self._costs.items()
        }
        lineups = {
            name: _lineup(self._drawn.get(name, []), task.cases, span, declared.earlier_trials)
            for name, task in self._tasks.items()
            if task.cases or name in self._drawn
        }
        return Grid(list(self._tasks.values()), first, trials, marks, costs, renumbered, lineups)

    def batches(self) -> Iterator[list[Spooled]]:
        self._file.seek(0)
        batch, start = [], 0
        for _ in range(len(self)):
            batch.append(pickle.load(self._file))
            if len(batch) == _BATCH_TRIALS or self._file.tell() - start > _BATCH_BYTES:
                yield batch
                batch, start = [], self._file.tell()
        yield batch


def _lineup(trials: list[_Placed], cases: Sequence[str], numbers: range, earlier: int) -> Lineup:
    """Trials that the file lacks, or gives no place, fill the free places by number."""
    placed: dict[int, int] = {}
    for each in trials:
        if each.place is None:
            continue
        if each.place not in numbers or placed.setdefault(each.place, each.number) != each.number:
            raise FileError(
                each.line,
                f"place {each.place} should be from {numbers[0]} to {numbers[-1]}, "
                "and that of no other trial of its task",
            )
    rest = iter(sorted(set(numbers) - set(placed.values())))
    positions = [(placed[at] if at in placed else next(rest)) - numbers.start for at in numbers]
    given = {each.number - numbers.start: each.case for each in trials}
    due = {at: case_of(cases, earlier + at + 1) for at in positions if cases}
    return [(at, given.get(at) or due.get(at, "")) for at in positions]


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else math.fsum(cost or 0 for cost in costs)


def _check_size(line: int | None, tasks: int, trials: int) -> None:
    if tasks > MAX_TASKS or trials > MAX_CAMPAIGN_TRIALS:
        raise FileError(
            line, f"a campaign is limited to {MAX_TASKS:,} tasks and {MAX_CAMPAIGN_TRIALS:,} trials"
        )
