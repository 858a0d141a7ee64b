"""The commands, on a suite that lies within the repository of its back end."""

import asyncio
import json
import shutil
import sys

import pytest
from mcp import Client, StdioServerParameters

from sandbox.trace import DONE
from tests.installation import model_options
from tests.sandbox.playing import EXAMPLES, replace
from tests.sandbox.test_http_backends import write
from tests.stand_in import Say, StandIn

LOOK_UP = """
    request: Is order 7 delivered?
    date: 2026-03-02
    reference: {calls: [{tool: GET /orders/7}], reply: It is delivered.}
    rubrics: [Does it say that the order is delivered?]
"""


@pytest.fixture
def repository(twentyfold, tmp_path):
    suite = shutil.copytree(EXAMPLES / "backends", tmp_path / "repository/evals")
    shutil.move(suite / "shop/server.py", suite.parent)
    replace(suite / "shop/domain.yaml", "  env", "  source: ../..\n  env")
    write(suite.parent, {"agent/prompt.md": "Be kind."})
    twentyfold("suite", "add", suite)
    return suite.parent


def run(twentyfold, name):
    options = ["--model", "baseline:reference", "--trials", 1, "--name", name]
    return twentyfold.json("run", "backends", *options)


def test_a_task_is_broken_only_if_the_service_writes_something_else(twentyfold, repository):
    def broken(name):
        gate = twentyfold.json("gate", name, "--baseline", "before", status=1)
        assert not any(gate["tasks"][each] for each in ("missing", "added", "edited"))
        return gate["tasks"]["broken"]

    before = run(twentyfold, "before")
    replace(repository / "server.py", "no such order", "unknown order")
    write(repository, {"agent/prompt.md": "Be brief."})
    assert run(twentyfold, "tidied")["board"] != before["board"]
    assert broken("tidied") == []
    replace(repository / "server.py", "status = 'refunded'", "status = 'lost'")
    assert run(twentyfold, "broken")["pass_at_1"] == 1
    assert broken("broken") == ["shop/refund"]
    # The source was stored whole.
    shutil.rmtree(repository)
    assert run(twentyfold, "stored")["pass_at_1"] == 1


def test_a_check_takes_a_get_for_a_look_up_and_mcp_serves_a_task(twentyfold, repository):
    write(repository, {"evals/shop/tasks/look.yaml": LOOK_UP})
    assert "writes_change_nothing" not in twentyfold("suite", "check", "backends", "--json").stdout
    words = ["-m", "twentyfold", "mcp", "backends", "refund"]
    refund = {"method": "POST", "path": "/orders/7/refund", "body": {"amount": 44}}

    async def play():
        server = StdioServerParameters(command=sys.executable, args=words, env=twentyfold.env)
        async with Client(server) as client:
            await client.call_tool("http_request", refund)
            return await client.call_tool("twentyfold_finish", {"reply": "Refunded."})

    assert asyncio.run(play()).content[0].text.startswith("pass")


def test_branches_find_the_request_that_decided_a_trial(twentyfold, repository):
    slips = iter([8])

    def misreader(request):
        if request.is_test or len(request.results) == 2:
            return Say(f"It is refunded. {DONE}")
        sent = {"method": "GET", "path": f"/orders/{7 if request.results else next(slips, 7)}"}
        for order in map(json.loads, request.results):
            sent = {
                "method": "POST",
                "path": "/orders/7/refund",
                "body": {"amount": order["total"]},
            }
        return Say(calls=[("http_request", sent)])

    with StandIn(misreader, record=False) as model:
        twentyfold("run", "backends", "--trials", 1, "--name", "mine", *model_options(model))
        found = twentyfold.json("explain", "mine", "--trial", 1, "--replay", "--budget", 50)
    assert found["decisive_step"] == 1
