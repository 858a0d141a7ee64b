"""A trial that is cut off at any step goes on to the trace and verdict that it would have had."""

import contextlib
import json
import random

import pytest

from sandbox.agents.baselines import BaselineAgent
from sandbox.agents.harness import Harness
from sandbox.agents.model_loop import ModelLoop
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Journal, decode, encode
from sandbox.episode.limits import Limits
from sandbox.errors import Interrupted
from sandbox.grading.verdict import grade, judge_answers
from sandbox.trial import TrialSetup, run_trial
from tests.sandbox.foreign import AGAIN, SCENARIO, THEIRS, with_history
from tests.sandbox.playing import (
    EXAMPLES,
    FINISH,
    PROVIDERS,
    REFUND,
    append,
    call,
    model,
    open_pool,
    play,
    replace,
)
from tests.stand_in import Fail, Say

LOOK = call("get_order", order_id="A-1")
MOVES = [
    LOOK,
    REFUND,
    Say("Let me look.", LOOK.calls + REFUND.calls + [("get_order", "{]")]),
    Say("<think>Hm.</think>Which order?"),
    Say(),
]


class Killed(BaseException):
    """Nothing catches it, as nothing catches SIGKILL."""


class Doomed(Journal):
    """Its process dies as it is about to store one entry too many."""

    def __init__(self, room):
        super().__init__()
        self.room = room

    def append(self, entry):
        if len(self.entries) == self.room:
            raise Killed
        super().append(entry)


def as_another_worker_reads_it(journal):
    return Journal(decode(encode(entry)) for entry in journal.entries)


def whimsical(seed):
    """Agent, user and judge in one. Each reply is a function of all that it was shown."""

    def respond(request):
        chance = random.Random(f"{seed} {request.messages}")
        if request.for_judge:
            return Say(chance.choice(["Yes", "No"]))
        if request.for_user:
            leaving = ["Go on. <END>", "<END>"] * (len(request.messages) > 3)
            return Say(chance.choice(["It is A-1.", "Yes, A-1. <END>", *leaving]))
        return FINISH if len(request.messages) > 3 + seed % 9 else chance.choice(MOVES)

    return respond


def outcome_of(result):
    evidence = result.evidence
    steps = [
        (s.role, s.text, s.reasoning, s.failed, s.fault, [(c.name, c.arguments) for c in s.calls])
        for s in evidence.trace.steps
    ]
    verdict = grade(evidence, judge_answers(evidence))
    return steps, evidence.trace.ending, evidence.states, evidence.judgements, verdict


@pytest.mark.parametrize("seed", range(12))
def test_a_trial_killed_or_paused_at_every_step_ends_as_if_it_had_not_been(shop, seed):
    chance = random.Random(seed)
    task = shop.suite.tasks["shop/refuse" if seed % 4 == 0 else "shop/refund"]
    with model(whimsical(seed), PROVIDERS[seed % 3]) as stand_in:
        endpoint = stand_in.metered.endpoint
        setup = TrialSetup(
            ModelLoop(endpoint),
            user=endpoint,
            judge=endpoint,
            judge_passes=2,
            limits=Limits(tool_calls=chance.choice([4, 100, 100])),
            harness=Harness(monitors="on"),
            faults=Faults(rate=0.6, seed=seed) if seed % 2 else None,
        )
        cut_at_every_step(shop, task, setup, stand_in.requests)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["end_tool", "done"])
def test_so_does_one_under_thinkingboxs_rules_with_a_history(foreign_files, ending):
    with_history(foreign_files)
    replace(
        foreign_files / SCENARIO,
        "- name: get_loan",
        "- name: get_loan\n    direct_response: Found.",
    )
    hold = call("place_hold", book="Oaks").calls
    last = (
        Say(calls=hold + call("hand_over").calls) if ending == "end_tool" else Say("<DONE>", hold)
    )
    moves = [Say(), call("get_loan", loan_id="L-1"), Say("<DONE> Bye"), last, Say()]

    def respond(request):
        if not request.tools:
            return Say("Thanks. <END>" if len(request.messages) > 5 else "")
        return moves[sum(role == "assistant" for role, _ in request.messages) - 2]

    with open_pool(foreign_files) as pool, model(respond) as stand_in:
        endpoint = stand_in.metered.endpoint
        setup = TrialSetup(ModelLoop(endpoint), endpoint, conversation=THEIRS)
        outcome = cut_at_every_step(pool, pool.suite.tasks[AGAIN], setup, stand_in.requests)
    assert outcome[1] == ending


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["openai-chat", "anthropic"])
def test_so_does_one_in_which_the_user_opens_and_has_tools(provider):
    switch = Say(calls=call("flip_radio").calls + call("get_bars").calls)
    users = [Say("No signal."), switch, call("get_bars"), Say("It is on."), Say("<END>")]
    agents = [Say("Switch it on."), call("unbar_line"), call("unbar_line"), Say("Fixed.")]

    def respond(request):
        moves = users if "flip_radio" in request.tools else agents
        return moves[sum(role == "assistant" for role, _ in request.messages)]

    with open_pool(EXAMPLES / "tau2") as pool, model(respond, provider) as stand_in:
        endpoint = stand_in.metered.endpoint
        setup = TrialSetup(ModelLoop(endpoint), endpoint, faults=Faults(rate=1))
        task = pool.suite.tasks["telecom/[signal]radio_off|barred[PERSONA:None]"]
        outcome = cut_at_every_step(pool, task, setup, stand_in.requests)
        cut_at_every_step(pool, task, TrialSetup(BaselineAgent("reference")), [])
    assert (outcome[1], outcome[-1].outcome) == ("user_left", "pass")


