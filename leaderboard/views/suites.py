from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from benchmark import access
from benchmark.models import Finding
from benchmark.suites import registry


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/suites.html", {"suites": registry.newest_versions()})


@require_safe
def detail(request: HttpRequest, name: str) -> HttpResponse:
    versions = list(registry.runnable().filter(name=name).defer("files"))
    wanted = request.GET.get("version", "")
    if (suite := next((each for each in versions if each.digest.startswith(wanted)), None)) is None:
        raise Http404
    findings = Finding.objects.filter(task__suite=suite)
    tasks = access.tasks(request.user).filter(suite=suite).defer("facts", "reference")
    domain, kind = request.GET.get("domain", ""), request.GET.get("finding", "")
    domains = dict(suite.tasks.order_by("domain").values_list("domain").annotate(Count("id")))
    kinds = list(
        findings.order_by("-blocking", "kind").values_list("kind", "blocking").annotate(Count("id"))
    )
    if domain in domains:
        tasks = tasks.filter(domain=domain)
    if any(kind == each[0] for each in kinds):
        tasks = tasks.filter(findings__kind=kind).distinct()
    context = {
        "suite": suite,
        "versions": versions,
        "retired": suite.tasks.exclude(retired_in=None).count(),
        "domains": domains,
        "kinds": kinds,
        "boards": access.boards().filter(suite=suite),
        "inspectable": access.may_inspect(request.user, suite),
        "page": Paginator(tasks.prefetch_related("findings"), 100).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "leaderboard/suite.html", context)
