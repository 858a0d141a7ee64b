import contextlib
import json
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.errors import Cause, EndpointRefused, InputError, Interrupted, ProviderError
from sandbox.providers.config import ModelConfig, check_key_variable, check_spec, clean_url
from sandbox.providers.endpoint import Endpoint, MeteredModel, RetryPolicy
from sandbox.providers.pricing import parse_rates
from sandbox.providers.throttle import Throttle
from sandbox.trace import Step, Tool, Usage
from tests.sandbox.playing import FINISH, HASTY, PROVIDERS, model, play
from tests.stand_in import Drop, Fail, Say, StandIn, message_events

HELLO = [Step(role="user", text="Hello")]
TOOLS = [Tool(name="get_order", parameters={"type": "object", "properties": {}})]
CALL = {"name": "get_order", "arguments": '{"order_id": "A-1"}'}
THINKING = {"type": "thinking", "thinking": "Look first.", "signature": "abc"}
USE = {"type": "tool_use", "id": "t1", "name": "get_order", "input": {"order_id": "A-1"}}


def ask(fake):
    return fake.metered.complete("Be brief.", HELLO, TOOLS)


def message(*content, stop="tool_use", **usage):
    usage = {"input_tokens": 5, "output_tokens": 7} | usage
    return {"role": "assistant", "content": list(content), "stop_reason": stop, "usage": usage}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "fault",
    [Fail(429, headers={"Retry-After": "1"}), Fail(500), Fail(503), Drop(), {"choices": []}, "<p>"],
    ids=["429", "500", "503", "dropped", "no choices", "not JSON"],
)
def test_a_providers_fault_is_retried_a_bounded_number_of_times(provider, fault):
    with model([fault, fault, Say("Hi"), fault], provider) as fake:
        assert ask(fake).text == "Hi"
        with pytest.raises(ProviderError, match="3 times in a row"):
            ask(fake)
    assert (len(fake.requests), len(fake.spent)) == (6, 1)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_error_carries_its_cause_and_the_providers_own_message(provider):
    said = {"error": {"message": "It's (HTTP 401) in a row: no.", "type": "x"}}
    causes = {400: Cause.REJECTED, 402: Cause.CREDIT, 429: Cause.RATE_LIMIT, 503: Cause.SERVER}
    for status, cause in causes.items():
        with model([Fail(status, said)], provider) as fake, pytest.raises(ProviderError) as raised:
            ask(fake)
        error = raised.value
        assert (error.cause, error.status, error.spec) == (cause, status, f"{provider}:m")
        assert error.message == said["error"]["message"]


def test_trouble_is_the_error_being_retried_until_a_call_succeeds():
    seen = []

    def respond(request):
        seen.append(fake.metered.endpoint.trouble)
        return [Fail(429), Drop(), Say("Hi")][len(seen) - 1]

    with model(respond) as fake:
        ask(fake)
    labels = [trouble and trouble.cause.label for trouble in seen]
    assert labels == [None, "a rate limit", "a failed connection"]
    assert fake.metered.endpoint.trouble is None


def test_no_request_is_made_before_retry_after_has_passed():
    checks = iter(range(4))

    def give_up_soon():
        if next(checks, None) is None:
            raise Interrupted

    retries = RetryPolicy(first_wait=0.001)
    with model([Fail(429, headers={"Retry-After": "100"}), Say("Hi")], retries=retries) as fake:
        with pytest.raises(Interrupted):
            fake.metered.endpoint.complete("", HELLO, (), print, give_up_soon)
        assert len(fake.requests) == 1


def test_a_rate_limit_halves_the_calls_in_flight_and_successes_win_them_back():
    throttle = Throttle()

    def full():
        raise Interrupted

    def room():
        with contextlib.ExitStack() as slots:
            for taken in range(20):
                try:
                    slots.enter_context(throttle.slot(full))
                except Interrupted:
                    return taken

    with contextlib.ExitStack() as slots:
        for _ in range(8):
            slots.enter_context(throttle.slot(full))
        throttle.back_off(0)
    assert room() == 4
    for _ in range(10):
        throttle.recover()
    assert room() == 6


def test_many_threads_get_through_a_server_that_takes_two_at_a_time():
    seats = threading.Semaphore(2)

    def respond(request):
        if not seats.acquire(blocking=False):
            return Fail(429)
        threading.Event().wait(0.01)
        seats.release()
        return Say("Hi")

    retries = RetryPolicy(attempts=30, first_wait=0.01, longest_wait=0.05)
    with model(respond, retries=retries) as fake, ThreadPoolExecutor(12) as threads:
        assert {step.text for step in threads.map(ask, [fake] * 24)} == {"Hi"}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "refusal",
    [Fail(404), Fail(429, {"error": {"code": "insufficient_quota"}})],
    ids=["unknown model", "no credit"],
)
def test_what_no_retry_can_mend_is_refused_at_once(provider, refusal):
    with model([refusal], provider) as fake, pytest.raises(EndpointRefused):
        ask(fake)
    assert len(fake.requests) == 1


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_key_that_the_provider_echoes_is_in_no_message(provider):
    key = "sk-wrong-0123456789"
    with StandIn(lambda request: Say("Hi"), key="right") as server:
        config = ModelConfig(spec=f"{provider}:m", base_url=clean_url(server.url, provider))
        with pytest.raises(EndpointRefused, match=r"provided: \[key\]") as refusal:
            MeteredModel(Endpoint(config, key, HASTY), print).complete("", HELLO, ())
    assert key not in "".join(traceback.format_exception(refusal.value))
    with model([Say(f"It is {key}")], provider, key=key) as fake:
        assert ask(fake).text == "It is [key]"


