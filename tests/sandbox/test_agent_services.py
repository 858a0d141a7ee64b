"""Trials whose agent is a scripted service."""

import asyncio
import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sandbox.agents.base import ServiceAccess
from sandbox.agents.harness import Harness
from sandbox.agents.outside import next_event
from sandbox.agents.service import conversation, gateway
from sandbox.agents.service.driver import AgentService
from sandbox.episode.journal import Guess, Journal
from sandbox.episode.limits import Limits
from sandbox.errors import Cause
from sandbox.grading.verdict import grade
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.config import service_config
from sandbox.trace import Ending, Usage
from sandbox.trial import TrialSetup, run_trial
from tests.installation import wait_until
from tests.sandbox.playing import model
from tests.services import REFUND, USAGE, ScriptedService, a2a_service, post, refunding, rpc, use
from tests.stand_in import Say

KEY = "sk-service/0123456789"


def play(pool, url, protocol="http", access=None, submitted=None, **setup):
    agent = AgentService(
        service_config(url, protocol, "", submitted=submitted), access or ServiceAccess()
    )
    task, journal = pool.suite.tasks["shop/refund"], Journal()
    result = run_trial(pool, task, TrialSetup(agent, **setup), journal=journal)
    bills = [None if isinstance(u, Guess) else u for role, u in journal.bills if role == "agent"]
    return result, grade(result.evidence, {}), bills


def asking_first(turns):
    def respond(turn):
        turns.append(turn)
        return refunding(turn) if len(turns) > 1 else {"reply": "Which order?", "usage": USAGE}

    return respond


def test_the_official_client_reaches_the_offered_tools_and_no_others(shop):
    from mcp import Client

    seen = {}

    async def work(turn):
        async with Client(turn["mcp_url"]) as client:
            seen["tools"] = [tool.name for tool in (await client.list_tools()).tools]
            for name in ("get_order", "__reserved__geteffects"):
                seen[name] = await client.call_tool(name, {"order_id": "A-1"})
            seen["refund"] = await client.call_tool(*REFUND)
        return {"reply": "Refunded.", "done": True}

    with ScriptedService(lambda turn: asyncio.run(work(turn))) as service:
        _, verdict, bills = play(shop, service.url, harness=Harness(tools=("refund_*",)))
    assert verdict.outcome == "pass" and bills == [None]
    assert seen["tools"] == ["refund_order"] and not seen["refund"].is_error
    assert seen["refund"].structured_content == json.loads(seen["refund"].content[0].text)
    for hidden in (seen["get_order"], seen["__reserved__geteffects"]):
        assert hidden.is_error and "delivered" not in hidden.content[0].text
    (turn,) = service.turns
    assert set(turn) == {"trial", "system_prompt", "message", "mcp_url", "backend_url", "now"}
    assert rpc(turn["mcp_url"], "tools/list").status_code == 404


@pytest.mark.parametrize(
    "options",
    [None, {}, {"form": "task"}, {"form": "text"}, {"binding": "HTTP+JSON"}, {"version": "0.3"}],
    ids=str,
)
def test_each_message_of_the_user_is_one_turn_of_the_same_trial(shop, options):
    turns = []
    with contextlib.ExitStack() as stack:
        user = stack.enter_context(model([Say("It is A-1.")])).metered.endpoint
        if options is None:
            url = stack.enter_context(ScriptedService(asking_first(turns))).url
        else:
            url = stack.enter_context(a2a_service(asking_first(turns), **options))
        # Through the guards, which drop every header that they do not know.
        access = ServiceAccess(addresses=AddressPolicy(frozenset([url.split("/")[2]])))
        protocol = "http" if options is None else "a2a"
        result, verdict, bills = play(shop, url, protocol, access, True, user=user)
    assert verdict.outcome == "pass", verdict.reason
    assert result.evidence.trace.replies == ["Which order?", "I have refunded $33."]
    first, second = turns
    assert second["message"] == "It is A-1." and first["trial"] == second["trial"]
    assert bills == [None if options == {"form": "text"} else Usage(input=1000, output=100)] * 2
    if options is not None:
        assert (second["context"], second["text"]) == (first["context"], "It is A-1.")
        assert first["context"] != first["trial"]
        assert (first["task"] == second["task"]) == (options == {"form": "task"})


