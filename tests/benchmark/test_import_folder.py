"""A model-written copy of tau2-bench's submissions, imported in one command."""

import json
import shutil

import pytest
from django.core.management import call_command

from benchmark.imports.importing import import_results
from benchmark.imports.published import ensure_published
from benchmark.imports.readers import tau_submission
from benchmark.models import Board, Campaign, Import, Verification
from benchmark.suites import registry
from sandbox.errors import InputError
from tests.leaderboard.test_shipped_boards import OPUS
from tests.sandbox.playing import EXAMPLES

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
RETAIL = EXAMPLES / "tau2/data/tau2/domains/retail"
TASK = json.loads((RETAIL / "tasks.json").read_text())[0]
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


def run(*trials, llm="acme/wren-1", **stated):
    """Each trial is a reward, and whether the agent did send the parcel on."""
    parcel = json.loads((RETAIL / "db.json").read_text())["parcels"]["P1"]
    parcel["address"]["town"] = "Hull"
    call = {"id": "c", "name": "redirect", "arguments": {"parcel_id": "P1", "town": "Hull"}}
    work = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "id": "c", "content": json.dumps(parcel)},
    ]
    simulations = [
        {
            "task_id": "0",
            "trial": number,
            "termination_reason": "user_stop",
            "reward_info": {"reward": reward},
            "messages": [
                {"role": "user", "content": "Please send P1 to Hull."},
                *work * done,
                {"role": "assistant", "content": "The fee is 1200." + " Thank you." * number},
            ],
        }
        for number, (reward, done) in enumerate(trials)
    ]
    info = {"agent_info": {"llm": llm}, "environment_info": {"domain_name": "retail"}}
    info |= {"user_info": {"llm": "gpt-5.2"}} | stated
    return {"info": info, "tasks": [TASK], "simulations": simulations}


