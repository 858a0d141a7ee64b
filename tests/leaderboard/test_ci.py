"""`twentyfold ci` as a build runs it. The agents are scripts."""

import contextlib
import gzip
import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from benchmark.models import Campaign
from leaderboard.gate.baseline_file import read_baseline
from sandbox.errors import InputError
from tests import support_team
from tests.installation import SHOP, Installation, model_options
from tests.records import write_results
from tests.stand_in import Say, StandIn
from tests.support_team import BROKEN_PROMPT, agent_options, edit

UNSURE = "not enough evidence"
SCRIPT = ("--model", "baseline:reference")


def named(found):
    return found["answer"], {name: tasks for name, tasks in found["tasks"].items() if tasks}


@pytest.fixture
def suite(tmp_path):
    """The shop, without the task whose rubric would wait for a judge."""
    folder = shutil.copytree(SHOP, tmp_path / "shop")
    greeting = "{request: Hello., date: 2026-03-02, reference: {calls: [], reply: Hello.}}"
    (folder / "shop/tasks/refuse.yaml").write_text(greeting)
    return folder


def test_five_commits_of_the_example_service_each_get_their_answer(
    prepared_home, tmp_path, monkeypatch
):
    main = support_team.repository(tmp_path)
    # On the main branch, the prompt lacks a rule, and the team knows which task that fails.
    rule = "agent/support.py", "Never refund an order twice", "Mind your refunds"
    edit(main, *rule)
    edit(main, "suite/orders/tasks/already-refunded.yaml", "date:", "known_to_fail: true\ndate:")
    known = {"known_to_fail": ["orders/already-refunded"]}

    def commit(name, *change):
        monkeypatch.chdir(shutil.copytree(main, tmp_path / name))
        if change:
            edit(tmp_path / name, *change)
        return tmp_path / name

    def ci(folder, *options, status=0):
        # The first home is empty. The rest know nothing of this suite, and need no migration.
        home = folder.with_suffix(".home")
        if "--baseline" in options:
            shutil.copytree(prepared_home, home)
        with contextlib.closing(Installation(home)) as fresh:
            fresh.env.pop("OPENAI_BASE_URL", None)
            # A wide margin, so that few trials settle it.
            few = ("--trials", 10, "--margin", 0.4)
            return fresh.json("ci", "suite", *agent_options(model), *few, *options, status=status)

    against = "--baseline", tmp_path / "baseline.jsonl"
    with StandIn(support_team.respond, record=False) as model:
        ci(commit("main"), "--save", against[1])
        assert named(ci(commit("no-change"), *against)) == ("met", known)

        prompt = ci(commit("prompt", *BROKEN_PROMPT), *against, status=1)
        assert named(prompt) == ("not met", known | {"broken": ["orders/return"]})
        assert [each["case"] for each in prompt["details"][0]["cases"]] == ["in-time"]

        cut = "service/app/main.py", "order.address = address", "order.address = address[:10]"
        tool, address = ci(commit("tool", *cut), *against, status=1), ["orders/new-address"]
        assert named(tool) == ("not met", known | {"broken": address})
        assert '"18 Harbour"' in tool["details"][0]["diff"][1]

        ((folder := commit("removed")) / "suite/orders/tasks/cancel.yaml").unlink()
        assert named(ci(folder, *against, status=1)) == (
            UNSURE,
            known | {"missing": ["orders/cancel"]},
        )

        mend = ci(commit("mend", rule[0], rule[2], rule[1]), *against)
        assert named(mend) == ("met", {"mended": ["orders/already-refunded"]})


def test_builds_in_one_home_answer_as_the_gate_does_and_pose_as_no_full_run(
    twentyfold, suite, tmp_path
):
    file, summary, junit = (tmp_path / "out" / name for name in ("b.jsonl.gz", "s.md", "j.xml"))
    options = ("ci", suite, "--trials", 8, "--baseline", file, "--name", "pr")
    assert f"--save {file}" in twentyfold.refusal(*options, *SCRIPT)
    assert twentyfold.json(*options, *SCRIPT, "--save", file)["saved"] == str(file)
    assert len(gzip.decompress(saved := file.read_bytes()).splitlines()) == 16

    # It has not been accepted, so it is neither run nor counted.
    draft = (suite / "shop/tasks/refund.yaml").read_text().replace("33", "1") + "unchecked: true"
    (suite / "shop/tasks/draft.yaml").write_text(draft.replace("kettle", "toaster"))
    edit(suite, "shop/tasks/refund.yaml", "date:", "min_success: 0.3\ndate:")
    more = ("--margin", 0.5, "--accept-task-changes")
    found = twentyfold.json(*options, *SCRIPT, *more, "--summary", summary, "--junit", junit)
    assert named(found) == ("met", {"edited": ["shop/refund"], "unchecked": ["shop/draft"]})
    assert found["rounds"]["reached"] == 3 and found["trials"] == 6 + found["rounds"]["retests"] > 6
    assert (
        twentyfold.json("gate", "pr-2", "--baseline", "baseline", *more) | {"saved": None} == found
    )
    assert (
        "pr-2: met" in summary.read_text()
        and ElementTree.parse(junit).getroot().get("failures") == "0"
    )

    report, trials = twentyfold.json("report", "pr-2", status=3), twentyfold.export("pr-2")
    assert (report["complete"], report["trials"], report["missing_trials"]) == (False, 6, 18)
    assert min(trials, key=lambda each: each["id"])["task"] == "shop/refund"
    assert "run ci again" in twentyfold.refusal("resume", "pr-2-retests")
    (partial := tmp_path / "partial.jsonl").write_text("\n".join(map(json.dumps, trials)))
    assert "lacks 18 of its 24" in twentyfold.refusal("ci", suite, *SCRIPT, "--baseline", partial)

    edit(suite, "shop/tools.py", "amount <= 0", "amount >= 0")
    failing = twentyfold.json(*options, *SCRIPT, status=1)
    assert named(failing) == ("not met", {"broken": ["shop/refund"]})
    assert "the amount must be above zero" in failing["details"][0]["diff"][0]
    assert file.read_bytes() == saved


