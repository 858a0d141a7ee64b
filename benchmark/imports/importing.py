"""Imports a results file: all of it, or none of it."""

import datetime
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from benchmark.imports import imported_suites, published, storing
from benchmark.imports.readers import tau_submission, totals_table
from benchmark.imports.readers.formats import recognise
from benchmark.imports.readers.json_stream import JsonStream
from benchmark.imports.readers.table import Sheet
from benchmark.imports.records import MAX_TASKS, Reading, RunDescription
from benchmark.imports.reported import Publication, PublishedTotals, store_totals
from benchmark.imports.spool import Grid, Spool
from benchmark.imports.upload import FileError, Upload, opened
from benchmark.models import Board, Campaign, Import, Source
from benchmark.models.conditions import Conditions
from benchmark.runs.naming import claim_name, slug_of
from benchmark.scoring.task_scores import store_scores
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig, check_spec
from sandbox.providers.pricing import Rates, parse_rates
from sandbox.text import printable, shorten

_TRIALS_ONLY = ("name", "model", "price", "weights")
_PUBLICATION = ("tasks", "publisher", "url", "date")
_TOTALS_ONLY = (*_PUBLICATION, "note")


@dataclass(frozen=True)
class Uploader:
    """Someone other than the operator. Their campaign is unpublished and edits no task."""

    user: Any
    name: str
    details: dict[str, str]
    # Called in the transaction that stores the campaign.
    adopt: Callable[[Campaign], None]


@dataclass(frozen=True)
class ImportOptions:
    """The options of `results import`, under the same names."""

    name: str | None = None
    suite: str | None = None
    trials: int | None = None
    model: str | None = None
    price: str | None = None
    weights: str | None = None
    tasks: int | None = None
    publisher: str | None = None
    url: str | None = None
    date: datetime.date | None = None
    note: str | None = None
    # What to call the file, where its path is a temporary one.
    file_name: str | None = None
    uploader: Uploader | None = None
    # For the campaign, in place of the file's own. Unlike `name`, it need not be free.
    default_name: str = ""
    # Called for each trial that is read. It raises to give the import up.
    checkpoint: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Imported:
    # One campaign, or for published totals one for each model.
    campaigns: list[Campaign]
    new: bool
    notes: list[str] = field(default_factory=list)


def import_results(path: Path, options: ImportOptions | None = None) -> Imported:
    """Raises InputError, with the file, line and cause, and then stores nothing."""
    options = options or ImportOptions()
    if options.suite is not None and not slug_of(options.suite):
        raise InputError(f"{options.suite!r} cannot name a suite; use a Latin letter or digit")
    if options.weights and options.weights not in Campaign.Weights.values:
        raise InputError(f"weights are {' or '.join(Campaign.Weights.values)}")
    if path.is_dir():
        # As tau2-bench stores a run.
        path = path / "results.json"
    with opened(path, options.file_name or str(path), not options.uploader) as upload:
        # First a look at its start, so that the wrong kind of file is refused at once.
        content = recognise(upload)
        origin = provenance_of(upload)
        if repeated := _repeated(origin, options):
            return repeated
        if isinstance(content, Reading):
            _refuse(options, _TOTALS_ONLY, "trials")
            return _import_trials(content, options, origin | {"format": content.format})
        if options.uploader:
            raise FileError(None, "it holds totals; upload the trials themselves")
        notes = []
        if isinstance(content, Sheet):
            _refuse(options, _TRIALS_ONLY, format := "published totals")
            content = _totals_in(content, options, _stem(upload.name))
        else:
            format = tau_submission.FORMAT_NAME
            _refuse(options, (*_TRIALS_ONLY, *_TOTALS_ONLY, "suite", "trials"), f"a {format}")
            notes = tau_submission.left_out(JsonStream(upload).value())
        campaigns, new = store_totals(content, origin | {"format": format})
    return Imported(campaigns, new, notes + ["These figures were already there."] * (not new))


def provenance_of(upload: Upload) -> dict[str, Any]:
    return {"twentyfold": settings.VERSION, "file": upload.name, "sha256": upload.sha256()}


def _refuse(options: ImportOptions, names: tuple[str, ...], content: str) -> None:
    if given := [f"--{name}" for name in names if getattr(options, name)]:
        raise FileError(None, f"it holds {content}; leave out {', '.join(given)}")


def _repeated(origin: dict[str, Any], options: ImportOptions) -> Imported | None:
    same = Campaign.objects.filter(
        provenance__sha256=origin["sha256"],
        owner=options.uploader.user if options.uploader else None,
    ).exclude(submission__state__in=("declined", "cancelled", "withdrawn"))
    if not (campaigns := list(same.select_related("board__suite").order_by("id"))):
        return None
    known = campaigns[0].slug if campaigns[0].origin.has_trials else campaigns[0].board.slug
    note = f"This file was already imported, as {known}. Nothing was added or changed."
    return Imported(campaigns, False, [note])


def _stem(file_name: str) -> str:
    return Path(file_name.removesuffix(".gz")).stem


