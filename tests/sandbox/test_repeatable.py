import json
import time

import pytest

from sandbox.trace import Call
from tests.sandbox.playing import append, copy_of, open_pool

DRAWS = """
import datetime, os, random, secrets, uuid
from random import random as kept
from time import time as kept_time

ON_IMPORT = [uuid.uuid4().hex, random.random()]

def draws():
    return [
        kept(), random.Random().random(), os.urandom(8).hex(), secrets.token_hex(), uuid.uuid4().hex
    ]
"""
OURS = '''
@tool
def run(store: Store, code: str) -> object:
    """Evaluate an expression."""
    return eval(code, globals() | locals())
'''
# Draws while it lists its tools and reports its effects, as ThinkingBox's servers do.
FOREIGN = """
import json, logging, subprocess, sys, time
import numpy.random
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

class Server(MCPServer):
    async def list_tools(self):
        draws(), numpy.random.rand()
        return await super().list_tools()

server = Server("test")

@server.tool(name="__reserved__init")
def init(config: dict) -> str:
    return json.dumps([time.time(), *draws()])

@server.tool(name="__reserved__geteffects")
def effects() -> str:
    return json.dumps([*draws(), numpy.random.rand()])

@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def run(code: str) -> str:
    return json.dumps(eval(code))

if __name__ == "__main__":
    server.run()
"""
NOON = 1_772_452_800  # 2026-03-02 12:00 UTC


def run(box, code, at=None):
    step = box.call(Call(name="run", arguments=json.dumps({"code": code})), at)
    assert not step.failed, step.text
    return json.loads(step.text)


def first_task(pool):
    return next(iter(pool.suite.tasks.values()))


@pytest.fixture(scope="module")
def our_files(tmp_path_factory):
    folder = copy_of("shop", tmp_path_factory.mktemp("repeatable"))
    append(folder / "shop/tools.py", DRAWS + OURS)
    return folder


def test_a_seed_repeats_every_draw_in_another_worker(our_files, isolation):
    code = "draws() + [*store.query('SELECT random(), hex(randomblob(8))')[0].values()]"

    def trial(pool, seed):
        with pool.open(first_task(pool), seed, NOON) as box:
            return run(box, code) + run(box, code), run(box, "ON_IMPORT")

    with open_pool(our_files, isolation) as one, open_pool(our_files, isolation) as other:
        first, *rest = (trial(one, seed) for seed in ("a", "b", "", ""))
        assert trial(other, "a") == first
    drawn = [value for values, _ in (first, *rest) for value in values]
    assert len(set(drawn)) == len(drawn) == 56


def test_the_tasks_date_outranks_the_time_of_a_call(our_files):
    with open_pool(our_files) as pool, pool.open(first_task(pool), "a", 5) as box:
        assert run(box, "kept_time() == store.now.timestamp() != 9", at=9)


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    folder = copy_of("foreign", tmp_path_factory.mktemp("repeatable"))
    (folder / "servers/library_server.py").write_text(DRAWS + FOREIGN)
    scenario = "world_state: {library: {}}\ntools: [{name: run}]"
    (folder / "dataset/scenario/library.yaml").write_text(scenario)
    with open_pool(folder, "auto") as pool:
        yield pool


def test_listing_tools_and_reading_effects_shift_no_draw(foreign):
    def trial(seed, peek=False):
        with foreign.open(first_task(foreign), seed, NOON) as box:
            drawn = box.init_results["library"][1:]
            for _ in range(2):
                if peek:
                    box.list_tools(), box.effects()
                drawn += run(box, "[*draws(), numpy.random.rand()]")
            return drawn, box.effects()

    first, *rest = trial("a"), trial("b"), trial(""), trial("")
    assert trial("a", peek=True) == first
    drawn = [value for values, _ in (first, *rest) for value in values]
    assert len(set(drawn)) == len(drawn) == 68


def test_a_tool_that_chooses_a_seed_gets_its_sequence(foreign):
    with foreign.open(first_task(foreign), "a", NOON) as box:
        run(box, "random.seed(42)")
        box.effects()
        assert run(box, "random.random()") == 0.6394267984578837


def test_the_clock_reads_the_time_of_each_call(foreign):
    code = """[
        time.sleep(0.01) or kept_time(),
        str(datetime.datetime.now()),
        logging.Formatter().formatTime(logging.makeLogRecord({}), "%H:%M"),
    ]"""
    with foreign.open(first_task(foreign), "a", NOON) as box:
        assert box.init_results["library"][0] == NOON
        assert run(box, code, NOON + 61.5) == [NOON + 61.5, "2026-03-02 12:01:01.500000", "12:01"]
    with foreign.open(first_task(foreign)) as box:
        assert time.time() <= run(box, "kept_time()") <= time.time()
