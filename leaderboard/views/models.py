from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from benchmark import access
from benchmark.diagnosis.explanation import ask_for_explanation, stored_explanation
from benchmark.models import Campaign, Job
from benchmark.scoring.breakdown import worst_first
from benchmark.trials import archive, presentation
from leaderboard import model_choice
from leaderboard.aliases import by_alias, known_models
from leaderboard.model_results import Result, benchmarks, boards_naming, results_of

BOARDS_PER_PAGE = 12
MAX_DIFFS, MAX_ROWS_OF_A_DIFF = 3, 3
# The worst of these are enough to find a few different tasks.
_TRIALS_LOOKED_AT = 100


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    everywhere = benchmarks(list(boards_naming(by_alias())))
    columns = model_choice.main_benchmarks(everywhere)
    boards = Counter(model for each in everywhere for model in each.standings.by_model)
    rows = [
        (model, boards[model], [each.of(model) for each in columns])
        for model in known_models().values()
        if model in boards
    ]
    # By the first benchmark that ranks it, which adds nothing up.
    rows.sort(key=lambda row: [(not (r and r.best.rank), r and r.best.rank or 0) for r in row[2]])
    context = {"columns": columns, "rows": rows, "choices": known_models().values()}
    return render(request, "leaderboard/models.html", context)


@require_safe
def detail(request: HttpRequest, slug: str) -> HttpResponse:
    if not (model := known_models().get(slug)):
        raise Http404
    page = Paginator(boards_naming(model.aliases), BOARDS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    results = results_of(model, benchmarks(list(page)))
    context = {
        "model": model,
        "page": page,
        "results": results,
        "placed": [each for each in results if each.has_peers],
        "by_domain": [each for each in results if each.domains],
        "choices": known_models().values(),
        "first": model,
    }
    return render(request, "leaderboard/model.html", context | _failures(request, results))


def _failures(request: HttpRequest, results: list[Result]) -> dict[str, Any]:
    """Of the first campaign shown whose failed trials the viewer may open."""
    failing = [row for each in results for row in each.shown if row.scores.outcomes.failed]
    # Read anew, since the boards' own campaigns are shared between requests.
    allowed = access.inspectable(request.user).in_bulk([row.campaign.pk for row in failing])
    for row in failing:
        if campaign := allowed.get(row.campaign.pk):
            explanation = stored_explanation(campaign)
            if not explanation and campaign.origin.status != Job.Status.RUNNING:
                ask_for_explanation(campaign)
            diffs = _worst_diffs(campaign)
            return {"campaign": campaign, "diffs": diffs, "explanation": explanation}
    return {}


def _worst_diffs(campaign: Campaign) -> list[dict[str, Any]]:
    failed = campaign.trials.filter(outcome="fail", failure__isnull=False, task__retired_in=None)
    by_task: dict[int, int] = {}
    for task, trial in worst_first(failed).values_list("task", "pk")[:_TRIALS_LOOKED_AT]:
        by_task.setdefault(task, trial)
    chosen = campaign.trials.filter(pk__in=list(by_task.values())[:MAX_DIFFS])
    return [
        {"trial": trial, "blocks": blocks[:MAX_ROWS_OF_A_DIFF], "more": blocks[MAX_ROWS_OF_A_DIFF:]}
        for trial in worst_first(chosen.select_related("task"))
        # A diff that reviewers accepted is still stored, and is no part of the failure.
        if trial.failure["kinds"]
        and (evidence := archive.evidence_of(trial))
        and (blocks := presentation.diff_blocks(evidence))
    ]


@require_safe
def side_by_side(request: HttpRequest) -> HttpResponse:
    first, second = (known_models().get(request.GET.get(side, "")) for side in "ab")
    context: dict[str, Any] = {"first": first, "second": second, "choices": known_models().values()}
    if first and second and first is not second:
        shared = boards_naming(first.aliases).filter(pk__in=boards_naming(second.aliases))
        met = model_choice.meetings(first, second, benchmarks(list(shared)))
        ranked = [each for each in met if each.ranked]
        context |= {
            "pair": (first, second),
            "meetings": sorted(met, key=lambda each: not each.ranked),
            "ranked": len(ranked),
            "leads": Counter(each.ahead for each in ranked if each.ahead).most_common(),
            "close": sum(not each.ahead for each in ranked),
        }
    return render(request, "leaderboard/side_by_side.html", context)
