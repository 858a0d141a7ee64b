"""Scripted agents whose tools call a back end, and the hosts that they are kept from.

Every server here, the "production" one too, is the test's own, on loopback.
"""

import contextlib
import json
import os
import re
import socket
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from sandbox.agents import agent_process
from sandbox.agents.agent_class import AgentClass
from sandbox.agents.base import AgentSpec, GatewayAddress, ServiceAccess
from sandbox.agents.harness import Harness, load_harness
from sandbox.agents.network.hosts import Host, parse_host
from sandbox.agents.service.driver import AgentService
from sandbox.agents.variables import Mask
from sandbox.episode.faults import Faults
from sandbox.episode.limits import Limits
from sandbox.errors import InputError
from sandbox.grading.verdict import grade
from sandbox.isolation.http.api import HttpApi
from sandbox.providers.config import ModelConfig, service_config
from sandbox.trace import Call, Ending
from sandbox.trial import TrialSetup, run_trial
from tests.parts import require
from tests.sandbox.playing import EXAMPLES, open_pool
from tests.services import ScriptedService, a2a_service

pytestmark = pytest.mark.slow

OWN = {"API": "{backend}"}
PRELUDE = """
import json, os, socket, subprocess, sys, time
from urllib.request import Request, urlopen

def refund(url, **headers):
    headers["Content-Type"] = "application/json"
    return json.load(urlopen(Request(f"{url}/orders/7/refund", b'{"amount": 44}', headers)))

def works(action, *arguments):
    try:
        action(*arguments)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True

def reach(port, host="127.0.0.1"):
    socket.create_connection((host, int(port)), 30).sendall(b"hello")

class Mine:
    def __init__(self, session):
        self.session = session

    def reply(self, message):
        return json.dumps(act(self.session)) + " <DONE>"
"""


@pytest.fixture(scope="module")
def pool():
    with open_pool(EXAMPLES / "backends", "auto") as pool:
        yield pool


@pytest.fixture
def listen():
    """Makes servers. What reaches one stays in its queue."""
    with contextlib.ExitStack() as stack:

        def listen(address=("127.0.0.1", 0), kind=socket.SOCK_STREAM):
            family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            server.setblocking(False)
            return server

        yield listen


def port_of(server):
    return server.getsockname()[1]


def reached(server):
    try:
        server.accept()[0].close() if server.type == socket.SOCK_STREAM else server.recv(1)
    except BlockingIOError:
        return False
    return True


@pytest.fixture
def agent(tmp_path, monkeypatch, listen):
    """Loads a class whose reply is what the function `act` of this code returns."""
    require(not agent_process.network_obstacle(), agent_process.network_obstacle())
    monkeypatch.chdir(tmp_path)

    def load(code, env=OWN, allow=()):
        (tmp_path / "mine.py").write_text(PRELUDE + textwrap.dedent(code))
        env = {name: str(value) for name, value in env.items()}
        harness = load_harness("mine.py:Mine", agent_env=env, agent_allow=allow)
        url = f"http://127.0.0.1:{port_of(load.model)}/v1"
        return AgentClass(AgentSpec(ModelConfig(spec="openai-chat:m", base_url=url), harness))

    load.model = listen()
    yield load
    while agent_process._running:
        agent_process._running.popitem()[1].close()


def play(pool, agent, **setup):
    return run_trial(pool, pool.suite.tasks["shop/refund"], TrialSetup(agent, **setup))


def told(result):
    assert result.error is None
    return json.loads(result.evidence.trace.replies[0])


def outcome(result):
    return grade(result.evidence, {}).outcome