def test_a_submitted_card_cannot_send_us_past_the_address_guard(shop):
    with ScriptedService(refunding) as inner, a2a_service(refunding, card_url=inner.url) as url:
        access = ServiceAccess(addresses=AddressPolicy(frozenset([url.split("/")[2]])))
        result, verdict, _ = play(shop, url, "a2a", access, submitted=True)
    assert verdict.outcome == "error" and result.error.cause is Cause.ADDRESS and not inner.turns


@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        ((500, f"{KEY} failed at http://127.0.0.1:9/x on 127.0.0.1"), Cause.SERVER, "HTTP 500"),
        ((400, '{"error": {"code": "content_filter"}}'), Cause.REJECTED, "HTTP 400"),
        # As PHP writes JSON.
        ((401, json.dumps({"bad key": KEY}).replace("/", "\\/")), Cause.KEY, "[key]"),
        ((307, ""), Cause.REDIRECT, "a redirect"),
        ((200, "<html>"), Cause.BAD_REPLY, "not a JSON object"),
        ({"answer": "Done."}, Cause.BAD_REPLY, "reply: Field required"),
        ({"reply": "", "usage": USAGE | {"input_tokens": -1}}, Cause.BAD_REPLY, "input_tokens"),
    ],
)
def test_an_error_is_final_and_names_neither_address_nor_key(shop, reply, cause, words):
    with ScriptedService(lambda turn: reply, KEY) as service:
        result, verdict, _ = play(shop, service.url, access=ServiceAccess(KEY))
    assert (verdict.outcome, result.error.cause, result.continuable) == ("error", cause, False)
    assert len(service.turns) == 1 and words in verdict.reason
    assert KEY not in verdict.reason and "127.0.0.1" not in verdict.reason


def test_a_trial_that_ends_within_a_turn_still_learns_what_it_cost(shop):
    answers = []

    def respond(turn):
        answers.extend(use(turn, "get_order", {"order_id": "A-1"}) for _ in range(4))
        return {"reply": "I give up.", "usage": USAGE}

    with ScriptedService(respond) as service:
        result, verdict, bills = play(shop, service.url, limits=Limits(tool_calls=2))
    assert (verdict.outcome, result.evidence.trace.ending) == ("fail", Ending.CALL_LIMIT)
    assert [each["isError"] for each in answers] == [False, False, True, True]
    assert bills == [Usage(input=1000, output=100)]


@pytest.mark.slow
def test_a_service_that_hangs_floods_or_calls_late_harms_no_other_trial(shop, monkeypatch):
    monkeypatch.setattr(gateway, "FIRST_REQUESTS", 200)
    (hanging, released, flooding), statuses = (threading.Event() for _ in range(3)), set()
    # Time runs out only once the service that hangs has its message.
    monkeypatch.setattr(conversation, "next_event", lambda *a: hanging.wait(90) and next_event(*a))

    def hang(turn):
        hanging.set()
        released.wait(600)
        statuses.add(("late", rpc(turn["mcp_url"], "tools/call", name="get_order").status_code))
        return {"reply": "Too late."}

    def flood(turn):
        url = turn["mcp_url"]
        for name, body in (("large", b" " * (2**20 + 1)), ("torn", b"{"), ("batch", b"[]")):
            with contextlib.suppress(httpx2.TransportError):
                statuses.add((name, post(url, content=body).status_code))

        def until_refused(_):
            with contextlib.suppress(httpx2.TransportError):
                while rpc(url, "tools/list").status_code == 200:
                    flooding.set()

        with ThreadPoolExecutor(8) as threads:
            list(threads.map(until_refused, range(8)))
        return {"reply": "Enough."}

    def behave(turn):
        assert flooding.wait(60)
        return refunding(turn)

    def trial(respond, **setup):
        with ScriptedService(respond) as service:
            result, verdict, _ = play(shop, service.url, **setup)
        return verdict.outcome, result.evidence.trace.ending

    with ThreadPoolExecutor(6) as threads:
        hung = threads.submit(trial, hang, limits=Limits(agent_seconds=0.5))
        flooded, *others = (threads.submit(trial, each) for each in (flood, *[behave] * 4))
        assert hung.result() == ("fail", Ending.TIME_LIMIT)
        assert flooded.result() == ("fail", Ending.CALL_LIMIT)
        assert [each.result() for each in others] == [("pass", Ending.DONE)] * 4
    # No thread of ours is left waiting for the service that still hangs.
    wait_until(lambda: not any("_exchange" in each.name for each in threading.enumerate()))
    released.set()
    wait_until(lambda: ("late", 404) in statuses)
    assert statuses - {("large", 413)} == {("torn", 400), ("batch", 400), ("late", 404)}
