"""What a verification found, for the command, the pages and the mail."""

from collections import Counter
from functools import cached_property
from typing import Any

from django.db.models import Count

from benchmark.imports.verifying.doubts import Doubt, absent_tasks
from benchmark.imports.verifying.versions import Reason
from benchmark.models import Campaign, TrialCheck, Verification
from benchmark.scoring.figures import Figures
from benchmark.scoring.replayed import replayed_scores
from benchmark.scoring.task_scores import TaskScores, scores_of
from benchmark.scoring.wording import counted, show
from sandbox.episode.replay import Mismatch

CANNOT_SHOW = (
    "A replay cannot show which model wrote the calls, or how many runs were thrown away. "
    "It does not check the simulated user, the judge or the costs."
)
_CAUSES: dict[str, str] = {
    Mismatch.WRONG_TASK: "The conversations do not fit their tasks: they seem to be filed under "
    "the wrong ones.",
    Mismatch.REQUEST: "The requests differ, so the file is likely from another version of the "
    "tasks.",
    Mismatch.RESULT: "The tools answer otherwise. The file is likely from another version of the "
    "tasks or their tools, or was edited.",
    Mismatch.OUTCOME: "Some outcomes do not follow from their calls. The file is "
    "likely from a version of the tasks that required something else, or was edited.",
    Mismatch.CALLS: "Calls and results do not pair up, so the file was likely edited or cut.",
    Mismatch.VARIANT: "Some trials have values that their task cannot draw. The file is likely "
    "from another version of the tasks, or was edited.",
    Mismatch.MIX: "The mix of cases is not the one that every campaign on a board gets, so the "
    "scores cannot be compared.",
    Mismatch.NO_VARIANT: "Some tasks vary, and the file does not say what its trials drew.",
    Mismatch.NO_TRACE: "Trials without a trace cannot be replayed.",
    Mismatch.UNKNOWN_TASK: "The suite lacks some of the file's tasks, so it is likely another "
    "version or selection of them.",
    Mismatch.UNREPEATABLE: "A tool reads the clock or draws random values, so its recorded results "
    "cannot be had again.",
    Mismatch.UNJUDGED: "Some passes need a judge's answer that the file does not hold, so a "
    "replay cannot tell them from failures that were edited.",
    Mismatch.SANDBOX: "The sandbox failed here, which says nothing about the file. The operator "
    "can verify it again.",
    Doubt.COPY: "Some passes repeat another trial word for word. An agent that always answers "
    "alike leaves such a file too, but a replay cannot tell that from one trial copied, so they "
    "are no evidence that it passes every time. A campaign run on this site needs no such proof.",
    Doubt.EDITED_TASK: "The file describes some tasks otherwise than the suite does, so it is "
    "from another version of them.",
    Doubt.OWN_JUDGE: "Some passes have the right state, and also need a judge's answer. A replay "
    "cannot check the one that their sender gives. A run on this site has the site's judge.",
    Doubt.ONLY_ERRORS: "Every trial is an error, so there is no outcome to confirm.",
}
_REASONS: dict[str, str] = {
    Reason.OTHER_VERSION: "The file was run on another version of the task",
    Reason.EDITED: "The file's own version of the task does not account for it, so the trial was "
    "likely edited, unless the suite's tools, records or grader have changed",
}
_MARKED: dict[str, str] = {
    Reason.OTHER_VERSION: "The file has another version of this task.",
    Reason.EDITED: "It looks edited.",
}


