"""The site's database behind PgBouncer."""

import contextlib
import json

import pytest

from tests.installation import SHOP, Installation, fetch
from tests.postgres import pgbouncer, postgres_server

pytestmark = pytest.mark.slow

SHOW_LIMIT = """
from django.db import connection, transaction
with transaction.atomic(), connection.cursor() as cursor:
    print(cursor.execute("SHOW idle_in_transaction_session_timeout").fetchone()[0])
"""


def test_an_installation_works_through_transaction_pooling(tmp_path):
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(pgbouncer(stack.enter_context(postgres_server())))
        hosts = [stack.enter_context(contextlib.closing(Installation(tmp_path / n))) for n in "ab"]
        for host in hosts:
            host.env["DATABASE_URL"] = url
        # Both find the database empty, and only one may migrate it.
        for process in [host.start("campaign", "list") for host in hosts]:
            assert process.wait(180) == 0, process.stderr.read()
        twentyfold = hosts[0]
        twentyfold("suite", "add", SHOP, "--name", "shop")
        run = ["run", "shop", "--tasks", "refund", "--trials", 2]
        report = twentyfold.json(*run, "--model", "baseline:idle")
        assert report["failures"]["missing_effect"] == 2
        twentyfold("database", "backup", tmp_path / "backup.gz")
        assert twentyfold("shell", "-v", 0, "-c", SHOW_LIMIT).stdout == "30s\n"
        with twentyfold.site("--no-demo") as site:
            assert json.loads(fetch(f"{site}/api/v1/campaigns/{report['campaign']}/")) == report