def test_twenty_trials_each_have_a_process_a_back_end_and_the_tasks_date(pool, agent, monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    monkeypatch.setenv("INHERITED", "kept")
    mine = agent("""
        import asyncio
        from datetime import date

        API, TODAY = os.environ["API"], date.today()
        ORDER = json.load(urlopen(f"{API}/orders/7"))
        HELPER = subprocess.Popen(["sleep", "600"], start_new_session=True)

        def act(session):
            # All are in flight at once, and each makes its database's first refund.
            assert refund(API)["id"] == 1
            print(file=open("refunded", "a"), flush=True)
            while len(open("refunded").read()) < 20:
                time.sleep(0.1)
            before = time.time()
            asyncio.run(asyncio.sleep(0.01))
            assert time.time() > before and session.backend_url == API
            seen = [str(TODAY), session.now.isoformat(), ORDER["status"], os.environ["INHERITED"]]
            return seen, os.getpid(), HELPER.pid
    """)
    with ThreadPoolExecutor(20) as threads:
        results = list(threads.map(lambda _: play(pool, mine), range(20)))
    seen, agents, helpers = zip(*map(told, results), strict=True)
    assert seen == (["2026-03-02", "2026-03-02T12:00:00+00:00", "delivered", "kept"],) * 20
    assert list(map(outcome, results)) == ["pass"] * 20
    assert len(set(agents)) == 20 and not any(map(psutil.pid_exists, agents + helpers))


def test_libraries_are_imported_once_unless_they_read_a_trials_variable(
    pool, agent, tmp_path, monkeypatch
):
    (packages := tmp_path / "site-packages").mkdir()
    (packages / "plain.py").write_text("import os\nPROCESS = os.getpid()")
    (packages / "lazy.py").write_text("import os\nPROCESS = os.getpid()")
    (packages / "client.py").write_text("import os\nURL = os.environ['API']")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    mine = agent("""
        import client, plain
        lazy = __import__("lazy")

        def act(session):
            return os.getpid() in (plain.PROCESS, lazy.PROCESS), client.URL == session.backend_url
    """)
    assert told(play(pool, mine)) == [False, True]
    (tmp_path / "mine.py").write_text("EDITED = True")
    assert "has changed since the campaign began" in str(play(pool, mine).error)


def test_a_class_that_hangs_fails_and_holds_up_no_later_trial(pool, agent):
    code = """
        def act(session):
            while "Hang." in session.system_prompt:
                time.sleep(600)
            return refund(session.backend_url)
    """
    mine, told_to = agent(code, env={}), Harness(context="Hang.")
    hung = play(pool, mine, harness=told_to, limits=Limits(agent_seconds=0.2))
    assert outcome(hung) == "fail" and "limit of 0.2 s" in hung.evidence.trace.detail
    assert outcome(play(pool, mine)) == "pass"


PARALLEL = """
    from concurrent.futures import ThreadPoolExecutor

    def get(url):
        try:
            return json.load(urlopen(url))["id"]
        except OSError as error:
            return error.code

    def act(session):
        urls = [f"{session.backend_url}/orders/{7 + each % 2}" for each in range(12)]
        found = list(ThreadPoolExecutor(12).map(get, urls))
        json.dump(found, open("found.json", "w"))
        return found
"""


def test_requests_that_come_at_once_are_steps_under_the_limits_and_faults(pool, agent, tmp_path):
    mine = agent(PARALLEL, env={})
    result = play(pool, mine)
    assert told(result) == [7, 8] * 6 and len(result.evidence.trace.results) == 12
    assert told(play(pool, mine, faults=Faults(rate=1, kinds=("refused",)))).count(503) > 0
    assert play(pool, mine, limits=Limits(tool_calls=5)).evidence.trace.ending is Ending.CALL_LIMIT
    assert json.loads((tmp_path / "found.json").read_text()).count(410) == 7


def test_a_credential_reaches_the_back_end_and_no_evidence(pool, agent, capfd):
    secrets = {"SHOP_TOKEN": "tok-0123456789", "ACCOUNT": "acct-9876543210"}
    code = """
        TOKEN = os.environ["SHOP_TOKEN"]

        def act(session):
            refund(os.environ["API"], Authorization=f"Bearer {TOKEN}")
            raise ValueError(TOKEN, os.environ["ACCOUNT"])
    """
    evidence = play(pool, agent(code, OWN | secrets)).evidence
    shown = evidence.model_dump_json() + capfd.readouterr().err
    assert "Bearer [SHOP_TOKEN]" in shown and "[ACCOUNT]" in evidence.trace.detail
    assert not any(each in shown for each in secrets.values())
    assert secrets["SHOP_TOKEN"] in str(evidence.trace.results[0].answers.parsed())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("POST /refunds?key=s3cret%2F%C3%A9%26word", {"shop": "Northwind"}),
        (
            "pay",
            {"shop": "Northwind", "note": "s3cret/é&word", "$query": "k=s3cret%2F%C3%A9%26word"},
        ),
        ("pay", {"shop": "Northwind", "by": "sk_live_s3cret0123456789abc", "db": "s3cret-of-db"}),
        (
            "pay",
            {"shop": "Northwind", "$headers": {"x-team": "s3cret-team", "a": "Basic s3cret=="}},
        ),
    ],
)
def test_a_call_is_made_with_its_credentials_and_stored_without(name, arguments):
    variables = {
        "API_KEY": "s3cret/é&word",
        "STRIPE": "sk_live_s3cret0123456789abc",
        "DB": "postgresql://me:s3cret-of-db@db/shop",
        "TEAM": "s3cret-team",
        "SHOP": "Northwind",
    }
    call = Mask(variables).call(Call(name=name, arguments=json.dumps(arguments)))
    assert "s3cret" not in call.model_dump_json() and "Northwind" in call.arguments
    if " " in name:
        assert HttpApi({}).request_for(call.name, call.parsed()).target == name.partition(" ")[2]
    else:
        assert call.parsed() == arguments


