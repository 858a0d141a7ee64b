from collections.abc import Iterable

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from benchmark import access
from benchmark.models import Campaign
from benchmark.transfer.export import export_lines
from leaderboard import sharing
from leaderboard.board_view import BoardView
from leaderboard.standings import as_record, own_row

_CSV = "text/csv; charset=utf-8"


def _attachment(lines: Iterable[str], name: str, kind: str) -> HttpResponseBase:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(lines, content_type=kind, headers=headers)


def _campaign(request: HttpRequest, slug: str, in_detail: bool = False) -> Campaign:
    campaign = get_object_or_404(access.campaigns(request.user), slug=slug)
    if in_detail and not access.may_inspect(request.user, campaign.board.suite):
        raise Http404
    return campaign


@require_safe
def standings(request: HttpRequest, slug: str, kind: str) -> HttpResponseBase:
    view = BoardView(get_object_or_404(access.boards(), slug=slug), request.GET)
    scope = {"board": slug, "k": view.k, "domain": view.domain or None}
    scope |= {"revision": view.revision, "scores": "machine" if view.machine_only else "audited"}
    records = [as_record(row) for row in view.rows]
    if kind == "json":
        return JsonResponse({**scope, "standings": records})
    columns = [*(records[0] if records else ()), *scope]
    # Last, so that the columns of release 1 keep their places.
    columns.sort(key=lambda column: column == "discarded_attempts")
    lines = sharing.csv_lines(columns, (map((each | scope).get, columns) for each in records))
    return _attachment(lines, f"{slug}.csv", _CSV)


@require_safe
def trials_csv(request: HttpRequest, slug: str) -> HttpResponseBase:
    trials = _campaign(request, slug, in_detail=True).trials.exclude(outcome="")
    fields = ("task__name", "task__domain", "number", "outcome", "agent_cost")
    rows = (
        (task, domain, number, outcome, int(outcome == "pass"), cost and round(cost, 10))
        for task, domain, number, outcome, cost in trials.order_by("task_id", "number")
        .values_list(*fields)
        .iterator()
    )
    columns = ("task", "domain", "trial", "outcome", "passed", "cost_usd")
    return _attachment(sharing.csv_lines(columns, rows), f"{slug}.csv", _CSV)


@require_safe
def trials_jsonl(request: HttpRequest, slug: str) -> HttpResponseBase:
    lines = export_lines(_campaign(request, slug, in_detail=True))
    return _attachment(lines, f"{slug}.jsonl", "application/jsonl")


@require_safe
@cache_control(no_cache=True)
def badge(request: HttpRequest, slug: str) -> HttpResponse:
    svg = sharing.badge(own_row(_campaign(request, slug)))
    return HttpResponse(svg, content_type="image/svg+xml")


@require_safe
def citation(request: HttpRequest, slug: str) -> HttpResponseBase:
    campaign = _campaign(request, slug)
    url = request.build_absolute_uri(campaign.get_absolute_url())
    entry = sharing.citation(campaign, own_row(campaign), url)
    return _attachment([entry], f"{slug}.bib", "application/x-bibtex; charset=utf-8")