def _import_trials(reading: Reading, options: ImportOptions, origin: dict[str, Any]) -> Imported:
    claim_name(options.name, "")
    rates = parse_rates(options.price) if options.price else None
    agent = None
    if options.model:
        agent = ModelConfig(spec=check_spec(printable(options.model.strip())), rates=rates).priced()
        rates = agent.rates
    declared, stem, uploader = reading.declared, _stem(origin["file"]), options.uploader
    origin = origin | (uploader.details if uploader else {})
    with tempfile.TemporaryFile() as file:
        spool = Spool(file, rates, trusted=uploader is None)
        for result in reading.results:
            options.checkpoint()
            spool.add(result)
        grid = spool.grid(declared, options.trials)
        with transaction.atomic():
            suite_name = slug_of(options.suite or declared.suite or stem) or "results"
            owner = uploader.user.pk if uploader else None
            suite = imported_suites.suite_for(grid.tasks, suite_name, declared.suite, owner)
            # Another process may have stored this file while it was being read.
            if repeated := _repeated(origin, options):
                return repeated
            fallback = uploader.name if uploader else options.model or declared.name or stem
            name, slug = claim_name(options.name, options.default_name or fallback)
            conditions = _conditions(declared, grid)
            model = agent.spec if agent else printable(shorten(declared.model, 200))
            details = {"model": model, "rates": rates and rates.model_dump(mode="json")}
            # A stranger's upload must not write itself into a suite's history.
            checkout = None if uploader and not uploader.user.is_superuser else declared.checkout
            campaign = Campaign.objects.create(
                name=name or slug,
                slug=slug,
                board=Board.objects.for_conditions(suite, Source.IMPORTED, conditions),
                weights=options.weights or declared.weights,
                owner=uploader.user if uploader else None,
                public=uploader is None,
                scripted=bool(declared.baseline or (agent and agent.scripted)),
                provenance=origin | {key: value for key, value in details.items() if value},
                stored_checkout=checkout and checkout.document(),
                first_trial=grid.first_trial,
                revision=len(spool),
                restarts=declared.restarts,
                stop_early=declared.stopped_early,
                **{f"{role}_cost": cost for role, cost in grid.costs.items()},
            )
            Import.objects.create(
                campaign=campaign,
                format=reading.format,
                stated_model=model,
                stated_agent=declared.agent.replace(declared.model, model, bool(declared.model)),
                given_parts=sorted({part for task in grid.tasks for part in task.content}),
                gate_terms=declared.gate_terms,
                earlier_trials=declared.earlier_trials,
                has_own_setup=_meets_other_trials(declared, grid),
                states_conditions=declared.conditions is not None,
                cost_declared=declared.cost_declared,
                held_back=uploader and imported_suites.held_back(suite_name, grid.tasks),
            )
            storing.store_trials(campaign, grid, spool, f"imported from {reading.format}")
            (uploader.adopt if uploader else storing.announce)(campaign)
            store_scores(campaign.pk)
    notes = [*declared.notes, *_cost_notes(spool, grid, options, rates)]
    if grid.renumbered:
        notes.append(
            "Each task has one row, so that is taken as its only trial, whatever its number."
        )
    if options.suite and suite.name != suite_name:
        notes.append(f"These tasks are already known as the suite {suite.name}, which it joins.")
    if suite.private:
        notes.append("It has the name or tasks of a private suite, so only its scores are public.")
    return Imported([campaign], True, notes)


def _conditions(declared: RunDescription, grid: Grid) -> Conditions:
    stated = declared.conditions or Conditions(trials=grid.trials, **declared.some_conditions)
    # Tasks that the file lacks or has gained would be miscounted on the board.
    whole = set(stated.tasks or ()) == {task.name for task in grid.tasks}
    own = {"trials": grid.trials, "tasks": stated.tasks if whole else None}
    return stated.shared().model_copy(update=own | {"faults": declared.faults})


def _meets_other_trials(declared: RunDescription, grid: Grid) -> bool:
    """Than its board's other campaigns. Whoever uploads an extension could choose its start."""
    earlier, counts = declared.earlier_trials, {len(task.cases) or 1 for task in grid.tasks}
    other_mix = any(earlier % each and grid.trials % each for each in counts)
    return other_mix or bool(earlier and declared.faults)


def _cost_notes(spool: Spool, grid: Grid, options: ImportOptions, rates: Rates | None) -> list[str]:
    if grid.costs["agent"] is not None:
        return []
    if options.model and not rates:
        return [f"There is no list price for {options.model}, so the cost is unknown."]
    if rates or spool.unpriced < len(spool):
        count = f"{spool.unpriced:,} of {len(spool):,} trials"
        return [f"The cost is unknown: {count} have no cost, and no token counts that were priced."]
    return []


def _totals_in(table: Sheet, options: ImportOptions, stem: str) -> PublishedTotals:
    entries = totals_table.read(table, options.tasks or MAX_TASKS)
    described = any(getattr(options, name) for name in (*_TOTALS_ONLY, "suite", "trials"))
    if not described and entries == published.entries():
        return [(published.PUBLICATION, entries)]
    return [(_publication(options, stem), entries)]


def _publication(options: ImportOptions, stem: str) -> Publication:
    if not (options.tasks and options.publisher and options.url and options.date):
        lacking = ", ".join(f"--{name}" for name in _PUBLICATION if not getattr(options, name))
        raise FileError(None, f"it holds published totals, which need {lacking}")
    if not re.fullmatch(r"https?://[^\s/]\S{0,1000}", options.url):
        raise InputError("--url should look like https://host/page")
    return Publication(
        suite=slug_of(options.suite or stem) or "results",
        tasks=options.tasks,
        trials=options.trials or 20,
        publisher=printable(shorten(options.publisher, 200)),
        url=printable(options.url),
        published=options.date,
        note=printable(options.note or ""),
    )