def test_a_budget_that_runs_out_is_not_enough_evidence_and_saves_nothing(
    twentyfold, suite, tmp_path, perfect
):
    file = tmp_path / "baseline.jsonl"
    with StandIn(perfect) as model:
        options = ("ci", suite, *model_options(model), "--tasks", "refund", "--trials", 6)
        # Calls under way could otherwise finish a round after the budget is spent.
        options += ("--concurrency", 1)
        twentyfold(*options, "--save", file)
        saved, short = file.read_bytes(), ("--baseline", file, "--budget", 1, "--margin", 0.6)
        for saving in ((), ("--save", file)):
            found = twentyfold.json(*options, *short, *saving, status=3)
            assert named(found) == (UNSURE, {}) and "budget of $1" in found["warnings"][0]

        def refusing(request):
            return perfect(request) if request.is_test or request.for_user else Say("No. <DONE>")

        model.respond = refusing
        found = twentyfold.json(*options, "--baseline", file, status=1)
        assert named(found) == ("not met", {"broken": ["shop/refund"]})
    assert file.read_bytes() == saved and list(tmp_path.glob(".*partial")) == []


def test_a_task_that_is_known_to_fail_is_broken_once_it_pays_wrongly(
    twentyfold, suite, tmp_path, perfect
):
    def careless(request):
        say = perfect(request)
        calls = [
            (name, given | {"amount": 1} if "amount" in given else given)
            for name, given in say.calls
        ]
        return replace(say, calls=calls)

    def refusing(request):
        return perfect(request) if request.is_test or request.for_user else Say("No. <DONE>")

    edit(suite, "shop/tasks/refund.yaml", "date:", "known_to_fail: true\ndate:")
    with StandIn(refusing) as model:
        options = ("ci", suite, *model_options(model), "--trials", 8, "--margin", 0.6)
        twentyfold(*options, "--save", file := tmp_path / "baseline.jsonl")
        model.respond = careless
        found = twentyfold.json(*options, "--baseline", file, status=1)
    assert named(found) == ("not met", {"broken": ["shop/refund"]})
    assert found["details"][0]["more_harm"] and found["rounds"]["retests"]


def test_a_draft_whose_reference_fails_is_left_out_until_someone_accepts_it(twentyfold, suite):
    task = (suite / "shop/tasks/refund.yaml").read_text().replace("33", "-1")
    (draft := suite / "shop/tasks/a-draft.yaml").write_text(task + "unchecked: true")
    added = twentyfold("suite", "add", suite, "--name", "mine")
    assert "The draft shop/a-draft is left out" in added.stderr and "2 tasks" in added.stdout
    assert "shop/a-draft" in twentyfold("suite", "check", "mine", status=1).stdout
    assert twentyfold.json("ci", suite, *SCRIPT, "--min-success", 0.3)["answer"] == "met"
    draft.write_text(task)
    assert "shop/a-draft is broken" in twentyfold.refusal("suite", "add", suite)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "cannot be read"),
        (lambda text: text[:-30], "cannot be read: .*line 6"),
        (lambda text: f"<<<<<<< HEAD\n{text}", "cannot be read"),
        (lambda text: "".join(text.splitlines(True)[:5]), "lacks 1 of its 6 trials"),
        (lambda text: "".join(text.splitlines(True)[:3]), "lacks 3 of its 6 trials"),
        (lambda text: "task,trial,outcome\na,1,pass\n", "is no export"),
    ],
)
def test_a_baseline_that_is_damaged_or_no_full_run_is_refused(db, tmp_path, spoil, cause):
    path = write_results(tmp_path / "baseline.jsonl", {"a": "PPF", "b": "PPP"}, tasks=2)
    assert read_baseline(path) == read_baseline(path) == Campaign.objects.get()
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=f"{cause}.*--save"):
        read_baseline(path)
