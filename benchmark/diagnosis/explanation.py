"""Keeps a campaign's explanation for as long as it holds, and has a job work out a new one."""

import json
import zlib

from benchmark.diagnosis.summary import Explanation
from benchmark.diagnosis.working_out import work_out
from benchmark.jobs import control
from benchmark.jobs.kind import JobKind, Part
from benchmark.models import Campaign, StoredExplanation, Suite, TaskMaterial
from benchmark.suites.requirements import shown_suites

# Raise it when the method changes, so that stored explanations are worked out again.
METHOD = 5


def explain(campaign: Campaign) -> Explanation:
    """The stored one, or else a new one, which takes seconds for a large campaign.

    It names tasks and tools, so show it only where `access.may_inspect` allows.
    """
    if stored := stored_explanation(campaign):
        return stored
    key, explanation = _key(campaign), work_out(campaign)
    document = json.dumps(explanation.model_dump())
    row = StoredExplanation(campaign=campaign, key=key, document=document)
    StoredExplanation.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["campaign"], update_fields=["key", "document"]
    )
    return explanation


def ask_for_explanation(campaign: Campaign) -> None:
    """Leave the work to a job. A paused one stays so, or every view would try it again."""
    if not campaign.jobs.filter(kind="explanation", finished_at=None).exists():
        campaign.jobs.filter(kind="explanation").delete()
        control.create("explanation", campaign=campaign)


class ExplanationJob(JobKind):
    def run(self, part: Part) -> None:
        assert self.job.campaign
        explain(self.job.campaign)


def stored_explanation(campaign: Campaign) -> Explanation | None:
    """None once a verdict has changed or a task has been retired."""
    row = StoredExplanation.objects.filter(campaign=campaign, key=_key(campaign)).first()
    return Explanation.model_validate(json.loads(row.document)) if row else None


def _key(campaign: Campaign) -> str:
    suite = campaign.board.suite
    # A reference may be run only after the trials were imported.
    references = TaskMaterial.objects.filter(task__suite=suite).exclude(run=None).count()
    key = f"{METHOD} {campaign.revision} {suite.revision} {references}"
    if suite.format == Suite.Format.RESULTS:
        key += f" {zlib.crc32(str(shown_suites()).encode())}"
    return key
