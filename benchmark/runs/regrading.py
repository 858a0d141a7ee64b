"""Grades stored trials again, with today's grader and perhaps another judge."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.jobs import control
from benchmark.jobs.budget import Bill, budget_of, require_prices
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.kind import JobKind, Part
from benchmark.jobs.secrets import operator_key
from benchmark.models import Board, Campaign, Job, Run, Spend, Trial
from benchmark.models.ruled_fault import RuledFault
from benchmark.runs import spending
from benchmark.runs.endpoints import retry_policy
from benchmark.trials import archive, verdicts
from sandbox.episode.journal import Guess
from sandbox.errors import InputError, ProviderError
from sandbox.formats import regrader_of
from sandbox.formats.examination import compare_again
from sandbox.grading import judge as judging
from sandbox.grading.evidence import Evidence, Judgement, RubricQuestion
from sandbox.grading.verdict import judge_answers, open_questions
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import Endpoint, MeteredModel
from sandbox.trace import Usage

Answers = dict[RubricQuestion, list[Judgement]]
# The arguments of a regrade that only answers the rubrics of states that reviewers accepted.
_ACCEPTED = {"judge": None, "accepted": True}


def regrade_job(run: Run, new_judge: ModelConfig | None) -> Job:
    """The one that was cut off with this judge, or else a new one on the run's budget."""
    if new_judge and (parent := run.job.parent):
        raise InputError(
            f"{run.campaign.slug} is in the race {parent.race.slug}, whose agents share one judge; "
            "name the new judge in the plan, which starts a race of its own"
        )
    arguments = {"judge": new_judge and new_judge.model_dump(mode="json", exclude_none=True)}
    unfinished = run.campaign.jobs.filter(kind="regrade").exclude(status=Job.Status.FINISHED)
    cut_off = next((each for each in unfinished if each.arguments == arguments), None)
    payer = run.job.payer or run.job
    return cut_off or control.create(
        "regrade", arguments=arguments, campaign=run.campaign, attended=True, payer=payer
    )


def judging_jobs(campaign_id: int) -> QuerySet[Job]:
    """The unfinished one, if any, that `judge_accepted` began."""
    own = Job.objects.filter(campaign=campaign_id, kind="regrade", arguments__accepted=True)
    return own.exclude(status=Job.Status.FINISHED)


def judge_accepted(trial: Trial, evidence: Evidence) -> bool:
    """Have the campaign's judge answer a trial whose state was accepted. Says whether it will.

    It will not once it has failed at that. Needs the suite's lock.
    """
    origin = trial.campaign.origin
    judge = origin.roles.get("judge")
    if not isinstance(origin, Run) or not judge or judge.scripted or judge.submitted:
        return False
    if trial.task.retired_in or not _unasked(trial, evidence):
        return False
    job = judging_jobs(trial.campaign_id).first() or control.create(
        "regrade",
        arguments=_ACCEPTED,
        campaign=trial.campaign,
        payer=origin.job.payer or origin.job,
    )
    return job.status == Job.Status.RUNNING


