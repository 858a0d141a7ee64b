"""Causes where tasks have few trials or never pass, and what an imported failure shows."""

import gzip
import json
import random

import pytest
from django.core.management import call_command

from benchmark.diagnosis.explanation import explain
from benchmark.diagnosis.reading import read_trials
from benchmark.imports.importing import import_results
from benchmark.models import Verdict
from benchmark.suites import registry
from benchmark.trials import archive, verdicts
from benchmark.trials.tool_kinds import ToolKinds
from benchmark.trials.writes import contrast, pair_writes
from sandbox.grading.evidence import Evidence
from sandbox.trace import Call, Step, Trace
from tests.benchmark.test_explain import called
from tests.installation import ROOT, SHOP
from tests.records import record
from tests.submissions.labs import text_of

LOOK, TRANSFER = ("get_order", {"id": "O-1"}), ("transfer", {})
TICKET, REFUND = ("open_ticket", {"order": "O-1"}), ("refund", {"order": "O-1", "amount": 30})
CANCEL = ("cancel", {"order": "O-1"})


@pytest.fixture
def imported(db, tmp_path):
    def imported(text):
        (path := tmp_path / "results.json").write_text(text)
        return import_results(path).campaigns[0]

    return imported


def tau2(tasks, **reward):
    """Each task is its reference, and its trials as a reward with the calls that were made."""

    def messages(calls):
        for name, arguments, *error in calls:
            yield {"role": "assistant", "tool_calls": [{"name": name, "arguments": arguments}]}
            yield {"role": "tool", "content": "".join(error) or "Done.", "error": bool(error)}

    def criteria(reference):
        return {"actions": [{"name": name, "arguments": given} for name, given in reference]}

    simulations = [
        {
            "task_id": id,
            "trial": number,
            "reward_info": {"reward": earned} | reward,
            "messages": [{"role": "user", "content": "Help."}, *messages(calls)],
        }
        for id, (_, trials) in enumerate(tasks)
        for number, (earned, calls) in enumerate(trials)
    ]
    listed = [{"id": id, "evaluation_criteria": criteria(t[0])} for id, t in enumerate(tasks)]
    return json.dumps({"info": {}, "tasks": listed, "simulations": simulations})


def export(trials, **more):
    """Each trial is its task, its number, whether it passed, and its steps."""
    lines = (
        {"twentyfold": 1, "task": task, "trial": number, "outcome": "pass" if passed else "fail"}
        | {"evidence": Evidence(trace=Trace(steps=steps)).model_dump(exclude_defaults=True)}
        | more
        for task, number, passed, steps in trials
    )
    return "\n".join(map(json.dumps, lines))


def named(found):
    return {(cause.kind, cause.tool): cause.trials for cause in found.causes}


def one_trial_each():
    """Half of the passes and half of the failures also hand over to a person."""
    right = [([each], 1, [each]) for each in (TICKET, REFUND, CANCEL) * 6]
    wrong = [([TICKET], 0, [])] * 4 + [([REFUND], 0, [("refund", REFUND[1] | {"amount": 9})])] * 2
    wrong += [([], 0, [CANCEL]), ([REFUND], 0, [(*REFUND, "Busy.")]), ([CANCEL], 0, [CANCEL])]
    return [
        (reference, [(reward, calls + [TRANSFER] * (at % 2))])
        for at, (reference, reward, calls) in enumerate(right + wrong)
    ]


def test_tasks_that_never_pass_get_causes_from_what_they_required(imported):
    found = explain(imported(tau2(one_trial_each())))
    assert named(found) == {
        ("missing_write", "open_ticket"): 4,
        ("wrong_argument", "refund"): 2,
        ("unwanted_write", "cancel"): 1,
        ("unrecovered_error", "refund"): 1,
    }
    first, [left] = found.causes[0], found.unexplained_examples
    assert (first.tool, first.gain, first.among_passes, left.task) == ("open_ticket", "+4", 0, "26")
    assert found.cause_of(first.examples[0].id) is first and found.cause_of(left.id) is None


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_outcomes_get_no_cause(imported, seed):
    tasks = one_trial_each()
    rewards = random.Random(seed).sample([trials[0][0] for _, trials in tasks], len(tasks))
    shuffled = [(t[0], [(r, t[1][0][1])]) for t, r in zip(tasks, rewards, strict=True)]
    assert explain(imported(tau2(shuffled))).causes == []


