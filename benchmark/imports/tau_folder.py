"""Imports a copy of tau2-bench, or a folder of its leaderboard's submissions, file by file."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F

from benchmark.imports.importing import ImportOptions, import_results, provenance_of
from benchmark.imports.readers import tau2, tau_submission
from benchmark.imports.readers.formats import LFS_POINTER, recognise
from benchmark.imports.readers.json_stream import JsonStream
from benchmark.imports.records import Reading
from benchmark.imports.reported import store_totals
from benchmark.imports.upload import FileError, opened
from benchmark.models import Campaign, Import
from benchmark.scoring.task_scores import store_scores
from benchmark.trials import verdicts
from sandbox.errors import InputError
from sandbox.text import printable, shorten

_SUBMISSIONS = Path("web/leaderboard/public/submissions")
_PAPERS_RUNS = Path("data/tau2/results/final")
_TOTALS, _TRAJECTORIES = "submission.json", "trajectories"
_EXAMPLE = "A_EXAMPLE"
# The paper's other runs have no user, another policy, or an agent that was told the answer.
_STANDARD_RUN = re.compile(r"_(airline|retail|telecom)_(default|base)_")


class FileStatus(StrEnum):
    IMPORTED = "imported"
    UNCHANGED = "unchanged"
    LFS_POINTER = "lfs_pointer"
    SKIPPED = "skipped"
    REFUSED = "refused"


@dataclass(frozen=True)
class FileOutcome:
    # Within the folder that was given.
    path: str
    status: FileStatus
    reason: str | None = None


@dataclass(frozen=True)
class DomainResult:
    """A submission's totals in one domain, a file of its trials, or both."""

    submission: str
    domain: str
    claimed: Campaign | None
    recorded: Campaign | None


def is_tau_folder(path: Path) -> bool:
    """A folder that holds a single run is none."""
    if not path.is_dir() or (path / "results.json").exists() > (path / _TOTALS).exists():
        return False
    return (path / "data/tau2").is_dir() or bool(_submission_folders(path))


def _submission_folders(root: Path) -> list[Path]:
    """`root` is one submission, or any folder from a copy's top down to its submissions."""
    if (root / _TOTALS).exists():
        return [root]
    parts = _SUBMISSIONS.parts
    for start in range(len(parts) + 1):
        inside = root.joinpath(*parts[start:])
        found = {
            each.parent for name in (_TOTALS, _TRAJECTORIES) for each in inside.glob(f"*/{name}")
        }
        if found:
            return sorted(found)
    return []


def _runs_in(folder: Path) -> dict[Path, str]:
    """Each with the name that a submission's `trajectory_files` would give it."""
    patterns = ("*.json", "*.json.gz", "*/results.json")
    found = sorted(each for pattern in patterns for each in folder.glob(pattern))
    return {
        each: each.relative_to(folder).parts[0].removesuffix(".gz")
        for each in found
        if each.is_file() and each.name[0] != "."
    }


