from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from benchmark.errors import Refused
from benchmark.jobs import secrets
from benchmark.models import Import, Submission
from leaderboard.submissions import transitions
from leaderboard.submissions.upload_job import read_upload
from sandbox.errors import InputError
from twentyfold.cli.command import Actions, note, print_json, print_result
from twentyfold.cli.tables import print_table


class Command(Actions):
    help = "Approve and decline what labs have submitted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.action(parser, "list", "List the submissions.")
        approve = self.action(parser, "approve", "Let a submission run, or be published.")
        decline = self.action(parser, "decline", "Turn a submission down.")
        reading = self.action(parser, "import", "Read an uploaded file. The site does this itself.")
        cancel = self.action(parser, "cancel", "Stop a submission for good.")
        withdraw = self.action(parser, "withdraw", "Take a submission off its board for good.")
        for each in (approve, decline, reading, cancel, withdraw):
            each.add_argument("id", type=int, metavar="ID")
        for each in (decline, cancel, withdraw):
            each.add_argument("reason", metavar="REASON", help="mailed to the submitter")
        trust = self.action(parser, "trust", "Approve a user's submissions automatically.")
        trust.add_argument("name", metavar="USER")
        trust.add_argument("--revoke", action="store_true")
        self.action(parser, "rekey", "Encrypt the stored keys with the newest secret.")

    def do_list(self, options: dict[str, Any]) -> None:
        found = Submission.objects.select_related("owner", "campaign").order_by("id")
        names = ("id", "name", "owner", "status", "campaign", "verification")
        rows = [
            (s.pk, s.name, str(s.owner), s.status, s.campaign and s.campaign.slug, _replay(s))
            for s in found
        ]
        if options["json"]:
            print_json([dict(zip(names, row, strict=True)) for row in rows])
        else:
            print_table([name.capitalize() for name in names], ([c or "" for c in r] for r in rows))

    def _take_step(self, options: dict[str, Any]) -> None:
        submission = _find(options["id"])
        try:
            transitions.take_step(None, submission, options["action"], options)
        except Refused as refusal:
            raise InputError(str(refusal)) from None
        _print_status(options)
        if options["action"] == "approve" and _replay(submission) == Import.Verified.DIFFERS:
            note(transitions.BY_REPLAY)

    do_approve = do_decline = do_cancel = do_withdraw = _take_step

    def do_import(self, options: dict[str, Any]) -> None:
        if (submission := _find(options["id"])).state != Submission.State.IMPORTING:
            raise InputError(f"submission {submission.pk} has no file waiting")
        read_upload(submission)
        _print_status(options)

    def do_trust(self, options: dict[str, Any]) -> None:
        if (user := User.objects.filter(username=options["name"]).first()) is None:
            raise InputError(f"there is no user {options['name']!r}")
        transitions.set_trusted(user, not options["revoke"])
        said = f"{user}'s submissions {'need' if options['revoke'] else 'need no'} approval."
        print_result(options, {"name": user.username, "trusted": not options["revoke"]}, said)

    def do_rekey(self, options: dict[str, Any]) -> None:
        keys = secrets.rotate()
        said = f"Keys encrypted anew: {keys}. The older secrets can be dropped."
        print_result(options, {"keys": keys}, said)


def _print_status(options: dict[str, Any]) -> None:
    id, status = options["id"], _find(options["id"]).status
    print_result(options, {"id": id, "status": status}, f"Submission {id} is now {status}.")


def _replay(submission: Submission) -> str | None:
    """None where it is no upload, or was never replayed."""
    return (submission.campaign.origin.verification or None) if submission.campaign else None


def _find(id: int) -> Submission:
    if (submission := Submission.objects.filter(pk=id).first()) is None:
        raise InputError(f"there is no submission {id}; see twentyfold submission list")
    return submission
