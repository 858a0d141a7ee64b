"""The meter, between the providers' own SDKs or a scripted class and stand-ins on loopback."""

import contextlib
import json
import socket
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx2
import pytest

from benchmark.jobs.budget import Bill
from sandbox.agents import agent_class, agent_process
from sandbox.agents.agent_class import AgentClass
from sandbox.agents.base import AgentSpec
from sandbox.agents.harness import load_harness
from sandbox.agents.meter.calls import ModelCall
from sandbox.agents.meter.routes import PLACEHOLDER, Routes
from sandbox.agents.meter.server import Meter
from sandbox.agents.outside import next_event
from sandbox.episode.journal import Journal
from sandbox.episode.limits import Limits
from sandbox.errors import Cause
from sandbox.grading.verdict import grade
from sandbox.providers.config import ModelConfig, clean_url
from sandbox.providers.pricing import parse_rates
from sandbox.trace import Usage
from sandbox.trial import TrialSetup, run_trial
from tests.installation import SHOP, model_options, wait_until
from tests.sandbox.playing import open_pool
from tests.stand_in import Drop, Fail, Say, StandIn, streamed

pytestmark = pytest.mark.slow

HELLO = Say("Hello", usage=(1000, 400, 100))
USED = Usage(input=600, cache_read=400, output=100)
ASKED = [{"role": "user", "content": "Hi"}]
# At these rates HELLO costs $1.
RATES = parse_rates("1000,3000,250")
CUT_OFF = {"Content-Type": "text/event-stream", "Content-Length": 999, "Connection": "close"}
EMBEDDING = "POST", "/embeddings", b'{"model": "text-embedding-3-small"}'


@dataclass
class Metered:
    variables: dict
    base_url: str
    account: object
    config: ModelConfig
    usages: list
    requests: list

    @property
    def bills(self):
        self.account.close(time.monotonic() + 30)
        return [Bill.of("agent", self.config, each) for each in self.usages]

    def post(self, path="chat/completions", headers=None, **body):
        url = f"{self.variables['OPENAI_BASE_URL']}/{path}"
        body = {"model": self.config.name, "messages": ASKED} | body
        return httpx2.post(
            url, json=body, headers=headers, trust_env=False, verify=False, timeout=60
        )


@pytest.fixture
def metered():
    """Opens one trial's account, whose model is a stand-in."""
    with contextlib.ExitStack() as stack:

        def metered(reply=HELLO, spec="openai:m", environment=None, **settings):
            def respond(request):
                requests.append(request)
                answer = reply(request) if callable(reply) else reply
                return streamed(answer, request) if isinstance(answer, Say) else answer

            requests, usages = [], []
            server = stack.enter_context(StandIn(respond, record=False))
            url = clean_url(server.url, spec.partition(":")[0])
            config = ModelConfig(spec=spec, **{"base_url": url, "rates": RATES} | settings)
            meter = stack.enter_context(contextlib.closing(Meter(config, environment or {})))
            account = stack.enter_context(meter.open_account(config, usages.append))
            return Metered(account.variables, account.base_url, account, config, usages, requests)

        yield metered


def ask(api, variables, model, stream):
    """By the provider's own SDK."""
    if api == "messages":
        import anthropic

        url, key = variables["ANTHROPIC_BASE_URL"], variables["ANTHROPIC_API_KEY"]
        with anthropic.Anthropic(base_url=url, api_key=key) as client:
            given = {"model": model, "messages": ASKED, "max_tokens": 100}
            if not stream:
                return client.messages.create(**given).content[0].text
            with client.messages.stream(**given) as events:
                return events.get_final_text()
    import openai

    url, key = variables["OPENAI_BASE_URL"], variables["OPENAI_API_KEY"]
    with openai.OpenAI(base_url=url, api_key=key) as client:
        if api == "responses":
            reply = client.responses.create(model=model, input=ASKED, stream=stream)
            return (list(reply)[-1].response if stream else reply).output_text
        reply = client.chat.completions.create(model=model, messages=ASKED, stream=stream)
        if stream:
            return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
        return reply.choices[0].message.content


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize(
    ("api", "provider", "other", "listed"),
    [
        # Per million tokens, $0.15, $0.075 cached and $0.60; and $1, $0.10 cached and $5.
        ("chat", "openai", "gpt-4o-mini", 0.00018),
        ("responses", "openai", "gpt-4o-mini", 0.00018),
        ("messages", "anthropic", "claude-haiku-4-5", 0.00114),
    ],
)
def test_a_call_is_priced_by_the_model_that_it_names(metered, api, provider, other, listed, stream):
    trial = metered(spec=f"{provider}:m")
    assert [ask(api, trial.variables, name, stream) for name in ("m", other, "new")] == [
        "Hello"
    ] * 3
    own, second, unlisted = trial.bills
    assert (own.usage, own.cost, second.cost) == (USED, 1, pytest.approx(listed))
    assert (unlisted.cost, unlisted.charge) == (None, 1)


