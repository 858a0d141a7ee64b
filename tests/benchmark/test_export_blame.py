"""An export says whose each error is and whose word its cost is. Only the operator is believed."""

import pytest

from benchmark.exports.flat_tables import outcome_lines, table_lines
from benchmark.exports.trial_lines import export_lines
from benchmark.imports.importing import ImportOptions, Uploader, import_results
from benchmark.models import Board, Campaign
from benchmark.scoring.report import build_report
from leaderboard.records import as_record
from leaderboard.standings import own_row
from review.models import Item, ItemKind
from tests.records import record, write_results
from tests.scripted_runs import as_if_run, fresh

WRITERS = [export_lines, outcome_lines, lambda campaign: table_lines(campaign, "trials")]


def imported(path, lines, **options):
    path.write_text("".join(lines), newline="")
    return fresh(import_results(path, ImportOptions(**options)).campaigns[0])


@pytest.fixture
def broken(db, tmp_path):
    """Of its four trials, two pass, one is lost by the agent and one by us."""
    campaign = record(tmp_path, "agent", {"a": "PE", "b": "PE"}, text="Done.")
    campaign.trials.filter(task__name="a", number=2).update(our_error=True)
    campaign.tallies.filter(task__name="a").update(marks="PO")
    Campaign.objects.filter(pk=campaign.pk).update(revision=99)
    return fresh(campaign)


@pytest.mark.parametrize("write", WRITERS)
def test_an_error_of_ours_stays_undecided_and_asks_no_reviewer(broken, tmp_path, write):
    again = imported(tmp_path / "again", write(broken))
    report = build_report(again)
    assert (report["outcomes"]["error"], report["our_errors"]) == (2, 1)
    assert report["ranges"]["pass_at_1"] == {"least": 0.5, "most": 0.75}
    assert sorted(group["whose"] for group in report["errors"]) == ["entrant", "ours"]
    assert as_record(own_row(again))["unranked"] == "our_errors"
    assert not Item.objects.filter(kind=ItemKind.FAULT).exists()


@pytest.mark.parametrize("write", WRITERS)
def test_a_lab_gains_nothing_by_blaming_us(broken, tmp_path, django_user_model, write):
    lab = Uploader(django_user_model.objects.create(username="lab"), "lab", {}, lambda _: None)
    report = build_report(imported(tmp_path / "upload", write(broken), uploader=lab))
    assert (report["our_errors"], report["ranges"], report["error_rate"]) == (0, {}, 0.5)
    assert [group["whose"] for group in report["errors"]] == ["entrant"]


def test_only_an_error_can_be_ours(db, tmp_path):
    path = write_results(tmp_path / "edited", {"a": "PF"}, our_error=True)
    report = build_report(import_results(path).campaigns[0])
    assert (report["our_errors"], report["ranges"], report["pass_at_1"]) == (0, {}, 0.5)


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("protocol", [None, "a2a"])
def test_a_cost_stays_declared_or_measured(db, tmp_path, write, protocol):
    spec = f"{protocol}:https://agent.example" if protocol else "openai:m"
    agent = {"spec": spec, "protocol": protocol, "base_url": protocol and "https://agent.example"}
    run = as_if_run(record(tmp_path, "agent", {"a": "PP"}), agent)
    Board.objects.update(fingerprint="measured", slug="measured")
    again = imported(tmp_path / "again", write(run))
    assert build_report(again)["cost_declared"] is bool(protocol)
    assert own_row(again).figures.figure("cost_per_success").declared is bool(protocol)
