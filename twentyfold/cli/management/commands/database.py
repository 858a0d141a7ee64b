import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from sandbox.errors import InputError
from twentyfold import backups
from twentyfold.cli.command import Actions, note, print_result


class Command(Actions):
    help = "Back up, restore, or move to PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        backup = self.action(parser, "backup", "Write everything to one file, while the site runs.")
        restore = self.action(parser, "restore", "Read a backup into a new home or database.")
        for each in (backup, restore):
            each.add_argument("file", type=Path, metavar="FILE")
        move = self.action(parser, "move", "Copy this installation into a new PostgreSQL database.")
        move.add_argument("url", metavar="URL", help="such as postgres://user@host/twentyfold")

    def do_backup(self, options: dict[str, Any]) -> None:
        rows = backups.back_up(options["file"])
        print_result(options, {"rows": rows}, f"Wrote {rows:,} rows to {options['file']}.")

    def do_restore(self, options: dict[str, Any]) -> None:
        rows = backups.restore(options["file"])
        print_result(options, {"rows": rows}, f"Restored {rows:,} rows.")

    def do_move(self, options: dict[str, Any]) -> None:
        if not options["url"].startswith(("postgres://", "postgresql://")):
            raise InputError("the URL must start with postgres://")
        with tempfile.TemporaryDirectory(dir=settings.HOME) as folder:
            backups.back_up(path := Path(folder) / "move.gz")
            command = [sys.executable, "-m", "twentyfold", "database", "restore", str(path)]
            command += ["--json"] * options["json"]
            if status := subprocess.call(
                command, env={**os.environ, "DATABASE_URL": options["url"]}
            ):
                sys.exit(status)
        note(
            "This installation is unchanged. Set DATABASE_URL to use the copy, and give every host "
            f"the same TWENTYFOLD_SECRET_KEY: by default it is in {settings.HOME / 'secret_key'}."
        )
