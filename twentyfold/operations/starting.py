"""An admin's own campaign, which is a submission that needs no approval and no open board."""

import base64
import functools
import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from accounts.guards import admin_required
from accounts.roles import Viewer
from benchmark.errors import Refused
from benchmark.models import Board, Source, Submission, Suite
from benchmark.runs import launch
from benchmark.runs.superseded import require_current
from benchmark.suites import registry
from leaderboard.submissions import entry, filling, uploads
from leaderboard.submissions.forms import RunForm, sentence
from sandbox.agents.harness import Harness, load_harness
from sandbox.errors import InputError
from sandbox.text import printable
from twentyfold.operations.board_forms import failure_of
from twentyfold.operations.conditions import SizeForm

MAX_HARNESS_BYTES = 256 * 1024


def read_harness(content: bytes) -> Harness:
    if len(content) > MAX_HARNESS_BYTES:
        raise InputError(f"a harness file may have at most {MAX_HARNESS_BYTES // 1024} KB")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "harness.yaml")).write_bytes(content)
        try:
            return load_harness(str(path))
        except InputError as problem:
            said = str(problem).replace(f"{path}:", "line ").replace(str(path), "the file")
            raise InputError(said.replace("line  ", "")) from None


class StartForm(RunForm):
    """On a board, which fixes the conditions."""

    harness = forms.FileField(
        label="Harness file",
        required=False,
        widget=forms.FileInput({"accept": ".yaml,.yml"}),
        help_text="Optional YAML with a prompt, tools and settings. Its settings come first.",
    )

    def __init__(self, *args: Any, place: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.place, self.kept_harness = place, ""
        self.fields["name"].required = False
        self.fields["name"].help_text = "Without one, the model names it."

    def clean_harness(self) -> Harness | None:
        """A browser forgets the chosen file when the form comes back, so the page carries it."""
        try:
            if file := self.cleaned_data["harness"]:
                if not file.name.lower().endswith((".yaml", ".yml")):
                    raise InputError("choose a YAML file; a class runs only from the command line")
                content = file.read(MAX_HARNESS_BYTES + 1)
            else:
                content = base64.b64decode(self.data.get("kept_harness", ""))
            harness = read_harness(content) if content else None
        except (InputError, ValueError) as problem:
            raise forms.ValidationError(sentence(printable(str(problem)))) from None
        self.kept_harness = base64.b64encode(content).decode()
        return harness

    def plan(self) -> launch.Plan:
        assert self.agent is not None
        return launch.Plan(self.place.suite, self.place.conditions, self.agent)


class SuiteStartForm(StartForm, SizeForm):
    """On a suite, where the model also plays the user and judges, as at the command line."""

    def plan(self) -> launch.Plan:
        assert self.agent is not None
        suite = registry.current(self.place.name)
        # The board is everyone's, so it must not point at this submission's key.
        role = self.agent.model_copy(update={"submitted": None, "loopback": None})
        conditions = self.conditions_on(suite, user=role, judge=role)
        return launch.Plan(suite, conditions, self.agent, plays_all_roles=True)


def _enter(admin: Viewer, form: StartForm) -> Submission:
    if earlier := entry.sent_before(admin, form):
        return earlier
    try:
        plan = form.plan()
        require_current(plan.suite, plan.conditions)
        registry.files_of(plan.suite, reread=True)
        if harness := form.cleaned_data["harness"]:
            plan = launch.with_harness(plan, harness)
    except forms.ValidationError as invalid:
        raise Refused(invalid.messages[0], "tasks") from None
    except InputError as problem:
        raise Refused(sentence(str(problem))) from None
    if not plan.plays_all_roles:
        for role, config in plan.conditions.supporting.items():
            if failure := failure_of(config):
                raise Refused(f"The board's {role} does not answer; see its settings. {failure}")
    form.cleaned_data["name"] = form.cleaned_data["name"] or plan.default_name[:100]
    return entry.enter_plan(admin, form, plan)


@admin_required
def _page(request: HttpRequest, suite: str = "", board: str = "") -> HttpResponse:
    place: Board | Suite | None
    if board:
        place = get_object_or_404(Board, slug=board, source=Source.MEASURED)
    elif suite in registry.unused():
        place = registry.current(suite)
    elif (place := registry.runnable().filter(name=suite).first()) is None:
        raise Http404
    kind = StartForm if board else SuiteStartForm
    form = functools.partial(kind, place=place, viewer=request.user)

    def enter(admin: Viewer, filled: StartForm) -> Submission:
        if uploads.was_too_large(request):
            raise Refused("This file is far too large for a harness.", "harness")
        return _enter(admin, filled)

    context = {"board" if board else "suite": place}
    return filling.serve(request, form, enter, "operations/start.html", context)


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest, **place: str) -> HttpResponse:
    if request.method == "POST" and not request.user.is_authenticated:
        return filling.keep_draft(request)
    return _page(request, **place)
