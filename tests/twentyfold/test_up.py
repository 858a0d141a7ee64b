import contextlib
import http.client
import socket
import sqlite3
import time

from django.core.management import call_command

from tests.installation import fetch, wait_until


def test_the_first_start_runs_the_baselines_once(twentyfold):
    database = sqlite3.connect(twentyfold.home / "twentyfold.sqlite3")

    def done():
        return database.execute("SELECT count(*) FROM benchmark_verdict").fetchone()[0]

    with twentyfold.site() as url:
        kept = http.client.HTTPConnection(url.removeprefix("http://"))
        kept.request("GET", "/healthz")
        assert b"ok" in kept.getresponse().read()
        # Left to itself, Uvicorn closes a connection that has been idle for five seconds.
        long_idle = time.monotonic() + 6
        assert f"already up on this home, at {url}/" in twentyfold.refusal("up", "--port", 0)
        wait_until(lambda: done() and time.monotonic() > long_idle)
        with contextlib.closing(kept):
            kept.request("GET", "/healthz")
            assert kept.getresponse().status == 200
    stopped_at = done()
    assert "running" not in twentyfold("campaign", "list").stdout
    with twentyfold.site() as url:
        wait_until(lambda: done() > stopped_at)
        page = fetch(url)
    assert all(
        f"baseline:{name}" in page for name in ("reference", "idle", "sloppy", "remembering")
    )
    assert "pass^20" in page
    run_here = database.execute("SELECT count(*) FROM benchmark_run")
    assert run_here.fetchone() == (4,)


def test_a_home_with_results_of_its_own_gets_no_baselines(twentyfold, tmp_path):
    (table := tmp_path / "mine.csv").write_text("task,trial,passed\na,1,true\n")
    twentyfold("results", "import", table)
    # It ends only once the demo would have been stored.
    with twentyfold.site() as url:
        assert "mine" in fetch(f"{url}/boards/")
    with contextlib.closing(sqlite3.connect(twentyfold.home / "twentyfold.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM benchmark_run").fetchone() == (0,)


def test_a_port_in_use_is_explained(twentyfold):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in twentyfold.refusal("up", "--port", taken.getsockname()[1])


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
