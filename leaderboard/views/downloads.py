import hashlib
from collections.abc import Iterator

from django.conf import settings
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_safe

from benchmark import access
from benchmark.exports.flat_tables import outcome_lines
from benchmark.exports.spreadsheet import csv_lines
from benchmark.exports.trial_lines import export_parts
from benchmark.models import Campaign
from leaderboard import sharing
from leaderboard.board_view import BoardView
from leaderboard.records import as_record
from leaderboard.standings import counted_row

_CSV = "text/csv; charset=utf-8"


def _attachment(content: str | Iterator[str], name: str, kind: str) -> HttpResponseBase:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    response = HttpResponse if isinstance(content, str) else StreamingHttpResponse
    return response(content, content_type=kind, headers=headers)


def _campaign(request: HttpRequest, slug: str, in_detail: bool = False) -> Campaign:
    visible = access.inspectable if in_detail else access.campaigns
    return get_object_or_404(visible(request.user), slug=slug)


@require_safe
def standings(request: HttpRequest, slug: str, kind: str) -> HttpResponseBase:
    view = BoardView(get_object_or_404(access.boards(), slug=slug), request.GET)
    scope = {"board": slug, "k": view.k, "domain": view.domain or None}
    scope |= {"revision": view.revision, "scores": "machine" if view.machine_only else "audited"}
    scope["scope"] = view.scope.value
    records = [as_record(row) for row in view.rows]
    if kind == "json":
        return JsonResponse({**scope, "standings": records})
    columns = [*(records[0] if records else ()), *scope]
    lines = csv_lines(columns, (map((each | scope).get, columns) for each in records))
    return _attachment("".join(lines), f"{slug}.csv", _CSV)


def _trials_tag(request: HttpRequest, slug: str) -> str:
    """Changes with anything that a file of trials holds, without reading the trials."""
    campaign = _campaign(request, slug, in_detail=True)
    tasks = campaign.board.suite.tasks.values_list("domain", "request", "content", "retired_in")
    facts = [settings.VERSION, campaign.board.slug, model_to_dict(campaign), list(tasks)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


@require_safe
@etag(_trials_tag)
def trials_csv(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The trials that the score counts. An export has those of retired tasks too."""
    lines = outcome_lines(_campaign(request, slug, in_detail=True))
    return _attachment(lines, f"{slug}.csv", _CSV)


@require_safe
@etag(_trials_tag)
def trials_jsonl(request: HttpRequest, slug: str) -> HttpResponseBase:
    parts = export_parts(_campaign(request, slug, in_detail=True))
    return _attachment(parts, f"{slug}.jsonl", "application/jsonl")


@require_safe
@cache_control(no_cache=True)
def badge(request: HttpRequest, slug: str) -> HttpResponse:
    svg = sharing.badge(counted_row(_campaign(request, slug)))
    return HttpResponse(svg, content_type="image/svg+xml")


@require_safe
def citation(request: HttpRequest, slug: str) -> HttpResponseBase:
    campaign = _campaign(request, slug)
    url = request.build_absolute_uri(campaign.get_absolute_url())
    entry = sharing.citation(campaign, counted_row(campaign), url)
    return _attachment(entry, f"{slug}.bib", "application/x-bibtex; charset=utf-8")
