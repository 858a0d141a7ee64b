"""A small file cannot ask for much work, nor store what a page cannot show."""

import json

import pytest

from benchmark.imports.importing import import_results
from sandbox.errors import InputError

pytestmark = pytest.mark.django_db
MANY = [{"role": "user"}] * 100_001
OURS = {"twentyfold": 1, "task": "a", "trial": 1, "outcome": "pass"}


def refusal(folder, record):
    (file := folder / "file.json").write_text(json.dumps(record) + "\n")
    with pytest.raises(InputError) as refused:
        import_results(file)
    return str(refused.value)


@pytest.mark.parametrize(
    "record",
    [
        OURS | {"evidence": {"trace": {"steps": MANY}}},
        {"uid": "a", "messages": MANY, "test_result": {"result": True}},
        [{"task_id": 1, "reward": 1, "traj": MANY}],
    ],
    ids=["export", "tb", "tau"],
)
def test_too_many_messages_are_refused(tmp_path, record):
    assert "100000" in refusal(tmp_path, record).replace(",", "")


def test_a_policy_counts_once_for_each_trial(tmp_path, monkeypatch):
    monkeypatch.setattr("benchmark.imports.readers.tau2._MAX_REPEATED", 2**20)
    trials = [{"task_id": n, "reward_info": {"reward": 1}} for n in range(20)]
    run = {"info": {"environment_info": {"policy": "x" * 2**16}}, "simulations": trials}
    assert "exceed 1 MB" in refusal(tmp_path, run)


@pytest.mark.parametrize(
    "stated", [{"clock": "\0"}, {"judge": {"spec": "x" * 400}}, {"user": 5}, {"judge_passes": "x"}]
)
def test_conditions_that_cannot_be_stored_are_refused(tmp_path, stated):
    assert "conditions" in refusal(tmp_path, OURS | {"conditions": {"trials": 1} | stated})


def test_odd_conditions_and_content_stay_text(tmp_path, client):
    stated = {"trials": 9, "tasks": ["z"], "judge": {"spec": "<img src=x>"}, "search": "other"}
    record = OURS | {"conditions": stated, "content": {"facts": "\0\ud800", "later": "part"}}
    (file := tmp_path / "file.json").write_text(json.dumps(record))
    campaign = import_results(file).campaigns[0]
    assert (campaign.board.trials_per_task, campaign.board.task_count) == (1, 1)
    assert list(campaign.board.suite.tasks.get().content) == ["facts"]
    for each in (campaign, campaign.board):
        page = client.get(each.get_absolute_url()).text
        assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page
