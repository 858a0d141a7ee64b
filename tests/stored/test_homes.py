"""A home that a release made must open, and go on, in every later release. See README.md."""

import contextlib
import functools
import gzip
import json
import lzma
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import environ
import pytest
from django.apps import apps
from django.conf import settings
from django.db.utils import ConnectionHandler

from tests.forked import run_forked
from tests.installation import Installation, fetch, wait_until
from tests.postgres import postgres_server
from tests.stored.changes import unexplained
from tests.stored.stored_endpoint import HOST, PORT, TASKS, URL, stored_endpoint

UNPUBLISHED = "stand-in-under-way"
HIDDEN = (UNPUBLISHED, "stand-in-extended-extended")
STARTER = ("starter", "twentyfold")
# The command, with the built-in suites in another place.
LATER = """
import pathlib, sys, twentyfold.cli, twentyfold.settings
twentyfold.settings.STARTER_SUITE = pathlib.Path(sys.argv.pop(1))
twentyfold.cli.main()
"""


def later_command(home, starter, *arguments):
    command = [sys.executable, "-c", LATER, starter, *map(str, arguments)]
    done = subprocess.run(command, env=home.twentyfold.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class StoredHome:
    """A release's home in today's code, and how its answers differ from the release's own."""

    def __init__(self, folder, twentyfold):
        self.folder, self.twentyfold = folder, twentyfold
        self.answers = json.loads(lzma.decompress((folder / "answers.json.xz").read_bytes()))
        self.tokens = json.loads((folder / "tokens.json").read_text())
        self.board = self.answers["reports"]["stand-in-finished"]["board"]
        self.site, self.differences = None, []

    def ask(self, path, user="visitor", post=None):
        headers = {"Content-Type": "application/json"}
        if user != "visitor":
            headers["Authorization"] = f"Token {self.tokens[user]}"
        body = None if post is None else json.dumps(post).encode()
        request = urllib.request.Request(self.site + path, body, headers)
        with urllib.request.urlopen(request) as reply:
            return list(map(json.loads, reply)) if path.endswith(".jsonl") else json.load(reply)

    def compare(self, question, new, old):
        self.differences += unexplained(new, old, f"{self.folder.name}/{question}")

    def compare_command(self, arguments, status, answer):
        given = [self.folder / a if str(a).endswith(".yaml") else a for a in arguments]
        done = run_forked([*map(str, given), "--json"], self.twentyfold.env, seconds=180)
        assert done.stdout and "Traceback" not in done.stderr, done.stderr
        new = json.loads(done.stdout) | {"exit status": done.returncode}
        self.compare(" ".join(map(str, arguments)), new, answer | {"exit status": status})


@pytest.fixture(params=["sqlite", "postgresql"])
def home(request, release, tmp_path):
    """The home's own database file, or its backup restored into PostgreSQL."""
    folder = Path(__file__).parent / release
    shutil.copy(folder / "secret_key", tmp_path)
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(postgres_server()) if request.param == "postgresql" else None
        twentyfold = stack.enter_context(contextlib.closing(Installation(tmp_path)))
        twentyfold.env["TWENTYFOLD_ALLOWED_ENDPOINTS"] = f"{HOST}:{PORT}"
        if url:
            twentyfold.env["DATABASE_URL"] = str(url)
            twentyfold("database", "restore", folder / "backup.gz")
        else:
            database = gzip.decompress((folder / "twentyfold.sqlite3.gz").read_bytes())
            (tmp_path / "twentyfold.sqlite3").write_bytes(database)
        yield StoredHome(folder, twentyfold)


@pytest.fixture(params=["release-1", "release-2"])
def release(request):
    return request.param


def test_the_home_gives_the_same_answers_and_what_was_under_way_goes_on(
    home, release, django_db_blocker
):
    """One test, because opening the home and starting its site take most of the time."""
    with django_db_blocker.unblock():
        compare_with_a_new_home(home.twentyfold)
    with stored_endpoint(), home.twentyfold.site("--no-demo") as home.site:
        compare_the_site(home)
        for gate in home.answers["gates"]:
            home.compare_command(["gate", *gate["arguments"]], gate["status"], gate["answer"])
        for command in home.answers.get("commands", ()):
            home.compare_command(**command)
        go_on = {"release-1": go_on_with_release_1, "release-2": go_on_with_release_2}[release]
        finished = go_on(home)
        finish_and_publish_the_submission(home)
        settle_the_open_dispute(home)
        standings = home.ask(f"/api/v1/boards/{home.board}/")["standings"]
    assert not home.differences, "\n".join(home.differences)
    ranked = {row["campaign"] for row in standings if row["rank"]}
    assert ranked >= {*finished, "stand-in-finished"}
    apart = {row["campaign"] for row in standings if row["unranked"] == "own_endpoint"}
    assert apart >= {UNPUBLISHED, "stand-in-published"}


def layout_of(twentyfold):
    """Its tables and its applied migrations, but for the names that the database makes up."""
    twentyfold("campaign", "list")
    url = twentyfold.env.get("DATABASE_URL", f"sqlite:///{twentyfold.home}/twentyfold.sqlite3")
    database = ConnectionHandler({"default": environ.Env.db_url_config(url)})["default"]
    options = [model._meta for model in apps.get_models()]
    ours = {each.name for meta in options for each in (*meta.indexes, *meta.constraints)}
    with contextlib.closing(database), database.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        layout, look = {"applied": sorted(cursor.fetchall())}, database.introspection
        for table in look.table_names(cursor):
            rules = look.get_constraints(cursor, table).items()
            layout[table] = (
                sorted(look.get_table_description(cursor, table)),
                sorted(str((name in ours and name, rule)) for name, rule in rules),
            )
    return layout


def compare_with_a_new_home(upgraded):
    """That gets its tables in one step, and runs no migration."""
    new = Installation(upgraded.home / "new")
    with contextlib.ExitStack() as stack:
        if "DATABASE_URL" in upgraded.env:
            new.env["DATABASE_URL"] = str(stack.enter_context(postgres_server()))
        assert layout_of(new) == layout_of(upgraded)


def compare_the_site(home):
    for slug, report in home.answers["reports"].items():
        home.compare(
            f"report {slug}", new := home.ask(f"/api/v1/campaigns/{slug}/", "keeper"), report
        )
        if new["source"] == "measured" and not new["outcomes"]["error"]:
            harm, kinds = new["harm"], new["failures"]
            assert harm["undone"] + harm["wrong"] == new["outcomes"]["fail"], slug
            assert bool(harm["wrong"]) == bool(kinds["wrong_value"] or kinds["extra_effect"]), slug
    for slug, export in home.answers["exports"].items():
        download = f"/campaigns/{slug}/trials.jsonl"
        new = home.twentyfold.export(slug) if slug in HIDDEN else home.ask(download)
        home.compare(f"export {slug}", new, export)
    for user, routes in home.answers["routes"].items():
        for path, answer in routes.items():
            home.compare(path.removeprefix("/api/v1").strip("/"), home.ask(path, user), answer)
    with pytest.raises(urllib.error.HTTPError, match="404") as hidden:
        home.ask(f"/api/v1/campaigns/{UNPUBLISHED}/")
    hidden.value.close()


def go_on_with_release_1(home):
    options = {"stand-in-paused": [], "stand-in-killed": [], "stand-in-budget": ["--budget", 5]}
    for slug, extra in options.items():
        home.compare_command(["resume", slug, *extra], 0, home.answers["resumed"][slug])
    return list(options)


def go_on_with_release_2(home):
    for command in home.answers["continued"]:
        home.compare_command(**command)
    # The waiting search has only its sealed key, and the stand-in answers to no other.
    [failed] = [t for t in home.answers["exports"]["stand-in-published"] if t["outcome"] == "fail"]
    page = f"{home.site}/trials/{failed['id']}/"
    wait_until(lambda: 'href="/branches/' in fetch(page))
    return ["stand-in-paused", "stand-in-killed", "stand-in-agent-errors"]


def finish_and_publish_the_submission(home):
    """The stand-in answers only to the lab's key, which the home holds sealed."""
    submission = "/api/v1/submissions/2/"
    home.ask(f"{submission}resume/", "lab", post={})
    wait_until(lambda: home.ask(submission, "lab")["status"] != "running")
    assert home.ask(submission, "lab")["status"] == "finished"
    home.ask(f"{submission}publish/", "lab", post={})
    report = home.ask(f"/api/v1/campaigns/{UNPUBLISHED}/")
    home.compare(f"resume {UNPUBLISHED}", report, home.answers["resumed"][UNPUBLISHED])


def settle_the_open_dispute(home):
    review = home.ask("/api/v1/reviews/next/?why=disputed", "reviewer", post={})["id"]
    decision = {"outcome": "fail", "reason": "A write is missing."}
    home.ask(f"/api/v1/reviews/{review}/decision/", "reviewer", post=decision)
    dispute = home.ask("/api/v1/disputes/2/", "lab")
    assert (dispute["open"], dispute["ruling"]) == (False, "fail")


@pytest.mark.parametrize("home", ["sqlite"], indirect=True)
def test_a_paused_run_and_its_board_outlive_the_starter(home, release, tmp_path):
    """In an installation whose starter has another policy, and which has no `advanced`."""
    suites = tmp_path / "later/suites"
    shutil.copytree(settings.STARTER_SUITE, suites / "starter")
    # Registering it plays each task, so each domain keeps only one.
    for tasks in suites.glob("starter/*/tasks"):
        for task in sorted(tasks.iterdir())[1:]:
            task.unlink()
    for policy in suites.glob("starter/*/policy.md"):
        policy.write_text("Say no.")

    def later(*arguments):
        return json.loads(later_command(home, suites / "starter", *arguments, "--json"))

    [listed] = [s for s in later("suite", "list") if (s["name"], s["format"]) == STARTER]
    assert not listed["digest"].startswith("a6f4db3d")
    shutil.rmtree(suites)
    with stored_endpoint():
        report = later("resume", "stand-in-paused")
        again = later("run", "--board", home.board, "--model", "baseline:reference")
    assert (report["board"], report["complete"]) == (home.board, True)
    assert again["complete"] and again["outcomes"]["pass"] and not again["outcomes"]["error"]


@pytest.mark.parametrize("home", ["sqlite"], indirect=True)
def test_the_same_conditions_lead_to_the_old_boards(home, tmp_path):
    """With no folder for the starter, so that the home's own version is the current one."""
    later = functools.partial(later_command, home, tmp_path / "suites/starter")
    agent = ["--model", "openai-chat:stand-in-new", "--base-url", URL]
    conditions = ["--tasks", ",".join(TASKS), "--trials", 3]
    for role in ("user", "judge"):
        conditions += [f"--{role}-model", f"openai-chat:stand-in-{role}"]
        conditions += [f"--{role}-base-url", URL, f"--{role}-price", "1,2"]
    faults = ["--faults", 0.2, "--fault-seed", 7]
    with stored_endpoint():
        report = json.loads(later("run", "starter", *agent, *conditions, "--json"))
        assert (report["board"], report["complete"]) == (home.board, True)
        if with_faults := home.answers["reports"].get("stand-in-faults"):
            opened = later("board", "open", "starter", *conditions, *faults)
            assert with_faults["board"] in opened