def test_a_redirect_is_not_followed():
    with StandIn(lambda request: Say("Hi")) as elsewhere:
        moved = Fail(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with model([moved]) as fake, pytest.raises(EndpointRefused):
            ask(fake)
    assert elsewhere.requests == []


def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr("sandbox.providers.transport.MAX_REPLY_BYTES", 1000)
    with model([Say("x" * 2000)]) as fake, pytest.raises(ProviderError, match="exceeds"):
        ask(fake)


@pytest.mark.parametrize("limit", [None, 32_000], ids=["plain", "streamed"])
def test_anthropics_thinking_goes_back_unchanged(shop, limit):
    blocks = [THINKING, {"type": "redacted_thinking", "data": "xyz"}, USE]
    replies = [message(*blocks), FINISH]
    trial = play(shop, "shop/refund", replies, provider="anthropic", max_output_tokens=limit)
    body = trial.agent.requests[1].body
    assert body["messages"][1] == {"role": "assistant", "content": blocks}
    assert body.get("stream", False) == bool(limit)
    assert trial.trace.steps[1].reasoning == "Look first."
    assert trial.journal.bills[0] == ("agent", Usage(input=5, output=7))


def test_encrypted_reasoning_goes_back_unchanged(shop):
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", **CALL},
    ]
    trial = play(shop, "shop/refund", [{"output": items}, FINISH], provider="openai")
    body = trial.agent.requests[1].body
    assert body["input"][2:4] == items
    assert body["input"][4]["call_id"] == "c1"
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])


def test_a_compatible_servers_reasoning_goes_back_unchanged(shop):
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    reply = {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Look first.",
        "reasoning_details": [{"type": "reasoning.text", "text": "Look.", "signature": "abc"}],
        "tool_calls": [{"id": "c1", "type": "function", "function": CALL, **signed}],
    }
    trial = play(shop, "shop/refund", [{"choices": [{"message": reply}]}, FINISH])
    assert trial.agent.requests[1].body["messages"][2] == reply


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_step_that_was_stored_as_json_is_sent_again_alike(provider):
    with model([Say("Looking.", [("get_order", {"order_id": "é"})])], provider) as first:
        step = ask(first)
        stored = step.model_copy(update={"wire": json.loads(json.dumps(step.wire))})
        result = Step(role="tool", text="Found.", answers=step.calls[0])
        first.metered.complete("", [*HELLO, step, result], TOOLS)
    with model([Say("Hi")], provider) as second:
        second.metered.complete("", [*HELLO, stored, result], TOOLS)
    assert step.wire and stored.wire == step.wire
    assert second.requests[0].body == first.requests[1].body


def test_anthropics_cache_marks_follow_the_policy_and_the_newest_message(shop):
    trial = play(shop, "shop/refund", [message(USE), message(USE), FINISH], provider="anthropic")
    body = trial.agent.requests[2].body
    assert str(body).count("cache_control") == 2
    assert body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert "cache_control" in body["messages"][-1]["content"][-1]


def test_openrouter_is_asked_to_cache_for_anthropics_models():
    with model([Say("Hi")], "openrouter", "anthropic/claude") as fake:
        ask(fake)
    assert fake.requests[0].body["cache_control"] == {"type": "ephemeral"}


def test_a_call_cut_off_by_the_output_limit_is_not_carried_out(shop):
    replies = [message(USE, stop="max_tokens"), FINISH]
    assert play(shop, "shop/refund", replies, provider="anthropic").results[0].failed


@pytest.mark.parametrize("end", ["", 'data: {"type": "error", "error": {"type": "overloaded"}}\n'])
def test_a_stream_that_breaks_off_is_billed_and_retried(end):
    broken = message_events(message(THINKING)).partition("event: message_delta")[0] + end
    with model([broken, Say("Hi")], "anthropic", max_output_tokens=32_000) as fake:
        assert ask(fake).text == "Hi"
    assert [usage.input for usage in fake.spent] == [5, 100]


