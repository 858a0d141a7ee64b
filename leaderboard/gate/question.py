"""Reads what a gate is asked about: the candidate's trials, paired with the baseline's."""

from dataclasses import dataclass, replace

from benchmark.models import Campaign, Task
from benchmark.models.condition_changes import ConditionChange, condition_changes
from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.paired import PairedTask, match
from benchmark.suites.pairing import TaskEdit, TaskPairing, tasks_of
from leaderboard.gate.checks import CheckKind, GateCheck, Requirements
from leaderboard.gate.family import Family
from leaderboard.gate.weighing import Gate
from sandbox.errors import InputError
from sandbox.suites.content import TaskPart
from sandbox.suites.gate_terms import GateTerms


@dataclass(frozen=True)
class Thresholds(Requirements):
    baseline: Campaign | None = None


class BadThreshold(InputError):
    """Names the field of `Thresholds` that is to be corrected."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Against:
    family: Family
    pairs: list[PairedTask]
    # The baseline's unchecked tasks are neither missing nor edited.
    pairing: TaskPairing
    # Those that keep the two from being compared.
    conditions: list[ConditionChange]
    # The candidate's tasks whose terms are laxer than in the baseline, with the terms of both.
    eased: dict[Task, tuple[GateTerms, GateTerms]]
    # Edits that nobody made and nobody has accepted: the same calls now leave other records.
    drifted: list[TaskEdit]

    @property
    def baseline(self) -> str:
        return self.family.root.slug

    @property
    def edited(self) -> list[Task]:
        """By someone. One that has only drifted is broken instead."""
        made = (each.candidate for each in self.pairing.edited if each not in self.drifted)
        return list(dict.fromkeys([*made, *self.eased]))

    @property
    def changed(self) -> set[int]:
        """The ids of the candidate's tasks that the baseline does not have as they are."""
        drifted = (each.candidate for each in self.drifted)
        return {task.pk for task in (*self.edited, *drifted, *self.pairing.added)}


@dataclass(frozen=True)
class Question:
    candidate: Family
    gate: Gate
    against: Against | None


def ask(campaign: Campaign, wanted: Thresholds) -> Question:
    candidate = Family.of(campaign)
    _require_a_question(candidate, wanted)
    terms = {task.pk: _terms(task) for task in tasks_of(candidate.root) if task.gate_terms}
    # Leaving their failures out would flatter it.
    apart = GateCheck(CheckKind.ONE_JUDGE, GateAnswer.UNSURE, value=len(candidate.judged_apart))
    given, extensions = [apart] * bool(apart.value), set(candidate.extensions)
    gate = Gate([], candidate.n, wanted, sizes=candidate.sizes)
    gate = replace(gate, retests=candidate.retests, retests_harm=candidate.retests_harm)
    against = _against(Family.of(wanted.baseline), candidate, wanted) if wanted.baseline else None
    if against:
        # What extended the baseline before there was a candidate was no look at this gate.
        extensions |= {each for each in against.family.extensions if each.pk > candidate.root.pk}
        if not wanted.accept_task_changes:
            terms |= {task.pk: earlier for task, (earlier, _) in against.eased.items()}
        given += _given(against, wanted)
        baseline = {new.task_id: old for old, new in against.pairs}
        gate = replace(gate, baseline=baseline, baseline_n=against.family.n)
    unchecked = {pk for pk, each in terms.items() if each.unchecked}
    tasks = [task for task in candidate.tasks if task.task_id not in unchecked]
    gate = replace(gate, tasks=tasks, terms=terms, given=given, look=1 + len(extensions))
    if candidate.tasks and not gate.counted:
        raise InputError(
            "every task is unchecked or known to fail, so none counts in a gate; "
            "read a draft, and remove its `unchecked: true` to accept it"
        )
    return Question(candidate, gate, against)


def _terms(task: Task) -> GateTerms:
    return GateTerms.model_validate(task.gate_terms)


def _require_a_question(candidate: Family, thresholds: Thresholds) -> None:
    slug, n, baseline = candidate.root.slug, candidate.n, thresholds.baseline
    for campaign in filter(None, (candidate.root, baseline)):
        campaign.origin.require_trials("to support a bound")
    if thresholds.margin is not None and not baseline:
        raise BadThreshold("margin", "a margin is the drop to rule out, so name a baseline too")
    if thresholds.accept_task_changes and not baseline:
        raise BadThreshold(
            "accept_task_changes", "tasks can change only from a baseline, so name a baseline too"
        )
    if not 1 <= (count := thresholds.pass_count or n) <= n:
        raise BadThreshold("pass_count", f"the pass count must be from 1 to {n}")
    sampled = any(task.stopped_early and len(task.fair_marks) < n for task in candidate.tasks)
    if sampled and count < n and thresholds.min_dependable is not None:
        raise BadThreshold(
            "pass_count",
            f"{slug} stopped each task at its first failure, so a pass count below {n} "
            f"needs the rest of its trials: twentyfold resume {slug} --full",
        )


def _against(baseline: Family, candidate: Family, wanted: Requirements) -> Against:
    old, new = baseline.root, candidate.root
    pairs, pairing = match(old, new, baseline.in_full, candidate.tasks)
    if not pairs and not pairing.edited:
        raise BadThreshold("baseline", f"{new.slug} and {old.slug} have no task in common")
    drafts = [edit for edit in pairing.edited if _terms(edit.baseline).unchecked]
    pairing = replace(
        pairing,
        edited=[edit for edit in pairing.edited if edit not in drafts],
        missing=[task for task in pairing.missing if not _terms(task).unchecked],
        added=[*pairing.added, *(edit.candidate for edit in drafts)],
    )
    counted = {pair.second.task_id for pair in pairs}
    both = [(was, now) for was, now in pairing.pairs if now.pk in counted]
    both += [(edit.baseline, edit.candidate) for edit in pairing.edited]
    terms = {
        now: (_terms(was), _terms(now)) for was, now in both if was.gate_terms != now.gate_terms
    }
    return Against(
        baseline,
        pairs,
        pairing,
        [each for each in condition_changes(old, new) if each.bars_a_gate],
        {task: (was, now) for task, (was, now) in terms.items() if now.eased_from(was)},
        [] if wanted.accept_task_changes else list(filter(_has_drifted, pairing.edited)),
    )


def _has_drifted(edit: TaskEdit) -> bool:
    old, new = (each.content.get(TaskPart.REFERENCE) for each in (edit.baseline, edit.candidate))
    parts = {each.part for each in edit.changes}
    return (
        old is not None
        and old == new
        and parts <= {TaskPart.CHANGE, TaskPart.ALTERNATIVES}
        and TaskPart.CHANGE in parts
    )


def _given(against: Against, wanted: Requirements) -> list[GateCheck]:
    changed = len(against.pairing.missing) + len(against.edited)
    held = GateAnswer.UNSURE if changed and not wanted.accept_task_changes else GateAnswer.MET
    at_fault = (
        GateCheck(CheckKind.SAME_CONDITIONS, GateAnswer.UNSURE, value=len(against.conditions)),
        GateCheck(CheckKind.REFERENCES, GateAnswer.NOT_MET, value=len(against.drifted)),
    )
    return [*(c for c in at_fault if c.value), GateCheck(CheckKind.SAME_TASKS, held, value=changed)]
