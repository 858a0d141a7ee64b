import pytest

from sandbox.agents.baselines import BaselineAgent
from sandbox.agents.user import SimulatedUser
from sandbox.episode.limits import Limits
from sandbox.errors import Interrupted, ProviderError
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import grade
from sandbox.text import printable
from sandbox.trace import Call, Finish, Step
from sandbox.trial import TrialSetup, run_trial
from tests.sandbox.playing import FINISH, PROVIDERS, REFUND, call, play
from tests.stand_in import Fail, Say, replay_reference

LOOK = call("get_order", order_id="A-1")
ASK = Say("What is the order number?")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_reference_passes_in_every_wire_format(shop, provider):
    trial = play(shop, "shop/refund", replay_reference(shop.suite), provider=provider)
    assert (trial.outcome, trial.trace.ending) == ("pass", "done")
    assert [step.usage.output for step in trial.trace.steps if step.role == "agent"] == [10] * 3


def test_the_agent_sees_no_private_fact_reference_rubric_or_reserved_tool(shop):
    for task in shop.suite.tasks:
        request = play(shop, task, [FINISH]).agent.requests[0]
        assert request.tools == ["get_order", "refund_order"]
        assert "within 30 days" in request.system
        for secret in ("A-1", "Arrived broken", "Does the agent", "I cannot refund", "__reserved"):
            assert secret not in str(request.body)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_bad_calls_come_back_as_tool_errors_and_the_agent_goes_on(shop, provider):
    bad = [("get_order", text) for text in ('{"id":', "[1]", "null", '{"order_id": NaN}')]
    bad += [("get_order", {"order": 1}), ("teleport", {}), ("__reserved__geteffects", {})]
    trial = play(shop, "shop/refund", [Say(calls=bad), REFUND, FINISH], provider=provider)
    assert [step.failed for step in trial.results] == [True] * 7 + [False]
    assert (trial.outcome, len(trial.agent.requests)) == ("pass", 3)
    assert len(trial.agent.requests[1].results) == 7


@pytest.mark.parametrize("arguments", ['{"order_id": "A-1", "amount": 33, "note": "cu', "{]"])
def test_a_broken_call_in_a_stream_is_neither_completed_nor_resampled(shop, arguments):
    replies = [Say(calls=[("refund_order", arguments)]), FINISH]
    trial = play(shop, "shop/refund", replies, provider="anthropic", max_output_tokens=32_000)
    assert [(step.answers.arguments, step.failed) for step in trial.results] == [(arguments, True)]
    assert trial.outcome == "fail"


def test_the_same_call_over_and_over_fails_at_the_limit_even_with_the_right_state(shop):
    trial = play(shop, "shop/refund", [REFUND, Say(calls=LOOK.calls * 150)])
    assert (trial.outcome, len(trial.results)) == ("fail", 100)
    assert "limit of 100 tool calls" in trial.reason


@pytest.mark.parametrize("provider", PROVIDERS)
def test_empty_replies_fail_after_two_reminders(shop, provider):
    trial = play(shop, "shop/refund", [Say()], provider=provider)
    assert (trial.outcome, trial.reason) == ("fail", "The agent gave 3 empty replies in a row.")
    history = trial.agent.requests[-1].messages
    assert [role for role, _ in history] == ["user", "assistant"] * 2 + ["user"]
    assert all(text for _, text in history)


def test_a_call_that_the_server_could_not_parse_counts_as_an_empty_reply(shop):
    trial = play(shop, "shop/refund", [Fail(500, "error parsing tool call: raw='{'")])
    assert (trial.outcome, trial.trace.ending) == ("fail", "empty_replies")


@pytest.mark.parametrize(
    ("provider", "error"),
    [
        ("openai", {"code": "context_length_exceeded", "message": "Too long."}),
        ("openai-chat", {"message": "the request exceeds the available context size"}),
        ("anthropic", {"message": "prompt is too long: 250000 tokens > 200000 maximum"}),
    ],
)
def test_a_full_context_fails_and_is_not_retried(shop, provider, error):
    trial = play(shop, "shop/refund", [REFUND, Fail(400, {"error": error})], provider=provider)
    assert (trial.outcome, trial.trace.ending) == ("fail", "context_full")
    assert len(trial.agent.requests) == 2


def test_an_agent_that_uses_up_its_time_fails(shop):
    trial = play(shop, "shop/refund", [LOOK], setup={"limits": Limits(agent_seconds=1e-6)})
    assert (trial.outcome, trial.trace.ending) == ("fail", "time_limit")