@pytest.mark.parametrize(
    ("provider", "expected"),
    [
        ("openai", {"reasoning": {"effort": "high"}, "max_output_tokens": 99}),
        ("openai-chat", {"reasoning_effort": "high", "max_tokens": 99}),
        ("openrouter", {"reasoning": {"effort": "high"}, "max_tokens": 99}),
        ("anthropic", {"output_config": {"effort": "high"}, "max_tokens": 99}),
    ],
)
def test_settings_are_sent_under_each_providers_names_and_only_when_given(provider, expected):
    settings = {"temperature": 0, "reasoning_effort": "high", "max_output_tokens": 99}
    with model([Say("Hi")], provider, **settings) as given, model([Say("Hi")], provider) as bare:
        ask(given), ask(bare)
    assert given.requests[0].body.items() >= (expected | {"temperature": 0}).items()
    assert "temperature" not in bare.requests[0].body
    assert "effort" not in str(bare.requests[0].body)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_cached_tokens_are_priced_once_at_their_own_rate(provider):
    with model([Say("Hi", usage=(27_147, 27_146, 351))], provider) as fake:
        usage = ask(fake).usage
    assert usage == Usage(input=1, cache_read=27_146, output=351)
    assert parse_rates("1.40,4.40,0.26").cost(usage) == 0.00860376


def test_cache_writes_have_a_bucket_and_a_rate_of_their_own():
    with model([message(USE, cache_creation_input_tokens=1000)], "anthropic") as fake:
        usage = ask(fake).usage
    assert usage == Usage(input=5, cache_write=1000, output=7)
    assert parse_rates("0,0,0,3.75").cost(usage) == 0.00375


def test_a_reply_without_usage_has_unknown_spend():
    with model([{"choices": [{"message": {"content": "Hi"}}]}]) as fake:
        ask(fake)
    assert fake.spent == [None]


def test_each_role_is_metered_apart(shop):
    agent = [Say("Sure?", usage=(60_000, 0, 0)), Say("Too late. <DONE>", usage=(40_000, 0, 0))]
    user, judge = [Say("Yes.", usage=(20_000, 0, 0))], [Say("Yes", usage=(80_000, 0, 0))]
    trial = play(shop, "shop/refuse", agent, user, judge)
    rates, bills = parse_rates("1,1"), trial.journal.bills
    roles = ("agent", "user", "judge")
    costs = [sum(rates.cost(used) for payer, used in bills if payer == role) for role in roles]
    assert costs == pytest.approx([0.10, 0.02, 0.08])


def test_only_a_listed_model_at_its_own_provider_has_a_list_price():
    rates = ModelConfig(spec="openai:gpt-4o-mini").priced().rates
    assert (float(rates.input), float(rates.output)) == (0.15, 0.6)
    assert ModelConfig(spec="openai:no-such-model").priced().rates is None
    local = ModelConfig(spec="openai-chat:gpt-4o-mini", base_url="http://127.0.0.1:8080/v1")
    assert local.priced().rates is None


@pytest.mark.parametrize("text", ["", "1", "1,2,3,4,5", "a,b", "-1,2", "nan,1", "inf,1", "1;2"])
def test_a_bad_price_is_refused(text):
    with pytest.raises(InputError, match="is not a price"):
        parse_rates(text)


@pytest.mark.parametrize("spec", ["gpt-5", "openai:", "baseline:clever", "acme:m"])
def test_a_bad_model_is_refused(spec):
    with pytest.raises(InputError):
        check_spec(spec)


def test_a_base_url_is_read_as_people_paste_it():
    assert clean_url(" http://127.0.0.1:1/v1/chat/completions/ ", "openai-chat").endswith(":1/v1")
    for url in ("127.0.0.1:1", "http://me:pw@127.0.0.1/v1", "http://127.0.0.1:port"):
        with pytest.raises(InputError):
            clean_url(url, "openai")


def test_a_key_pasted_in_place_of_its_variable_is_not_repeated():
    with pytest.raises(InputError) as refusal:
        check_key_variable("sk_live_123")
    assert "sk_live" not in str(refusal.value)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_system_prompt_in_parts_comes_first_and_stays_in_parts(provider):
    with model([Say("Hi")], provider) as fake:
        fake.metered.complete(["Be brief.", "Be kind."], HELLO, TOOLS)
    body = fake.requests[0].body
    first = body.get("system") or body.get("input") or body["messages"]
    assert [each.get("text") or each["content"] for each in first[:2]] == ["Be brief.", "Be kind."]
    assert "instructions" not in body


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("wanted", [True, False, None])
def test_parallel_calls_are_asked_for_only_when_set_and_only_with_tools(provider, wanted):
    with model([Say("Hi")], provider, parallel_tool_calls=wanted) as fake:
        ask(fake), fake.metered.complete("", HELLO, ())
    body, without_tools = (request.body for request in fake.requests)
    if choice := body.get("tool_choice"):
        assert choice == {"type": "auto", "disable_parallel_tool_use": not wanted}
    else:
        assert body.get("parallel_tool_calls") is wanted
    assert "parallel" not in str(without_tools)