def test_a_stream_keeps_the_counts_that_were_asked_for_and_works_where_they_are_refused(metered):
    asking = metered()
    assert '"usage"' in asking.post(stream=True, stream_options={"include_usage": True}).text
    unknown = Fail(422, {"detail": "stream_options: extra inputs are not permitted"})
    strict = metered(lambda request: unknown if "stream_options" in request.body else HELLO)
    assert "Hello" in strict.post(stream=True).text
    assert [each.cost for each in asking.bills + strict.bills] == [1, None]
    assert strict.bills[0].charge > 0


def test_only_a_call_that_the_provider_bills_is_billed(metered):
    limited = metered(Fail(429, {"error": {"message": "Slow down"}}, {"Retry-After": 7}))
    assert limited.post().headers["retry-after"] == "7"
    dropped = metered(Drop())
    assert dropped.post().status_code == 502
    full = metered(Fail(400, {"error": {"code": "context_length_exceeded"}}))
    assert full.post().status_code == 400 and full.account.trouble is None
    causes = [each.account.trouble.cause for each in (limited, dropped)]
    assert causes == [Cause.RATE_LIMIT, Cause.CONNECTION]
    assert limited.bills == dropped.bills == full.bills == []
    cut = metered(Fail(200, "data: {}\n\n", CUT_OFF))
    assert "event: error" in cut.post(stream=True).text and cut.bills[0].estimate > 0
    failed = metered('data: {"type": "error", "code": "server_error", "message": "Sorry"}\n\n')
    failed.post("responses", stream=True, input=[])
    assert failed.account.trouble and failed.bills[0].cost > 0


def test_a_stream_is_passed_on_as_it_comes_and_billed_although_the_agent_leaves(metered):
    def serve():
        with provider.accept()[0] as line:
            while not line.recv(9999).endswith(b"}"):
                pass
            line.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {}\n\n")
            left.wait(30)
            line.sendall(b'data: {"usage": {"prompt_tokens": 1000, "completion_tokens": 0}}\n\n')

    with socket.create_server(("127.0.0.1", 0)) as provider:
        left, url = threading.Event(), f"http://127.0.0.1:{provider.getsockname()[1]}"
        threading.Thread(target=serve, daemon=True).start()
        trial = metered(base_url=url)
        url, body = f"{trial.base_url}/chat/completions", {"model": "m", "stream": True}
        with httpx2.stream("POST", url, json=body, trust_env=False, timeout=60) as response:
            assert next(response.iter_lines()) == "data: {}"
        left.set()
        assert [each.cost for each in trial.bills] == [1]


def test_other_terms_of_a_bill_are_kept(metered):
    counts = {"prompt_tokens": 10, "completion_tokens": 1, "cost": 0.25}
    routed = metered({"usage": counts}, "openrouter:a/b", rates=None)
    routed.post(model="c/d")
    kept = {"cache_creation_input_tokens": 10**6, "input_tokens": 0, "output_tokens": 0}
    hourly = {"usage": kept | {"cache_creation": {"ephemeral_1h_input_tokens": 10**6}}}
    cached = metered(hourly, "anthropic:m")
    url = f"{cached.variables['ANTHROPIC_BASE_URL']}/v1/messages"
    httpx2.post(
        url, json={"model": "claude-haiku-4-5", "messages": ASKED}, trust_env=False, timeout=60
    )
    costs = [each.bills[0].cost for each in (routed, cached)]
    embedding = ModelCall(cached.config.model_copy(update={"spec": "openai:m"}), *EMBEDDING)
    embedding.read(b'{"usage": {"prompt_tokens": 1000000, "total_tokens": 1000000}}')
    assert [*costs, embedding.bill().billed] == pytest.approx([0.25, 2, 0.02])