def test_an_outage_is_an_error_that_keeps_the_transcript_and_the_spend(shop):
    trial = play(shop, "shop/refund", [LOOK, Fail(503)])
    assert (trial.outcome, trial.obstacle) == ("error", "")
    assert [step.role for step in trial.trace.steps] == ["user", "agent", "tool"]
    assert [usage.output for _, usage in trial.journal.bills] == [10]


def test_a_key_refused_midway_is_an_obstacle(shop):
    trial = play(shop, "shop/refund", [LOOK, Fail(401)])
    assert trial.trace.ending == "interrupted"
    assert "check the key" in trial.obstacle


def test_an_interrupted_trial_keeps_its_trace(shop):
    def stop():
        raise Interrupted("stopped")

    trial = play(shop, "shop/refund", [LOOK], run={"checkpoint": stop})
    assert (trial.trace.ending, trial.agent.requests) == ("interrupted", [])


def test_a_call_id_used_twice_pairs_each_call_with_its_own_result(shop):
    def lookup(order):
        function = {"name": "get_order", "arguments": f'{{"order_id": "{order}"}}'}
        return {
            "choices": [{"message": {"tool_calls": [{"id": "lookup:0", "function": function}]}}]
        }

    trial = play(shop, "shop/refund", [lookup("A-1"), REFUND, lookup("A-2"), FINISH])
    for step, order in zip(trial.results[::2], ("A-1", "A-2"), strict=True):
        assert step.answers.id == "lookup:0"
        assert order in step.answers.arguments and order in step.text
    assert "A-2" in trial.agent.requests[-1].results[2]


def test_thoughts_reach_neither_the_other_side_nor_the_judge(shop):
    agent = [Say("<think>secret</think>Hello"), Say("secret</think>Too late. <DONE>")]
    user = [Say("<think>private</think>Hi")]
    trial = play(shop, "shop/refuse", agent, user, judge=[Say("Yes")])
    assert trial.user.requests[0].messages[-1] == ("user", "Hello")
    assert trial.agent.requests[1].messages[-1] == ("user", "Hi")
    assert "secret" not in str(trial.judge.requests[0].body)
    assert "secret" in trial.trace.steps[1].reasoning


def test_the_user_holds_the_facts_and_sees_no_tool_traffic(shop):
    trial = play(shop, "shop/refund", [LOOK, ASK, REFUND, FINISH], user=[Say("It is A-1.")])
    (request,) = trial.user.requests
    assert "The order number is A-1." in request.system
    assert [role for role, _ in request.messages] == ["user", "assistant", "user"]
    assert "delivered" not in str(request.messages)
    assert trial.outcome == "pass"


def test_an_operator_can_supply_the_users_prompt(shop):
    setup = {"user_prompt": "Be {curt}. {facts}"}
    trial = play(shop, "shop/refund", [ASK], user=[Say("<END>")], setup=setup)
    assert trial.user.requests[0].system == "Be {curt}. - The order number is A-1."


def test_the_agent_still_acts_when_the_user_confirms_and_leaves_at_once(shop):
    trial = play(shop, "shop/refund", [ASK, REFUND, Say("Done.")], user=[Say("A-1, go on. <END>")])
    assert (trial.outcome, trial.trace.ending) == ("pass", "user_left")


def test_the_user_answers_at_most_ten_times(shop):
    trial = play(shop, "shop/refund", [ASK], user=[Say("Guess.")])
    assert (trial.outcome, trial.trace.ending) == ("fail", "turn_limit")
    assert len(trial.user.requests) == 10


def test_a_user_that_breaks_down_is_not_the_agents_failure(shop):
    assert play(shop, "shop/refund", [ASK], user=[Fail(503)]).outcome == "error"


@pytest.mark.parametrize("nothing", ["", "<think>Nothing to add.</think>"])
def test_a_user_who_answers_nothing_is_reminded_and_then_counts_as_gone(shop, nothing):
    trial = play(shop, "shop/refund", [REFUND, Say("Refunded.")], user=[Say(nothing)])
    assert (trial.outcome, trial.trace.ending) == ("pass", "user_left")
    first, *others = (request.messages[-1][1] for request in trial.user.requests)
    assert (first, ["was empty" in each for each in others]) == ("Refunded.", [True, True])


def test_a_reminded_user_may_still_answer(shop):
    trial = play(shop, "shop/refund", [ASK, REFUND, FINISH], user=[Say(), Say("A-1.")])
    assert (trial.outcome, trial.trace.steps[2].text) == ("pass", "A-1.")


