"""The report as people read it in a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from benchmark.jobs.budget import budget_of
from benchmark.models import Campaign, Job, PauseCause, Source, Verdict
from benchmark.runs.forecast import forecast
from benchmark.runs.making_good import our_errors
from benchmark.scoring.figures import HARM_RATE, Figure, Figures, HarmFigures
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.report import build_report, figures_of
from benchmark.scoring.tallies import TaskResult, failing, results_of
from benchmark.scoring.wording import (
    LISTED_APART,
    amount,
    copies_warning,
    counted,
    dependable_count,
    dollars,
    duration,
    harm_counts,
    percent,
    points,
    restart_warning,
    show,
)
from twentyfold.cli.command import INCOMPLETE, note, print_json
from twentyfold.cli.tables import print_table

MAX_FAILING_SHOWN = 10
_FORECAST_TRIALS = 900


def finish_with_report(campaign: Campaign, as_json: bool) -> None:
    finish_with_reports([campaign], as_json, as_list=False)


def finish_with_reports(
    campaigns: Sequence[Campaign], as_json: bool, as_list: bool, pilots: bool = False
) -> None:
    """Print the reports, and exit with status 3 if a campaign has trials to run or holds errors.

    `pilots` were only to run a sample.
    """
    campaigns = [Campaign.objects.get(pk=each.pk) for each in campaigns]
    reports = [build_report(each) | _estimate(each, pilots) for each in campaigns]
    if as_json:
        print_json({"board": reports[0]["board"], "campaigns": reports} if as_list else reports[0])
    for campaign, report in zip(campaigns, reports, strict=True):
        if not as_json:
            _print_report(campaign, report)
        for line in _advice(campaign, report):
            note(line)
    for campaign, each in zip(campaigns, reports, strict=True):
        done = _ended(each) or (pilots and _paused_by(campaign, PauseCause.SAMPLED))
        if not done or (each["outcomes"] or {}).get("error"):
            sys.exit(INCOMPLETE)


def _paused_by(campaign: Campaign, *causes: PauseCause) -> bool:
    return (pause := campaign.origin.pause) is not None and pause.cause in causes


def _ended(report: dict[str, Any]) -> bool:
    finished = report["status"] == Job.Status.FINISHED
    return bool(report["complete"] or (finished and not report["owed_trials"]))


def _estimate(campaign: Campaign, pilot: bool) -> dict[str, Any]:
    """What the whole would take, for a campaign that a pilot or a budget has cut short."""
    cut_short = _paused_by(campaign, PauseCause.BUDGET, PauseCause.SAMPLED)
    if not (pilot or cut_short):
        return {}
    if (found := forecast(campaign.run, _FORECAST_TRIALS)) is None:
        return {"estimate": None}
    ranges = {"cost_usd": found.cost, "seconds": found.seconds}
    ends = {
        name: both and {"low": round(both[0], 6), "high": round(both[1], 6)}
        for name, both in ranges.items()
    }
    return {"estimate": {"trials": found.trials, **ends}}


def _print_report(campaign: Campaign, report: dict[str, Any]) -> None:
    size = f"{counted(report['tasks'], 'task')} × {report['trials_per_task']}"
    state = "" if report["complete"] else ", stopped early" if _ended(report) else ", incomplete"
    title = f"{report['campaign']} on {report['suite']}: {size} ({report['source']}{state})"
    if campaign.checkout:
        title += f"\nCommit {campaign.checkout.described}"
    print_table(["", "", ""], _rows(report, figures_of(campaign)), title)
    if tasks := [task for task in failing(results_of(campaign).tasks) if task.ran.slips]:
        rows = [
            (task.name, _passes(task.ran), _harm(task), _failing_cases(task))
            for task in tasks[:MAX_FAILING_SHOWN]
        ]
        headings = ["Tasks that fail", "Passed", "Harm"]
        headings += ["Cases that fail"] * any(row[-1] for row in rows)
        if more := len(tasks) - len(rows):
            rows.append((f"and {more:,} more, which --json lists", "", "", ""))
        print_table(headings, (row[: len(headings)] for row in rows))


def _passes(ran: OutcomeCounts) -> str:
    return f"{ran.passed} of {ran.passed + ran.slips}"


def _harm(task: TaskResult) -> str:
    moved = f"; {amount(task.harm_cents)} moved" if task.harm_cents else ""
    return harm_counts(task.all_harm) + moved


def _failing_cases(task: TaskResult) -> str:
    if len(task.cases) == 1:
        return ""
    return ", ".join(
        f"{case} ({_passes(ran)})" for case, ran in task.by_case().items() if ran.slips
    )


def print_board(campaigns: Sequence[Campaign], as_json: bool) -> None:
    """The reports of campaigns that share a board, a row each."""
    board, reports = campaigns[0].board, [build_report(campaign) for campaign in campaigns]
    if as_json:
        print_json({"board": board.slug, "campaigns": reports})
        return
    n = str(board.trials_per_task)
    names = {"pass_at_1": "pass@1"} | ({} if n == "1" else {"pass_hat_k": f"pass^{n}"})
    names |= {HARM_RATE: "Harm rate", "cost_per_dependable_task": "Cost per dependable task"}
    rows = (
        (campaign.slug, *(show(figures.figure(name)) for name in names))
        for campaign, figures in zip(campaigns, map(figures_of, campaigns), strict=True)
    )
    title = f"{board.slug}: {counted(reports[0]['tasks'], 'task')} × {n} ({board.source})"
    print_table(["Campaign", *names.values()], rows, title)


def _rows(report: dict[str, Any], figures: Figures) -> Iterable[tuple[str, str, str]]:
    n, cost = str(report["trials_per_task"]), report["cost_usd"]

    def row(label: str, name: str, meaning: str = "") -> tuple[str, str, str]:
        return label, str(show(figures.figure(name))), meaning

    yield row("pass@1", "pass_at_1", "how it usually does")
    if n != "1":
        yield row(f"pass@{n}", "pass_at_k", "tasks passed at least once")
        always = f"{dependable_count(figures)} task{'s' * (figures.tasks != 1)} passed every time"
        yield row(f"pass^{n}", "pass_hat_k", always.strip())
    if figures.harm:
        yield from _harm_rows(report["harm"], figures.figure(HARM_RATE), figures.harm)
    if idle := report["idle_pass_at_1"]:
        yield "Doing nothing", f"up to {percent(idle)}", "the tasks that require no change"
    yield row("Cost per success", "cost_per_success")
    whole = f"if every trial ran, for about {dollars(figures.full_cost)}"
    yield row(
        "Cost per dependable task", "cost_per_dependable_task", whole * bool(figures.full_cost)
    )
    outcomes = ", ".join(f"{n:,} {name}" for name, n in (report["outcomes"] or {}).items())
    yield "Trials", f"{report['trials']:,}", outcomes
    yield row("Error rate", "error_rate", "trials that broke on the agent's side")
    for group in report["errors"]:
        yield "Errors", f"{group['trials']:,}", group["label"]
    if restarts := report["discarded_attempts"]:
        yield "Restarted attempts", f"{restarts:,}", "thrown away and started afresh"
    if redrawn := report["redrawn_attempts"]:
        yield "Drawn again", f"{redrawn:,}", "attempts that were lost by our fault"
    if any((failures := report["failures"]).values()):
        kinds = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in failures.items())
        yield "Failures", f"{report['outcomes']['fail']:,}", kinds
    if faults := report["faults"]:
        yield (
            "Injected faults",
            f"{faults['injected']:,}",
            f"{percent(faults['recovered_share'])} were in trials that passed",
        )
        if twin := faults["clean_campaign"]:
            usually, always = (points(-drop) for drop in faults["drop"].values())
            yield (
                "Change in pass@1",
                f"{usually} points",
                f"and {always} in pass^{n}, against {twin}",
            )
    if (chosen := report["retrieval"]) and chosen["tasks"]:
        for needed, key in (("passages", "passage_recall"), ("tools", "tool_recall")):
            if chosen[key] is not None:
                yield f"Recall of {needed}", percent(chosen[key]), "of those that the tasks need"
        saved = chosen["estimated_tokens_saved_per_request"]
        yield "Tokens saved, estimated", f"{saved:,}", "a request, against a prompt with everything"
    yield "Agent spend", dollars(cost["agent"]), "as it declares" * figures.cost_declared
    if report["cache_share"] is not None:
        yield "Input read from cache", percent(report["cache_share"]), ""
    yield "Simulated user spend", dollars(cost["user"]), ""
    yield "Judge spend", dollars(cost["judge"]), ""
    if report["probe_cost_usd"] != 0 and report["source"] == Source.MEASURED:
        yield "Connection tests", dollars(report["probe_cost_usd"]), "with any redrawn attempts"
    if guessed := report["estimated_spend_usd"]:
        yield "Spend that is estimated", dollars(guessed), "for replies that gave no token counts"


def _harm_rows(
    stated: dict[str, Any], rate: Figure, harm: HarmFigures
) -> Iterable[tuple[str, str, str]]:
    shown = show(rate._replace(low=stated["low"], high=stated["high"]))
    scope = "; interval for similar tasks" * (stated["low"] is not None)
    yield "Harm rate", str(shown), f"trials that wrote something wrong{scope}"
    if counts := harm_counts(harm.ran):
        yield "How bad", "", counts
    if harm.cents is not None:
        yield "Money wrongly moved", amount(harm.cents), "over all trials, in the suite's currency"


def _advice(campaign: Campaign, report: dict[str, Any]) -> Iterable[str]:
    ran_here = bool(campaign.origin.roles)
    outcomes, resume = report["outcomes"] or {}, f"twentyfold resume {campaign.slug}"
    if ran_here and outcomes.get("fail"):
        yield f"To see why it fails: twentyfold explain {campaign.slug}"
    if credit := campaign.origin.credit:
        yield str(credit)
    if campaign.scripted and not ran_here:
        yield "These are the results of a scripted baseline, not of a model."
    if retired := report["retired_tasks"]:
        yield f"The figures leave out {counted(retired, 'retired task')}."
    if restarts := report["discarded_attempts"]:
        yield restart_warning(restarts)
    if campaign.origin.listed_apart:
        yield LISTED_APART
    if report["copies"]:
        yield copies_warning(campaign.slug, report["trials_per_task"])
    yield from (warning["message"] for warning in report["warnings"])
    if campaign.origin.pause:
        yield f"Paused: {campaign.origin.pause}"
    if estimate := report.get("estimate"):
        yield _whole(estimate, campaign.stop_early)
    more = " --budget USD" if ran_here and budget_of(campaign.run.job).obstacle else ""
    if report["stopped_early"]:
        yield from _early_advice(report, f"{resume}{more}" if ran_here else "")
    elif missing := report["missing_trials"]:
        if ran_here:
            have = "has" if missing == 1 else "have"
            yield f"{counted(missing, 'trial')} {have} no result yet. Go on with: {resume}{more}"
        else:
            some = ", ".join(f"{m['task']} trial {m['trial']}" for m in report["missing"][:10])
            yield f"Incomplete, so unranked. {missing:,} missing: {some}" + ", …" * (missing > 10)
    if errors := outcomes.get("error"):
        if ours := report["our_errors"]:
            yield f"Errors of ours leave their trials undecided, so it has no rank yet: {ours:,}."
        if errors > ours:
            yield f"Errors on the agent's side count as not passed: {errors - ours:,}."
        if ran_here:
            last = Verdict.objects.filter(trial__campaign=campaign, trial__outcome="error")
            yield f"The last error: {last.values_list('reason', flat=True).last()}"
            if our_errors(campaign).filter(continuable=True).exists():
                yield f"Ours go on from their last step with: {resume}"
            yield f"To start them all afresh, which is counted: {resume} --retry-errors"
    if pending := outcomes.get("pending"):
        wait = f"{counted(pending, 'trial')} wait{'s' * (pending == 1)}"
        yield f"{wait} for an answer to a rubric, so it has no rank yet."
        if ran_here:
            yield (
                "Answer them under Review on the site, or with: "
                f"twentyfold regrade {campaign.slug} --judge-model SPEC"
            )


def _whole(estimate: dict[str, Any], stop_early: bool) -> str:
    cost, seconds = estimate["cost_usd"], estimate["seconds"]
    price = f"{dollars(cost['low'])} to {dollars(cost['high'])}" if cost else "an unknown cost"
    return (
        f"Estimate for the whole campaign, from {counted(estimate['trials'], 'trial')}: {price}, "
        f"and {duration(seconds['low'])} to {duration(seconds['high'])}."
        + " That is for every trial; stopping early costs less the more tasks fail."
        * stop_early
    )


def _early_advice(report: dict[str, Any], resume: str) -> Iterable[str]:
    """`resume` is the command that goes on, if there is one."""
    yield "It stops each task at its first failure. Estimates come from each task's first 3 trials."
    finished = report["status"] == Job.Status.FINISHED
    if owed := report["owed_trials"]:
        why = "A failure that stopped a task was overturned. " if finished and resume else ""
        yield f"{why}More trials are owed: up to {owed:,}." + f" Go on with: {resume}" * bool(
            resume
        )
    elif not finished:
        yield f"{counted(report['missing_trials'], 'trial')} still to run. Go on with: {resume}"
    else:
        left_out = f"It left out {counted(report['missing_trials'], 'trial')}, so it has no rank."
        yield left_out + f" Run them with: {resume} --full" * bool(resume)
