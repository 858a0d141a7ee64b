"""The pages on which an admin opens, tests, names, corrects, closes and features boards."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.guards import admin_required
from benchmark import access
from benchmark.models import Board, Source
from benchmark.runs import boards
from leaderboard.submissions.forms import sentence
from sandbox.errors import InputError
from twentyfold.operations import board_forms
from twentyfold.operations.board_forms import AccessForm, NameForm, NewBoardForm, RoleForm


@admin_required
@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    found = Board.objects.select_related("suite").defer("suite__files")
    ordered = found.annotate(size=Count("campaigns")).order_by("-featured", "-is_open", "-id")
    page = Paginator(ordered, 50).get_page(request.GET.get("page"))
    return render(request, "operations/boards.html", {"page": page})


@never_cache
@sensitive_post_parameters()
@admin_required
@require_http_methods(["GET", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form = NewBoardForm(data, initial={"suite": request.GET.get("suite")})
    user = RoleForm(data, prefix="user", admin=request.user)
    judge = RoleForm(data, prefix="judge", admin=request.user, empty_permitted=True)
    if all([form.is_valid(), user.is_valid(), judge.is_valid()]):
        board, is_new = form.save({"user": user, "judge": judge if judge.has_changed() else user})
        if is_new:
            messages.success(request, "Its user and judge answer, and the board is open.")
        else:
            messages.error(
                request,
                "A board with these conditions exists, so nothing was changed. This is that "
                f"board{'.' if board.is_open else '. It is closed, and you can open it here.'}",
            )
        return redirect("operations-board", board.slug)
    context = {"form": form, "user_form": user, "judge_form": judge}
    return render(request, "operations/new_board.html", context)


@never_cache
@sensitive_post_parameters()
@admin_required
@require_http_methods(["GET", "POST"])
def detail(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.select_related("suite"), slug=slug)
    data = request.POST if request.method == "POST" else None
    roles = {
        role: AccessForm(data, prefix=role, admin=request.user, config=config)
        for role, config in _called_here(board).items()
    }
    if roles and all(form.is_valid() for form in roles.values()):
        with transaction.atomic():
            resumed = boards.correct(board, board_forms.with_access(board, roles))
        going = f" Submissions that were stuck and now go on: {resumed}." if resumed else ""
        messages.success(request, f"Its user and judge answer, and the settings are saved.{going}")
        return redirect("operations-board", slug)
    context = {
        "board": board,
        "roles": roles,
        "name_form": NameForm(initial={"name": board.name}),
        "shown": access.boards().filter(pk=board.pk).exists(),
    }
    return render(request, "operations/board.html", context)


def _called_here(board: Board) -> dict[str, Any]:
    return board.conditions.supporting if board.source == Source.MEASURED else {}


def _open(board: Board, data: Any) -> str:
    if not (models := _called_here(board)):
        raise InputError("only a board that is measured here can take submissions")
    for role, config in models.items():
        if failure := board_forms.failure_of(config):
            raise InputError(f"it stays closed, because its {role} does not answer. {failure}")
    boards.open_board(board.suite, board.conditions)
    return "Its user and judge answer, and the board is open."


def _close(board: Board, data: Any) -> str:
    Board.objects.filter(pk=board.pk).update(is_open=False)
    return "It takes no more submissions. Those under way go on."


def _feature(board: Board, data: Any) -> str:
    boards.feature(board)
    return "The front page leads with it whenever it has a public result."


def _unfeature(board: Board, data: Any) -> str:
    Board.objects.filter(pk=board.pk).update(featured=False)
    return "The front page chooses its board itself again."


def _name(board: Board, data: Any) -> str:
    if not (form := NameForm(data)).is_valid():
        raise InputError(str(form.errors["name"][0]))
    Board.objects.filter(pk=board.pk).update(name=form.cleaned_data["name"])
    return "The name is saved."


_ACTIONS = {
    "open": _open,
    "close": _close,
    "feature": _feature,
    "unfeature": _unfeature,
    "name": _name,
}


@admin_required
@require_POST
def act(request: HttpRequest, slug: str, action: str) -> HttpResponse:
    board = get_object_or_404(Board, slug=slug)
    if action not in _ACTIONS:
        raise Http404
    try:
        messages.success(request, _ACTIONS[action](board, request.POST))
    except InputError as problem:
        messages.error(request, sentence(str(problem)))
    return redirect("operations-board", slug)
