from collections import defaultdict
from collections.abc import Sequence

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count, F, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from benchmark import access
from benchmark.models import Board, Source
from leaderboard.aliases import by_alias
from leaderboard.board_view import BoardView
from leaderboard.charts.of_board import board_charts
from leaderboard.conditions import describe_conditions
from leaderboard.entrants import Entrants, entrants
from leaderboard.model_choice import Recommendation
from leaderboard.model_results import benchmarks, boards_naming

BOARDS_PER_PAGE = 12
_BOARDS_FOR_ADVICE = 30


def _newest_first() -> QuerySet[Board]:
    latest = Max("campaigns__created_at", filter=Q(campaigns__public=True))
    boards = access.boards()
    if settings.TEAM_SUITES:
        # An earlier start in another folder may have left the published totals and the demo.
        own = access.published().exclude(provenance__has_key="demo").filter(reported=None)
        boards = boards.filter(Q(pk__in=own.values("board")) | Q(is_open=True))
    return boards.annotate(latest=latest).order_by(F("latest").desc(nulls_last=True), "-id")


def _reported(boards: Sequence[Board]) -> list[Board]:
    return [each for each in boards if each.source == Source.REPORTED]


def _grouped(boards: list[Board], members: dict[int, Entrants]) -> list[tuple[Board, list[Board]]]:
    """The largest reported board of a suite stands for its others, which come with it."""
    by_suite = defaultdict(list)
    for each in benchmarks(_reported(boards), members):
        by_suite[each.board.suite.name].append(each.board)
    lesser = {first: others for first, *others in by_suite.values()}
    return [(b, lesser.get(b, [])) for b in boards if b.source != Source.REPORTED or b in lesser]


def _lead(boards: list[Board]) -> Board:
    """The featured board; else one measured on a whole suite; else the one with most trials."""
    models = access.published().filter(scripted=False)
    sizes = dict(models.values_list("board").annotate(Count("id")))

    def claim(board: Board) -> tuple[bool, bool, int]:
        trials = sizes.get(board.pk, 0) * board.task_count * board.trials_per_task
        whole = board.source == Source.MEASURED and board.task_count == board.suite.task_count
        return board.featured, whole and bool(trials), trials

    return max(boards, key=claim)


@require_safe
def front(request: HttpRequest) -> HttpResponse:
    if own := settings.TEAM_SUITES:
        shown = len(own) == 1 and access.suite_versions(request.user, own[0]).exists()
        return redirect("suite", own[0]) if shown else redirect("suites")
    boards = list(_newest_first())
    if not boards:
        return render(request, "leaderboard/empty.html")
    boards.remove(lead := _lead(boards))
    # A visitor who comes with a filter is looking for the table.
    of_models = [] if request.GET else list(boards_naming(by_alias())[:_BOARDS_FOR_ADVICE])
    newest = [each for each in boards if each.source != Source.REPORTED][:BOARDS_PER_PAGE]
    members = entrants(list({*newest, *_reported(boards), *of_models}))
    others = [
        (BoardView(each, known=members[each.pk]), lesser)
        for each, lesser in _grouped(boards, members)[:BOARDS_PER_PAGE]
    ]
    more: dict[str, object] = {
        "front": True,
        "advice": Recommendation.of(benchmarks(of_models, members)),
        "others": others,
        "others_running": any(view.running for view, _ in others),
    }
    return _board_page(request, lead, more, None if request.GET else members.get(lead.pk))


@require_safe
def board(request: HttpRequest, slug: str) -> HttpResponse:
    return _board_page(request, get_object_or_404(access.boards(), slug=slug), {})


def _board_page(
    request: HttpRequest, board: Board, more: dict[str, object], known: Entrants | None = None
) -> HttpResponse:
    view = BoardView(board, request.GET, known)
    context = {"view": view, "board": board, "page": view.page, **more}
    context["charts"] = board_charts(view)
    context["conditions"] = describe_conditions(board, view.tasks)
    context["credit"] = view.entrants.credit
    if board.source == Source.REPORTED:
        alike = access.boards().filter(source=board.source, suite__name=board.suite.name)
        context["alike"] = alike.exclude(pk=board.pk).order_by("-name")
    return render(request, "leaderboard/board.html", context)


@require_safe
def board_list(request: HttpRequest) -> HttpResponse:
    boards = list(_newest_first())
    groups = _grouped(boards, entrants(_reported(boards)))
    page = Paginator(groups, BOARDS_PER_PAGE).get_page(request.GET.get("page"))
    members = entrants([each for each, _ in page])
    others = [(BoardView(each, known=members[each.pk]), lesser) for each, lesser in page]
    return render(request, "leaderboard/boards.html", {"page": page, "others": others})
