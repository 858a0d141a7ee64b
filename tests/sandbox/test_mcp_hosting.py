"""The official SDK's server in a suite, and its client at a trial's address. Agents are scripts."""

import asyncio
import json

import pytest
from mcp import Client
from mcp.types import ToolListChangedNotification

from sandbox.agents.base import ServiceAccess
from sandbox.agents.harness import Harness
from sandbox.agents.service.driver import AgentService
from sandbox.episode.episode import Episode
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Answered, Journal, Opened, Said, decode, encode
from sandbox.episode.replay import RecordedTrial, replay
from sandbox.episode.rules import EpisodeRules
from sandbox.grading.verdict import grade
from sandbox.isolation.content import data_beyond_text
from sandbox.providers.config import service_config
from sandbox.trace import Call, Step
from sandbox.trial import TrialSetup, run_trial
from tests.sandbox.playing import FINISH, call, copy_of, open_pool, play, replace
from tests.services import ScriptedService, post

TASK = "desk/close"
ORDER = {"id": "A-1", "state": "open", "note": None}
LOOK, CLOSE = call("look", order="A-1"), call("close", order="A-1")


@pytest.fixture(scope="module", params=["all", "stateless"])
def any_desk(request, tmp_path_factory):
    folder = copy_of("hosted", tmp_path_factory.mktemp("hosted"))
    replace(folder / "desk/domain.yaml", "REVISIONS: all", f"REVISIONS: {request.param}")
    with open_pool(folder) as pool:
        yield pool


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with open_pool(copy_of("hosted", tmp_path_factory.mktemp("hosted"))) as pool:
        yield pool


def offered(request):
    return [tool["function"]["name"] for tool in request.body["tools"]]


def test_a_model_gets_what_a_usual_host_gives_it(any_desk):
    calls = [LOOK, call("states"), call("redraw"), CLOSE, call("login"), CLOSE, FINISH]
    trial = play(any_desk, TASK, calls, setup={"harness": Harness(monitors="on")})
    assert trial.outcome == "pass", trial.reason
    looked, states, redrawn, early, _, closed = trial.results
    assert looked.text == f"Found 1 order.\n{json.dumps(ORDER)}" and states.text == "open\nclosed"
    assert redrawn.failed and early.failed and closed.text == "Closed."
    assert all(step.role != "harness" for step in trial.trace.steps)
    first, *_, last = trial.agent.requests
    assert "Log in before you change an order." in first.body["messages"][0]["content"]
    assert offered(first) == ["look", "states", "login"]
    assert offered(last) == ["look", "states", "close"]
    recorded = RecordedTrial(trial.evidence, "pass", 1)
    assert replay(any_desk, any_desk.suite.tasks[TASK], recorded).mismatch is None


def test_a_trial_goes_on_from_its_journal_with_the_tools_that_it_had(any_desk):
    journal = Journal()
    with Episode(any_desk.suite.tasks[TASK], EpisodeRules(), None, journal).open(any_desk) as first:
        first.call(Call(id="1", name="login", arguments="{}"))
    stored = Journal(decode(encode(entry)) for entry in journal.entries)
    trial = play(
        any_desk,
        TASK,
        lambda r: FINISH if "Closed." in str(r.body) else CLOSE,
        run={"journal": stored},
    )
    assert trial.outcome == "pass" and "close" in offered(trial.agent.requests[0])


def test_a_journal_goes_on_that_has_bare_summaries_and_a_fixed_list_of_tools(desk):
    entries = [Opened(seed="s", at=0)]
    for name, arguments, text in [
        ("look", '{"order": "A-1"}', "Found 1 order."),
        ("redraw", "{}", "Redrawn."),
        ("login", "{}", "Welcome."),
        ("close", '{"order": "A-1"}', "Error: there is no tool named 'close'."),
    ]:
        made = Call(name=name, arguments=arguments)
        result = Step(role="tool", answers=made, text=text, failed=name == "close")
        entries += [Said(step=Step(role="agent", calls=(made,))), Answered(step=result, at=0)]
    with Episode(desk.suite.tasks[TASK], EpisodeRules(), None, Journal(entries)).open(desk) as on:
        assert '"open"' in on.call(entries[1].step.calls[0])[0].text


