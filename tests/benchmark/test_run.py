import json
import shutil
import sqlite3

import pytest

from sandbox.formats import load_suite
from tests.installation import FOREIGN, SHOP, model_options
from tests.stand_in import Fail, Say, StandIn, replay_reference

KEY = "sk-test-0123456789abcdef"


def test_the_reference_passes_and_a_rubric_with_no_judge_stays_pending(twentyfold):
    result = twentyfold("run", "shop", "--model", "baseline:reference", "--trials", "3", "--json")
    report = json.loads(result.stdout)
    assert report["outcomes"] == {"pass": 3, "fail": 0, "error": 0, "pending": 3}
    assert (report["source"], report["complete"], report["dependable_tasks"]) == (
        "baseline",
        True,
        1,
    )
    assert report["pass_hat_k"] == {"1": 0.5, "2": 0.5, "3": 0.5}
    assert f"with {report['isolation']} isolation" in result.stderr
    assert twentyfold.json("report", "baseline-reference") == report
    table = twentyfold("report", "baseline-reference").stdout
    assert "pass^3" in table and "pass^20" not in table and "(baseline)" in table


@pytest.mark.parametrize("provider", ["openai", "openai-chat", "openrouter", "anthropic"])
def test_each_provider_completes_a_campaign(twentyfold, perfect, provider):
    with StandIn(perfect) as model:
        options = model_options(model, f"{provider}:test")
        report = twentyfold.json("run", "shop", *options, "--trials", "2")
    agent_calls = sum(bool(each.tools) and not each.is_test for each in model.requests)
    assert report["outcomes"]["pass"] == 4
    assert report["cost_usd"] == pytest.approx(
        {"agent": 0.12 * agent_calls, "user": 0, "judge": 0.24}
    )
    assert report["cost_per_dependable_task"] == pytest.approx(0.06 * agent_calls)


def test_a_thinkingbox_suite_runs_from_its_folder(twentyfold):
    twentyfold("suite", "add", FOREIGN, "--name", "foreign")
    with StandIn(replay_reference(load_suite(FOREIGN))) as model:
        report = twentyfold.json("run", "foreign", *model_options(model), "--trials", "2")
    assert report["pass_hat_k"]["2"] == 1
    assert [suite["name"] for suite in twentyfold.json("suite", "list")] == [
        "foreign",
        "shop",
        "starter",
    ]


def test_each_role_has_its_own_line_and_all_count_against_the_budget(twentyfold):
    def respond(request):
        if request.is_test:
            return Say("OK", usage=(0, 0, 0))
        if request.for_judge:
            return Say("Yes", usage=(80, 0, 0))
        return (
            Say("<END>", usage=(20, 0, 0))
            if request.for_user
            else Say("I cannot.", usage=(100, 0, 0))
        )

    with StandIn(respond) as model:
        options = [
            *model_options(model),
            "--tasks",
            "refuse",
            "--trials",
            "2",
            "--concurrency",
            "1",
        ]
        report = twentyfold.json("run", "shop", *options, "--budget", "0.20", status=3)
    assert report["cost_usd"] == {"agent": 0.10, "user": 0.02, "judge": 0.08}
    assert (report["trials"], report["pause_reason"]) == (1, "The budget of $0.2 is spent.")


def test_a_model_with_no_price_has_an_unknown_cost_and_cannot_have_a_budget(twentyfold, perfect):
    with StandIn(perfect) as model:
        options = ["shop", *model_options(model, price=None), "--trials", "1"]
        assert "--price" in twentyfold.refusal("run", *options, "--budget", "5")
        report = twentyfold.json("run", *options)
    assert report["cost_usd"]["agent"] is report["cost_per_success"] is None
    assert [trial["cost_usd"] for trial in twentyfold.export(report["campaign"])] == [None, None]


def test_a_wrong_key_is_refused_before_the_campaign_starts(twentyfold, perfect):
    twentyfold.env["MY_KEY"] = KEY
    with StandIn(perfect, key="another") as model:
        options = [*model_options(model), "--api-key-env", "MY_KEY", "--name", "x"]
        message = twentyfold.refusal("run", "shop", *options)
    assert "401" in message and KEY not in message
    assert "there is no campaign" in twentyfold.refusal("report", "x")


