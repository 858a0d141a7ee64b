"""A task's own threshold and its marks, which a change must not use to hide a broken task."""

import json
import shutil

import pytest

from benchmark.exports.trial_lines import export_lines
from benchmark.imports.importing import ImportOptions, import_results
from leaderboard.gate import output
from leaderboard.gate.decision import Thresholds, decide
from sandbox.errors import InputError
from sandbox.formats import load_suite
from tests.installation import SHOP
from tests.records import write_results

ALWAYS, NEVER = "P" * 20, "F" * 20
KNOWN, DRAFT = {"known_to_fail": True}, {"unchecked": True}


@pytest.fixture
def run(db, tmp_path):
    def imported(name, marks, terms=None, harm=None):
        """The task `x` has these marks, terms and harm, among ten that always pass."""
        tasks = {f"t{at}": ALWAYS for at in range(10)} | ({"x": marks} if marks else {})
        path = write_results(tmp_path / "results.jsonl", tasks, campaign=name)
        lines = list(map(json.loads, path.read_text().splitlines()))
        for line in (each for each in lines if each["task"] == "x"):
            line["gate_terms"] = terms
            line["harm"] = harm if line["outcome"] == "fail" else None
        path.write_text("\n".join(map(json.dumps, lines)))
        return import_results(path, ImportOptions(name=name)).campaigns[0]

    return imported


def gate(campaign, baseline=None, **options):
    found = output.document(decide(campaign, Thresholds(baseline=baseline, **options)))
    return found["answer"], sorted(name for name, tasks in found["tasks"].items() if "x" in tasks)


@pytest.mark.parametrize("terms", [KNOWN, DRAFT, {"min_success": 0.01}])
def test_a_new_mark_hides_nothing_until_it_is_accepted(run, terms):
    before = run("old", ALWAYS)
    broken, sound = run("broken", "PPP" + "F" * 17, terms), run("sound", ALWAYS, terms)
    assert gate(broken, before) == ("not met", ["broken", "edited"])
    assert gate(sound, before) == ("not enough evidence", ["edited"])
    decision = decide(broken, Thresholds(baseline=before, accept_task_changes=True, margin=0.2))
    assert decision.answer == "met" and next(iter(terms)) in decision.tasks["edited"][0].lines[0]


def test_a_lowered_threshold_is_an_edit_and_a_raised_one_is_in_force(run):
    half = "PF" * 10
    before = run("old", half, {"min_success": 0.2})
    assert gate(run("same", half, {"min_success": 0.2}), before, margin=0.1) == ("met", [])
    assert gate(run("up", half, {"min_success": 0.9}), before) == ("not met", ["broken"])
    lowered = run("down", NEVER, {"min_success": 0.01})
    assert gate(lowered, before) == ("not met", ["broken", "edited"])


def test_a_task_that_is_known_to_fail_holds_back_nothing_and_is_reported_when_it_mends(run):
    before, mended = run("old", NEVER, KNOWN), run("mended", ALWAYS, KNOWN)
    assert gate(run("new", NEVER, KNOWN), before, min_success=0.95) == ("met", ["known_to_fail"])
    assert gate(mended, before) == gate(mended, min_success=0.9) == ("met", ["mended"])
    assert "remove its known_to_fail" in "".join(
        output.details(decide(mended, Thresholds(baseline=before)))
    )
    assert gate(run("unmarked", ALWAYS), before) == ("met", ["mended"])


@pytest.mark.parametrize("terms", [None, KNOWN])
def test_a_task_that_fails_already_may_not_do_more_harm(run, terms):
    undone, wrong, irreversible = (
        run(harm, NEVER, terms, harm) for harm in ("undone", "wrong", "irreversible")
    )
    for milder, graver in ((undone, wrong), (wrong, irreversible)):
        assert gate(graver, milder) == ("not met", ["broken"])
        assert gate(milder, graver)[0] == "met"
    said = "".join(output.details(decide(wrong, Thresholds(baseline=undone))))
    assert "x: 0 of 20, then 0 of 20; more of its trials do harm" in said


@pytest.mark.parametrize("terms", [None, KNOWN])
def test_irreversible_harm_in_an_added_task_has_to_be_accepted(run, terms):
    without, reckless = run("without", None), run("reckless", "PF" * 10, terms, "irreversible")
    found = output.document(decide(reckless, Thresholds(baseline=without)))
    assert found["answer"] == "not enough evidence"
    assert found["reasons"] == ["1 task that without lacks did irreversible harm."]
    assert found["commands"] == [
        "twentyfold gate reckless --baseline without --accept-task-changes"
    ]
    assert gate(reckless, without, accept_task_changes=True)[0] == "met"
    assert gate(run("careless", NEVER, terms, "wrong"), without)[0] == "met"


def test_a_draft_counts_in_no_gate_and_may_come_and_go(run):
    without, draft = run("without", None), run("draft", NEVER, DRAFT)
    assert gate(draft, without, min_success=0.95) == ("met", ["unchecked"])
    assert gate(without, draft) == ("met", [])
    assert gate(run("accepted", NEVER), without) == ("met", ["added"])


def test_imports_that_share_a_task_each_keep_and_export_their_own_terms(run):
    marked, plain = run("marked", NEVER, KNOWN), run("plain", NEVER)
    assert marked.board == plain.board
    assert ["known_to_fail" in "".join(export_lines(each)) for each in (marked, plain)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min_success: 90", "refund.yaml:12: min_success should be a share above 0"),
        ("min_success: 1", "no number of trials can show"),
        ("known_to_fail: sometimes", "known_to_fail should be a valid boolean"),
        ("uncheked: true", "did you mean 'unchecked'"),
        ("cases: {a: {unchecked: true}}", "unchecked is for a whole task"),
    ],
)
def test_terms_that_cannot_be_meant_are_refused(tmp_path, text, cause):
    folder = shutil.copytree(SHOP, tmp_path / "shop")
    with open(folder / "shop/tasks/refund.yaml", "a") as file:
        print(text, file=file)
    with pytest.raises(InputError, match=cause):
        load_suite(folder)
