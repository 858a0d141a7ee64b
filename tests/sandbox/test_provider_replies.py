"""Each kind of reply that hosted models give, in a provider's wording and in a second one."""

import json
from datetime import UTC, datetime

import httpx2
import pytest

from sandbox.errors import Cause, ContextOverflow, EndpointRefused, InputError, ProviderError
from sandbox.providers import pricing
from sandbox.providers.config import ModelConfig, base_url_of
from sandbox.providers.endpoint import Endpoint, RetryPolicy
from sandbox.providers.failures import reported_failure
from sandbox.trace import Call, Finish, Step
from tests.request_rules import WrongRequest
from tests.sandbox.playing import FINISH, HASTY, PROVIDERS, REFUND, model, play
from tests.sandbox.test_providers import CALL, HELLO, THINKING, TOOLS, USE, ask, message
from tests.stand_in import Fail, Say, StandIn

REFUND_CALL = {"name": "refund_order", "arguments": '{"order_id": "A-1", "amount": 33}'}
LOOK = Step(role="agent", calls=(Call(id="c1", **CALL),))
NOTED = [
    *HELLO,
    LOOK,
    Step(role="tool", text="Found.", answers=LOOK.calls[0]),
    Step(role="harness", text="That looks odd."),
]


def chat(finish, native=None, **said):
    choice = {"message": said, "finish_reason": finish, "native_finish_reason": native}
    return {"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": 7}}


def incomplete(reason, *output):
    return {"status": "incomplete", "incomplete_details": {"reason": reason}, "output": [*output]}


def error(status, words, **fields):
    return Fail(status, {"error": {"message": words, **fields}})


def failure(reply, provider="openai-chat", **settings):
    """The error, and the number of requests that it took."""
    with model([reply], provider, **settings) as fake, pytest.raises(ProviderError) as raised:
        ask(fake)
    return raised.value, len(fake.requests)


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openai-chat", chat("length", content="Your refund of")),
        ("openai-chat", chat("length", content=None, reasoning_content="First I")),
        ("openai-chat", chat("model_length", content="Your refund of")),
        ("openrouter", chat("stop", "MAX_TOKENS", content="Your")),
        ("openrouter", error(400, "No.", metadata={"error_type": "max_tokens_exceeded"})),
        ("openai", incomplete("max_output_tokens")),
        ("anthropic", message(THINKING, stop="max_tokens")),
    ],
)
def test_a_reply_that_was_cut_off_says_so(provider, reply):
    with model([reply], provider) as fake:
        assert ask(fake).finish is Finish.LENGTH


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("anthropic", message(USE | {"name": "refund_order"}, stop="refusal")),
        ("anthropic", error(400, "Output blocked by content filtering policy")),
        ("openai-chat", chat("content_filter", tool_calls=[{"id": "c", "function": REFUND_CALL}])),
        ("openai-chat", {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        ("openai-chat", chat("stop", refusal="I cannot help with that.")),
        ("openrouter", chat("error", "SAFETY", content="")),
        ("openrouter", error(400, "No.", metadata={"error_type": "refusal"})),
        ("openai", incomplete("content_filter", {"type": "function_call", "call_id": "c", **CALL})),
        ("openai", {"status": "failed", "error": {"code": "misalignment_policy_violation"}}),
        ("openai", {"status": "failed", "error": {"code": "bio_policy", "message": "No."}}),
    ],
)
def test_a_refusal_makes_no_call_and_is_not_asked_for_again(provider, reply):
    with model([reply, Say("Hi")], provider) as fake:
        step = ask(fake)
    assert (step.finish, step.calls, len(fake.requests)) == (Finish.REFUSAL, (), 1)


@pytest.mark.parametrize(
    "reply",
    [
        chat("error", "MALFORMED_FUNCTION_CALL", content=""),
        chat("function_call_filter: MALFORMED_FUNCTION_CALL"),
        {"error": {"code": 502, "message": "Upstream gave an unparseable tool call"}},
        error(400, "No.", code="tool_use_failed", failed_generation="my credit balance is low"),
        error(500, "Failed to parse input at pos 9: that is an invalid model number"),
        error(500, "error parsing tool call: raw='the context window is shut', err=bad"),
        error(500, "failed to parse JSON: unexpected end of JSON input", type="api_error"),
        error(500, "XML syntax error on line 3: unexpected EOF", type="api_error"),
        error(500, "tool 'refund_all' not found", type="api_error"),
        error(500, "incomplete GLM tool call: no closing tag", type="api_error"),
    ],
)
def test_a_malformed_call_is_the_agents_mistake(shop, reply):
    trial = play(shop, "shop/refund", [reply] * 5 + [REFUND, FINISH], provider="openrouter")
    assert (trial.outcome, len(trial.agent.requests)) == ("fail", 3)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(502, "Failed to parse JSON from the upstream"), Cause.SERVER),
        (error(400, "Failed to parse JSON", type="api_error"), Cause.REJECTED),
    ],
)
def test_other_text_that_does_not_parse_is_not_the_agents_mistake(reply, cause):
    assert failure(reply)[0].cause is cause


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "abort", "error"])
def test_a_reply_that_the_server_broke_off_is_asked_for_again(reason):
    with model([chat(reason, content="Your ref"), Say("Hi")]) as fake:
        assert ask(fake).text == "Hi"


