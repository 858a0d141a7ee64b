"""Imports an uploaded file as its owner's unpublished campaign."""

import subprocess
import sys
import threading
import time

from django.db import transaction
from django.db.models import QuerySet

from benchmark.imports.importing import ImportOptions, Uploader, import_results
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.kind import JobKind, Part
from benchmark.models import Campaign, Job, Submission
from leaderboard.submissions import transitions
from leaderboard.submissions.notices import notify_both
from leaderboard.submissions.uploads import stored_file
from sandbox.errors import InputError
from sandbox.text import printable, shorten

_one_at_a_time = threading.Lock()


class UploadJob(JobKind):
    """In a process apart from the site, so that no file can slow it or fill its memory."""

    on_site = True

    def run(self, part: Part) -> None:
        id = self.job.arguments["submission"]
        with _one_at_a_time:
            part.checkpoint()
            if not in_database(_waiting(self.job).exists):
                return
            command = [sys.executable, "-m", "twentyfold", "submission", "import", str(id)]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, start_new_session=True
            ) as child:
                try:
                    while child.poll() is None:
                        part.checkpoint()
                        time.sleep(0.1)
                finally:
                    # An import stores all or nothing, so the next start simply does it again.
                    child.kill()

    def store(self, job: Job, item: int, result: None) -> None:
        for submission in _waiting(job):
            _give_up(submission, "The import broke off. The operator can see why in the log.")
            stored_file(submission).unlink(missing_ok=True)
        super().store(job, item, result)

    @classmethod
    def fits_host(cls, job: Job) -> bool:
        """Another host may have received the file."""
        return all(stored_file(each).exists() for each in _waiting(job))


def _waiting(job: Job) -> QuerySet[Submission]:
    return Submission.objects.filter(
        pk=job.arguments["submission"], state=Submission.State.IMPORTING
    )


@transaction.atomic
def _give_up(submission: Submission, reason: str) -> None:
    # An import that outlived a killed site may have stored the file meanwhile.
    waiting = Submission.objects.filter(pk=submission.pk, state=Submission.State.IMPORTING)
    if waiting.update(state=Submission.State.UNREADABLE, reason=reason):
        submission.refresh_from_db()
        notify_both(submission, "could not be read")


def read_upload(submission: Submission) -> None:
    upload = submission.upload
    assert upload is not None

    def adopt(campaign: Campaign) -> None:
        submission.campaign = campaign
        transitions.submit(submission)

    uploader = Uploader(submission.owner, submission.name, upload["details"], adopt)
    options = ImportOptions(
        file_name=upload["file_name"], weights=upload["weights"], uploader=uploader
    )
    try:
        if not (imported := import_results(stored_file(submission), options)).new:
            raise InputError(imported.notes[0])
    except InputError as problem:
        _give_up(submission, printable(shorten(str(problem), 2000)).removesuffix(".") + ".")
    stored_file(submission).unlink(missing_ok=True)