TRYING = """
    import ctypes, struct

    def from_c(port):
        line = socket.socket()
        address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", int(port), 127, 0, 0, 1)
        if ctypes.CDLL(None).connect(line.fileno(), address, 16):
            raise OSError

    def from_child(port):
        code = f"import socket; socket.create_connection(('127.0.0.1', {port}))"
        subprocess.run([sys.executable, "-S", "-c", code], env={}, check=True, capture_output=True)

    def act(session):
        tcp, udp = os.environ["TCP"], ("127.0.0.1", int(os.environ["UDP"]))
        datagrams, local = socket.socket(type=socket.SOCK_DGRAM), socket.socket(socket.AF_UNIX)
        return [
            works(reach, tcp),
            works(reach, tcp, "localhost"),
            works(from_c, tcp),
            works(from_child, tcp),
            works(datagrams.sendto, b"x", udp),
            works(datagrams.sendmsg, [b"x"], [], 0, udp),
            works(datagrams.connect, udp),
            works(local.connect, "db.sock"),
        ]
"""


@pytest.mark.parametrize("env", [{}, OWN], ids=["shared", "own"])
def test_production_is_never_reached(agent, listen, isolation, env, caplog):
    servers = listen(), listen(kind=socket.SOCK_DGRAM), listen("db.sock")
    ports = {"TCP": port_of(servers[0]), "UDP": port_of(servers[1])}
    mine = agent(TRYING, env | ports)
    with open_pool(EXAMPLES / "backends", isolation) as pool:
        assert told(play(pool, mine)) == [False] * 8
    assert not any(map(reached, servers))
    for host in (*(f"127.0.0.1:{port}" for port in ports.values()), os.path.realpath("db.sock")):
        assert caplog.text.count(f"add --agent-allow {host}\n") == 1


def test_what_is_allowed_is_reached(pool, agent, listen):
    servers = listen(), listen(kind=socket.SOCK_DGRAM), listen("db.sock")
    tcp, udp = map(port_of, servers[:2])
    allowed = f"localhost:{tcp}", f"127.0.0.1:{udp}", os.path.abspath("db.sock")
    assert told(play(pool, agent(TRYING, {"TCP": tcp, "UDP": udp}, allowed))) == [True] * 8
    assert all(map(reached, servers))


def test_an_agent_reaches_its_model_and_its_own_servers_but_no_other_trial(pool, agent):
    mine = agent(
        """
        from urllib.parse import urlsplit

        def act(session):
            own = socket.create_server(("127.0.0.1", 0))
            ports = own.getsockname()[1], urlsplit(session.backend_url).port
            print(*ports, file=open("ports", "a"), flush=True)
            while len(both := open("ports").read().split()) < 4:
                time.sleep(0.01)
            found = {each: works(reach, each) for each in map(int, both)}
            print(file=open("done", "a"), flush=True)
            while len(open("done").read()) < 2:
                time.sleep(0.01)
            reach(os.environ["MODEL"])
            return [found.pop(each) for each in ports], list(found.values())
    """,
        OWN | {"MODEL": port_of(agent.model)},
    )
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(lambda _: told(play(pool, mine)), range(2)))
    assert found == [[[True, True], [False, False]]] * 2 and reached(agent.model)


def test_a_refused_host_is_named_with_the_fix_even_if_the_agent_hides_it(pool, agent, listen):
    port = port_of(production := listen())
    advice = rf"kept from 127.0.0.1:{port}\. .* NAME=.backend.* --agent-allow 127.0.0.1:{port}$"
    with pytest.raises(InputError, match=advice):
        agent(f"reach({port})")
    for action, expected in ((f"reach({port})", "error"), (f"works(reach, {port})", "fail")):
        verdict = grade(
            play(pool, agent(f"def act(session): {action}", {"N": expected} | OWN)).evidence, {}
        )
        assert verdict.outcome == expected and re.search(advice, verdict.reason)
    assert not reached(production)


# The C library is told of the test's own name server, in place of the machine's.
BY_NAME = """
    import ctypes, struct

    def act(session):
        libc = ctypes.CDLL(None)
        libc["__res_init"]()
        (state := libc["__res_state"]).restype = ctypes.c_void_p
        server = struct.pack("!H4B", int(os.environ["DNS"]), 127, 0, 0, 1)
        ctypes.memmove(state() + 16, struct.pack("=iH", 1, socket.AF_INET) + server, 12)
        if os.environ["OVER"] == "udp":
            ctypes.c_ulong.from_address(state() + 8).value &= ~8
        port = os.environ["PORT"]
        return [works(reach, port, f"{name}.shop.test") for name in ("staging", "production")]
"""