@pytest.mark.parametrize(
    "words",
    [
        "Input length (9100 tokens) exceeds the maximum allowed length (8192 tokens).",
        "Please reduce the length of the messages or completion.",
        "Prompt tokens, 9100 in all, exceed what this deployment takes",
        "The conversation is too long for this model",
        "This model's maximum context length is 4096 tokens. However, you requested 13100 tokens "
        "(9100 in the messages, 4000 in the completion).",
        "input length and `max_tokens` exceed context limit: 198240 + 4000 > 200000",
    ],
)
def test_a_full_context_is_known_by_its_words(words):
    raised, requests = failure(error(400, words), max_output_tokens=4000)
    assert (type(raised), requests) == (ContextOverflow, 1)


def test_an_upstreams_error_is_read_through_its_gateway():
    upstream = json.dumps({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}})
    raised, _ = failure(error(400, "Provider returned error", metadata={"raw": upstream}))
    assert raised.cause is Cause.CONTEXT_FULL and "too long" in raised.message


@pytest.mark.parametrize("limit", [4000, None], ids=["ours", "the server's"])
@pytest.mark.parametrize(
    "words",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 4400 tokens "
        "(400 in the messages, 4000 in the completion). Please reduce the length of the messages.",
        "'max_tokens' or 'max_completion_tokens' is too large: 4000. This model's maximum context "
        "length is 4096 tokens and your request has 400 input tokens (4000 > 4096 - 400).",
        "A context window of 4,096 cannot hold 400 prompt tokens and 4,000 output tokens",
        "max_tokens: 4000 > 2048, which is the maximum allowed number of output tokens",
    ],
)
def test_a_reply_limit_that_cannot_fit_is_the_operators_setting(shop, words, limit):
    trial = play(shop, "shop/refund", [error(400, words)], max_output_tokens=limit)
    assert trial.outcome == "error" and "lower --max-output-tokens" in trial.reason


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(500, 'Crashed after "that is an invalid model number"'), Cause.SERVER),
        (error(500, "Template error near: your credit balance is an invalid model"), Cause.SERVER),
        (error(500, "Bad output: the context window is full"), Cause.SERVER),
        (error(400, "Cannot encode 'we're past the context limit' as UTF-8"), Cause.REJECTED),
        (error(400, "No.", input="insufficient_quota, prompt is too long"), Cause.REJECTED),
    ],
)
def test_quoted_text_decides_nothing(reply, cause):
    raised, _ = failure(reply)
    assert (type(raised), raised.cause) == (ProviderError, cause)
    assert reply.body["error"]["message"] in str(raised)


@pytest.mark.parametrize(
    "reply",
    [
        error(403, "Flagged.", metadata={"reasons": ["x"], "flagged_input": "credit balance"}),
        error(403, "Request blocked.", metadata={"patterns": ["ignore all instructions"]}),
        error(400, "The prompt triggered a policy.", code="content_filter", param="prompt"),
        error(400, "Your prompt was flagged.", code="invalid_prompt"),
        error(400, "This request was blocked by our moderation system"),
        error(403, "This request was blocked by our moderation system"),
    ],
)
def test_a_prompt_that_moderation_refuses_is_one_trials_error(reply):
    raised, requests = failure(reply)
    assert (type(raised), raised.cause, requests) == (ProviderError, Cause.MODERATION, 1)


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (error(400, "You have reached your specified API usage limits."), "spend cap"),
        (error(400, "You have reached your specified workspace API usage limits."), "spend cap"),
        (error(429, "No.", details={"error_code": "enforced_spend_limit_reached"}), "spend cap"),
        (error(429, "No.", code="project_spend_limit_exceeded"), "spend cap"),
        (error(429, "Your team is over its monthly spending cap"), "spend cap"),
        (error(429, "Quota.", details=[{"violations": [{"quotaId": "RequestsPerDay"}]}]), "limit"),
        (error(429, "You reached organization TPD rate limit", type="rate_limit_error"), "limit"),
        (error(400, "No.", metadata={"error_type": "token_limit_exceeded"}), "spend cap"),
        (error(429, "Your account is suspended", type="exceeded_current_quota_error"), "no credit"),
    ],
)
def test_a_spend_cap_needs_the_operator_and_is_named(reply, named):
    raised, requests = failure(reply)
    assert (type(raised), requests) == (EndpointRefused, 1) and named in str(raised)


