"""The three baselines on the starter suite, so that a new site has something true to show."""

import logging
import threading

from django.db import connection, transaction

from benchmark.campaigns import launch
from benchmark.models import Campaign
from benchmark.models.conditions import Conditions
from benchmark.suites import registry
from benchmark.workers import embedded
from sandbox.episode.limits import Limits
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig

logger = logging.getLogger(__name__)


def run_demo(stop: threading.Event) -> None:
    """Start the demo if this installation never had one, and finish it if it was cut short."""
    try:
        for campaign in _demo_campaigns():
            if campaign.status != Campaign.Status.FINISHED and not stop.is_set():
                with embedded.holding(campaign):
                    launch.prepare_resume(campaign, retry_errors=False)
                    embedded.drive(campaign, stop, lambda: None)
    except InputError as error:
        logger.warning("The demo did not run: %s", error)
    finally:
        connection.close()


def _demo_campaigns() -> list[Campaign]:
    demo = Campaign.objects.filter(provenance__demo=True).select_related("board__suite")
    if not demo.exists():
        suite, conditions = (
            registry.current(registry.STARTER),
            Conditions(trials=20, limits=Limits()),
        )
        with transaction.atomic():
            for name in ("sloppy", "reference", "idle"):
                agent = ModelConfig(spec=f"baseline:{name}")
                campaign = launch.create(launch.Plan(suite, conditions, agent, concurrency=3))
                campaign.provenance["demo"] = True
                campaign.save(update_fields=["provenance"])
    return list(demo.order_by("id"))