def test_a_harness_narrows_later_tools_too(desk):
    setup = {"harness": Harness(tools=("lo*",))}
    trial = play(desk, TASK, [call("login"), CLOSE, FINISH], setup=setup)
    assert trial.results[1].failed and offered(trial.agent.requests[-1]) == ["look"]


@pytest.mark.parametrize(
    ("texts", "data", "added"),
    [
        (['{\n "a": 1.0\n}'], {"a": 1}, ""),
        (["Here it is.", '{"a": 1}'], {"a": 1}, ""),
        (["33"], {"result": "33"}, ""),
        (['{"a": 1}', '{"a": 2}'], {"result": [{"a": 1}, {"a": 2}]}, ""),
        (["one"], {"result": ["one"]}, ""),
        (["Found 1 order."], {"id": 1}, '{"id": 1}'),
        (['{"count": 2}'], [7, 8], "[7, 8]"),
    ],
)
def test_structured_content_is_added_only_where_the_text_lacks_it(texts, data, added):
    content = [{"type": "text", "text": text} for text in texts]
    assert data_beyond_text({"content": content, "structuredContent": data}) == added


def served(pool, work, task=TASK, **setup):
    """What `work` returns, given the address of a trial, and that trial's verdict."""
    found = []

    def respond(turn):
        found.append(asyncio.run(asyncio.wait_for(work(turn["mcp_url"]), 30)))
        return {"reply": "Done.", "done": True}

    with ScriptedService(respond) as service:
        agent = AgentService(service_config(service.url, "http", ""), ServiceAccess())
        result = run_trial(pool, pool.suite.tasks[task], TrialSetup(agent, **setup))
    return found[0], grade(result.evidence, {})


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_client_of_either_era_gets_hints_schemas_data_and_word_of_new_tools(desk, mode):
    async def work(url):
        told = asyncio.Event()

        async def hear(message):
            if isinstance(message, ToolListChangedNotification):
                told.set()

        async with Client(url, mode=mode, message_handler=hear) as client:
            before = {tool.name: tool for tool in (await client.list_tools()).tools}
            looked = await client.call_tool("look", {"order": "A-1"})
            states = await client.call_tool("states", {})
            if mode == "legacy":
                await client.call_tool("login", {})
                await told.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    await client.call_tool("login", {})
                    await anext(changes)
            after = [tool.name for tool in (await client.list_tools()).tools]
            await client.call_tool("close", {"order": "A-1"})
            return before, looked, states, after

    (before, looked, states, after), verdict = served(desk, work)
    assert verdict.outcome == "pass" and after == ["look", "states", "close"]
    look = before["look"]
    assert (look.annotations.read_only_hint, look.annotations.open_world_hint) == (True, False)
    assert look.title == "Look" and before["login"].annotations is None
    assert look.input_schema["properties"]["note"]["default"] is None
    assert look.output_schema["required"] == ["id", "state"] and looked.structured_content == ORDER
    assert states.structured_content == {"result": ["open", "closed"]}


def test_a_fault_reaches_a_client_that_reads_only_structured_content(desk):
    async def work(url):
        async with Client(url) as client:
            listed = (await client.list_tools()).tools
            return listed[0], await client.call_tool("look", {"order": "A-1"})

    (look, looked), _ = served(desk, work, faults=Faults(rate=1, kinds=("corrupt",)))
    assert look.output_schema is None and looked.structured_content is None


def test_a_bare_post_with_no_handshake_or_headers_gets_json(shop):
    async def work(url):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        return post(url, content=body, headers={"Accept": ""}).json()["result"]["tools"]

    listed, _ = served(shop, work, "shop/refund")
    with shop.open(shop.suite.tasks["shop/refund"]) as sandbox:
        assert [each["inputSchema"] for each in listed] == [t.parameters for t in sandbox.tools]
