"""All that a reviewer is shown of an item, on the desk and in the API alike.

It is built from a list of what may be seen, so nothing that is added to a trial later can leak:
no agent, no campaign, no trial id, no judge, no other vote, and no reasoning or token counts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from benchmark.models import Campaign
from benchmark.suites.dossier import Dossier
from benchmark.suites.requirements import writes_of
from benchmark.trials import archive
from benchmark.trials.presentation import DiffBlock, diff_blocks, questions_of
from benchmark.trials.writes import WritePair
from review import passages, user_faults
from review.masking import NameMask
from review.models import Dispute, DisputeAddition, Item, ItemKind
from review.stock_reasons import STOCK_REASONS
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.text import printable
from sandbox.trace import Call, Step, Trace

ASKS = {
    ItemKind.RUBRIC: "Is the answer to this rubric yes?",
    ItemKind.STATE: "Are these records acceptable, although they differ from the required ones?",
    ItemKind.COPY: "These calls repeat the reference word for word. Could that be honest work?",
    ItemKind.TRIAL: "Did the agent do what the task requires?",
    ItemKind.FAULT: "This trial broke off on our side. Did the agent have no part in that?",
    ItemKind.USER: "Did the simulated user spoil this trial with this message?",
}
MAX_DISPUTES = 10
# A dispute that is shown with one of these would give the judge's answer away.
_BLIND_TO_DISPUTES = (ItemKind.RUBRIC, ItemKind.USER)


@dataclass(frozen=True)
class Objection:
    """A dispute's reason, or an addition to it, and the lines that it points at."""

    reason: str
    lines: list[str]
    added_later: bool


@dataclass(frozen=True)
class Rubric:
    """One that is to be answered. `id` is its item's."""

    id: int
    rubric: str
    text: str
    passages: list[passages.Utterance]

    @property
    def words(self) -> str:
        """Its text, unless that is the whole conversation, which is shown anyway."""
        return "" if passages.is_conversation(self.text) else self.text


@dataclass(frozen=True)
class ReviewCase:
    item: Item
    evidence: Evidence
    dossier: Dossier
    question: dict[str, str] | None
    objections: list[Objection]
    blocks: list[DiffBlock]
    # In place of a diff, where the records were not kept and a right solution is known.
    writes: list[WritePair] | None
    rubrics: list[Rubric]
    # The trial's rubrics that are not asked here.
    other_rubrics: list[str]
    # The simulated user's that may be blamed, each with its place in the conversation.
    user_messages: list[tuple[int, str]]

    @property
    def signature(self) -> str:
        """Changes when a desk that was loaded ahead is out of date."""
        ids = [each.id for each in self.rubrics] or [self.item.pk]
        return " ".join(map(str, [*ids, self.item.trial_id, len(self.objections)]))

    @property
    def stock_reasons(self) -> tuple[str, ...]:
        return STOCK_REASONS[self.item.kind]

    @property
    def blamed(self) -> str:
        steps, at = self.evidence.trace.steps, self.item.step
        return steps[at].text if at is not None and at < len(steps) else ""

    @property
    def ask(self) -> str:
        return ASKS[ItemKind(self.item.kind)]

    def document(self) -> dict[str, Any]:
        item, shown = self.item, self.evidence.model_dump(mode="json", exclude_defaults=True)
        material = self.dossier.document()
        return material | {
            "id": item.pk,
            "kind": item.kind,
            "ask": self.ask,
            "suite": item.task.suite.name,
            "task": item.task.name,
            "policy": self.evidence.briefing.system or material["policy"],
            "history": shown.get("briefing", {}).get("history", []),
            "conversation": shown.get("trace", {}).get("steps", []),
            "question": self.question,
            "error": self.evidence.trace.detail or None,
            "diff": shown.get("differences", []),
            "writes": None if self.writes is None else [each.document() for each in self.writes],
            "disputes": list(map(asdict, self.objections)),
            "rubrics": list(map(asdict, self.rubrics)),
            "stock_reasons": self.stock_reasons,
            "user_steps": [step for step, _ in self.user_messages],
            "step": item.step,
        }


