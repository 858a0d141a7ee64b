"""The suites, and whether each is private."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.guards import admin_required
from benchmark.models import Suite
from benchmark.suites import registry, visibility


@admin_required
@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    results = Suite.objects.filter(format=Suite.Format.RESULTS).defer("files")
    # A name's least public version stands for it, or nothing would offer to show that one.
    imported = {s.name: s for s in results.order_by("name", "private", "-marked_public", "id")}
    suites = [*registry.newest_versions(), *imported.values()]
    context = {"suites": suites, "unused": registry.unused()}
    return render(request, "operations/suites.html", context)


@admin_required
@require_POST
def mark(request: HttpRequest, name: str) -> HttpResponse:
    if (suite := Suite.objects.filter(name=name).first()) is None:
        raise Http404
    # Anything but the very word keeps the tasks hidden.
    marked = visibility.mark(suite, request.POST.get("visibility") == "public")
    messages.success(request, " ".join(marked.sentences()))
    return redirect("operations-suites")
