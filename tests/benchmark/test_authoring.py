import asyncio
import json
import re
import shutil
import subprocess
import sys

import jsonschema
from mcp import Client, StdioServerParameters

from benchmark.models import Finding
from benchmark.suites import checking, registry
from sandbox.formats import load_suite
from tests.installation import FOREIGN, SHOP, commands_in, fetch, model_options
from tests.stand_in import StandIn


def test_the_tutorial_runs_as_written(twentyfold, tmp_path):
    printed = twentyfold.shell(commands_in("team/tutorial.md"), tmp_path)
    for expected in ("PASS", "missing effect: refusals", "2 tasks with 3 cases, no finding"):
        assert expected in printed
    report = twentyfold.json("report", "first")
    assert report["trials"] == 40 and report["pass_hat_k"]["20"] < report["pass_at_1"]
    assert {each["case"] for each in report["cases"]} == {"renewed", "at-the-limit", "overdue"}

    schema = json.loads((tmp_path / "library/.schema/task.json").read_text())
    task = {"request": "Hello", "date": "2026-03-02", "reference": {"reply": "Hi"}}
    assert jsonschema.Draft202012Validator(schema).is_valid(task)
    assert not jsonschema.Draft202012Validator(schema).is_valid(task | {"rubric": []})
    assert "not empty" in twentyfold.refusal("suite", "new", tmp_path / "library")

    shutil.rmtree(tmp_path / "library")
    with twentyfold.site("--no-demo") as url:
        assert "loans/knots" in fetch(f"{url}/suites/library/")
        trial = next(each for each in twentyfold.export("first") if each["variant"])
        assert "Knots for Sailors" in fetch(f"{url}/trials/{trial['id']}/")


def test_try_plays_a_model_and_stores_nothing(twentyfold, perfect):
    with StandIn(perfect) as model:
        played = twentyfold("try", "shop", "refuse", *model_options(model))
    assert "get_order" in played.stdout and "PASS" in played.stdout and "$0.360" in played.stderr
    assert twentyfold.json("board", "list") == []
    assert "did you mean 'shop/refund'" in twentyfold.refusal("try", "shop", "shop/refnd")
    idle = twentyfold.json("try", "shop", "refund", "--model", "baseline:idle", status=1)
    assert idle["outcome"] == "fail" and idle["evidence"]["differences"]


def test_the_official_client_completes_a_task_and_cannot_reach_a_reserved_tool(twentyfold):
    arguments = ["-m", "twentyfold", "mcp", "shop", "refund"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=twentyfold.env)

    async def play():
        async with Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            results = [await client.call_tool("__reserved__geteffects", {})]
            results.append(await client.call_tool("twentyfold_ask_user", {"question": "Which?"}))
            for call in load_suite(SHOP).tasks["shop/refund"].reference:
                await client.call_tool(call.tool, call.arguments)
            results.append(await client.call_tool("twentyfold_finish", {"reply": "Refunded."}))
            return names, results

    names, (reserved, asked, finished) = asyncio.run(play())
    assert "refund_order" in names and not any("reserved" in name for name in names)
    assert reserved.is_error and "no tool" in reserved.content[0].text
    assert "A-1" in asked.content[0].text
    assert finished.content[0].text.startswith("pass")


def test_a_client_that_just_leaves_gets_the_verdict_on_stderr(twentyfold):
    command = [sys.executable, "-m", "twentyfold", "mcp", "shop", "refund"]
    done = subprocess.run(
        command, env=twentyfold.env, input="not json\n", capture_output=True, text=True
    )
    assert done.stdout == "" and "FAIL" in done.stderr and "missing effect" in done.stderr


def test_a_pinned_clock_is_a_condition_of_the_board(twentyfold):
    boards = []
    for clock in ([], ["--clock", "2025-10-01T13:00:00Z"]):
        twentyfold("suite", "add", FOREIGN, "--name", "foreign", *clock)
        run = [
            "run",
            "foreign",
            "--model",
            "baseline:idle",
            "--trials",
            "1",
            "--tasks",
            "test_renew",
        ]
        boards.append(twentyfold.json(*run)["board"])
    assert boards[0] != boards[1]


def test_adding_a_suite_again_keeps_its_findings_unless_the_clock_has_changed(db):
    suite = registry.add(FOREIGN, "foreign")
    checking.check(registry.files_of(suite), suite)
    assert registry.add(FOREIGN, "foreign").checked_at and Finding.objects.exists()
    pinned = registry.add(FOREIGN, "foreign", clock="2025-10-01T13:00:00Z")
    assert pinned.checked_at is None and not Finding.objects.exists()


def test_a_blocking_finding_fails_the_check_shows_on_pages_and_keeps_boards_shut(
    twentyfold, tmp_path
):
    folder = shutil.copytree(SHOP, tmp_path / "lax")
    task = folder / "shop/tasks/refuse.yaml"
    task.write_text(task.read_text().partition("rubrics:")[0])
    twentyfold("suite", "add", folder, "--name", "lax")
    roles = ["--user-model", "openai-chat:u", "--judge-model", "openai-chat:j"]
    assert "passes_when_idle" in twentyfold.refusal("board", "open", "lax", *roles)
    checked = twentyfold.json("suite", "check", "lax", status=1)
    done = twentyfold("run", "lax", "--model", "baseline:idle", "--trials", 1)
    assert "The score may mislead, since the suite has 1 blocking finding" in done.stderr
    found = [(each["task"], each["kind"], each["blocking"]) for each in checked["findings"]]
    assert (checked["tasks"], found) == (2, [("shop/refuse", "passes_when_idle", True)])
    with twentyfold.site("--no-demo") as url:
        page = fetch(f"{url}/suites/lax/?finding=passes_when_idle")
        [link] = re.findall(r"/tasks/\d+/", page)
        assert "Blocking: passes when idle" in fetch(url + link)