def test_a_key_echoed_by_the_provider_is_kept_nowhere(twentyfold):
    twentyfold.env["MY_KEY"] = KEY

    def respond(request):
        return Say("OK") if request.is_test else Fail(500, f"trouble with {KEY}")

    with StandIn(respond, key=KEY) as model:
        options = [*model_options(model), "--api-key-env", "MY_KEY", "--name", "x", "--trials", "1"]
        result = twentyfold("run", "shop", *options, status=3)
    export = json.dumps(twentyfold.export("x"))
    assert "trouble with [key]" in export
    assert KEY not in export + result.stdout + result.stderr
    assert not any(
        KEY.encode() in f.read_bytes() for f in twentyfold.home.rglob("*") if f.is_file()
    )


def test_a_nul_byte_and_a_lone_surrogate_are_stored(on_each_database):
    replies = [Say(calls=[("no\0such\ud800", {})]), Say("a\0b\ud800c <DONE>")]
    with StandIn(lambda request: replies[bool(request.results)]) as model:
        options = [*model_options(model), "--tasks", "refund", "--trials", "1", "--name", "x"]
        assert on_each_database.json("run", "shop", *options)["outcomes"]["fail"] == 1
    [trial] = on_each_database.export("x")
    assert trial["evidence"]["trace"]["steps"][-1]["text"] == "a\0b\ufffdc <DONE>"


def test_agents_share_a_board_only_when_someone_else_plays_their_user(twentyfold, perfect):
    with StandIn(perfect) as model:
        roles = ["--user-model", "openai-chat:u", "--judge-model", "openai-chat:j", "--trials", "1"]
        slug = twentyfold.json("board", "open", "shop", *roles, "--base-url", model.url)["slug"]
        entered = [
            twentyfold.json("run", "--board", slug, *model_options(model, f"openai-chat:{name}"))
            for name in "ab"
        ]
        alone = twentyfold("run", "shop", *model_options(model), "--trials", "1", "--json")
        fixed = twentyfold.refusal("run", "--board", slug, *model_options(model), "--trials", "2")
    assert [report["board"] for report in entered] == [slug, slug]
    assert {request.model for request in model.requests if request.for_judge} == {"j", "test"}
    assert json.loads(alone.stdout)["board"] != slug and "--board" in alone.stderr
    assert "the board fixes --trials" in fixed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run shpo --model baseline:idle", "did you mean 'shop'?"),
        ("run shop --model gpt-5", "openai:NAME"),
        ("run shop --model openai:gpt-5", "OPENAI_API_KEY"),
        ("run shop --model baseline:idle --trials 0", "from 1 to 2,000"),
        ("run shop --model baseline:idle --tasks nothing", "no task of shop matches"),
        ("run shop --model openai:x --price 3", "IN,OUT"),
        ("run shop --model baseline:idle --budget nan", "is not a number"),
        ("rnu", "Did you mean run?"),
    ],
)
def test_bad_input_ends_with_status_2_and_its_cause(twentyfold, arguments, cause):
    assert cause in twentyfold.refusal(*arguments.split())


def test_a_suite_with_a_broken_reference_is_refused_and_nothing_is_stored(twentyfold, tmp_path):
    folder = shutil.copytree(SHOP, tmp_path / "broken")
    task = folder / "shop/tasks/refund.yaml"
    task.write_text(task.read_text().replace("tool: ", "tool: x", 1))
    line = next(n for n, text in enumerate(task.read_text().split("\n"), 1) if "tool: x" in text)
    message = twentyfold.refusal("suite", "add", folder, "--name", "broken")
    assert f"refund.yaml:{line}: the task shop/refund is broken" in message
    database = sqlite3.connect(twentyfold.home / "twentyfold.sqlite3")
    assert database.execute("SELECT name FROM benchmark_suite").fetchall() == [("shop",)]
