"""A home that release 1 made must open, and go on, in every later release. See README.md."""

import contextlib
import gzip
import json
import lzma
import shutil
import urllib.error
import urllib.request
from operator import itemgetter
from pathlib import Path

import pytest

from tests.installation import Installation, wait_until
from tests.postgres import postgres_server
from tests.stored.stored_endpoint import HOST, PORT, TASKS, URL, stored_endpoint

STORED = Path(__file__).parent / "release-1"
ANSWERS = json.loads(lzma.decompress((STORED / "answers.json.xz").read_bytes()))
TOKENS = json.loads((STORED / "tokens.json").read_text())
BOARD = ANSWERS["reports"]["stand-in-finished"]["board"]
UNPUBLISHED = "stand-in-under-way"


def known_part(new, old, within=1e-9):
    """`new` without the keys that later releases have added."""
    if isinstance(old, dict) and isinstance(new, dict):
        # Release 1 rounded Student's t to two decimals for a pilot's estimate.
        loose = {"estimate": 1e-3}
        return {k: known_part(new[k], old[k], loose.get(k, within)) for k in old if k in new}
    if isinstance(old, list) and isinstance(new, list) and len(new) == len(old):
        return [known_part(*pair, within) for pair in zip(new, old, strict=True)]
    # The order in which trials end moves the last digits of a sum.
    return old if isinstance(old, float) and new == pytest.approx(old, rel=within) else new


def assert_same(new, old, what=""):
    assert known_part(new, old) == old, what


def in_order(answer):
    """Sorts the two lists whose order release 1 left to the database."""
    if isinstance(answer, list):
        by_campaign = itemgetter("campaign")
        return [entry | {"moved": sorted(entry["moved"], key=by_campaign)} for entry in answer]
    if answer.get("source") == "reported":
        return answer | {"domains": sorted(answer["domains"])}
    return answer


def ask(site, path, user="visitor", post=None):
    headers = {"Content-Type": "application/json"}
    if user != "visitor":
        headers["Authorization"] = f"Token {TOKENS[user]}"
    body = None if post is None else json.dumps(post).encode()
    with urllib.request.urlopen(urllib.request.Request(site + path, body, headers)) as response:
        return list(map(json.loads, response)) if path.endswith(".jsonl") else json.load(response)


@pytest.fixture(params=["sqlite", "postgresql"])
def twentyfold(request, tmp_path):
    """The stored home: its own database file, or its backup restored into PostgreSQL."""
    shutil.copy(STORED / "secret_key", tmp_path)
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(postgres_server()) if request.param == "postgresql" else None
        installation = stack.enter_context(contextlib.closing(Installation(tmp_path)))
        installation.env["TWENTYFOLD_ALLOWED_ENDPOINTS"] = f"{HOST}:{PORT}"
        if url:
            installation.env["DATABASE_URL"] = url
            installation("database", "restore", STORED / "backup.gz")
        else:
            database = gzip.decompress((STORED / "twentyfold.sqlite3.gz").read_bytes())
            (tmp_path / "twentyfold.sqlite3").write_bytes(database)
        yield installation


def test_the_home_gives_the_same_answers_and_what_was_under_way_goes_on(twentyfold):
    """One test, because opening the home and starting its site take most of the time."""
    with twentyfold.site("--no-demo") as site:
        compare_the_site(site)
        compare_the_commands(twentyfold)
        with stored_endpoint():
            resume_the_campaigns(twentyfold)
            finish_and_publish_the_submission(site)
        settle_the_open_dispute(site)
        standings = ask(site, f"/api/v1/boards/{BOARD}/")["standings"]
    ranked = {row["campaign"] for row in standings if row["rank"]}
    assert ranked == {*ANSWERS["resumed"], "stand-in-finished", "stand-in-published"}


def compare_the_site(site):
    for slug, report in ANSWERS["reports"].items():
        if slug == "stand-in-killed":
            # Release 1 counted the attempts that a kill cut short only once it was resumed.
            report = {key: report[key] for key in report if key != "discarded_attempts"}
        assert_same(ask(site, f"/api/v1/campaigns/{slug}/", "keeper"), report, slug)
    for slug, export in ANSWERS["exports"].items():
        if slug != UNPUBLISHED:
            assert_same(ask(site, f"/campaigns/{slug}/trials.jsonl"), export, slug)
    for user, routes in ANSWERS["routes"].items():
        for path, answer in routes.items():
            assert_same(in_order(ask(site, path, user)), in_order(answer), path)
    with pytest.raises(urllib.error.HTTPError, match="404") as hidden:
        ask(site, f"/api/v1/campaigns/{UNPUBLISHED}/")
    hidden.value.close()


def compare_the_commands(twentyfold):
    assert_same(twentyfold.export(UNPUBLISHED), ANSWERS["exports"][UNPUBLISHED])
    for gate in ANSWERS["gates"]:
        answer = twentyfold.json("gate", *gate["arguments"], status=gate["status"])
        restarts = [each for each in answer["warnings"] if "started afresh" in each]
        assert bool(restarts) == bool(ANSWERS["reports"][answer["campaign"]]["discarded_attempts"])
        answer["warnings"] = [each for each in answer["warnings"] if each not in restarts]
        assert_same(answer, gate["answer"], gate["arguments"])


def resume_the_campaigns(twentyfold):
    options = {"stand-in-paused": [], "stand-in-killed": [], "stand-in-budget": ["--budget", 5]}
    for slug, extra in options.items():
        assert_same(twentyfold.json("resume", slug, *extra), ANSWERS["resumed"][slug], slug)


def finish_and_publish_the_submission(site):
    """The stand-in answers only to the lab's key, which the home holds sealed."""
    submission = "/api/v1/submissions/2/"
    ask(site, f"{submission}resume/", "lab", post={})
    wait_until(lambda: ask(site, submission, "lab")["status"] != "running")
    assert ask(site, submission, "lab")["status"] == "finished"
    ask(site, f"{submission}publish/", "lab", post={})
    report = ask(site, f"/api/v1/campaigns/{UNPUBLISHED}/")
    assert_same(report, ANSWERS["resumed"][UNPUBLISHED])


def settle_the_open_dispute(site):
    review = ask(site, "/api/v1/reviews/next/?why=disputed", "reviewer", post={})["id"]
    decision = {"outcome": "fail", "reason": "A write is missing."}
    ask(site, f"/api/v1/reviews/{review}/decision/", "reviewer", post=decision)
    dispute = ask(site, "/api/v1/disputes/2/", "lab")
    assert (dispute["open"], dispute["ruling"]) == (False, "fail")


@pytest.mark.parametrize("twentyfold", ["sqlite"], indirect=True)
def test_the_same_conditions_lead_to_the_old_boards(twentyfold):
    agent = ["--model", "openai-chat:stand-in-new", "--base-url", URL]
    conditions = ["--tasks", ",".join(TASKS), "--trials", 3]
    for role in ("user", "judge"):
        conditions += [f"--{role}-model", f"openai-chat:stand-in-{role}"]
        conditions += [f"--{role}-base-url", URL, f"--{role}-price", "1,2"]
    faults = ["--faults", 0.2, "--fault-seed", 7]
    with stored_endpoint():
        report = twentyfold.json("run", "starter", *agent, *conditions)
        opened = twentyfold("board", "open", "starter", *conditions, *faults).stdout
    assert (report["board"], report["complete"]) == (BOARD, True)
    assert ANSWERS["reports"]["stand-in-faults"]["board"] in opened
