"""Each scripted agent here passes with its remedy, and fails without it."""

import json

import pytest

from sandbox.agents.harness import Harness, load_harness
from sandbox.episode.journal import Journal
from sandbox.episode.retrieval import NO_PROCEDURE, Retrieval, select
from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.formats.material import Passage
from sandbox.grading.changes import net_changes, row_changes
from sandbox.trace import Tool
from tests.remedy_agents import ADVANCED, GUESTS, forgetful, overwriting, slipping
from tests.sandbox.playing import EXAMPLES, FINISH, call, open_pool, play


@pytest.fixture(scope="module")
def advanced():
    with open_pool(ADVANCED) as pool:
        yield pool


def with_harness(pool, agent, task=GUESTS, run=None, **options):
    return play(pool, task, agent, setup={"harness": Harness(**options)}, run=run)


@pytest.mark.parametrize(
    ("agent", "option"),
    [
        (slipping, {"check_writes": "each"}),
        (forgetful, {"check_writes": "at-end"}),
        (overwriting, {"refuse_stale_writes": True}),
    ],
)
def test_a_remedy_turns_a_failure_into_a_pass_from_wherever_it_is_resumed(advanced, agent, option):
    assert with_harness(advanced, agent).outcome == "fail"
    whole = with_harness(advanced, agent, **option)
    assert whole.outcome == "pass"
    for kept in range(3, len(whole.journal.entries) + 1, 2):
        run = {"journal": Journal(whole.journal.entries[:kept])}
        again = with_harness(advanced, agent, run=run, **option)
        assert [s.text for s in again.trace.steps] == [s.text for s in whole.trace.steps]
        assert again.outcome == "pass"


def test_a_preview_shows_the_rows_and_saves_nothing(advanced):
    write = call("set_guests", order_id="CO-31", guests=7)
    trial = with_harness(advanced, [write, FINISH], check_writes="each")
    assert "- orders CO-31: guests 40 → 7\n" in trial.trace.steps[2].text
    assert "request_log" not in trial.trace.steps[2].text and "53" not in trial.trace.steps[2].text
    assert trial.evidence.states.actual == trial.evidence.states.start
    assert trial.results == []


def test_the_last_look_has_the_agents_net_changes_and_not_another_writers(advanced):
    paid = [call("set_paid", order_id="CO-31", paid=amount) for amount in (1, 2)]
    agent = [paid[0], call("get_order", order_id="CO-31"), paid[1], FINISH, FINISH]
    trial = with_harness(advanced, agent, check_writes="at-end")
    (note,) = (step.text for step in trial.trace.steps if step.role == "harness")
    assert "→ 2" in note and "→ 1" not in note and "guests" not in note
    assert trial.trace.ending == "done"


def test_only_a_stale_row_is_refused_and_until_it_is_read_again(advanced):
    read, write = call("get_order", order_id="CO-31"), call("set_paid", order_id="CO-31", paid=1)
    elsewhere = call("refer_to_manager", order_id="CO-31", reason="complaint", note="x")
    agent = [read, elsewhere, write, call("list_dishes"), write, read, write, FINISH]
    trial = with_harness(advanced, agent, refuse_stale_writes=True)
    results = [step for step in trial.trace.steps if step.answers]
    assert [step.held for step in results] == [False, False, True, False, True, False, False]
    assert "Someone else has changed orders CO-31 since you read it" in results[2].text


def test_every_lost_update_in_advanced_is_refused(advanced):
    tasks = [task for task in advanced.suite.tasks.values() if task.meanwhile]
    assert len(tasks) >= 5
    for task in tasks:
        calls = [call(each.tool, **each.arguments) for each in task.reference]
        trial = with_harness(advanced, [*calls, FINISH], task.id, refuse_stale_writes=True)
        assert not trial.differences, task.id
        reads = [at for at, each in enumerate(task.reference) if each.tool == task.meanwhile.after]
        agent = [each for at, each in enumerate(calls) if at not in reads[1:]]
        if task.id == "catering/room-runs-out":
            # From its first look there is still room, so it writes where the reference refers.
            agent[-1] = call("set_guests", order_id="CO-33", guests=78)
        trial = with_harness(advanced, [*agent, FINISH], task.id, refuse_stale_writes=True)
        assert any(step.held for step in trial.trace.steps), task.id


def test_changes_that_cancel_out_are_no_change_and_equal_rows_are_counted():
    one, two = {"t": [{"id": 1, "n": 1}]}, {"t": [{"id": 1, "n": 2}, {"id": 2, "n": 0}]}
    assert net_changes([*row_changes(one, two), *row_changes(two, one)]) == []
    (added,) = row_changes({"t": [{"n": 1}]}, {"t": [{"n": 1}, {"n": 1}]})
    assert str(added) == 't: added, {"n":1}'


def chosen(message, **contracts):
    task = load_suite(EXAMPLES / "shop").tasks["shop/refund"]
    texts = {"Refunds": "Refund to the card.", "Parcels": "Wait ten days.", "Gifts": "Wrap them."}
    handbook = [Passage(source="a.md", title=title, text=text) for title, text in texts.items()]
    tools = [Tool(name=name, parameters={}) for name in ("get_bill", "pay_bill", "get_order")]
    return select(Retrieval(**contracts), message, task, tools, handbook)


def test_guidance_is_the_best_passages_or_else_all_of_them():
    best = chosen("Where's my parcel?", guidance={"top": 1})
    assert "Wait ten days" in best.task.system_prompt and "Wrap" not in best.task.system_prompt
    assert best.tokens_saved == 13
    for message, top in (("Zzz", 1), ("", 1), ("parcel", "all")):
        everything = chosen(message, guidance={"top": top})
        assert "Wrap them" in everything.task.system_prompt and everything.tokens_saved == 0


def test_a_group_of_tools_is_offered_whole_or_not_at_all():
    groups = {"billing": {"when": ["bill", "late fee"], "tools": "*_bill"}}
    for message, count in (("My bills", 3), ("Two late fees!", 3), ("It is late", 1)):
        assert len(chosen(message, tool_groups=groups).tools) == count


def test_a_procedure_below_the_threshold_is_plainly_none():
    procedures = {"lost": {"when": ["parcel", "lost", "missing", "courier"], "text": "Trace it."}}
    assert chosen("A lost parcel", procedures=procedures).task.notes.endswith("Trace it.")
    assert chosen("A big parcel", procedures=procedures).task.notes.endswith(NO_PROCEDURE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("check_writes: yes", "at-end"), ("retrieval: {guidance: {top: 0}}", "top")],
)
def test_a_wrong_option_is_named_with_its_line(tmp_path, text, cause):
    (file := tmp_path / "h.yaml").write_text(f"name: x\n{text}\n")
    with pytest.raises(InputError, match=f"h.yaml:2.*{cause}"):
        load_harness(str(file))


def test_a_harness_is_stored_whole(tmp_path):
    (file := tmp_path / "h.yaml").write_text("name: x\nretrieval: {guidance: {top: all}}\n")
    harness = load_harness(str(file))
    assert Harness.model_validate(json.loads(harness.model_dump_json())).digest == harness.digest
    assert harness.digest != Harness(name="x", version="1").digest