def test_one_task_that_never_passes_gets_its_cause_among_others_that_do(imported):
    tasks = [([REFUND], [(1, [REFUND])] * 4)] * 5 + [([TICKET], [(0, [])] * 4)]
    assert named(explain(imported(tau2(tasks)))) == {("missing_write", "open_ticket"): 4}


def test_another_right_answer_that_a_pass_gave_is_no_cause(imported):
    other = ([TICKET], [(1, [CANCEL]), (0, [CANCEL])])
    tasks = [([REFUND], [(1, [REFUND]), (0, [])])] * 12
    found = explain(imported(tau2([*tasks, other])))
    assert (named(found), found.unexplained) == ({("missing_write", "refund"): 12}, 1)


@pytest.mark.parametrize("skips", [True, False])
def test_without_a_reference_the_passes_of_other_tasks_show_a_skipped_look_up(imported, skips):
    def steps(task):
        policy = called("get_policy") * (task >= 8 if skips else task % 5 > 0)
        return called("get_order", id=f"O-{task}") + policy + called("refund", amount=task)

    found = explain(imported(export((f"t{t}", 1, t >= 8, steps(t)) for t in range(24))))
    assert named(found) == ({("skipped_lookup", "get_policy"): 8} if skips else {})


@pytest.mark.parametrize("with_reference", [True, False])
def test_refunds_in_place_of_a_ticket_come_first(imported, with_reference):
    trials = [(1, [LOOK, TICKET])] * 8 + [(0, [LOOK, REFUND])] * 10 + [(0, [LOOK])] * 2
    file = json.loads(tau2([([LOOK, TICKET], trials)]))
    if not with_reference:
        file["tasks"] = [{"id": 0}]
    first, second = explain(imported(json.dumps(file))).causes
    assert (first.kind, first.tool, first.trials) == ("unwanted_write", "refund", 10)
    assert str(first).endswith("refund, in place of open_ticket")
    assert (second.kind, second.trials, second.among_failures) == ("missing_write", 2, 12)


def test_after_stopping_early_a_cause_of_every_failure_may_gain_all_its_tasks(
    imported, client, capsys
):
    trials = [
        (f"t{task}", number, number <= 4 + task, called("refund", amount=30 + (number > 4 + task)))
        for task in range(5)
        for number in range(1, 6 + task)
    ]
    campaign = imported(export(trials, stopped_early=True, trials_per_task=20))
    (cause,) = explain(campaign).causes
    assert (cause.trials, cause.tasks, cause.tasks_at_most) == (5, 0, 5)
    call_command("explain", campaign.slug)
    assert "Up to +5" in capsys.readouterr().out
    assert "Up to +5" in client.get(campaign.get_absolute_url()).text


def test_an_imported_failure_shows_what_was_required_beside_what_was_done(imported, client, capsys):
    unsaid = {"reward_basis": ["COMMUNICATE"], "communicate_checks": [{"info": "30", "met": False}]}
    done = [LOOK, ("refund", {"order": "<b>", "amount": 30.0}), (*TICKET, "The desk is shut.")]
    campaign = imported(tau2([([LOOK, REFUND, TICKET], [(0, done)])], **unsaid))
    trial = campaign.trials.get()
    assert trial.verdicts.get().reason == (
        "Required: refund, open_ticket. Done: refund (other order). "
        "The agent never told the user '30'. The reward was 0."
    )
    page = client.get(trial.get_absolute_url()).text.partition('id="diff"')[2]
    shown = page.partition("</section>")[0]
    assert "&lt;b&gt;" in shown and "amount" not in shown
    assert all(words in shown for words in ("O-1", "left out", "The desk is shut."))
    call_command("explain", campaign.slug, "--trial", trial.pk)
    assert 'required  order = "O-1"\n    done  order = "<b>"' in capsys.readouterr().out
    call_command("explain", campaign.slug, "--trial", trial.pk, "--json")
    writes = json.loads(capsys.readouterr().out)["writes"]
    assert [(w["match"], w["differences"]) for w in writes] == [
        ("different", ["order"]),
        ("missing", []),
    ]