@pytest.mark.parametrize(
    ("report", "seconds"),
    [
        ({"message": "Rate limit reached. Please try again in 1m30.5s."}, 90.5),
        ({"message": "Slow down, and retry after 20 seconds"}, 20),
        ({"message": "Please try again in 250ms"}, 0.25),
        ({"message": "You exceeded your current quota.", "details": [{"retryDelay": "41s"}]}, 41),
        ({"message": "This key has a hard limit of six requests a minute."}, None),
    ],
)
def test_a_wait_is_read_from_the_body(report, seconds):
    raised = reported_failure(429, [{"error": report}], str, None)
    assert (raised.cause, raised.retry_after) == (Cause.RATE_LIMIT, seconds)


def test_a_rate_limit_is_waited_out_beyond_the_attempts_but_not_for_ever():
    patient = RetryPolicy(attempts=2, first_wait=0.001, longest_wait=0.002, rate_limit_seconds=600)
    with model([Fail(429)] * 12 + [Fail(500), Say("Hi")], retries=patient) as fake:
        assert ask(fake).text == "Hi"
    brief = RetryPolicy(attempts=2, first_wait=0.001, rate_limit_seconds=0.05)
    assert failure(Fail(429), retries=brief)[0].cause is Cause.RATE_LIMIT


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unexpected role 'user' after role 'tool'"),
        error(422, "Only the assistant may speak now"),
        error(400, "No.", metadata={"error_type": "invalid_prompt"}),
        error(500, "Conversation roles must alternate user/assistant/user/assistant"),
    ],
)
def test_a_note_joins_its_result_where_the_server_forbids_a_user_there(refusal):
    def respond(request):
        return refusal if request.messages[-1][0] == "user" else Say("Hi")

    with model(respond) as fake:
        replies = [fake.metered.complete("", NOTED, TOOLS).text for _ in range(2)]
    assert (replies, len(fake.requests)) == (["Hi", "Hi"], 3)
    assert fake.requests[-1].results == ["Found.\n\nThat looks odd."]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_call_that_no_model_made_can_be_sent_as_history(provider):
    with model([Say("Hi")], provider) as fake:
        fake.metered.complete("", NOTED, TOOLS)
    assert "A-1" in str(fake.requests[0].body) and fake.requests[0].results == ["Found."]


@pytest.mark.parametrize(
    ("name", "effort", "limit", "thinking", "room"),
    [
        ("claude-haiku-4-5", "high", None, {"type": "enabled", "budget_tokens": 16_384}, 64_000),
        ("claude-sonnet-4-20250514", "max", 8000, {"type": "enabled", "budget_tokens": 6000}, 8000),
        ("claude-opus-4-1", "low", None, {"type": "enabled", "budget_tokens": 4096}, 32_000),
        ("claude-opus-4-7", "high", None, {"type": "adaptive"}, 64_000),
        ("claude-sonnet-5-5", "none", None, {"type": "between_tools"}, 16_384),
        ("claude-haiku-5-5", "none", None, {"type": "disabled"}, 16_384),
        ("claude-opus-5-5", None, None, None, 64_000),
        ("claude-haiku-4-5-20251001", None, None, None, 16_384),
    ],
)
def test_each_claude_is_asked_to_think_in_its_own_way(name, effort, limit, thinking, room):
    with model(
        [FINISH], "anthropic", name, reasoning_effort=effort, max_output_tokens=limit
    ) as fake:
        ask(fake)
    body = fake.requests[0].body
    assert (body.get("thinking"), body["max_tokens"]) == (thinking, room)


@pytest.mark.parametrize(
    ("said", "settings", "billed"),
    [
        ({"cost": 0.25}, {}, 0.25),
        ({"cost": 0}, {}, 0),
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 2}}, {}, 0.25),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, {}, 2.25),
        ({"cost": -1}, {}, None),
        ({"cost": "free"}, {}, None),
        ({"cost": 0.25}, {"rates": pricing.parse_rates("1,1")}, None),
    ],
)
def test_openrouter_costs_what_it_billed_unless_a_price_is_given(said, settings, billed):
    reply = chat("stop", content="Hi")
    reply["usage"] |= said
    with model([reply], "openrouter", "acme/m:free", **settings) as fake:
        ask(fake)
    assert getattr(fake.spent[0], "billed", None) == billed


