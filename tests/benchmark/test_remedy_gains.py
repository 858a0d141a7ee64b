"""A remedy's gain and its cost, as a team measures them: two harnesses, and `compare`."""

import shutil

import pytest

from tests.installation import Installation, model_options
from tests.remedy_agents import ADVANCED, GUESTS, forgetful, overwriting, slipping, uninformed
from tests.stand_in import Say, StandIn


@pytest.fixture(scope="module")
def prepared_home(prepared_home, tmp_path_factory):
    home = shutil.copytree(prepared_home, tmp_path_factory.mktemp("advanced") / "home")
    Installation(home)("suite", "add", ADVANCED)
    return home


def run_with_and_without(twentyfold, folder, agent, task, remedy):
    def respond(request):
        reply = Say("OK") if request.is_test else agent(request)
        return Say(reply.text, reply.calls, (len(request.system) // 4, 0, 10))

    options = ["--tasks", task, "--trials", "5", "--name", "mine"]
    for name, line in (("plain", ""), ("remedy", remedy)):
        (folder / f"{name}.yaml").write_text(f"name: {name}\n{line}\n")
        options += ["--harness", folder / f"{name}.yaml"]
    with StandIn(respond, record=False) as model:
        return twentyfold.json("run", "advanced", *options, *model_options(model))["campaigns"]


@pytest.mark.parametrize(
    ("agent", "remedy"),
    [
        (slipping, "check_writes: each"),
        (forgetful, "check_writes: at-end"),
        (overwriting, "refuse_stale_writes: true"),
    ],
)
def test_compare_shows_the_gain_of_a_guard_and_its_further_replies(
    twentyfold, tmp_path, agent, remedy
):
    plain, guarded = run_with_and_without(twentyfold, tmp_path, agent, GUESTS, remedy)
    found = twentyfold.json("compare", plain["campaign"], guarded["campaign"])
    assert (found["pass_at_1"]["difference"], found["gained"]) == (1, [GUESTS])
    assert found["pass_at_1"]["low"] > 0
    assert found["cost_per_trial"]["difference"] > 0
    assert guarded["retrieval"] is None


def test_retrieval_gains_by_a_longer_prompt_and_reports_its_recall(twentyfold, tmp_path):
    task, remedy = "broadband/near-the-cap", "retrieval: {guidance: {top: 3}}"
    plain, informed = run_with_and_without(twentyfold, tmp_path, uninformed, task, remedy)
    found = twentyfold.json("compare", plain["campaign"], informed["campaign"])
    assert (found["pass_at_1"]["difference"], found["gained"]) == (1, [task])
    assert found["cost_per_trial"]["difference"] > 0
    figures = informed["retrieval"]
    # The task needs the three passages on outages, and one on the service outranks one of them.
    assert (figures["passage_recall"], figures["tool_recall"]) == (pytest.approx(2 / 3), 1)
    assert figures["estimated_tokens_saved_per_request"] > 0
    assert "Recall of passages" in twentyfold("report", informed["campaign"]).stdout
    # It needs two records as well, which this agent never reads.
    recall = twentyfold.json("explain", informed["campaign"])["evidence_recall"]
    assert recall["passes"]["unprompted"] == pytest.approx(2 / 5)