def case_of(
    sheet: Sequence[Item], asked: Mapping[str, Any] | None = None, voted: bool = False
) -> ReviewCase:
    """Of an item, and the other rubrics of its trial that follow it in `sheet`.

    `asked` is for the dossier. `voted` says that the reviewer has given an answer.
    """
    item = sheet[0]
    whole = archive.evidence_of(item.trial) or Evidence()
    rubric = item.kind == ItemKind.RUBRIC
    if rubric:
        whole = whole.model_copy(update={"differences": ()})
    mask = _mask(item, whole)
    evidence = Evidence(
        briefing=Briefing(system=mask(whole.briefing.system), history=whole.briefing.history),
        trace=Trace(
            steps=tuple(_plain(step, mask) for step in whole.trace.steps),
            ending=whole.trace.ending,
            detail=mask(whole.trace.detail) if item.kind == ItemKind.FAULT else "",
        ),
        differences=tuple(
            each.model_copy(update={"actual": mask(each.actual), "key": mask(each.key)})
            for each in whole.differences
        ),
    )
    dossier = Dossier(item.task, whole.model_copy(update={"briefing": evidence.briefing}), asked)
    told = voted or item.kind not in _BLIND_TO_DISPUTES
    objections = [said for each in sheet if told for said in _objections(each, mask)]
    written = [printable(each.rubric) for each in questions_of(whole)] if rubric else []
    place = {text: at for at, text in enumerate(written)}
    rubrics = [_rubric(each.pk, **mask(each.question)) for each in sheet if each.question]
    rubrics.sort(key=lambda each: place.get(each.rubric, 0))
    others = [each for each in mask(written) if all(each != own.rubric for own in rubrics)]
    # The states tell a field that is absent from one that is null.
    blocks = diff_blocks(evidence.model_copy(update={"states": whole.states, "rules": whole.rules}))
    messages = [
        (at, evidence.trace.steps[at].text) for at in user_faults.blamable(item, whole.trace)
    ]
    question = mask(item.question)
    writes = _writes(item, whole, mask)
    return ReviewCase(
        item, evidence, dossier, question, objections, blocks, writes, rubrics, others, messages
    )


def _writes(item: Item, whole: Evidence, mask: NameMask) -> list[WritePair] | None:
    if item.kind != ItemKind.TRIAL or whole.states or whole.differences:
        return None
    steps = tuple(_plain(step, mask) for step in whole.trace.steps if not step.held)
    trace = whole.trace.model_copy(update={"steps": steps})
    return writes_of(item.trial, whole.model_copy(update={"trace": trace}))


def _rubric(id: int, rubric: str, text: str) -> Rubric:
    return Rubric(id, rubric, text, passages.bearing_on(rubric, text))


def question_of(item: Item) -> dict[str, str] | None:
    return item.question and _mask(item, archive.evidence_of(item.trial))(item.question)


def withheld_objections(item: Item) -> list[Objection]:
    """Those that a reviewer reads only after voting."""
    if item.kind not in _BLIND_TO_DISPUTES or not item.disputed:
        return []
    return _objections(item, _mask(item, archive.evidence_of(item.trial)))


def _objections(item: Item, mask: NameMask) -> list[Objection]:
    if not item.disputed:
        return []
    disputes = item.disputes.prefetch_related("additions").order_by("id")[:MAX_DISPUTES]
    said: list[Dispute | DisputeAddition] = []
    for dispute in disputes:
        said += [dispute, *dispute.additions.all()]
    return [
        Objection(mask(each.reason), mask(each.lines), isinstance(each, DisputeAddition))
        for each in said
    ]


def _mask(item: Item, evidence: Evidence | None) -> NameMask:
    def task_text() -> str:
        start = evidence and evidence.states and evidence.states.start
        rows = (row for table in (start or {}).values() for row in table)
        values = " ".join(str(value) for row in rows for value in row.values())
        task = evidence if evidence and evidence.variant else item.task
        return " ".join([task.request, task.facts, *task.rubrics, values])

    ids = {item.trial.campaign_id, *item.disputes.values_list("trial__campaign", flat=True)}
    return NameMask(Campaign.objects.filter(pk__in=ids).select_related("board"), task_text)


def _plain(step: Step, mask: NameMask) -> Step:
    def bare(call: Call) -> Call:
        # The shape of a call's id tells its provider.
        return Call(name=call.name, arguments=mask(call.arguments), by_user=call.by_user)

    return Step(
        role=step.role,
        text=mask(step.text),
        calls=tuple(map(bare, step.calls)),
        answers=step.answers and bare(step.answers),
        failed=step.failed,
        fault=step.fault,
        finish=step.finish,
    )