class RegradeJob(JobKind):
    """Its result is how many outcomes changed.

    A new judge answers every rubric afresh, and the campaign moves to the board with that judge.
    Otherwise its own judge answers only what it was never asked. Nothing changes until every
    answer is in, so no campaign is ever left half under one judge and half under another.
    """

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        assert job.campaign
        self._campaign, named = job.campaign, job.arguments["judge"]
        self._new_judge = named and ModelConfig.model_validate(named)
        self._judge = self._new_judge or job.campaign.run.roles.get("judge")

    def run(self, part: Part) -> Answers:
        answers: Answers = defaultdict(list)
        for (stored,) in self.job.answers.order_by("id").values_list("judgement"):
            judgement = Judgement.model_validate(json.loads(stored))
            answers[judgement.question].append(judgement)
        passes, wanted = self._campaign.board.conditions.judge_passes or 1, set()
        for trial, evidence in self._trials(self._campaign):
            wanted |= set(_unasked(trial, evidence))
        owed = [each for each in wanted for _ in range(passes - len(answers[each]))]
        if self._judge and owed:
            for judgement in self._ask(part, self._judge, owed):
                answers[judgement.question].append(judgement)
        return answers

    def _trials(self, campaign: Campaign) -> Iterator[tuple[Trial, Evidence]]:
        if self.job.arguments != _ACCEPTED:
            yield from _stored(campaign, bool(self._new_judge))
            return
        for trial in list(campaign.trials.filter(outcome="pending").select_related("task")):
            evidence = archive.evidence_of(trial) or Evidence()
            if evidence.differences and _unasked(trial, evidence):
                yield trial, evidence

    def _ask(
        self, part: Part, judge: ModelConfig, questions: list[RubricQuestion]
    ) -> list[Judgement]:
        if budget_of(self.job).usd is not None:
            require_prices({"judge": judge})

        def ask(question: RubricQuestion) -> Judgement:
            bills, size = [], len(judging.PROMPT + question.rubric + question.text)

            def spend(usage: Usage | None) -> None:
                bills.append(Bill.of(Spend.Role.JUDGE, judge, usage or Guess.of(size)))

            judgement = None
            try:
                judgement = judging.ask(MeteredModel(endpoint, spend, part.checkpoint), question)
            finally:
                if not in_database(self._keep, bills, judgement):
                    part.halt()
            return judgement

        with contextlib.closing(Endpoint(judge, operator_key(judge), retry_policy())) as endpoint:
            pool = ThreadPoolExecutor(in_database(lambda: self._campaign.run.job.concurrency))
            try:
                return list(pool.map(ask, questions))
            except ProviderError as fault:
                raise InputError(f"the judge failed, so no verdict was changed: {fault}") from None
            finally:
                pool.shutdown(cancel_futures=True)

    @transaction.atomic
    def _keep(self, bills: list[Bill], judgement: Judgement | None) -> bool:
        if judgement:
            self.job.answers.create(judgement=json.dumps(judgement.model_dump()))
        return spending.record(self.job, bills)

    def store(self, job: Job, item: int, result: Answers) -> None:
        campaign, board = job.campaign, self._campaign.board
        assert campaign
        if self._new_judge:
            conditions = board.conditions.model_copy(update={"judge": self._new_judge})
            campaign.board = Board.objects.for_conditions(board.suite, board.source, conditions)
            campaign.save(update_fields=["board"])
            campaign.run.recast({"judge": self._new_judge})
        elif campaign.run.roles.get("judge") != self._judge:
            # Another regrade has replaced the judge meanwhile.
            job.answers.all().delete()
            control.resume(job)
            return
        stored, packer = self._trials(campaign), archive.Packer()
        changed = sum(_apply(campaign, *each, result, self._judge, packer) for each in stored)
        job.answers.all().delete()
        if job.arguments != _ACCEPTED:
            for failed in judging_jobs(campaign.pk).filter(status=Job.Status.PAUSED):
                control.finish(failed)
        elif any(self._trials(campaign)):
            # More states were accepted meanwhile, so its one part is due again.
            return
        super().store(job, item, changed)


def _stored(campaign: Campaign, afresh: bool) -> Iterator[tuple[Trial, Evidence]]:
    # Any other error of ours was never graded, and has its own way to be made good.
    graded = Q(our_error=False) | Q(error_cause__in=list(RuledFault))
    trials = campaign.trials.exclude(outcome="").filter(graded)
    for trial in list(trials.select_related("task")):
        if evidence := archive.evidence_of(trial):
            if afresh:
                replaced = (*evidence.replaced_judgements, *evidence.judgements)
                evidence = evidence.model_copy(
                    update={"judgements": (), "replaced_judgements": replaced}
                )
            again = compare_again(evidence, tuple(trial.task.rubrics))
            # A ruling is on a question as it was put, and would be lost if that were put anew.
            reworded = (
                again.can_pass and evidence.can_pass and again.conclusions != evidence.conclusions
            )
            ruled = reworded and trial.verdicts.filter(by_reviewers=True).exists()
            yield trial, evidence if ruled else again


def _unasked(trial: Trial, evidence: Evidence) -> list[RubricQuestion]:
    accepted = trial.verdicts.filter(by_reviewers=True, outcome__in=("pass", "pending"))
    if evidence.differences and accepted.exists():
        evidence = regrader_of(evidence).accept_state(evidence, tuple(trial.task.rubrics))
    answers = judge_answers(evidence)
    return [question for question in open_questions(evidence, answers) if question not in answers]


def _apply(
    campaign: Campaign,
    trial: Trial,
    evidence: Evidence,
    answers: Answers,
    judge: ModelConfig | None,
    packer: archive.Packer,
) -> bool:
    new = (each for question in _unasked(trial, evidence) for each in answers.get(question, ()))
    evidence = evidence.model_copy(update={"judgements": (*evidence.judgements, *new)})
    verdict, before = verdicts.machine_verdict(evidence, judge), trial.outcome
    last = trial.verdicts.filter(by_reviewers=False).values_list("outcome", "author").last()
    if evidence != archive.evidence_of(trial) or last != (verdict.outcome, verdict.author):
        archive.replace(trial, packer.pack(evidence, trial.task.name))
        verdicts.append(campaign, trial, verdict, evidence)
    return trial.outcome != before
