"""The baselines on the starter suite, so that a new site has something true to show."""

import logging

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.jobs import control
from benchmark.models import Campaign, Job
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.suites import registry
from sandbox.episode.limits import Limits
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig

logger = logging.getLogger(__name__)


def demo_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind="run", campaign__provenance__demo=True)


def has_own_results() -> bool:
    """Any but the demo's and the totals that ship. Those that came in a file have its digest."""
    own = Q(reported=None) | Q(provenance__has_key="sha256")
    return Campaign.objects.filter(own).exclude(provenance__has_key="demo").exists()


def start_demo() -> None:
    """If this installation never had one. The site's worker runs it, and goes on after a stop."""
    if (demo := demo_jobs()).exists():
        for job in demo.filter(status=Job.Status.PAUSED, attended=False):
            control.resume(job)
        return
    try:
        suite = registry.current(registry.STARTER)
    except InputError as error:
        logger.warning("The demo did not run: %s", error)
        return
    conditions = Conditions(trials=20, limits=Limits())
    with transaction.atomic():
        for name in ("sloppy", "remembering", "reference", "idle"):
            agent = ModelConfig(spec=f"baseline:{name}")
            run = launch.create(launch.Plan(suite, conditions, agent, concurrency=1))
            run.campaign.provenance["demo"] = True
            run.campaign.save(update_fields=["provenance"])
            Job.objects.filter(pk=run.job_id).update(attended=False)
