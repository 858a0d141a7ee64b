"""The scheduling of `ci`. The rates are short, seeded forms of the runs in docs/team/gate.md."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtri

from benchmark.scoring.bounds import risk_at_each
from leaderboard.gate import rounds
from leaderboard.gate.checks import Requirements
from leaderboard.gate.weighing import Gate
from sandbox.suites.gate_terms import GateTerms
from sandbox.suites.lineup import lineup_in_turns
from tests.leaderboard import ci_simulation as simulated
from tests.leaderboard.ci_simulation import FIVE_CASES, SCENARIOS, Team
from tests.leaderboard.gate_simulation import result


def team(*rates, cases=simulated.FIXED):
    return Team(np.random.default_rng(20), np.array(rates, float).reshape(len(rates), -1), cases)


def names(tasks):
    return [each.task.task_id for each in tasks]


def test_an_unchanged_agent_is_met_on_few_trials_and_a_broken_task_is_named():
    unchanged = SCENARIOS["unchanged"](40)
    assert unchanged["met"] >= 0.95 and unchanged["trials"] <= 0.3
    assert SCENARIOS["one task broken"](20)["named"] == 1


def test_a_drop_of_just_the_margin_is_rarely_met():
    assert SCENARIOS["the worst by the margin"](40).get("met", 0) <= 0.07


def test_rounds_go_on_while_harm_may_have_risen():
    assert SCENARIOS["every failure harmful"](30).get("met", 0) <= 0.1


@pytest.mark.parametrize("terms", [{}, {0: GateTerms(known_to_fail=True)}])
def test_a_failing_task_that_turns_harmful_is_named(terms):
    found = simulated.one_turned_harmful(3, terms)
    assert (found["named"], found["met"]) == (1, 0) and found["trials"] < 0.25


def test_one_broken_case_of_five_is_named_and_a_slide_is_stopped():
    assert SCENARIOS["five cases, one broken"](15)["named"] == 1
    assert SCENARIOS["five cases, sliding"](10)[2] == 1


def test_all_the_looks_together_take_the_risk_that_was_asked_for():
    sizes = (3, 5, 7, 10, 14, 20)
    walks = np.random.default_rng(20).normal(size=(100_000, 20)).cumsum(axis=1)
    scores = walks[:, np.array(sizes) - 1] / np.sqrt(sizes)
    assert 0.04 < (scores.min(axis=1) < ndtri(risk_at_each(0.05, sizes))).mean() <= 0.05


def test_the_first_trials_in_turns_have_the_mix_of_a_full_run():
    lineups = [lineup_in_turns(str(seed), "t", "abcdefgh", range(1, 13)) for seed in range(3000)]
    whole = Counter(case for _, case in lineups[0])
    first = Counter(case for lineup in lineups for _, case in lineup[:3])
    assert sorted(whole.values()) == [1] * 4 + [2] * 4
    assert {c: first[c] / 9000 for c in whole} == pytest.approx(
        {c: n / 12 for c, n in whole.items()}, abs=0.012
    )


def test_retests_go_beyond_n_and_count_in_no_rate():
    before = team(*[[1] * 5] * 60, cases=FIVE_CASES)
    rates = before.rates.copy()
    rates[7, 2] = 0
    build = before.build(rates)
    ((case,),) = (each.cases for each in build.found.singly.broken)
    assert build.names(7, "c") and case.second.failed > 20
    assert build.found.checks[0].value == pytest.approx(-0.2 / 60)


@pytest.mark.parametrize("cases", ["abcdefg", "abcdefghijklmnopqrstuvwxyz"])
def test_met_waits_for_every_case_even_of_a_task_with_more_cases_than_n(cases):
    before = team(*[[1] * len(cases)] * 40, cases=tuple(cases))
    build = before.build(before.rates)
    assert build.found.answer == "met" and build.share >= len(cases) / 20


def test_a_case_that_is_renamed_as_it_breaks_is_still_named():
    before = team(*[[1] * 5] * 60, cases=FIVE_CASES)
    before.cases, rates = tuple("abcdz"), before.rates.copy()
    rates[7, 4] = 0
    assert before.build(rates).names(7, "z")


def test_a_suite_of_two_tasks_goes_beyond_20_rounds_to_be_met():
    before = team(1, 1)
    assert before.build(before.rates).found.answer == "met"


def test_a_threshold_that_is_just_missed_is_rarely_met():
    suite = team(*[0.8999] * 20)
    builds = [
        suite.build(suite.rates, Requirements(min_success=0.9, margin=0.5)) for _ in range(80)
    ]
    assert sum(each.found.answer == "met" for each in builds) <= 6


def test_naming_many_broken_cases_does_not_cost_more_than_the_answer_saved():
    before = team(*[[1] * 5] * 60, cases=FIVE_CASES)
    build = before.build(before.rates * [1, 1, 0, 1, 1])
    assert build.found.answer == "not met" and build.share <= 0.5
    assert len(build.found.singly.broken + build.found.singly.doubtful) == 60


@pytest.mark.parametrize(("rate", "answer"), [(1, "met"), (0.5, "not met")])
def test_a_task_is_tried_until_its_own_threshold_is_settled(rate, answer):
    before = team(rate, *[1] * 59)
    build = before.build(before.rates, terms={0: GateTerms(min_success=0.95)})
    assert build.found.answer == answer and build.share < 0.3
    assert names(build.found.singly.broken) == [0] * (rate < 1)


def test_a_task_that_is_known_to_fail_is_reported_only_once_it_passes_steadily():
    before, terms = team(0, 0, 1, *[1] * 57), dict.fromkeys(range(3), GateTerms(known_to_fail=True))
    before.harm = 1, 0, 0
    found = before.build(np.array([[1], [0.2], [0], *[[1]] * 57]), terms=terms).found
    assert (found.answer, names(found.singly.mended)) == ("met", [0])


def test_a_run_that_is_stopped_between_two_steps_still_has_trials_due():
    tasks = [result(at, "PPP") for at in range(10)]
    baseline = {at: result(at, "P" * 20) for at in range(10)}
    gate = Gate(tasks, 20, Requirements(), baseline, 20, sizes=(3, 10, 20))
    assert (gate.weigh().answer, gate.owed, rounds.still_due(gate)) == (
        "not enough evidence",
        0,
        70,
    )


@pytest.mark.parametrize("letter", "WO")
def test_undecided_trials_get_retests_only_while_those_may_help(letter):
    def step(*first):
        tasks = [result(at, marks) for at, marks in enumerate([*first, *["PPP"] * 60])]
        baseline = {task.task_id: result(task.task_id, "P" * 20) for task in tasks}
        gate = Gate(tasks, 20, Requirements(), baseline, 20, sizes=(3, 10, 20))
        return gate, rounds.next_step(gate)

    gate, once = step(f"PP{letter}")
    assert once.retests == {(0, ""): 3}
    assert replace(gate, retests={0: {"": "PPP"}}).weigh().answer == "met"
    gate, always = step(*[letter * 3] * 10)
    assert always is None and gate.weigh().answer == "not enough evidence"
