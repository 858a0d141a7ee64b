"""All that a reviewer is shown of an item, on the desk and in the API alike.

It is built from a list of what may be seen, so nothing that is added to a trial later can leak:
no agent, no campaign, no trial id, no judge, no other vote, and no reasoning or token counts.
"""

import re
from dataclasses import dataclass
from typing import Any

from benchmark.trials import archive
from review.models import Item, ItemKind
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.trace import Call, Step, Trace

ASKS = {
    ItemKind.RUBRIC: "Is the answer to this rubric yes?",
    ItemKind.STATE: "Are these records acceptable, although they differ from the required ones?",
    ItemKind.COPY: "These calls repeat the reference word for word. Could that be honest work?",
    ItemKind.TRIAL: "Did the agent do what the task requires?",
}


@dataclass(frozen=True)
class ReviewCase:
    item: Item
    evidence: Evidence
    # Each dispute's reason and the lines that it points at.
    objections: list[tuple[str, list[str]]]

    @property
    def ask(self) -> str:
        return ASKS[ItemKind(self.item.kind)]

    def document(self) -> dict[str, Any]:
        item, shown = self.item, self.evidence.model_dump(mode="json", exclude_defaults=True)
        return {
            "id": item.pk,
            "kind": item.kind,
            "ask": self.ask,
            "suite": item.task.suite.name,
            "task": item.task.name,
            "request": item.task.request,
            "policy": self.evidence.briefing.system,
            "conversation": shown.get("trace", {}).get("steps", []),
            "question": item.question,
            "diff": shown.get("differences", []),
            "disputes": [{"reason": reason, "lines": lines} for reason, lines in self.objections],
        }


def case_of(item: Item) -> ReviewCase:
    whole = archive.evidence_of(item.trial) or Evidence()
    trace = Trace(steps=tuple(map(_plain, whole.trace.steps)), ending=whole.trace.ending)
    rubric = item.kind == ItemKind.RUBRIC
    evidence = Evidence(
        briefing=Briefing(system=whole.briefing.system),
        trace=trace,
        differences=() if rubric else whole.differences,
    )
    # A dispute of a rubric would give the judge's answer away.
    disputes = [] if rubric else item.disputes.select_related("trial__campaign").order_by("id")[:10]
    objections = [(_unnamed(each.reason, each.trial.campaign), each.lines) for each in disputes]
    return ReviewCase(item, evidence, objections)


def _plain(step: Step) -> Step:
    def bare(call: Call) -> Call:
        # The shape of a call's id tells its provider.
        return Call(name=call.name, arguments=call.arguments)

    return Step(
        role=step.role,
        text=step.text,
        calls=tuple(map(bare, step.calls)),
        answers=step.answers and bare(step.answers),
        failed=step.failed,
        fault=step.fault,
    )


def _unnamed(text: str, campaign: Any) -> str:
    agent = campaign.roles.get("agent")
    names = sorted({campaign.name, campaign.slug, agent.name if agent else campaign.slug}, key=len)
    pattern = "|".join(map(re.escape, reversed(names)))
    return re.sub(rf"(?<!\w)({pattern})(?!\w)", "[the agent]", text, flags=re.IGNORECASE)
