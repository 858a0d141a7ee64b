"""The page of a form that starts a run. Nothing typed is lost to an error or an ended session."""

import secrets
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from benchmark.errors import Refused
from benchmark.jobs.secrets import seal, unseal
from benchmark.models import Submission
from leaderboard.submissions import entry, forms
from leaderboard.submissions.connection import try_endpoint
from sandbox.errors import InputError

KEPT_KEY_SECONDS = 3600
_DRAFT = "form-draft"
_CONNECTION = {*forms.EndpointForm.base_fields, *forms.ServiceForm.base_fields}
_DRAFTED = {*forms.SubmissionForm.base_fields, *_CONNECTION, "listed", "tasks", "trials"}
_DRAFTED -= {"api_key"}


def keep_draft(request: Any) -> HttpResponse:
    """For a form that was sent after its session ended. Keys and files are not kept."""
    typed = {name: request.POST[name][:500] for name in _DRAFTED if name in request.POST}
    request.session[_DRAFT] = [request.get_full_path(), typed]
    messages.info(
        request,
        "Your session had ended, so nothing was sent. Once you sign in, the form is as you left "
        "it, apart from any key or file.",
    )
    signing_in = redirect_to_login(request.get_full_path())
    return HttpResponseClientRedirect(signing_in.url) if request.htmx else signing_in


def serve(
    request: HttpRequest,
    make_form: Callable[..., Any],
    enter: Callable[..., Submission],
    template: str,
    context: dict[str, Any],
) -> HttpResponse:
    if request.method == "GET":
        initial = {"ticket": secrets.token_hex(16), "board": request.GET.get("board")}
        path, draft = request.session.get(_DRAFT, ("", {}))
        if request.user.is_authenticated and path == request.get_full_path():
            del request.session[_DRAFT]
            initial |= draft
        more = {"form": make_form(initial=initial), "listed": initial.get("listed")}
        return render(request, template, context | more)
    data = _with_kept_key(request)
    form = make_form(data, request.FILES)
    try:
        if "test" in data:
            context["connected"] = _test(request, form)
        elif form.is_valid():
            if entry.sent_before(request.user, form):
                messages.info(
                    request, "This form had already been sent. It made this one submission."
                )
            return redirect(enter(request.user, form))
    except Refused as refusal:
        form.add_error(refusal.field or None, str(refusal))
    key = data.get("api_key", "").strip()
    context |= {"form": form, "kept_key": key and seal(key, request.user.pk or 0)}
    return render(request, template, context)


def _with_kept_key(request: Any) -> Any:
    """A form that comes back with errors carries its key encrypted, so it need not be retyped."""
    data = request.POST.copy()
    if not data.get("api_key") and (kept := data.get("kept_key")):
        try:
            data["api_key"] = unseal(kept, request.user.pk, KEPT_KEY_SECONDS)
        except InputError as problem:
            messages.error(request, str(problem))
    return data


def _test(request: HttpRequest, form: Any) -> str:
    """Only the endpoint's fields need be right for this."""
    for name in list(form.errors):
        if name not in _CONNECTION or name.startswith("price_"):
            del form.errors[name]
    if form.errors or getattr(form, "agent", None) is None:
        return ""
    return try_endpoint(request.user, form.agent, form.cleaned_data["api_key"])
