from django.urls import path
from django.views.generic import TemplateView

from leaderboard.views import boards, campaigns, downloads, gate, suites, trials

urlpatterns = [
    path("", boards.front),
    path("boards/", boards.board_list),
    path("boards/<slug:slug>/", boards.board, name="board"),
    path("boards/<slug:slug>/charts.json", boards.charts),
    path("boards/<slug:slug>/standings.csv", downloads.standings, {"kind": "csv"}),
    path("boards/<slug:slug>/standings.json", downloads.standings, {"kind": "json"}),
    path("campaigns/<slug:slug>/", campaigns.campaign, name="campaign"),
    path("campaigns/<slug:slug>/<int:task>/<int:number>/", trials.cell),
    path("campaigns/<slug:slug>/gate/", gate.gate),
    path("campaigns/<slug:slug>/trials.csv", downloads.trials_csv),
    path("campaigns/<slug:slug>/trials.jsonl", downloads.trials_jsonl),
    path("campaigns/<slug:slug>/badge.svg", downloads.badge),
    path("campaigns/<slug:slug>/citation.bib", downloads.citation),
    path("trials/<int:id>/", trials.trial, name="trial"),
    path("trials/<int:id>/beside/<int:other>/", trials.beside),
    path("tasks/<int:id>/", trials.task, name="task"),
    path("suites/", suites.listing),
    path("suites/<slug:name>/", suites.detail),
    path("compare/", campaigns.comparison),
    path("method/", TemplateView.as_view(template_name="leaderboard/method.html")),
]
