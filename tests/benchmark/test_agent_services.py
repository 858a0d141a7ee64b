"""Campaigns whose agent is a scripted service."""

import socket

import pytest

from tests.services import ScriptedService, a2a_service, refunding

KEY = "sk-service-0123456789"
RUN = ("run", "shop", "--tasks", "refund", "--name", "x")


def test_a_service_needs_no_model_and_its_declared_usage_is_priced(twentyfold):
    twentyfold.env["AGENT_KEY"] = KEY
    with ScriptedService(refunding, KEY) as service:
        agent = ("--agent-url", service.url, "--agent-key-env", "AGENT_KEY", "--price", "10,20")
        report = twentyfold.json(*RUN, *agent, "--trials", 6)
        assert "pass" in twentyfold("try", "shop", "refund", *agent).stdout.lower()
    assert report["outcomes"]["pass"] == 6
    assert report["cost_usd"]["agent"] == pytest.approx(6 * 0.012)
    assert len({turn["mcp_url"] for turn in service.turns}) == 7


def test_a_wrong_address_key_or_protocol_is_refused_before_anything_is_stored(twentyfold):
    with ScriptedService(refunding, KEY) as service, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for options, words in [
            ([f"http://127.0.0.1:{closed.getsockname()[1]}"], "Connection refused"),
            ([service.url + "s"], "HTTP 404"),
            ([service.url], "check --agent-key-env"),
            ([service.url, "--agent-protocol", "a2a"], "agent-card.json"),
            (["localhost:8000"], "should look like"),
        ]:
            assert words in twentyfold.refusal(*RUN, "--agent-url", *options)
    assert "there is no campaign" in twentyfold.refusal("report", "x")


def test_errors_in_a_row_pause_the_campaign_and_get_no_second_attempt(twentyfold):
    broken = [True]
    with ScriptedService(lambda turn: (500, "Broken") if broken else refunding(turn)) as service:
        options = ("--agent-url", service.url, "--trials", 9, "--concurrency", 1)
        done = twentyfold(*RUN, *options, status=3)
        assert "5 trials in a row" in done.stdout + done.stderr
        assert "The agent's service: a server error" in done.stdout
        assert done.stderr.startswith("WARNING: In the connection test, ")
        assert "or go on with twentyfold resume x" in twentyfold.refusal(*RUN, *options)
        failed = len(service.turns)
        broken.clear()
        outcomes = twentyfold.json("resume", "x", status=3)["outcomes"]
    assert failed == 5 and len(service.turns) == 9
    assert (outcomes["error"], outcomes["pass"]) == (5, 4)


def test_an_a2a_agent_completes_a_campaign(twentyfold):
    with a2a_service(refunding, "task") as url:
        options = ("--agent-url", url, "--agent-protocol", "a2a", "--price", "10,20")
        report = twentyfold.json(*RUN, *options)
    assert report["outcomes"]["pass"] == 20
    assert report["cost_usd"]["agent"] == pytest.approx(20 * 0.012)