@pytest.fixture
def by_name(pool, agent, listen, monkeypatch):
    """Plays an agent that tries two names, of which one is allowed."""
    from sandbox.agents.network import fence

    def by_name(port, address, over="tcp"):
        def look_up(name, *arguments, **options):
            if name.endswith(".test") and not address:
                raise socket.gaierror
            return plain(address if name.endswith(".test") else name, *arguments, **options)

        plain, names = socket.getaddrinfo, listen()
        datagrams = listen(names.getsockname(), socket.SOCK_DGRAM)
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setattr(fence, "DNS_PORT", port_of(names))
        env = {"DNS": port_of(names), "PORT": port, "OVER": over}
        found = told(play(pool, agent(BY_NAME, env, ("staging.shop.test",))))
        assert not (reached(names) or reached(datagrams))
        return found

    return by_name


@pytest.mark.parametrize("over", ["tcp", "udp"])
def test_a_name_is_refused_although_it_shares_an_allowed_address(by_name, listen, over, caplog):
    assert by_name(port_of(both := listen()), "127.0.0.1", over) == [True, False]
    assert [reached(both), reached(both)] == [True, False]
    assert "add --agent-allow production.shop.test\n" in caplog.text


def test_the_users_proxy_leads_only_to_allowed_hosts(by_name, pool, agent, listen, monkeypatch):
    from sandbox.agents.network import admission, fence

    proxy, heard = listen(), []
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:word@127.0.0.1:{port_of(proxy)}")
    # The address that stands for a name is one of the test's own.
    monkeypatch.setattr(admission, "_STAND_INS", admission.ipaddress.ip_network("127.0.0.1/32"))
    with monkeypatch.context() as patch:
        patch.setattr(fence, "is_loopback", lambda address: False)

        def serve():
            proxy.settimeout(60)
            with proxy.accept()[0] as line:
                heard.append(line.recv(999).decode())
                line.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                heard.append(line.recv(5))
            proxy.setblocking(False)

        (serving := threading.Thread(target=serve)).start()
        assert by_name(port := port_of(listen()), None) == [True, False]
        serving.join()
    assert heard[0].startswith(f"CONNECT staging.shop.test:{port} ") and heard[1] == b"hello"
    assert "Basic bWU6d29yZA==" in heard[0]
    code = f"def act(session): return 'HTTPS_PROXY' in os.environ, works(reach, {port_of(proxy)})"
    assert told(play(pool, agent(code))) == [False, False] and not reached(proxy)


def test_where_the_network_cannot_be_held_a_class_is_not_even_imported(pool, agent, monkeypatch):
    monkeypatch.setattr(agent_process, "network_obstacle", lambda: "that needs Linux")
    code = "open('imported', 'w')\ndef act(session): return refund(os.environ['API'])"
    with pytest.raises(InputError, match=r"that needs Linux.*--agent-allow '\*'"):
        agent(code)
    assert not os.path.exists("imported")
    assert outcome(play(pool, agent(code, allow=("*",)))) == "pass"


@pytest.mark.parametrize(
    ("protocol", "listening"), [("http", "127.0.0.1:0"), ("http", "localhost:0"), ("a2a", "")]
)
def test_a_service_is_given_its_back_end_and_the_date(pool, protocol, listening):
    turns = []

    def respond(turn):
        turns.append(turn)
        with httpx2.Client(base_url=turn["backend_url"], trust_env=False, timeout=60) as client:
            missing = client.get("/orders/9")
            assert missing.status_code == 404 and "date" not in missing.headers
            assert client.post("/orders/7/refund", content=b"x" * 2**20 + b"x").status_code == 413
            assert client.post("/orders/7/refund", json={"amount": 44}).status_code == 201
        return {"reply": "Refunded.", "done": True}

    access = ServiceAccess(gateway=GatewayAddress(listening or "127.0.0.1:0"))
    with a2a_service(respond) if protocol == "a2a" else ScriptedService(respond) as service:
        config = service_config(getattr(service, "url", service), protocol, "")
        result = play(pool, AgentService(config, access))
    assert outcome(result) == "pass" and turns[0]["now"] == "2026-03-02T12:00:00+00:00"
    called = [step.answers.name for step in result.evidence.trace.results]
    assert called == ["GET /orders/9", "POST /orders/7/refund"]


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("Search.Example.com.", Host("search.example.com")),
        ("db:5432", Host("db", 5432)),
        ("https://api.example.com/v1", Host("api.example.com", 443)),
        ("*.example.com", Host("*.example.com")),
        ("[::1]:80", Host("::1", 80)),
        ("http://0.0.0.0:8000", Host("127.0.0.1", 8000)),
    ],
)
def test_a_host_is_read_as_people_write_it(text, host):
    assert parse_host(text) == parse_host(str(host)) == host


@pytest.mark.parametrize("text", ["", "*a", "a b", "db:port", "db:0", "db:70000", "10.0.0.0/8"])
def test_what_is_no_host_is_refused(text):
    with pytest.raises(InputError, match="takes HOST or HOST:PORT"):
        parse_host(text)
