"""A lab gains nothing by what it says its agent costs, or by choosing what to publish."""

import itertools

import numpy as np
import pytest
from django.contrib.auth.models import User

from benchmark.models import Board, Campaign, Import, Run, Source, Submission, Suite, Tally, Task
from benchmark.suites import visibility
from leaderboard.standings import counted_row, own_row
from tests.leaderboard.test_boards import frontiers, rows
from tests.leaderboard.test_confidence import RUNS
from tests.leaderboard.test_evidence import words
from tests.scripted_runs import as_if_run

GOOD, BAD = ["PP", "PP", "PP", "PF"], ["PP", "FF", "FF", "FF"]


@pytest.fixture
def enter(record):
    """Stores a campaign as a run leaves it, on a board that has `rival` for a start."""
    numbers, boards = itertools.count(), []

    def make(name, marks, lab="lab", public=False, cost=0.1, **agent):
        if not boards:
            half = {f"t{at:02}": "PF"[at % 2] * len(marks[0]) for at in range(len(marks))}
            boards.append(record("rival", half).board)
            Board.objects.update(source=Source.MEASURED)
        spent = [cost * len(each.strip(".")) for each in marks]
        campaign = Campaign.objects.create(
            name=name,
            slug=f"campaign-{next(numbers)}",
            board=Board.objects.get(pk=boards[0].pk),
            owner=lab and User.objects.get_or_create(username=lab)[0],
            public=public,
            agent_cost=sum(spent),
            revision=1,
        )
        tasks = boards[0].suite.tasks.order_by("name")
        Tally.objects.bulk_create(
            Tally(campaign=campaign, task=task, marks=letters, cost=paid)
            for task, letters, paid in zip(tasks, marks, spent, strict=True)
        )
        return as_if_run(campaign, {"spec": "openai:heron"} | agent)

    return make


TYPED = dict.fromkeys(("input", "output", "cache_read", "cache_write"), 1e-6) | {"declared": True}


@pytest.mark.parametrize(
    "how",
    [
        {
            "lab": None,
            "spec": "service:heron",
            "base_url": "https://heron.example",
            "protocol": "http",
        },
        {"rates": TYPED},
        {"base_url": "https://eu.api.openai.com/v1"},
    ],
    ids=["a service", "a typed price", "another address of its provider"],
)
def test_a_declared_cost_is_shown_and_wins_nothing(enter, client, how):
    enter("honest", GOOD, lab="other", public=True, cost=0.2)
    board = enter("boaster", GOOD, public=True, cost=1e-4, **how).board
    assert frontiers(client, board) == [{"rival", "honest"}] * 2
    for sort in ("cost_per_success", "cost_per_dependable_task", "-cost_per_success"):
        assert [*rows(client, board, sort=sort)][-1] == "boaster"
    row, page = rows(client, board)["boaster"], words(client.get(board.get_absolute_url()))
    assert (row["rank"], row["cost_declared"], row["cost_usd"]) == (1, True, 0.0008)
    assert "costs least with rival" in page and ", declared" in page


OWN = {"base_url": "https://lab.example/v1"}
SERVICE = OWN | {"spec": "agent-service", "protocol": "http"}


@pytest.mark.parametrize("how", [OWN, SERVICE], ids=["a base URL", "a service"])
def test_an_own_endpoint_is_ranked_only_on_secret_tasks_that_vary(enter, client, how):
    campaign = enter("program", GOOD, public=True, **how)
    board, first = campaign.board, Task.objects.first()

    def place():
        row = rows(client, board)["program"]
        return row["rank"], row["unranked"]

    assert place() == (None, "own_endpoint") and rows(client, board)["rival"]["rank"] == 1
    page = words(client.get(board.get_absolute_url()))
    assert "rival is the only ranked agent" in page and "Listed apart." in page
    assert "Own endpoint, so unranked" in words(client.get(campaign.get_absolute_url()))
    assert "own endpoint" in client.get(f"{campaign.get_absolute_url()}badge.svg").text

    Task.objects.exclude(pk=first.pk).update(cases=["default"])
    Suite.objects.update(private=True)
    assert place() == (None, "own_endpoint")
    Task.objects.update(cases=["default"])
    Suite.objects.update(private=False)
    assert place() == (None, "own_endpoint")
    Suite.objects.update(private=True)
    assert place() == (1, None)
    for public in (True, False):
        visibility.mark(board.suite, public)
        assert place() == (None, "own_endpoint")


def test_the_operators_endpoint_and_a_known_provider_rank(enter, client):
    User.objects.create(username="admin", is_superuser=True)
    board = enter("command", GOOD, lab=None, public=True, **OWN).board
    enter("site", GOOD, lab="admin", public=True, **OWN)
    enter("azure", GOOD, public=True, spec="azure:m", base_url="https://lab.openai.azure.com/v1")
    assert [row["rank"] for row in rows(client, board).values()] == [1, 1, 1, 4]


