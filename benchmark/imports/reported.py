"""Stores totals that a third party published as the campaigns of a `reported` board."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from django.db import transaction

from benchmark.imports.upload import FileError
from benchmark.models import Board, Campaign, Reported, Source, Suite
from benchmark.models.conditions import Conditions
from benchmark.models.totals import Credit, Setup, Totals
from benchmark.runs.naming import first_free, slug_of, taken_slugs
from sandbox.text import canonical


@dataclass(frozen=True)
class Publication:
    suite: str
    tasks: int
    trials: int
    publisher: str
    url: str
    published: date
    note: str = ""
    # A leaderboard that grows. Its entries share a board whatever their dates, if its note, which
    # gives their conditions, is the same.
    ongoing: bool = False
    # Its board's name, until the operator gives another.
    title: str = ""

    @property
    def digest(self) -> str:
        edition = self.note if self.ongoing else self.published.isoformat()
        facts = [self.tasks, self.trials, self.publisher, self.url, edition]
        return hashlib.sha256(canonical(facts).encode()).hexdigest()


@dataclass(frozen=True)
class Entry:
    """One model's figures. The publication's details are added when it is stored."""

    model: str
    weights: str
    totals: Totals
    cost: float | None

    def matches(self, campaign: Campaign) -> bool:
        ours, stored = (
            each.model_dump(exclude={*Credit.model_fields, "filing"})
            for each in (self.totals, campaign.reported.totals)
        )
        return campaign.agent_cost == self.cost and ours == stored


def _identity(name: str, totals: Totals) -> tuple[str, Setup | None]:
    """On a board of differing set-ups, a model may stand once for each."""
    setup = totals.filing.setup if totals.filing else None
    return name, None if setup is None or setup.comparable else setup


PublishedTotals = list[tuple[Publication, list[Entry]]]


@transaction.atomic
def store_totals(
    groups: PublishedTotals, provenance: dict[str, Any]
) -> tuple[list[Campaign], bool]:
    """Those of one file, unless any conflict with a board's. Also says whether any was new."""
    campaigns, before = [], Reported.objects.count()
    for publication, entries in groups:
        campaigns += (stored := store_reported(publication, entries, provenance))
        for entry, campaign in zip(entries, stored, strict=True):
            if not entry.matches(campaign):
                advice = "another model_name to" if publication.ongoing else "the --date of"
                raise FileError(
                    None,
                    f"{entry.model} is already on the board {campaign.board.slug} with other "
                    f"figures; give {advice} the new ones",
                )
    return campaigns, Reported.objects.count() > before


@transaction.atomic
def store_reported(
    publication: Publication, entries: Sequence[Entry], provenance: dict[str, Any]
) -> list[Campaign]:
    """Add the models that the publication's board lacks, and return each entry's campaign."""
    board = _board_of(publication)
    credit = {key: getattr(publication, key) for key in Credit.model_fields}
    if publication.ongoing:
        credit["published"] = None
    stored = board.campaigns.select_related("reported").order_by("id")
    known = {_identity(each.name, each.reported.totals): each for each in stored}
    taken, found, new = taken_slugs("reported-"), [], []
    for entry in entries:
        filing, key = entry.totals.filing, _identity(entry.model, entry.totals)
        figures = entry.totals.model_copy(update=credit).model_dump(mode="json")
        if key not in known:
            known[key] = Campaign(
                name=entry.model,
                slug=first_free(_slug(publication, entry), taken),
                board=board,
                weights=entry.weights,
                provenance=provenance,
                agent_cost=entry.cost,
                user_cost=None,
                judge_cost=None,
                created_at=_noon(filing.submitted if filing else publication.published),
            )
            taken.add(known[key].slug)
            new.append(Reported(campaign=known[key], figures=figures))
        elif filing and filing.url and entry.matches(known[key]):
            # The operator had imported its file, which does not say where it is published.
            Reported.objects.filter(campaign=known[key]).update(figures=figures)
        found.append(known[key])
    Campaign.objects.bulk_create(each.campaign for each in new)
    Reported.objects.bulk_create(new)
    return found


def _board_of(publication: Publication) -> Board:
    """Its suite stays locked until the transaction ends."""
    moment = _noon(publication.published)
    suite, new = Suite.objects.select_for_update().get_or_create(
        name=publication.suite,
        digest=publication.digest,
        defaults={
            "format": Suite.Format.RESULTS,
            "task_count": publication.tasks,
            "added_at": moment,
            # Totals hold no task.
            "marked_public": True,
        },
    )
    conditions = Conditions(trials=publication.trials)
    board = Board.objects.for_conditions(suite, Source.REPORTED, conditions)
    board.name = board.name or publication.title
    board.created_at = moment if new else board.created_at
    board.save(update_fields=["name", "created_at"])
    return board


def _slug(publication: Publication, entry: Entry) -> str:
    """A leaderboard has the same model in each domain, which a number would not tell apart."""
    domain = publication.suite.rpartition("-")[2] * publication.ongoing
    # A slug drops full stops, which would turn 5.4 into 54.
    return slug_of(f"reported-{entry.model} {domain}".replace(".", "-"))


def _noon(day: date) -> datetime:
    return datetime.combine(day, time(12), UTC)
