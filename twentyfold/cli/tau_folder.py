"""Imports a folder of tau2-bench's submissions, replays its trials, and prints the three scores."""

import contextlib
import shlex
import sys
import threading
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.imports.tau_folder import DomainResult, FileStatus, FolderImport
from benchmark.imports.verifying import starting
from benchmark.imports.verifying.summary import summary_of
from benchmark.models import Campaign, Suite
from benchmark.scoring.side_by_side import LARGEST_K, SideBySide
from benchmark.scoring.task_scores import scores_of
from benchmark.scoring.wording import counted
from benchmark.suites import registry, visibility
from sandbox.errors import InputError, Interrupted
from sandbox.formats.tau2.loader import FORMAT
from sandbox.text import printable
from twentyfold.cli.command import BAD_INPUT, INCOMPLETE, note, print_json
from twentyfold.cli.progress import stop_on_interrupt
from twentyfold.cli.tables import print_table
from twentyfold.cli.verifying import verify_in_foreground

_MAX_LISTED = 20
_NO_SUITE = "No registered suite has its tasks."
_VOICE = "The calls of a voice conversation are not read."
_STOPPED = "The command was stopped."
_FILES = {
    FileStatus.IMPORTED: "imported",
    FileStatus.UNCHANGED: "already there",
    FileStatus.LFS_POINTER: "left in Git LFS",
    FileStatus.SKIPPED: "skipped",
    FileStatus.REFUSED: "refused",
}


def import_folder(root: Path, suite: str | None, as_json: bool) -> None:
    suites = [each for each in registry.newest_versions() if each.format == FORMAT]
    suites, stop = [registry.current(suite)] if suite else suites, stop_on_interrupt()

    def checkpoint() -> None:
        if stop.is_set():
            raise Interrupted(_STOPPED)

    folder = FolderImport(root, checkpoint, note)
    with contextlib.suppress(Interrupted):
        folder.run()
    # Every file is stored before the first replay, which takes far longer.
    rows = [_Row(each, _verify(each, suites, stop)) for each in folder.results]
    if as_json:
        files = [asdict(each) for each in folder.files]
        print_json({"results": [row.as_report() for row in rows], "files": files})
    else:
        _print(rows, folder)
    for line in visibility.how_to_show(row.trials.board.suite for row in rows if row.trials):
        note(line)
    if not suites and any(row.trials for row in rows):
        copy = shlex.quote(str(root)) if (root / "src/tau2").is_dir() else "CHECKOUT"
        note(f"To replay them: twentyfold suite add {copy} --python EXE, and import again.")
    refused = [each for each in folder.files if each.status is FileStatus.REFUSED]
    for each in refused:
        note(f"twentyfold: {each.path}: {each.reason}")
    if stop.is_set():
        note("It was stopped. The same command goes on from here.")
    if stop.is_set() or refused or any(row.incomplete for row in rows):
        sys.exit(BAD_INPUT if refused and not stop.is_set() else INCOMPLETE)


def _verify(result: DomainResult, suites: list[Suite], stop: threading.Event) -> str:
    """Replays trials that have not been. Returns what kept it from that."""
    if not (campaign := result.recorded):
        return ""
    if (last := campaign.verifications.order_by("id").last()) and last.job.finished_at:
        return ""
    filing = result.claimed and result.claimed.origin.filing
    if filing and filing.setup.modality != "text":
        return _VOICE
    if stop.is_set():
        return _STOPPED
    if not (suite := starting.best_suite(campaign, suites)):
        return _NO_SUITE
    note(f"Replaying {campaign.slug} in {suite.name}")
    try:
        job = starting.start(campaign, registry.current(suite.name), not settings.PRODUCTION)
        verify_in_foreground(job, stop)
    except InputError as error:
        return str(error)
    return ""


class _Row:
    def __init__(self, result: DomainResult, obstacle: str) -> None:
        self.result, self.obstacle = result, obstacle
        self.trials = result.recorded and Campaign.objects.get(pk=result.recorded.pk)
        self.scores = SideBySide.of(result.claimed, self.trials)
        self.replay = self.trials and summary_of(self.trials)

    @property
    def incomplete(self) -> bool:
        if not self.trials:
            return False
        outcomes, waiting = scores_of(self.trials).outcomes, self.replay and self.replay.waiting
        broken = self.obstacle not in ("", _NO_SUITE, _VOICE)
        return bool(outcomes.errors or outcomes.missing or broken or waiting)

    def as_report(self) -> dict[str, Any]:
        claimed = self.result.claimed
        return {
            "submission": self.result.submission,
            "domain": self.result.domain,
            "totals": claimed and claimed.slug,
            "campaign": self.trials and self.trials.slug,
            **{name: side and side.as_report() for name, side in self.scores.sides.items()},
            "claim_matches": self.scores.claim_matches,
            "finding": self.scores.finding or None,
            "verification": self.replay and self.replay.as_report(_MAX_LISTED),
            "not_replayed": self.obstacle or None,
        }

    @property
    def findings(self) -> str:
        said = [self.scores.finding]
        if self.replay:
            said += [str(self.replay), self.replay.likely_cause]
        if self.obstacle:
            said.append(f"Not replayed. {self.obstacle}")
        return " ".join(filter(None, said))


def _print(rows: list[_Row], folder: FolderImport) -> None:
    """The few rows with trials come last, where the terminal still shows them."""
    figures = f"pass@1 / pass^{LARGEST_K}"
    if claims := [row for row in rows if not row.trials]:
        print_table(
            ["Submission", "Domain", "Claimed"],
            ([r.result.submission, r.result.domain, r.scores.claimed] for r in claims),
            f"Claims with no trajectories here, as {figures}",
        )
    if runs := [(row.trials.slug, row) for row in rows if row.trials]:
        print_table(
            ["Campaign", "Claimed", "Recorded", "Replayed"],
            ([slug, *(side or "-" for side in r.scores.sides.values())] for slug, r in runs),
            f"Trajectories, as {figures}",
        )
    lines = [f"{slug}: {row.findings}" for slug, row in runs]
    noted = (each for each in folder.files if each.reason and each.status is not FileStatus.REFUSED)
    lines += [f"{each.path}: {each.reason}" for each in noted]
    counts = Counter(each.status for each in folder.files)
    said = ", ".join(f"{counts[each]:,} {words}" for each, words in _FILES.items() if counts[each])
    lines.append(f"{counted(len(folder.files), 'file')}: {said or 'none read'}.")
    print(*map(printable, lines), sep="\n")
