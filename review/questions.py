"""The questions that a trial raises. Equal questions have equal keys."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from benchmark.models import Suite, Task, Trial, TrialCheck
from benchmark.suites import material
from review.generated_ids import without_generated_ids
from review.models import Item, ItemKind
from sandbox.grading.diff import Difference
from sandbox.grading.evidence import Evidence, RubricQuestion
from sandbox.grading.rules import TableRules
from sandbox.text import canonical, is_prose, leaves


@dataclass(frozen=True)
class Subject:
    kind: ItemKind
    key: str
    task: Task
    question: RubricQuestion | None = None
    # Every key that the question can have, from the one that fewest trials share.
    spellings: tuple[str, ...] = ()


def _key(kind: ItemKind, task: Task, *parts: Any) -> str:
    digest = hashlib.sha256(canonical([kind, task.suite.name, task.suite.digest, parts]).encode())
    return digest.hexdigest()[:32]


def _subject(kind: ItemKind, trial: Trial, *parts: Any) -> Subject:
    return Subject(kind, _key(kind, trial.task, *parts), trial.task)


def _shared(
    kind: ItemKind, task: Task, keys: list[str], question: RubricQuestion | None
) -> Subject:
    """By its last key, unless it has been disputed or ruled on by an earlier one."""
    *earlier, key = spellings = tuple(dict.fromkeys(keys))
    if earlier:
        begun = Item.objects.filter(Q(disputed=True) | ~Q(ruling=None), key__in=earlier)
        key = min(begun.values_list("key", flat=True), key=earlier.index, default=key)
    return Subject(kind, key, task, question, spellings)


def home_of(trial: Trial) -> Task:
    """Its task. For an import, that of the suite whose replay has confirmed the trial."""
    if trial.task.suite.format != Suite.Format.RESULTS:
        return trial.task
    checks = TrialCheck.objects.filter(
        trial=trial, result=TrialCheck.Result.AGREE, task__retired_in=None
    )
    check = checks.select_related("task__suite").defer("task__suite__files").first()
    return (check and check.task) or trial.task


def of_rubric(trial: Trial, question: RubricQuestion) -> Subject:
    kind, home = ItemKind.RUBRIC, home_of(trial)
    keys = [_key(kind, task, question.rubric, question.text) for task in (trial.task, home)]
    return _shared(kind, home, keys, question)


def of_whole_trial(trial: Trial) -> Subject:
    """A trial that was made good is another conversation."""
    return _subject(ItemKind.TRIAL, trial, trial.pk, *filter(None, [trial.made_good]))


def of_fault(trial: Trial) -> Subject:
    """Of this one error. A ruling that reached others would let an agent ask for a new draw."""
    return _subject(ItemKind.FAULT, trial, trial.pk, trial.made_good)


def of_user(trial: Trial) -> Subject:
    return _subject(ItemKind.USER, trial, trial.pk, trial.made_good)


def of_state(trial: Trial, evidence: Evidence) -> Subject | None:
    """None without a diff: a ruling on "no difference" would reach every passing trial."""
    if not evidence.differences or evidence.trace.ending.breakdown:
        return None
    drawn: list[Any] = [trial.pk] if trial.task.cases else []
    if variant := evidence.variant:
        # A refund that is acceptable on day 31 may not be on day 90, though the diff is the same.
        drawn = [variant.case, variant.values, variant.wording]

    def key(task: Task, differences: Iterable[Difference]) -> str:
        lines = (_essence(d, evidence.rules.get(d.table, TableRules())) for d in differences)
        return _key(ItemKind.STATE, task, task.name, sorted(lines), *drawn)

    home, alike = home_of(trial), without_generated_ids(evidence)
    keys = [key(trial.task, evidence.differences), key(trial.task, alike), key(home, alike)]
    return _shared(ItemKind.STATE, home, keys, None)


def _essence(difference: Difference, rule: TableRules) -> str:
    """A difference without the free text that grading ignores."""
    actual = difference.actual
    if difference.field is None and isinstance(actual, dict):
        actual = rule.without_free_text(actual)
    parts = [difference.kind, difference.table, difference.key, difference.field, actual]
    if difference.check or difference.alternative:
        # Only then, so that the keys of stored rulings stay as they are.
        parts += [difference.check, difference.alternative]
    return canonical(parts)


def of_copy(trial: Trial, evidence: Evidence) -> Subject | None:
    """If a submitted agent made the reference's calls word for word, prose included."""
    if trial.campaign.owner_id is None:
        return None
    reference = material.reference_of(trial.task, evidence) or ()
    if not any(is_prose(value) for call in reference for _, value in leaves(call.parsed())):
        return None
    calls = (step.answers for step in evidence.trace.results if step.answers)
    made = iter([(call.name, _given(call.parsed())) for call in calls])
    # In order, though other calls may lie between.
    if all((call.name, _given(call.parsed())) in made for call in reference):
        return _subject(ItemKind.COPY, trial, trial.campaign_id, trial.task.name)
    return None


def _given(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _given(each) for name, each in value.items() if each is not None}
    return value