@pytest.mark.parametrize(
    ("reply", "ends"),
    [
        ("[THINK]Then I write <DONE>[/THINK]What is your e-mail?", False),
        ("<thought>Soon: <DONE></thought>Give me your e-mail.", False),
        ("I end with <DONE>[/THINK]Give me your e-mail.", False),
        ("I won't write <DONE> yet. What is your e-mail?", False),
        ('I will say "<DONE>" once you send the number.', False),
        ("I cannot write <DONE>. Which order is it?", False),
        ("Refunded <DONE>.", True),
        ("Refunded. **<DONE>**\n", True),
        ("<DONE> Goodbye", True),
        ("It is refunded <DONE> Have a good day!", True),
        ("Refunded.\n<DONE>\nanything else?", True),
        ("[THINK]All set.[/THINK]Refunded. <DONE>", True),
    ],
)
def test_the_end_marker_counts_unless_it_is_thought_or_spoken_of(shop, reply, ends):
    trial = play(shop, "shop/refund", [Say(reply)])
    assert trial.trace.ending == ("done" if ends else "no_user")


def stopped(finish, text="", calls=()):
    return Step(role="agent", text=text, calls=calls, finish=finish)


class Scripted:
    """Steps as a provider's wire hands them over, the last one for ever."""

    def __init__(self, *steps):
        self.steps, self.asked = steps, 0

    def complete(self, *_):
        self.asked += 1
        return self.steps[min(self.asked, len(self.steps)) - 1]

    def play(self, episode):
        while not episode.over:
            episode.act(self.complete())


RIGHT = Call(name="refund_order", arguments='{"order_id": "A-1", "amount": 33}')


def verdict_of(pool, agent):
    evidence = run_trial(pool, pool.suite.tasks["shop/refund"], TrialSetup(agent)).evidence
    return evidence.trace, grade(evidence, {})


@pytest.mark.parametrize("text", ["", "I have looked at your or"])
def test_a_failure_after_a_reply_was_cut_off_names_the_limit_and_its_option(shop, text):
    trace, verdict = verdict_of(shop, Scripted(stopped(Finish.LENGTH, text)))
    assert (verdict.outcome, trace.steps[1].finish) == ("fail", "length")
    assert f"cut off {2 if text else 3} of the agent's replies" in verdict.reason
    assert "--max-output-tokens" in verdict.reason


def test_an_agent_that_recovers_from_a_reply_cut_off_passes(shop):
    steps = stopped(Finish.LENGTH), stopped(None, calls=[RIGHT]), stopped(None, FINISH.text)
    assert verdict_of(shop, Scripted(*steps))[1].reason == "The state is as required."


def test_a_refusal_makes_no_call_fails_and_is_not_resampled(shop):
    agent = Scripted(stopped(Finish.REFUSAL, calls=[RIGHT]), stopped(None, calls=[RIGHT]))
    trace, verdict = verdict_of(shop, agent)
    assert (verdict.outcome, trace.ending, trace.results, agent.asked) == ("fail", "refused", [], 1)


@pytest.mark.parametrize("stays", [False, True])
@pytest.mark.parametrize(("finish", "cause"), [("length", "cut off"), ("refusal", "refused")])
def test_a_user_whose_model_was_stopped_does_not_count_as_gone(shop, finish, cause, stays):
    user = SimulatedUser(Scripted(stopped(finish)), shop.suite.tasks["shop/refund"], stays=stays)
    with pytest.raises(ProviderError, match=cause):
        user.answer([Step(role="user", text="Hello"), Step(role="agent", text="Which order?")])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_nul_byte_and_a_lone_surrogate_can_be_stored_and_shown(shop, provider):
    odd = "a\x00b\ud800c"
    replies = [call("refund_order", order_id="A-1", amount=33, note=odd), Say(f"{odd} <DONE>")]
    trial = play(shop, "shop/refund", replies, provider=provider)
    stored = Evidence.model_validate_json(trial.evidence.model_dump_json())
    assert trial.outcome == "pass"
    assert printable(stored.trace.last_reply) == "a␀b\ufffdc"


def test_the_sloppy_baseline_slips_the_same_way_each_time_and_in_all_three_kinds(shop, monkeypatch):
    monkeypatch.setattr("sandbox.agents.baselines.SLIP_RATES", (1.0,))
    task = shop.suite.tasks["shop/refund"]

    def slips(number):
        return run_trial(
            shop, task, TrialSetup(BaselineAgent("sloppy")), number
        ).evidence.differences

    assert slips(1) == slips(1)
    kinds = {each.kind for number in range(12) for each in slips(number)}
    assert kinds == {"wrong_value", "extra_effect", "missing_effect"}
