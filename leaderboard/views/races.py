from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from benchmark import access
from benchmark.scoring.race_report import race_report, standing_of


@require_safe
def race(request: HttpRequest, slug: str) -> HttpResponse:
    race = get_object_or_404(access.races(request.user), slug=slug)
    context = {"race": race, "report": race_report(standing_of(race))}
    return render(request, "leaderboard/race.html", context)