def totals(model, pass_1, pass_4=0, **more):
    results = {"retail": {"pass_1": pass_1, "pass_4": pass_4}}
    return (
        OPUS | {"model_name": model, "submitting_organization": "Acme", "results": results} | more
    )


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setitem(tau_submission.TASKS, "retail", 1)

    def write(files, under="web/leaderboard/public/submissions"):
        for name, content in files.items():
            (path := tmp_path / under / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / under

    return write


@pytest.fixture
def load(capsys):
    def load(folder, as_json=True):
        status = 0
        try:
            call_command("results", "import", str(folder), *["--json"] * as_json)
        except SystemExit as exit:
            status = exit.code
        printed = capsys.readouterr().out
        return status, json.loads(printed) if as_json else " ".join(printed.split())

    return load


def scores(report):
    sides = "claimed", "recorded", "replayed"
    return {
        row["submission"]: tuple(row[side] and row[side]["pass_at_1"] for side in sides)
        for row in report["results"]
    }


def statuses(report):
    return {each["path"]: each["status"] for each in report["files"]}


def test_the_three_scores_stand_side_by_side_once_the_suite_is_registered(
    write, load, tmp_path, client
):
    flipped = run((1, True), (1, True), (1, False), (0, False))
    folder = write(
        {
            "wren/submission.json": totals("Wren 1", 100, 100),
            "wren/trajectories/any name.json": flipped,
            "bare/submission.json": totals("Bare", 25),
        }
    )
    status, report = load(tmp_path)
    assert (status, scores(report)) == (0, {"bare": (0.25, None, None), "wren": (1, 0.75, None)})
    assert "No registered suite" in report["results"][1]["not_replayed"]

    registry.add(EXAMPLES / "tau2")
    status, report = load(folder)
    row = report["results"][1]
    assert (status, scores(report)["wren"], row["claim_matches"]) == (0, (1, 0.75, 0.5), False)
    assert row["verification"]["reasons"] == {"edited": 1}
    assert set(statuses(report).values()) == {"unchanged"}

    def stored():
        return [
            list(each.objects.order_by("pk").values()) for each in (Campaign, Import, Verification)
        ]

    before = stored()
    status, printed = load(folder / "wren", as_json=False)
    assert "wren-1-max-retail 100.0% / 100.0% 75.0% / 0.0% 50.0% / 0.0%" in printed
    assert (status, stored()) == (0, before)
    for slug in (row["totals"], row["campaign"]):
        page = client.get(Campaign.objects.get(slug=slug).get_absolute_url()).text
        assert "do not give the claimed scores" in page
        assert all(f"<td>{each}%</td>" in page for each in ("100.0", "75.0", "50.0"))

    trials = Campaign.objects.get(slug=row["campaign"]).trials.order_by("number")
    marked = ["our replay differs" in client.get(each.get_absolute_url()).text for each in trials]
    assert marked == [False, False, True, False]

    Campaign.objects.filter(slug=row["campaign"]).update(public=False)
    page = client.get(Campaign.objects.get(slug=row["totals"]).get_absolute_url()).text
    assert "75.0%" not in page and f"/{row['campaign']}/" not in page


def test_a_bad_file_is_listed_and_stops_no_other(write, load):
    whole = run((1, True), (0, False), (0, False), (0, False))
    folder = write(
        {
            "A_EXAMPLE_model/submission.json": totals("Example", 99),
            "broken/submission.json": '{"model_name": ',
            "cut/submission.json": totals("Cut", 50),
            "cut/trajectories/cut.json": json.dumps(whole)[:-50],
            "cut/trajectories/lfs.json": POINTER,
            "cut/trajectories/other.json": totals("Smuggled", 50),
            "good/submission.json": totals("Good", 25, submission_type="custom"),
            "good/trajectories/run/results.json": whole,
            "redone/submission.json": totals("Cut", 75),
        }
    )
    status, report = load(folder)
    assert (status, scores(report)) == (2, {"cut": (0.5, None, None), "good": (0.25, 0.25, None)})
    assert statuses(report) == {
        "A_EXAMPLE_model": "skipped",
        "broken/submission.json": "refused",
        "cut/submission.json": "imported",
        "cut/trajectories/cut.json": "refused",
        "cut/trajectories/lfs.json": "lfs_pointer",
        "cut/trajectories/other.json": "refused",
        "good/submission.json": "imported",
        "good/trajectories/run/results.json": "imported",
        "redone/submission.json": "refused",
    }
    assert all(each["reason"] for each in report["files"] if each["status"] != "imported")
    assert report["results"][1]["claim_matches"] is True
    assert Campaign.objects.count() == 3
    # A scaffold's trials are not those of the model that it calls.
    origin = Import.objects.get()
    assert (origin.model, origin.agent_label) == ("Good", "Good with custom scaffold, max effort")


def test_an_unknown_domain_is_named_and_the_others_come_in(write, load):
    results = {"retail": {"pass_1": 25}, "triage": {"pass_1": "high"}, "empty": None}
    folder = write({"a/submission.json": totals("A", 0, results=results)})
    [note] = import_results(folder / "a/submission.json").notes
    status, report = load(folder)
    assert (status, scores(report)) == (0, {"a": (0.25, None, None)})
    assert note == report["files"][0]["reason"] and "of 'triage' are left out" in note
    assert note in load(folder, as_json=False)[1]
    write({"b.json": totals("B", 0, results={"triage": {"pass_1": 5}})})
    with pytest.raises(InputError, match="'triage'"):
        import_results(folder / "b.json")


def test_a_suite_is_named_after_its_domain_whichever_file_states_it(write):
    bare = run((1, True), environment_info={}) | {"tasks": []}
    folder = write({"a.json": bare, "b.json": {"domain": "retail"} | bare})
    [first] = import_results(folder / "a.json").campaigns
    [second] = import_results(folder / "b.json").campaigns
    board = Board.objects.get()
    assert (board.suite.name, board.slug) == ("tau2-bench-retail", first.board.slug)
    assert second.board == board


def test_only_the_file_that_a_submission_names_stands_beside_its_claim(write, load, tmp_path):
    named = {"retail": "b.json", "airline": "../../elsewhere.json"}
    write(
        {
            "wren/submission.json": totals("Wren 1", 50, trajectory_files=named),
            "wren/trajectories/a.json": run((0, False)),
            "wren/trajectories/b.json": run((1, True)),
        }
    )
    paper = {"m_retail_default_u.json": run((1, True), llm="m"), "m_telecom_op_u.json": "{}"}
    write(paper, "data/tau2/results/final")
    status, report = load(tmp_path)
    other, own, papers = report["results"]
    assert (status, other["claimed"], papers["claimed"]) == (0, None, None)
    assert own["claim_matches"] is None and "only 1 trial of each task" in own["finding"]
    assert own["recorded"]["pass_hat_k"] == {"1": 1, "2": None, "3": None, "4": None}
    assert statuses(report)["data/tau2/results/final/m_telecom_op_u.json"] == "skipped"


def test_a_hidden_suite_is_named_once_however_many_submissions_it_has(write, settings, capsys):
    files = {}
    for name in ("wren", "lark"):
        files[f"{name}/submission.json"] = totals(name, 100)
        files[f"{name}/trajectories/run.json"] = run((1, True), llm=name)
    settings.PRODUCTION = True
    call_command("results", "import", str(write(files)))
    assert capsys.readouterr().err.count("twentyfold suite mark") == 1


def test_a_shipped_submission_does_not_stand_twice(tmp_path, load):
    ensure_published()
    count = Campaign.objects.count()
    (tmp_path / "submission.json").write_text(json.dumps(OPUS), encoding="utf-16")
    status, report = load(tmp_path)
    assert (status, statuses(report)) == (0, {"submission.json": "unchanged"})
    assert Campaign.objects.count() == count and report["results"][0]["totals"]


def test_a_copy_without_results_says_where_it_looked(tmp_path, load):
    with pytest.raises(InputError, match="has no submission in web/leaderboard"):
        load(shutil.copytree(EXAMPLES / "tau2", tmp_path / "copy"))


def standings(client):
    boards = client.get("/api/v1/boards/?source=imported").json()["results"]
    return {row["name"]: row for board in boards for row in board["standings"]}


def test_only_runs_that_state_equal_conditions_are_ranked_together(tmp_path, client):
    key = "sk-left-in-by-its-submitter"
    stated = {
        "first": {},
        "equal": {"max_steps": 200, "user_info": {"llm": "gpt-5.2", "llm_args": {"api_key": key}}},
        "user": {"user_info": {"llm": "gpt-4.1"}},
        "effort": {"user_info": {"llm": "gpt-5.2", "llm_args": {"reasoning_effort": "low"}}},
        "voice": {"user_info": {"llm": "gpt-5.2", "implementation": "voice_user"}},
        "told": {"agent_info": {"llm": "told", "implementation": "llm_agent_gt"}},
        "retrieval": {"retrieval_config": "golden"},
        "steps": {"max_steps": 40},
        "blank": {"user_info": None},
    }
    boards = []
    for name, info in stated.items():
        (path := tmp_path / "run.json").write_text(json.dumps(run((1, True), llm=name, **info)))
        boards.append(import_results(path).campaigns[0].board)
    assert [boards.index(each) for each in boards] == [0, 0, *range(2, len(stated))]
    unranked = {name: row["unranked"] for name, row in standings(client).items() if not row["rank"]}
    assert unranked == {"blank": "own_setup"}
    assert key not in str([*Board.objects.values(), *Campaign.objects.values()])
    assert (
        "llm_agent_gt scaffold, as the file says" in client.get(boards[5].get_absolute_url()).text
    )


def test_trials_join_a_models_page_and_a_ranking_only_where_their_claim_does(write, load, client):
    def sent(folder, by, *thanks, **more):
        claim = totals("Claude Opus 5", 100, submitting_organization=by, **more)
        runs = {
            f"{folder}/trajectories/{each}.json": run(
                *[(1, True)] * 4, llm="claude-opus-5", seed=each
            )
            for each in thanks
        }
        return {f"{folder}/submission.json": claim} | runs

    files = sent("own", "Sierra", 1) | sent("stranger", "Acme", 2, reasoning_effort="low")
    files |= sent("custom", "Acme", 3, reasoning_effort="high", submission_type="custom")
    files |= sent("several", "Sierra", 4, 5, reasoning_effort="none")
    torn = sent("torn", "Sierra", 6, reasoning_effort="medium")
    assert load(write(files | torn | {"torn/submission.json": "{"}))[0] == 2
    found = {name: (row["model"], row["unranked"]) for name, row in standings(client).items()}
    assert found == {
        "Claude Opus 5 (max), retail": ("claude-opus-5", None),
        "Claude Opus 5 (low), retail": (None, None),
        "Claude Opus 5 (high), retail": (None, "own_setup"),
        **dict.fromkeys(["several, 4", "several, 5", "torn, 6"], (None, "own_setup")),
    }
    page = client.get("/models/claude-opus-5/").text.partition('id="claims"')[2]
    assert "(max), retail" in page and "give the claimed scores" in page and "(low)" not in page
    assert load(write(torn))[0] == 0
    assert standings(client)["torn, 6"]["model"] == "claude-opus-5"


def test_trials_that_were_graded_as_other_tasks_are_undecided_and_not_failed(write, load):
    """As in a real submission, whose task ids count its conversations as they ended."""
    registry.add(EXAMPLES / "tau2")
    made, other = run((1, True), (1, False)), {"name": "get_parcel", "arguments": {"id": "P2"}}
    made["tasks"] = [TASK, {"id": "1", "evaluation_criteria": {"actions": [other]}}]
    made["simulations"][0]["reward_info"]["action_checks"] = [
        {"action": each} for each in TASK["evaluation_criteria"]["actions"]
    ]
    made["simulations"][1]["reward_info"]["action_checks"] = [{"action": other}]
    files = {"wren/submission.json": totals("Wren 1", 100), "wren/trajectories/a.json": made}
    replay = load(write(files))[1]["results"][0]["verification"]
    (trial,) = replay["trials"]
    assert (trial["cause"], trial["replayed"], trial["reason"]) == ("wrong_task", "pending", None)
    assert "filed under the wrong ones" in replay["likely_cause"]
    assert Import.objects.get().agent_label.startswith("Wren 1 with mixed-up tasks")
