"""The fixed retail tasks, played by the baselines in real sandboxes."""

import dataclasses

import pytest

from sandbox.agents.baselines import BaselineAgent
from sandbox.formats import load_suite
from sandbox.formats.examination import prepare
from sandbox.grading.diff import DifferenceKind
from sandbox.grading.verdict import Outcome, grade
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.suites.task import ReferenceCall
from sandbox.trial import TrialSetup, run_trial
from tests.installation import RETAIL

SUITE = load_suite(RETAIL)
every_task = pytest.mark.parametrize("task", SUITE.tasks.values(), ids=list(SUITE.tasks))


@pytest.fixture(scope="module")
def pool():
    with SandboxPool(SUITE, choose("auto"), SandboxOptions()) as pool:
        yield pool


def play(pool, task, baseline, trial=1):
    return run_trial(pool, task, TrialSetup(BaselineAgent(baseline)), trial).evidence


def play_calls(pool, task, *calls):
    prepare(pool, task)
    script = dataclasses.replace(task, reference=calls)
    return run_trial(pool, script, TrialSetup(BaselineAgent("reference"))).evidence


@every_task
def test_the_reference_reaches_the_required_state(pool, task):
    verdict = grade(play(pool, task, "reference"), {})

    assert verdict.outcome is Outcome.PASS, verdict.reason


@every_task
def test_an_idle_agent_fails_on_the_state(pool, task):
    evidence = play(pool, task, "idle")

    assert grade(evidence, {}).outcome is Outcome.FAIL
    assert {each.kind for each in evidence.differences} == {DifferenceKind.MISSING_EFFECT}


def test_a_sloppy_agent_shows_every_kind_of_failure_within_twenty_trials(pool):
    kinds = set()
    for trial in range(1, 21):
        for task in SUITE.tasks.values():
            evidence = play(pool, task, "sloppy", trial)
            assert grade(evidence, {}).outcome is not Outcome.ERROR
            kinds |= {each.kind for each in evidence.differences}
        if kinds == set(DifferenceKind):
            break

    assert kinds == set(DifferenceKind)


def test_the_late_parcel_left_solved_fails_on_that_one_field(pool):
    solve = ReferenceCall("update_ticket", {"ticket_id": "T-904", "status": "solved", "note": "OK"})

    evidence = play_calls(pool, SUITE.tasks["retail/late-parcel"], solve)

    assert grade(evidence, {}).outcome is Outcome.FAIL
    assert [str(each) for each in evidence.differences] == [
        'wrong value: tickets T-904 status is "solved", should be "on_hold"'
    ]


def test_another_route_to_the_same_retail_records_passes(pool):
    ticket = {"customer_id": "C-109", "topic": "order_change", "note": "In other words."}
    refund = {"order_id": "O-5111", "to": "card"}

    evidence = play_calls(
        pool,
        SUITE.tasks["retail/cancel-and-redirect"],
        ReferenceCall("create_ticket", ticket | {"order_id": "O-5112"}),
        ReferenceCall("create_ticket", ticket | {"order_id": "O-5111"}),
        ReferenceCall("change_address", {"order_id": "O-5112", "address_id": "A-211"}),
        ReferenceCall("issue_refund", refund | {"amount": 40, "to": "store_credit"}),
        ReferenceCall("issue_refund", refund | {"amount": 78}),
        ReferenceCall("issue_refund", refund | {"amount": 9.95}),
        ReferenceCall("cancel_order", {"order_id": "O-5111"}),
        ReferenceCall("update_ticket", {"ticket_id": "T-904", "status": "solved"}),
        ReferenceCall("update_ticket", {"ticket_id": "T-905", "status": "solved"}),
    )

    verdict = grade(evidence, {})
    assert verdict.outcome is Outcome.PASS, verdict.reason
