"""Pages of an unusual board: a half to round, one domain, an early stop or an old revision."""

import re

import pytest
from django.contrib.auth.models import User
from django.utils.html import strip_tags

from benchmark.models import Board, Campaign, Source
from benchmark.scoring.wording import dollars, percent, points
from review.rulings import retire
from tests.scripted_runs import as_if_run


def read(client, address):
    response = client.get(address)
    assert response.status_code == 200
    return " ".join(strip_tags(response.text.replace("<", " <")).split())


def test_a_half_is_always_rounded_up():
    for tenths in range(1, 999):
        half, up = (tenths + 0.5) / 1000, f"{(tenths + 1) // 10}.{(tenths + 1) % 10}"
        assert (percent(half), points(half), points(-half)) == (f"{up}%", f"+{up}", f"−{up}")
    assert [percent(each) for each in (0.6265, 0.6765, 0.62649)] == ["62.7%", "67.7%", "62.6%"]
    assert [dollars(each) for each in (1.005, 2.675, 0.0625)] == ["$1.01", "$2.68", "$0.063"]


def test_a_board_on_one_domain_offers_no_other_for_its_baselines(record, client):
    marks = {"retail/a": "PP", "bank/b": "PF", "hotels/c": "FF"}
    whole = as_if_run(record("script", marks)).board
    Campaign.objects.update(scripted=True)
    Board.objects.update(source=Source.BASELINE)
    one, two = (
        Board.objects.for_conditions(
            whole.suite, Source.MEASURED, whole.conditions.model_copy(update={"tasks": tasks})
        )
        for tasks in (("a",), ("a", "b"))
    )
    Board.objects.update(is_open=True)
    assert 'name="domain"' not in client.get(one.get_absolute_url()).text
    options = re.findall(
        '<option value="(retail|bank|hotels)', client.get(two.get_absolute_url()).text
    )
    assert options == ["bank", "retail"]
    assert client.get(f"/api/v1/boards/{one.slug}/?domain=bank").status_code == 400


def test_the_list_of_boards_marks_an_estimate(record, client):
    campaign = record("early", {"a": "PPPPPP", "b": "PFP..."})
    Campaign.objects.filter(pk=campaign.pk).update(stop_early=True)
    assert re.search(r"first failure\. 83\.3% \S+ estimated 50\.0%", read(client, "/boards/"))


def test_a_link_from_an_old_revision_leads_to_that_revisions_figures(record, client):
    campaign = record("agent", {"a": "PP", "b": "FF"})
    retire(campaign.board.suite.tasks.get(name="b"), User(username="root"), "It is ambiguous.")

    def followed(query):
        board = client.get(campaign.board.get_absolute_url() + query).text
        link = re.search(r'<th scope="row">\s*<a href="(/campaigns/[^"]+)', board)[1]
        return read(client, link.replace("&amp;", "&"))

    old, new = followed("?revision=1&scores=machine"), followed("")
    assert "This is revision 1" in old and "machine's verdicts" in old
    assert "pass@1 50.0%" in old and "2 passed, 2 failed" in old
    assert "This is revision" not in new and "pass@1 100.0%" in new
    assert read(client, f"{campaign.get_absolute_url()}?revision=²") == new


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("min_success=200", "Trials that pass, %: Ensure"),
        ("min_success=90&confidence=x", "Confidence, %: Enter a number"),
        ("min_success=90&pass_count=3", "Passes that a task needs: The pass count must"),
        ("min_success=90&margin=2", "Drop to rule out, %: A margin"),
        ("min_success=90&accept_task_changes=on", "Accept changed tasks: Tasks can"),
        ("baseline=other", "Baseline: Agent and other have no task in common"),
    ],
)
def test_an_error_in_the_gates_form_names_its_field(record, client, query, named):
    record("agent", {"a": "PP"})
    record("other", {"z": "PP"})
    assert named.lower() in read(client, f"/campaigns/agent/gate/?{query}").lower()
