"""The gate's commands, run as they are printed."""

import contextlib
import shutil

from tests.installation import SHOP, Installation, model_options
from tests.stand_in import Say, StandIn

UNSURE = "not enough evidence"


def follow(twentyfold, *arguments, status=1):
    """The answer before the advice is taken, and after."""
    first = twentyfold.json("gate", *arguments, status=status)
    assert first["answer"] == UNSURE and first["commands"]
    for command in first["commands"]:
        twentyfold(*command.split()[1:])
    return first, twentyfold.json("gate", *arguments)


def test_one_round_of_advice_settles_every_check_of_a_run_that_its_budget_paused(
    twentyfold, perfect
):
    with StandIn(perfect) as model:
        options = ("--trials", 3, "--budget", 0.7, "--concurrency", 1, "--name", "x")
        twentyfold("run", "shop", *model_options(model), *options, status=3)
        wanted = ("--min-success", 0.7, "--min-dependable", 0.5)
        first, then = follow(twentyfold, "x", *wanted, status=3)
    assert [command.split()[1] for command in first["commands"]] == ["resume", "extend"]
    assert then["answer"] == "met"


def test_a_baseline_from_another_home_pairs_and_shows_a_tools_bug(twentyfold, tmp_path):
    script = ("--model", "baseline:reference", "--trials", 2)
    folder = shutil.copytree(SHOP, tmp_path / "shop")
    # The task with a rubric would wait for a judge.
    greeting = "{request: Hello., date: 2026-03-02, reference: {calls: [], reply: Hello.}}"
    (folder / "shop/tasks/refuse.yaml").write_text(greeting)
    twentyfold("suite", "add", folder, "--name", "shop")
    twentyfold("run", "shop", *script, "--name", "released")
    file = tmp_path / "released.jsonl"
    file.write_text(twentyfold("results", "export", "released").stdout)
    with contextlib.closing(Installation(tmp_path / "other")) as other:
        other("suite", "add", folder, "--name", "shop")
        other("results", "import", file, "--name", "released")
        other("run", "shop", *script, "--name", "same")
        first, then = follow(other, "same", "--baseline", "released", "--margin", 0.3)
        assert first["warnings"] == ["This is a scripted baseline, not a model."]
        assert then["answer"] == "met" and not any(then["tasks"].values())

        tools = folder / "shop" / "tools.py"
        tools.write_text(tools.read_text().replace("amount=amount,", "amount=amount * 100,"))
        other("suite", "add", folder, "--name", "shop")
        other("run", "shop", *script, "--name", "bug")
        found = other.json("gate", "bug", "--baseline", "released", "--margin", 0.9, status=1)
    (broken,) = found["details"]
    assert found["answer"] == "not met"
    assert (found["tasks"]["broken"], found["tasks"]["edited"]) == (["shop/refund"], [])
    assert "a tool has changed" in broken["diff"][0] and "3300" in broken["diff"][1]


def test_a_run_that_stopped_early_is_told_to_run_the_rest_first(twentyfold, perfect):
    failures = iter([Say("No.")])

    def slipping_once(request):
        return perfect(request) if request.is_test else next(failures, None) or perfect(request)

    options = ("--tasks", "refund", "--trials", 6, "--stop-early")
    with StandIn(slipping_once) as model:
        twentyfold("run", "shop", *model_options(model), *options, "--name", "new")
        twentyfold("run", "shop", *model_options(model), *options, "--name", "old")
        first, then = follow(twentyfold, "new", "--baseline", "old", "--margin", 0.7)
    assert first["commands"][0] == "twentyfold resume new --full" and then["answer"] == "met"
