"""Trials that repeat each other word for word win nothing by pass^n."""

import importlib
import json
import random
from itertools import count

import pytest
from django.apps import apps
from django.core.management import call_command

from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import Campaign, Tally
from benchmark.scoring.comparison import compare
from benchmark.scoring.report import build_report
from benchmark.scoring.statistics import Scope
from benchmark.scoring.tallies import are_copies, results_of
from benchmark.suites import registry
from tests.installation import SHOP
from tests.leaderboard.test_boards import frontiers, ranks, rows
from tests.leaderboard.test_evidence import words
from tests.stand_in import Say, StandIn

# Of 40 tasks, 8 always pass and the others 14 or 15 times in 20.
HONEST = ["P" * 20] * 8 + [("P" * c).ljust(20, "F") for c in [14] * 20 + [15] * 12]
# Behind a cache, each task's first trial is all of them.
CACHED = ["P" * 20] * 31 + ["F" * 20] * 9


@pytest.fixture
def enter(record):
    """With a conversation for each trial, in which a failure differs by one number."""

    def make(name, marks, **more):
        marks = {f"t{at:02}": each for at, each in enumerate(marks)}
        return record(name, marks, **{"text": "Done."} | more)

    return make


def test_a_cache_lifts_the_figure_and_wins_nothing_by_it(enter, client, capsys):
    honest, cached = enter("honest", HONEST), enter("cached", CACHED)
    reports = [build_report(each) for each in (honest, cached)]
    assert [(r["pass_hat_k"]["20"], r["copies"]) for r in reports] == [(0.2, False), (0.775, True)]

    for scope in Scope:
        for pair in ((honest, cached), (cached, honest)):
            found = compare(*pair, scope).document()
            assert (
                "cannot tell" in found["answer"] and "nothing more than pass@1" in found["answer"]
            )
            assert not found["pass_hat_n"]["clear"] and not found["pass_at_1"]["clear"]
    call_command("compare", "honest", "cached")
    assert "B is better" not in capsys.readouterr().out
    call_command("report", "cached")
    assert "passing 20 times shows nothing more than passing once" in capsys.readouterr().err

    board = honest.board
    assert ranks(client, board) == [("honest", 1), ("cached", 1)]
    for scope in Scope:
        found = rows(client, board, scope=scope.value).values()
        assert [(r["copies"], r["rank_worst"]) for r in found] == [(False, 2), (True, 2)]
    assert frontiers(client, board)[1] == {"honest"}
    page = words(client.get(board.get_absolute_url()))
    assert "honest and cached are listed first, sharing that place" in page.replace(" ,", ",")
    for address in (board.get_absolute_url(), cached.get_absolute_url()):
        assert "passing 20 times shows nothing more than passing once" in words(client.get(address))
    assert "copied trials" in client.get(f"{cached.get_absolute_url()}badge.svg").text


def test_a_lucky_draw_is_no_lead_but_passing_far_more_often_is(enter, client):
    honest = enter("honest", ["PPPP"] * 8 + ["PPPF"] * 32)
    lucky = enter("lucky", ["PPPP"] * 35 + ["FFFF"] * 5)
    perfect = enter("perfect", ["PPPP"] * 40)
    poor = enter("poor", ["PPPP"] * 2 + ["FFFF"] * 38)
    assert ranks(client, honest.board) == [("perfect", 1), ("honest", 2), ("lucky", 2), ("poor", 4)]
    assert [name for name, _ in ranks(client, honest.board, k=1)][1:3] == ["lucky", "honest"]
    assert "cannot tell" in compare(honest, lucky).answer
    assert "perfect scores higher than honest: +20.0 points of pass@1" in (
        compare(honest, perfect).answer
    )
    # Copies flatter a score, so they excuse no low one.
    assert compare(poor, enter("steady", ["PPPP"] * 30 + ["PPPF"] * 10)).gaps[0].clear


def test_files_with_no_words_and_single_trials_are_no_copies(enter):
    assert not build_report(enter("bare", ["PP", "FF"], text=None))["copies"]
    assert not build_report(enter("single", ["P", "F"]))["copies"]


def test_an_upgrade_finds_the_copies_that_a_home_holds(enter):
    campaigns = [
        enter("a", ["PPP", "FEF"]),
        enter("b", ["PPF", "PPP"]),
        enter("c", ["PP"], text=""),
    ]
    Tally.objects.update(gist="")
    migration = importlib.import_module("benchmark.migrations.0034_copies_and_secrecy")
    migration.find_copies(apps, None)
    assert [are_copies(results_of(each).tasks) for each in campaigns] == [True, False, False]


def test_a_run_is_told_apart_and_so_is_its_export(transactional_db, perfect, tmp_path, capsys):
    numbers = count()

    def fresh_words(request):
        reply = perfect(request)
        word = "".join(random.Random(next(numbers)).choices("abcdefgh", k=9))
        return reply if request.for_user else Say(f"{word} {reply.text}", reply.calls)

    def run(name, *agent):
        capsys.readouterr()
        call_command("run", "shop", *agent, "--trials=2", "--tasks=refund", "--json", name=name)
        return json.loads(capsys.readouterr().out)["copies"]

    registry.add(SHOP)
    for name, responder, copies in (("same", perfect, True), ("fresh", fresh_words, False)):
        with StandIn(responder) as model:
            assert run(name, "--model=openai-chat:m", f"--base-url={model.url}") is copies
        call_command("results", "export", name)
        (path := tmp_path / f"{name}.jsonl").write_text(capsys.readouterr().out)
        [again] = import_results(path, ImportOptions(name=f"{name} again")).campaigns
        assert build_report(Campaign.objects.get(pk=again.pk))["copies"] is copies
    assert run("script", "--model=baseline:reference") is False


def test_copies_that_were_lucky_win_nothing_by_harm_either(enter):
    honest, cached = enter("honest", ["P" * 18 + "FF"] * 10), enter("cached", ["P" * 20] * 10)
    harm = compare(honest, cached).harm
    assert (harm.first, harm.second, harm.clear) == (0.1, 0, False)