class VerificationSummary:
    def __init__(self, verification: Verification) -> None:
        self.verification, checks = verification, verification.checks
        results: Counter[str] = Counter()
        # By `Mismatch` or `Doubt`, and by `Reason`.
        self.mismatches: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        # Passes whose state agrees, and which also needed a judge's word.
        self.judged = 0
        groups = checks.values_list("result", "mismatch", "reason", "judged")
        for result, mismatch, reason, by_judge, count in groups.annotate(Count("id")):
            results[result] += count
            self.judged += count * by_judge
            self.reasons.update({reason: count} if reason else {})
            self.mismatches.update({mismatch: count} if mismatch and result else {})
        self.agree, self.disagree = results["agree"], results["disagree"]
        self.unchecked, self.waiting = results["unchecked"], results[""]
        self.total, self.done = results.total(), results.total() - self.waiting
        # Those of the suite that the file covers, and the names of their tasks that it leaves out.
        domains = checks.exclude(task=None).values_list("task__domain", flat=True)
        self.domains = sorted(domains.distinct())
        self.absent = list(absent_tasks(verification).values_list("name", flat=True))
        self.verified = 0 < self.agree == self.total and not self.absent

    def __str__(self) -> str:
        return f"{'Verified' if self.verified else 'Not verified'}. {self.headline}"

    @property
    def headline(self) -> str:
        trials = counted(self.total, "trial")
        suite = str(self.verification.suite) + f" ({', '.join(self.domains)})" * bool(self.domains)
        if self.waiting:
            return f"{self.done:,} of {trials} are replayed in {suite} so far."
        copies = self.mismatches[Doubt.COPY]
        others = {
            "differs from it" if self.disagree == 1 else "differ from it": self.disagree,
            "is a copy" if copies == 1 else "are copies": copies,
            "could not be checked": self.unchecked - copies,
        }
        rest = " and ".join(f"{count:,} {words}" for words, count in others.items() if count)
        found = f"Replayed in {suite}, {self.agree:,} of {trials} agree with the file"
        found += f"; {rest}." if rest else "."
        if self.absent:
            lacking = counted(len(self.absent), "task")
            found += f" The file leaves out {lacking} of the domains that it covers."
        return found

    @property
    def likely_cause(self) -> str:
        """The commonest, with what speaks against the file before what could not be checked."""
        if not (counts := self.mismatches):
            return ""
        against = {each for each in Mismatch if each.contradicts}
        cause = _CAUSES[max(counts, key=lambda each: (each in against, counts[each]))]
        told = [
            f"{_REASONS[reason]} ({counted(self.reasons[reason], 'trial')})."
            for reason in reversed(Reason)
            if self.reasons[reason]
        ]
        return " ".join(told if told and self.reasons.total() == self.disagree else [cause, *told])

    @cached_property
    def replayed(self) -> TaskScores | None:
        return replayed_scores(self.verification.campaign)

    def _figures(self, scores: TaskScores) -> Figures:
        campaign = self.verification.campaign
        return scores.figures(campaign, campaign.board.trials_per_task)

    @property
    def scores(self) -> str:
        """The replay's beside the file's, once any trial could be graded again."""
        if not (self.replayed and (self.replayed.outcomes.passed or self.replayed.outcomes.failed)):
            return ""
        campaign = self.verification.campaign
        now, then = self._figures(self.replayed), self._figures(scores_of(campaign))
        labels = {"pass_at_1": "pass@1"}
        if (n := campaign.board.trials_per_task) > 1:
            labels["pass_hat_k"] = f"pass^{n}"
        each = (
            f"{label} is {show(now.figure(name)).text} (recorded: {show(then.figure(name)).text})"
            for name, label in labels.items()
        )
        return f"By the suite's tasks and grader, {' and '.join(each)}."

    def _replayed_report(self) -> dict[str, Any] | None:
        if not self.replayed:
            return None
        figures = self._figures(self.replayed)
        return {
            "pass_at_1": figures.value("pass_at_1"),
            "pass_hat_n": figures.value("pass_hat_k"),
            "undecided": self.replayed.outcomes.pending,
        }

    def examples(self, limit: int) -> list[TrialCheck]:
        checks = self.verification.checks.exclude(mismatch="").exclude(result="")
        return list(checks.select_related("trial__task").order_by("result", "id")[:limit])

    def as_report(self, limit: int) -> dict[str, Any]:
        suite = self.verification.suite
        return {
            "campaign": self.verification.campaign.slug,
            "suite": suite.name,
            "suite_version": suite.version,
            "verified": self.verified,
            **{name: getattr(self, name) for name in (*TrialCheck.Result.values, "waiting")},
            "domains": self.domains,
            "missing_tasks": self.absent,
            "judged_passes": self.judged,
            "causes": dict(self.mismatches.most_common()),
            "reasons": dict(self.reasons.most_common()),
            "replayed": self._replayed_report(),
            "likely_cause": self.likely_cause or None,
            "trials": [
                {
                    "id": check.trial_id,
                    "task": check.trial.task.name,
                    "trial": check.trial.number,
                    "result": check.result,
                    "cause": check.mismatch,
                    "reason": check.reason or None,
                    "replayed": _replayed_outcome(check),
                    "detail": detail_of(check),
                }
                for check in self.examples(limit)
            ],
        }


def _replayed_outcome(check: TrialCheck) -> str:
    return "error" if check.trial.outcome == "error" else check.replayed or "pending"


def detail_of(check: TrialCheck) -> str:
    detail = check.detail or _CAUSES[check.mismatch]
    return f"{detail.rstrip('.')}. {_MARKED[check.reason]}" if check.reason else detail


def summary_of(campaign: Campaign) -> VerificationSummary | None:
    found = campaign.verifications.select_related("suite").defer("suite__files")
    newest = found.order_by("id").last()
    return VerificationSummary(newest) if newest else None