def test_a_program_that_borrows_a_models_name_does_not_lift_it(enter, client):
    board = enter("Heron", BAD, public=True).board
    enter("Heron", GOOD, **OWN)
    assert rows(client, board)["Heron"]["pass_at_1"] == 0.25


@pytest.mark.parametrize(
    ("hidden", "joins"), [("openai-chat:gpt-5.4", True), ("openrouter:openai/gpt-5.4", False)]
)
def test_a_hidden_run_elsewhere_reaches_no_models_page_through_a_pool(enter, client, hidden, joins):
    enter("Honest", BAD, public=True, spec="openai:gpt-5.4")
    enter("Routed", GOOD, spec=hidden)
    assert bool(client.get("/api/v1/models/gpt-5-4/").json()["results"]) == joins


def test_a_labs_campaigns_of_one_agent_are_pooled_whatever_it_calls_them(enter, client):
    best = enter("Heron", GOOD, public=True)
    assert rows(client, best.board)["Heron"]["pass_hat_k"] == 0.75
    enter("Secret name", BAD, spec="openrouter:openai/Heron", temperature=0.71, cost=0.3)
    enter("Another model", BAD, spec="openai:egret")
    enter("Another lab", BAD, lab="other")
    row = rows(client, best.board)["Heron"]
    # Of 4 trials each, the tasks pass 4, 2, 2 and 1: so 6, 1, 1 and 0 of their 6 pairs.
    assert (row["pass_at_1"], row["pass_hat_k"]) == pytest.approx((9 / 16, 8 / 24))
    assert (row["rank"], row["pooled_campaigns"], row["cost_usd"]) == (2, 2, 0.8)
    assert row["cost_per_dependable_task"] == pytest.approx(1.6 / (8 / 6))
    for scope in ("these", "similar"):
        assert rows(client, best.board, scope=scope)["Heron"]["rank_worst"] == 2
    own = best.get_absolute_url()
    for address in ("/", "/boards/", own, f"{own}badge.svg", f"{own}citation.bib"):
        text = client.get(address).text
        assert "33.3" in text and "pool" in text
        assert "Secret name" not in text and "campaign-1" not in text


def test_a_campaign_that_was_stopped_counts_as_far_as_it_ran(enter, client):
    best = enter("Heron", GOOD, public=True)
    enter("Stopped", ["F.", "E.", "O.", ".."])
    row = rows(client, best.board)["Heron"]
    assert row["pass_at_1"] == pytest.approx((2 / 3 + 2 / 3 + 1 + 1 / 2) / 4)
    assert row["unranked"] is None


def test_a_pool_takes_one_place_and_no_typed_price_of_a_hidden_campaign(enter, client):
    board = enter("First", GOOD, public=True).board
    enter("Second", GOOD, public=True)
    enter("Cheap", GOOD, cost=1e-9, rates=TYPED)
    found = rows(client, board)
    assert [(name, row["rank"], row["rank_worst"]) for name, row in found.items()] == [
        ("First", 1, 2),
        ("Second", 1, 2),
        ("rival", 2, 2),
    ]
    assert found["First"]["cost_per_success"] == pytest.approx(0.8 / 7)


def test_an_upload_lifts_no_other_before_it_is_approved(enter, client):
    shown, hidden = enter("Heron", BAD, public=True), enter("Heron", GOOD)
    Board.objects.update(source=Source.IMPORTED)
    Run.objects.all().delete()
    Import.objects.get_or_create(campaign=Campaign.objects.get(name="rival"))
    for campaign, state in ((shown, "published"), (hidden, "declined")):
        Import.objects.create(campaign=campaign)
        Submission.objects.create(
            owner=campaign.owner, campaign=campaign, state=state, ticket=state
        )
    assert rows(client, shown.board)["Heron"]["pass_at_1"] == 0.25
    Submission.objects.filter(campaign=hidden).update(state="withdrawn")
    assert rows(client, shown.board)["Heron"]["pass_at_1"] == 9 / 16


def test_publishing_the_best_of_twenty_gains_nothing(enter):
    chance, gains = np.random.default_rng(0), []
    for lab in range(RUNS // 20):
        rates = chance.beta(2, 0.2, 60)
        runs = chance.binomial(20, rates, (20, 60))
        campaigns = [
            enter(f"Try {at}", [("P" * c).ljust(20, "F") for c in run], lab=f"lab{lab}")
            for at, run in enumerate(runs)
        ]
        best = campaigns[(runs == 20).sum(axis=1).argmax()]
        scores = [row(best).value("pass_hat_k") for row in (own_row, counted_row)]
        gains.append(np.array(scores) - (rates**20).mean())
    alone, pooled = np.mean(gains, axis=0)
    print(f"points gained: {alone * 100:.2f} alone, {pooled * 100:.2f} pooled")
    assert alone > 0.03 and abs(pooled) < 0.01