def test_a_registered_suite_tells_what_was_required_unless_it_is_private(
    transactional_db, imported, client
):
    campaign = imported(export([("refund", 1, False, called("get_order", order_id="A-1"))]))

    def told():
        campaign.refresh_from_db()
        page = text_of(client.get(campaign.trials.get().get_absolute_url()))
        return "left out" in page, explain(campaign).unexplained_examples[0].contrast

    assert told() == (False, None)
    shop = registry.add(SHOP, "shop")
    assert told() == (True, "Required: refund_order. Done: no write.")
    shop.set_private(True)
    assert told() == (False, None)


def test_a_moment_is_the_same_argument_in_any_time_zone():
    reference = [Call(name="book", arguments='{"at": "2026-03-02T10:00:00Z"}')]

    def match(at):
        return pair_writes(reference, called("book", at=at), ToolKinds())[0].match

    assert match("2026-03-02T11:00:00+01:00") == "same"
    assert match("2026-03-02T10:00:00+01:00") == match("2026-03-02T10:00:00") == "different"


def test_calls_are_paired_with_the_nearest_and_records_may_hold_more_than_is_required():
    legs = [{"flight": "F1", "date": "May 1"}]
    reference = [Call(name="move", arguments=json.dumps({"id": id, "legs": legs})) for id in "AB"]
    steps = called("move", id="B", legs=[legs[0] | {"price": 9}]) * 2
    steps += called("move", id="A", legs=[legs[0] | {"date": "May 2"}])
    steps.append(Step(role="tool", answers=reference[0], held=True))
    pairs = pair_writes(reference, steps, ToolKinds())
    assert [(pair.match, pair.done["id"]) for pair in pairs] == [
        ("repeated", "B"),
        ("different", "A"),
        ("same", "B"),
    ]
    assert contrast(pairs) == "Required: move × 2. Done: move × 2, move (other legs.date)."


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["tau-bench-gpt-4o-airline", "tau2-airline-50", "tau2-airline-gpt-5.4"]
)
def test_most_real_failures_get_a_cause_and_shuffled_ones_none(imported, name):
    if not (path := ROOT.parent / f"shared/data/{name}.json.gz").exists():
        pytest.skip(f"the third-party file ../shared/data/{path.name} is not here")
    file = json.loads(gzip.decompress(path.read_bytes()))
    found = explain(imported(json.dumps(file)))
    assert found.failures >= 22 and found.unexplained <= 0.4 * found.failures
    graded = file if isinstance(file, list) else [s["reward_info"] for s in file["simulations"]]
    rewards = random.Random(0).sample([each["reward"] for each in graded], len(graded))
    for each, reward in zip(graded, rewards, strict=True):
        each["reward"] = reward
    assert explain(imported(json.dumps(file))).causes == []


def test_a_diff_that_reviewers_accepted_is_no_cause(db, tmp_path):
    campaign = record(tmp_path, "mine", {"a": "F"}, text="Done.")
    trial = campaign.trials.get()
    accepted = archive.evidence_of(trial).model_copy(update={"differences": ()})
    for is_right in (False, True):
        assert read_trials(campaign, trial.task, None)[0][0].state_is_right == is_right
        verdicts.append(campaign, trial, Verdict(outcome="fail", by_reviewers=True), accepted)