class FolderImport:
    """Each file is stored whole or not at all, whatever becomes of the others."""

    def __init__(
        self, root: Path, checkpoint: Callable[[], None], tell: Callable[[str], None]
    ) -> None:
        """`checkpoint` raises to stop it. `tell` gets a line or more on each new file of trials."""
        self._root, self._checkpoint, self._tell = root, checkpoint, tell
        self.files: list[FileOutcome] = []
        self.results: list[DomainResult] = []

    def run(self) -> None:
        folders, papers = _submission_folders(self._root), _runs_in(self._root / _PAPERS_RUNS)
        if not (folders or papers):
            raise InputError(
                f"{self._root}: this copy of tau2-bench has no submission in {_SUBMISSIONS}, "
                f"and no run in {_PAPERS_RUNS}"
            )
        for folder in folders:
            self._checkpoint()
            if folder.name.startswith(_EXAMPLE):
                self._note(folder, FileStatus.SKIPPED, "it is an example, with made-up scores")
            else:
                self._read_submission(folder)
        for path in papers:
            if not _STANDARD_RUN.search(path.name):
                self._note(path, FileStatus.SKIPPED, "it is an ablation, not the benchmark itself")
            elif (domain := self._domain_of(path)) is not None and (run := self._read_run(path)):
                self.results.append(DomainResult(printable(path.stem), domain, None, run))

    def _note(self, path: Path, status: FileStatus, reason: str | None = None) -> None:
        self.files.append(FileOutcome(printable(str(path.relative_to(self._root))), status, reason))

    @contextlib.contextmanager
    def _listing_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            reason = printable(str(error)).removeprefix(printable(str(path))).lstrip(",: ")
            self._note(path, FileStatus.REFUSED, reason)

    def _read_submission(self, folder: Path) -> None:
        name, runs = printable(folder.resolve().name), _runs_in(folder / _TRAJECTORIES)
        claims, named = self._read_totals(folder / _TOTALS)
        by_domain = defaultdict(list)
        for path in runs:
            if (domain := self._domain_of(path)) is not None:
                by_domain[domain].append(path)
        for domain in sorted({*claims, *by_domain}):
            claim, paths, backed = claims.get(domain), by_domain[domain], False
            # A name is only compared with the files found, so it cannot lead out of the folder.
            behind = [each for each in paths if runs[each] == named.get(domain)] or paths
            for path in paths:
                own = claim if path in behind else None
                label = f"{name.partition('_')[0]}, {runs[path].removesuffix('.json')}"
                if own and len(behind) == 1:
                    label = f"{own.name}, {domain}"
                if run := self._read_run(path, label):
                    _attribute(run, name, own, surely=len(behind) == 1)
                    self.results.append(DomainResult(name, domain, own, run))
                    backed |= bool(own)
            if claim and not backed:
                self.results.append(DomainResult(name, domain, claim, None))

    def _read_totals(self, path: Path) -> tuple[dict[str, Campaign], dict[str, Any]]:
        """By domain: its claims, and the names of the files that it says they come from."""
        with self._listing_faults(path), opened(path, str(path)) as upload:
            if not isinstance(groups := recognise(upload), list):
                raise FileError(None, f"it is no {tau_submission.FORMAT_NAME}")
            named = (record := JsonStream(upload).value()).get("trajectory_files")
            origin = provenance_of(upload) | {"format": tau_submission.FORMAT_NAME}
            campaigns, new = store_totals(groups, origin)
            status = FileStatus.IMPORTED if new else FileStatus.UNCHANGED
            self._note(path, status, *tau_submission.left_out(record))
            domains = (tau_submission.domain_of(publication) for publication, _ in groups)
            claims = dict(zip(domains, campaigns, strict=True))
            return claims, named if isinstance(named, dict) else {}
        return {}, {}

    def _domain_of(self, path: Path) -> str | None:
        """None, with the file listed, if it is no run."""
        with self._listing_faults(path), opened(path, str(path), with_folder=True) as upload:
            if upload.is_lfs_pointer:
                self._note(path, FileStatus.LFS_POINTER, LFS_POINTER)
            elif isinstance(run := recognise(upload), Reading) and run.format == tau2.FORMAT_NAME:
                return printable(run.declared.suite.removeprefix(run.format).strip())
            else:
                raise FileError(None, f"it is not laid out as {tau2.FORMAT_NAME} saves a run")
        return None

    def _read_run(self, path: Path, name: str = "") -> Campaign | None:
        with self._listing_faults(path):
            options = ImportOptions(default_name=name, checkpoint=self._checkpoint)
            imported = import_results(path, options)
            self._note(path, FileStatus.IMPORTED if imported.new else FileStatus.UNCHANGED)
            if imported.new:
                self._tell("\n  ".join([f"Imported {imported.campaigns[0].slug}", *imported.notes]))
            return imported.campaigns[0]
        return None


@transaction.atomic
def _attribute(run: Campaign, submission: str, claim: Campaign | None, surely: bool) -> None:
    """A run names only the model that it called. Its submission says what the agent was.

    Unless the run is `surely` the one behind the claim, nothing says what was around that model.
    """
    origin = verdicts.lock(run.pk).imported
    if origin.claimed_id or (origin.has_own_setup and not claim):
        return
    model, own_setup = origin.stated_model, True
    agent = f"{model or 'An agent'} as submitted in {shorten(submission, 100)}"
    if surely and claim and (filing := claim.origin.filing):
        model, departures = filing.model, filing.setup.departures
        own_setup = bool(departures) or not filing.setup.comparable
        # The file's scaffold stands, even where the submission calls it standard.
        around = " and ".join(departures) or run.board.conditions.scaffold
        agent = model + f" with {around}" * bool(around)
        agent += f", {filing.effort} effort" * bool(filing.effort)
    Import.objects.filter(pk=run.pk).update(
        claimed=claim and claim.pk, stated_model=model, stated_agent=agent, has_own_setup=own_setup
    )
    # Boards read it again.
    Campaign.objects.filter(pk=run.pk).update(revision=F("revision") + 1)
    store_scores(run.pk)
