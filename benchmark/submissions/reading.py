"""Imports an uploaded file as its owner's unpublished campaign."""

from benchmark.models import Campaign, Submission
from benchmark.submissions import transitions
from benchmark.submissions.uploads import stored_file
from benchmark.transfer.importing import ImportOptions, Uploader, import_results
from sandbox.errors import InputError
from sandbox.text import printable, shorten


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
        reason = printable(shorten(str(problem), 2000)).removesuffix(".") + "."
        # An import that outlived a killed site may have stored the file meanwhile.
        waiting = Submission.objects.filter(pk=submission.pk, state=Submission.State.IMPORTING)
        waiting.update(state=Submission.State.UNREADABLE, reason=reason)
    stored_file(submission).unlink(missing_ok=True)
