"""Runs the soundness probes on a suite, and keeps what they find."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from benchmark.models import Finding, Suite
from benchmark.suites.sandboxes import sandbox_options, search_backend
from sandbox.isolation import backends
from sandbox.soundness.survey import Survey, SurveyScope, survey
from sandbox.suites.task import SuiteSpec
from sandbox.text import printable


def check(
    loaded: SuiteSpec,
    suite: Suite,
    scope: SurveyScope | None = None,
    progress: Callable[[], None] = lambda: None,
) -> Survey:
    """The findings are stored if `suite` is this very version, and every task was probed."""
    options = sandbox_options(search_backend(loaded.format), clock=suite.clock)
    found = survey(loaded, backends.choose(settings.ISOLATION), options, scope, progress)
    if suite.pk and suite.digest == loaded.manifest.digest and not (scope and scope.tasks):
        _store(suite, found)
    return found


@transaction.atomic
def _store(suite: Suite, found: Survey) -> None:
    tasks = {task.name: task for task in suite.tasks.only("name", "suite")}
    Finding.objects.filter(task__suite=suite).delete()
    Finding.objects.bulk_create(
        Finding(
            task=tasks[each.task],
            kind=each.kind,
            blocking=each.blocking,
            detail=printable(each.sentence),
        )
        for each in found.findings
        # A draft whose reference fails is not registered.
        if each.task in tasks
    )
    suite.checked_at, suite.check_notes = timezone.now(), " ".join(found.notes)
    suite.save(update_fields=["checked_at", "check_notes"])