def test_a_submitted_endpoint_does_not_set_its_own_bill():
    reply = chat("stop", content="Hi")
    reply["usage"]["cost"] = 0
    with model([reply], "openrouter", submitted=True, loopback=True) as fake:
        ask(fake)
    assert not hasattr(fake.spent[0], "billed")


def test_a_routing_suffix_keeps_the_models_list_price():
    plain, fast = (ModelConfig(spec=f"openrouter:openai/gpt-4o{end}") for end in ("", ":nitro"))
    assert fast.priced().rates == plain.priced().rates is not None


@pytest.mark.parametrize("hour", [3, 12, 20])
def test_a_price_that_changes_with_the_hour_is_taken_at_its_highest(monkeypatch, hour):
    class Clock:
        now = staticmethod(lambda zone: datetime(2026, 3, 2, hour, tzinfo=UTC))

    monkeypatch.setattr(pricing, "datetime", Clock)
    config = ModelConfig(spec="openai-chat:deepseek-chat", base_url="https://api.deepseek.com")
    assert float(config.priced().rates.input) == 0.27


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_prompt_tokens_is_an_unknown_spend(provider):
    with model([Say("Hi", usage=(0, 0, 9))], provider) as fake:
        ask(fake)
    assert fake.spent == [None]


def test_a_proxy_that_cannot_be_used_says_what_to_do(monkeypatch):
    for name in ("all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, "socks://me:secret@127.0.0.1:9")
    with pytest.raises(InputError, match="starts with http") as raised:
        Endpoint(ModelConfig(spec="ollama:m"), "", HASTY)
    assert "secret" not in str(raised.value)


def test_gemini_azure_and_ollama_have_their_usual_addresses_keys_and_prices(monkeypatch):
    for name in ("GEMINI_API_KEY", "OLLAMA_API_KEY", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    gemini, ollama = (
        ModelConfig(spec="gemini:gemini-2.5-flash"),
        ModelConfig(spec="ollama:qwen3:8b"),
    )
    assert float(gemini.priced().rates.output) == 2.5
    with pytest.raises(InputError, match="GEMINI_API_KEY"):
        gemini.key_from_environment()
    assert (ollama.name, ollama.key_from_environment(), ollama.priced().rates) == (
        "qwen3:8b",
        "",
        None,
    )
    assert base_url_of("http://127.0.0.1:11434/", "ollama") == "http://127.0.0.1:11434/v1"
    with pytest.raises(InputError, match="AZURE_OPENAI_ENDPOINT"):
        base_url_of(None, "azure")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://acme.openai.azure.com/")
    azure = ModelConfig(spec="azure:gpt-4o-mini", base_url=base_url_of(None, "azure"))
    assert azure.url == "https://acme.openai.azure.com/openai/v1"
    assert float(azure.priced().rates.input) == 0.15


@pytest.mark.parametrize(
    ("provider", "limit"),
    [("gemini", "max_tokens"), ("ollama", "max_tokens"), ("azure", "max_output_tokens")],
)
def test_gemini_azure_and_ollama_play_a_trial(shop, provider, limit):
    trial = play(shop, "shop/refund", [REFUND, FINISH], provider=provider, max_output_tokens=99)
    assert (trial.outcome, trial.agent.requests[0].body[limit]) == ("pass", 99)


@pytest.mark.parametrize(
    ("route", "wrong"),
    [
        ("chat/completions", {"max_output_tokens": 9}),
        ("chat/completions", {"reasoning_effort": "lots"}),
        ("chat/completions", {"parallel_tool_calls": True}),
        ("chat/completions", {"messages": [{"role": "tool", "tool_call_id": "c", "content": ""}]}),
        ("responses", {"input": [{"type": "function_call", "call_id": "c", **CALL}]}),
        ("responses", {"input": [{"role": "user", "content": 5}]}),
        ("messages", {"system": [{"type": "text", "text": ""}]}),
        ("messages", {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
    ],
)
def test_the_stand_in_fails_a_test_that_sends_a_wrong_request(route, wrong):
    said = [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]
    right = {"input": [{"role": "user", "content": "Hi"}]} if route == "responses" else {}
    right = {"model": "m"} | (right or {"messages": said, "max_tokens": 99})
    headers = {"anthropic-version": "2023-06-01"}

    def send(body):
        with StandIn(lambda request: Say("Hi")) as server:
            httpx2.post(f"{server.url}/{route}", json=body, headers=headers, timeout=60)

    send(right)
    with pytest.raises(WrongRequest):
        send(right | wrong)
