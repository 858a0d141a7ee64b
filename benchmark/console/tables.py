"""The report as people read it in a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from benchmark.console.command import INCOMPLETE, note, print_json
from benchmark.models import Campaign, Source, Verdict
from benchmark.scoring.report import build_report
from benchmark.scoring.wording import counted, dollars, percent, restart_warning, unit_cost
from sandbox.text import printable


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    # Names come from users and models, so nothing is read as markup.
    width = None if sys.stdout.isatty() else 120
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    table = Table(box=box.SIMPLE_HEAD, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    if title:
        console.print(printable(title), style="bold")
    console.print(table)


def finish_with_report(campaign: Campaign, as_json: bool) -> None:
    finish_with_reports([campaign], as_json, as_list=False)


def finish_with_reports(campaigns: Sequence[Campaign], as_json: bool, as_list: bool) -> None:
    """Print the reports, and exit with status 3 if a campaign is incomplete or holds errors."""
    reports = [build_report(campaign) for campaign in campaigns]
    if as_json:
        print_json({"board": reports[0]["board"], "campaigns": reports} if as_list else reports[0])
    for campaign, report in zip(campaigns, reports, strict=True):
        if not as_json:
            size = f"{counted(report['tasks'], 'task')} × {report['trials_per_task']}"
            source = report["source"] + ("" if report["complete"] else ", incomplete")
            title = f"{campaign.slug} on {report['suite']}: {size} ({source})"
            print_table(["", "", ""], _rows(report), title)
        for line in _advice(campaign, report):
            note(line)
    if any(not each["complete"] or (each["outcomes"] or {}).get("error") for each in reports):
        sys.exit(INCOMPLETE)


def print_board(campaigns: Sequence[Campaign], as_json: bool) -> None:
    """The reports of campaigns that share a board, a row each."""
    board, reports = campaigns[0].board, [build_report(campaign) for campaign in campaigns]
    if as_json:
        print_json({"board": board.slug, "campaigns": reports})
        return
    n = str(board.trials_per_task)
    rows = (
        (
            report["campaign"],
            percent(report["pass_at_1"]),
            percent(report["pass_hat_k"].get(n)),
            unit_cost(report["cost_per_dependable_task"], report["cost_usd"]["agent"]),
        )
        for report in reports
    )
    title = f"{board.slug}: {counted(reports[0]['tasks'], 'task')} × {n} ({board.source})"
    print_table(["Campaign", "pass@1", f"pass^{n}", "Cost per dependable task"], rows, title)


def _rows(report: dict[str, Any]) -> Iterable[tuple[str, str, str]]:
    n, cost = str(report["trials_per_task"]), report["cost_usd"]
    yield "pass@1", percent(report["pass_at_1"]), "how it usually does"
    if n != "1":
        yield f"pass@{n}", percent(report["pass_at_k"].get(n)), "tasks passed at least once"
    dependable = report["dependable_tasks"]
    count = "" if dependable is None else f"{dependable:,} of {report['tasks']:,} "
    yield f"pass^{n}", percent(report["pass_hat_k"].get(n)), f"{count}tasks passed every time"
    yield "Cost per success", unit_cost(report["cost_per_success"], cost["agent"]), ""
    per_task = unit_cost(report["cost_per_dependable_task"], cost["agent"])
    yield "Cost per dependable task", per_task, ""
    outcomes = ", ".join(f"{n:,} {name}" for name, n in (report["outcomes"] or {}).items())
    yield "Trials", f"{report['trials']:,}", outcomes
    yield "Error rate", percent(report["error_rate"]), "our faults or the provider's"
    for group in report["errors"]:
        yield "Errors", f"{group['trials']:,}", group["label"]
    if restarts := report["discarded_attempts"]:
        yield "Restarted attempts", f"{restarts:,}", "thrown away and started afresh"
    if any(failures := report["failures"].values()):
        named = zip(
            ("wrong value", "extra effect", "missing effect", "silent"), failures, strict=True
        )
        kinds = ", ".join(f"{count:,} {name}" for name, count in named)
        yield "Failures", f"{report['outcomes']['fail']:,}", kinds
    if faults := report["faults"]:
        yield (
            "Injected faults",
            f"{faults['injected']:,}",
            f"{percent(faults['recovered_share'])} were in trials that passed",
        )
        if twin := faults["clean_campaign"]:
            usually, always = (f"{drop * 100:.1f}" for drop in faults["drop"].values())
            yield "Drop in pass@1", f"{usually} points", f"and {always} in pass^{n}, against {twin}"
    yield "Agent spend", dollars(cost["agent"]), ""
    if report["cache_share"] is not None:
        yield "Input read from cache", percent(report["cache_share"]), ""
    yield "Simulated user spend", dollars(cost["user"]), ""
    yield "Judge spend", dollars(cost["judge"]), ""


def _advice(campaign: Campaign, report: dict[str, Any]) -> Iterable[str]:
    ran_here = report["source"] in (Source.MEASURED, Source.BASELINE)
    outcomes, resume = report["outcomes"] or {}, f"twentyfold resume {campaign.slug}"
    if totals := campaign.reported:
        yield f"Not measured here. From {totals.publisher}, {totals.published}: {totals.url}"
    if campaign.provenance.get("baseline"):
        yield "These are the results of a scripted baseline, not of a model."
    if retired := report["retired_tasks"]:
        yield f"The figures leave out {counted(retired, 'retired task')}."
    if restarts := report["discarded_attempts"]:
        yield restart_warning(restarts)
    yield from (warning["message"] for warning in report["warnings"])
    if campaign.pause_reason:
        yield f"Paused: {campaign.pause_reason}"
    if missing := report["missing_trials"]:
        if ran_here:
            have = "has" if missing == 1 else "have"
            more = " --budget USD" if campaign.budget_obstacle() else ""
            yield f"{counted(missing, 'trial')} {have} no result yet. Go on with: {resume}{more}"
        else:
            some = ", ".join(f"{m['task']} trial {m['trial']}" for m in report["missing"][:10])
            yield f"Incomplete, so unranked. {missing:,} missing: {some}" + ", …" * (missing > 10)
    if outcomes.get("error") and ran_here:
        errors = Verdict.objects.filter(trial__campaign=campaign, trial__outcome="error")
        yield f"The last error: {errors.values_list('reason', flat=True).last()}"
        yield f"Errors count as not passed. Run them again with: {resume} --retry-errors"
    elif outcomes.get("error"):
        yield f"Trials that ended in an error count as not passed: {outcomes['error']:,}."
    if pending := outcomes.get("pending"):
        yield f"{pending:,} trials wait for an answer to a rubric, and count as not passed so far."
        if ran_here:
            yield (
                "Answer them under Review on the site, or with: "
                f"twentyfold regrade {campaign.slug} --judge-model SPEC"
            )