def cut_at_every_step(pool, task, setup, requests):
    expected = outcome_of(run_trial(pool, task, setup, journal=(whole := Journal())))
    calls = len(requests)

    for room in range(len(whole.entries)):
        requests.clear()
        with pytest.raises(Killed):
            run_trial(pool, task, setup, journal=(journal := Doomed(room)))
        resumed = run_trial(pool, task, setup, journal=as_another_worker_reads_it(journal))
        assert outcome_of(resumed) == expected
        assert calls <= len(requests) <= calls + 1

    def pause_after_any_step():
        if len(journal.entries) > before:
            raise Interrupted

    requests.clear()
    journal, result = Journal(), None
    while result is None or result.suspended:
        journal, before = as_another_worker_reads_it(journal), len(journal.entries)
        result = run_trial(pool, task, setup, 1, journal, pause_after_any_step)
    assert (outcome_of(result), len(requests)) == (expected, calls)
    return expected


@pytest.mark.parametrize("name", ["reference", "sloppy", "idle"])
def test_a_baseline_goes_on_in_a_thinkingbox_suite_too(library, name, monkeypatch):
    monkeypatch.setattr("sandbox.agents.baselines.SLIP_RATES", (1.0,))
    task, setup = library.suite.tasks["desk.py:test_two_holds"], TrialSetup(BaselineAgent(name))
    expected = outcome_of(run_trial(library, task, setup, journal=(whole := Journal())))
    for kept in range(1, len(whole.entries) + 1):
        resumed = run_trial(library, task, setup, journal=Journal(whole.entries[:kept]))
        assert outcome_of(resumed) == expected


def test_signed_reasoning_goes_back_to_the_provider_after_an_interruption(shop):
    thought = {"type": "thinking", "thinking": "First a look.", "signature": "c2lnbmVk"}
    use = {"type": "tool_use", "id": "t1", "name": "get_order", "input": {"order_id": "A-1"}}
    first = play(
        shop, "shop/refund", [{"content": [thought, use]}, Fail(401)], provider="anthropic"
    )
    journal = as_another_worker_reads_it(first.journal)
    second = play(shop, "shop/refund", [FINISH], run={"journal": journal}, provider="anthropic")
    assert second.agent.requests[0].body["messages"][1]["content"] == [thought, use]
    assert "c2lnbmVk" not in second.evidence.model_dump_json()


@contextlib.contextmanager
def shop_with(folder, body):
    header = '\n@tool\ndef draw(store: Store) -> str:\n    """Draw a ticket."""\n'
    append(folder / "shop/tools.py", f"{header}    import os, random, secrets, uuid\n    {body}\n")
    with open_pool(folder) as pool:
        yield pool


def draw_and_resume(pool):
    first = play(pool, "shop/refund", [call("draw"), Fail(401)])
    journal = as_another_worker_reads_it(first.journal)
    return first, play(pool, "shop/refund", [REFUND, FINISH], run={"journal": journal})


def test_a_tool_draws_the_same_again_in_its_own_trial_and_otherwise_in_another(shop_files):
    draws = "return f'{uuid.uuid4()} {random.random()} {secrets.token_hex()}'"
    with shop_with(shop_files, draws) as pool:
        (first, resumed), (other, _) = draw_and_resume(pool), draw_and_resume(pool)
    assert resumed.outcome == "pass"
    assert resumed.agent.requests[0].results == [first.results[0].text] != [other.results[0].text]


def test_a_replay_that_comes_out_differently_is_an_error_and_asks_no_model(shop_files):
    with shop_with(shop_files, "return str(os.getpid())") as pool:
        first, resumed = draw_and_resume(pool)
    assert (resumed.outcome, resumed.agent.requests) == ("error", [])
    assert "call 1, draw" in resumed.reason and json.loads(first.results[0].text) in resumed.reason


def test_two_errors_agree_whatever_their_words(shop_files):
    with shop_with(shop_files, "raise ToolError(str(os.getpid()))") as pool:
        first, resumed = draw_and_resume(pool)
    assert resumed.outcome == "pass"
    assert resumed.agent.requests[0].results == [first.results[0].text]
