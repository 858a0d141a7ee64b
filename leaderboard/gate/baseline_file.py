"""The file that `ci` holds a build against: the export of a full run, and its gate's terms."""

import contextlib
import gzip
import itertools
import json
import os
from pathlib import Path
from typing import Any

from benchmark.exports.trial_lines import FORMAT_NAME, export_lines
from benchmark.imports.importing import ImportOptions, import_results
from benchmark.imports.readers.json_stream import MAX_LARGE_RECORD, JsonStream
from benchmark.imports.upload import FileError, opened
from benchmark.models import Campaign, Import
from benchmark.runs.naming import free_slug
from benchmark.scoring.metrics import OutcomeCounts, Scores
from benchmark.scoring.tallies import results_of
from benchmark.scoring.wording import counted
from sandbox.errors import InputError


def how_to_make(path: Path | str) -> str:
    return f"Make one on your main branch: run twentyfold ci with --save {path}, and no --baseline"


def read_baseline(path: Path) -> Campaign:
    """Imports it, unless this home has it already."""
    if not path.exists():
        raise InputError(f"there is no baseline yet: {path} does not exist. {how_to_make(path)}")
    try:
        name = free_slug(Campaign.objects.all(), "baseline")
        campaign = import_results(path, ImportOptions(name=name)).campaigns[0]
    except InputError as error:
        raise InputError(f"the baseline cannot be read: {error}. {how_to_make(path)}") from None
    if not isinstance(origin := campaign.origin, Import) or origin.format != FORMAT_NAME:
        raise InputError(
            f"{path} is no export of Twentyfold's, so it does not show what its tasks were. "
            f"{how_to_make(path)}"
        )
    if (outcomes := outcomes_of(campaign)).missing:
        raise InputError(
            f"a baseline is a full run, and {path} lacks {outcomes.missing:,} of its "
            f"{counted(outcomes.planned, 'trial')}. {how_to_make(path)}"
        )
    return campaign


def terms_in(path: Path) -> dict[str, Any]:
    """Of a file that `read_baseline` takes. A plain export has none."""
    with opened(path, str(path)) as upload:
        line, first = next(iter(JsonStream(upload, MAX_LARGE_RECORD).records()))
        terms = first.get("gate") or {}
        marks = terms.get("irreversible", []) if isinstance(terms, dict) else None
        if not isinstance(marks, list) or not all(isinstance(each, str) for each in marks):
            raise FileError(line, f"`gate` is not as ci wrote it. {how_to_make(path)}")
    return dict(terms)


def outcomes_of(campaign: Campaign) -> OutcomeCounts:
    return Scores(task.ran for task in results_of(campaign).tasks).outcomes


def save_baseline(campaign: Campaign, terms: dict[str, Any], path: Path) -> None:
    """Of a run that is whole. The new file appears all at once."""
    path, lines = path.resolve(), export_lines(campaign)
    first = json.dumps(json.loads(next(lines)) | ({"gate": terms} if terms else {})) + "\n"
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as raw:
            packing = gzip.GzipFile("", "wb", 6, raw, mtime=0) if path.suffix == ".gz" else None
            with packing or contextlib.nullcontext(raw) as file:
                file.writelines(map(str.encode, itertools.chain([first], lines)))
            raw.flush()
            os.fsync(raw.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror}. The run is kept: "
            f"twentyfold results export {campaign.slug}"
        ) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