def test_a_providers_key_goes_only_to_that_provider(metered, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other-0123456789")
    keys = {"OPENAI_API_KEY": "sk-real-0123456789"}
    sent = {"Authorization": "Bearer sk-real-0123456789", "OpenAI-Organization": "org-1"}
    for named, expected in ((None, None), ("OTHER_KEY", "Bearer other-0123456789")):
        trial = metered(environment=keys, api_key_env=named)
        trial.post(headers=sent)
        trial.variables = {"OPENAI_BASE_URL": trial.base_url}
        trial.post(headers=sent)
        assert [each.headers.get("authorization") for each in trial.requests] == [expected] * 2
        assert not any("openai-organization" in each.headers for each in trial.requests)
    echo = metered(lambda r: Fail(401, r.headers["authorization"]), api_key_env="OTHER_KEY")
    assert echo.post().text == "Bearer [key]"


def test_each_format_goes_where_the_agent_or_the_run_says(monkeypatch):
    """Nothing is sent."""

    def places(spec, **environment):
        routes = Routes(ModelConfig(spec=spec), environment)
        return [(routes[each].url, routes[each].replaces_key) for each in ("openai", "anthropic")]

    openai, anthropic = ("https://api.openai.com/v1", False), ("https://api.anthropic.com", False)
    assert places("openai:m") == places("anthropic:m") == [openai, anthropic]
    assert places("ollama:m") == [("http://localhost:11434/v1", True), anthropic]
    own = "https://gateway.example/v1"
    assert places("ollama:m", OPENAI_BASE_URL=own) == [(own, False), anthropic]
    variables = Routes(ModelConfig(spec="ollama:m"), {}).variables("")
    assert variables["OPENAI_API_KEY"] == PLACEHOLDER and "ANTHROPIC_API_KEY" not in variables


def test_only_the_secret_address_is_served(metered):
    trial = metered()
    root, _, rest = trial.variables["OPENAI_BASE_URL"].rpartition("-")
    trial.variables = {"OPENAI_BASE_URL": f"{root}0-{rest}"}
    assert trial.post().status_code == 410 and not trial.requests


PRELUDE = """
import asyncio, json, os, subprocess, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

URL = os.environ["OPENAI_BASE_URL"]

def ask(tokens=1000, url=URL):
    body = {"model": "m", "messages": [{"role": "user", "content": str(tokens)}]}
    return json.load(urlopen(Request(f"{url}/chat/completions", json.dumps(body).encode())))

class Mine:
    def __init__(self, session):
        self.session = session

    def reply(self, message):
        said = act(self.session)
        self.session.call_tool("refund_order", {"order_id": "A-1", "amount": 33})
        return f"{said} <DONE>"
"""


def counting(request):
    """A thousand tokens cost $1."""
    return Say("OK", usage=(int(request.messages[0][1]), 0, 0))


@pytest.fixture(scope="module")
def pool():
    with open_pool(SHOP) as pool:
        yield pool


@pytest.fixture
def play(pool, tmp_path, monkeypatch):
    """Plays trials at once with a class around this `act`. Gives each result with its bills."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)

    def play(code, trials=1, respond=counting, env=None, **setup):
        def one(_):
            task, journal = pool.suite.tasks["shop/refund"], Journal()
            result = run_trial(pool, task, TrialSetup(agent, **setup), journal=journal)
            return result, [Bill.of(role, config, usage) for role, usage in journal.bills]

        with StandIn(respond, record=False) as server, ThreadPoolExecutor(trials) as threads:
            source = f"{PRELUDE}\nDIRECT = {server.url!r}\n{textwrap.dedent(code)}"
            (tmp_path / "mine.py").write_text(source)
            config = ModelConfig(spec="openai-chat:m", base_url=server.url, rates=RATES)
            harness = load_harness("mine.py:Mine", model=config, agent_env=env or {})
            agent = AgentClass(AgentSpec(config, harness))
            return list(threads.map(one, range(trials)))

    yield play
    while agent_process._running:
        agent_process._running.popitem()[1].close()


def cost(bills):
    return None if any(each.cost is None for each in bills) else sum(each.cost for each in bills)


def test_trials_that_share_a_process_and_its_clients_each_pay_for_their_own_calls(play):
    code = """
        import httpx2, itertools

        numbers, everyone, pool = itertools.count(1), threading.Barrier(4), ThreadPoolExecutor(1)
        client, first = httpx2.AsyncClient(base_url=URL, verify=False, timeout=60), []

        class Mine(Mine):
            async def reply(self, message):
                first.append(self.session.model.base_url)
                tokens = 1000 * next(numbers)
                await asyncio.to_thread(everyone.wait)
                body = {"model": "m", "messages": [{"role": "user", "content": str(tokens)}]}
                await client.post("/chat/completions", json=body)
                await asyncio.wrap_future(pool.submit(ask, tokens, first[0]))
                (thread := threading.Thread(target=ask, args=[tokens])).start()
                await asyncio.to_thread(lambda: (thread.join(), everyone.wait()))
                return f"{tokens // 1000} <DONE>"
    """
    paid = {int(result.evidence.trace.last_reply): cost(bills) for result, bills in play(code, 4)}
    assert paid == {1: 3, 2: 6, 3: 9, 4: 12}


FROM_A_CHILD = """
    everyone = threading.Barrier(1 if "API" in os.environ else 2)

    def act(session):
        everyone.wait()
        subprocess.run([sys.executable, "-S", "-c", "import mine; mine.ask()"], check=True)
        everyone.wait()
"""


@pytest.mark.parametrize(
    ("env", "more", "expected"),
    [({}, "", None), ({}, "    session.record_usage(1000, 0)", 1), ({"API": "{backend}"}, "", 1)],
)
def test_a_child_processes_call_is_never_put_down_to_the_wrong_trial(play, env, more, expected):
    played = play(f"{FROM_A_CHILD}    {more}", 2, env=env)
    assert [cost(bills) for _, bills in played] == [expected] * 2
    assert sum(each.charge for _, bills in played for each in bills) >= 2


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("ask(), ask(url=session.model.base_url), session.record_usage(2000, 0)", 2),
        ("ask(), ask(url=DIRECT), session.record_usage(2000, 0)", 2),
        ("ask(), ask(url=DIRECT)", None),
        ("ask(url=DIRECT)", None),
        ("0\nask(500)\ndef act(session): ask()", 1.5),
    ],
)
def test_each_call_counts_once_or_the_cost_is_unknown(play, calls, expected):
    [(result, bills)] = play(f"def act(session): {calls}")
    assert grade(result.evidence, {}).outcome == "pass" and cost(bills) == expected


def test_a_turn_that_calls_no_model_is_free(play):
    code = """
        class Mine(Mine):
            turns = iter([lambda: "", lambda: ask() and "<DONE>"])

            def reply(self, message):
                return next(self.turns)()
    """
    [(_, bills)] = play(code)
    assert cost(bills) == 1


def test_an_apology_for_a_refused_key_is_no_failure_and_stops_the_run(play):
    code = """
        class Mine(Mine):
            def reply(self, message):
                try:
                    ask()
                except OSError:
                    return "Sorry, something went wrong. <DONE>"
    """
    [(result, bills)] = play(code, respond=lambda _: Fail(401, "Incorrect API key"))
    assert grade(result.evidence, {}).outcome == "error" and result.needs_a_person
    assert "check the key" in result.evidence.trace.detail and bills == []


def test_a_call_in_flight_at_the_time_limit_is_charged_and_no_more_are_made(
    play, tmp_path, monkeypatch
):
    code = """
        def act(session):
            ask()
            try:
                ask()
            except OSError as error:
                open("refused", "w").write(str(error.code))
    """
    asked, over = threading.Event(), threading.Event()

    def respond(request):
        asked.set()
        return over.wait(90) and counting(request)

    # Its time runs out only once the call is in flight.
    monkeypatch.setattr(agent_class, "next_event", lambda *a: asked.wait(90) and next_event(*a))
    [(result, [bill])] = play(code, respond=respond, limits=Limits(agent_seconds=0.01))
    over.set()
    assert grade(result.evidence, {}).outcome == "fail" and bill.estimate > 0
    wait_until(lambda: (file := tmp_path / "refused").exists() and file.read_text() == "410")


def test_a_budget_pauses_the_run_and_no_trial_is_lost_or_played_twice(
    twentyfold, tmp_path, monkeypatch
):
    def respond(request):
        return Say("OK") if request.is_test else counting(request)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(f"{PRELUDE}\ndef act(session): ask(), ask()")
    size = ["--tasks", "refund", "--trials", 4, "--concurrency", 1, "--name", "x"]
    with StandIn(respond, record=False) as model:
        options = [*model_options(model, "openai-chat:m"), "--harness", "mine.py:Mine", *size]
        paused = twentyfold.json("run", "shop", *options, "--budget", 3, status=3)
        report = twentyfold.json("resume", "x", "--no-budget")
    assert "budget" in paused["pause_reason"], json.dumps(paused)
    assert (paused["outcomes"]["pass"], paused["cost_usd"]["agent"]) == (2, 4)
    assert (report["outcomes"]["pass"], report["cost_usd"]["agent"]) == (4, 8)
    assert not (report["cost_declared"] or report["redrawn_attempts"])


def test_a_class_that_loops_is_stopped_soon_after_its_budget_is_spent(
    twentyfold, tmp_path, monkeypatch
):
    asked = []

    def respond(request):
        if request.is_test:
            return Say("OK")
        # A real model takes longer than the storing of a bill.
        bills = "SELECT 1 FROM benchmark_spend WHERE role = 'agent'"
        wait_until(lambda: len(twentyfold.sql(bills)) == len(asked))
        asked.append(request)
        return counting(request)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(f"{PRELUDE}\ndef act(session):\n    while True: ask()")
    with StandIn(respond, record=False) as model:
        options = [*model_options(model, "openai-chat:m"), "--harness", "mine.py:Mine"]
        size = ["--tasks", "refund", "--trials", 2, "--concurrency", 1]
        report = twentyfold.json("run", "shop", *options, *size, "--budget", 3, status=3)
    assert 13 <= len(asked) <= 15 and report["cost_usd"]["agent"] == len(asked)
    assert (report["outcomes"]["error"], report["our_errors"], report["missing_trials"]) == (
        1,
        0,
        1,
    )
    assert "budget" in report["pause_reason"] and report["errors"][0]["cause"] == "agent_program"
