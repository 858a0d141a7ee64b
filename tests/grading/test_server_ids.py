"""Which keys and versions of a back end count as made up by it."""

import json

import pytest

from sandbox.formats.native.drawn_codes import Playthrough
from sandbox.formats.native.lock_versions import without_lock_versions
from sandbox.formats.native.server_ids import with_server_ids
from sandbox.grading.rules import TableRules
from sandbox.trace import Call, Step

DRAWN, NAMED = "0b9f3c1e-7a52-4d6b-9c41-2f8e5a7d1b30", "886313e1-3b8a-5372-9b90-0c9aee199e5d"


def made(name="POST /refunds", text="", **arguments):
    return Step(role="tool", answers=Call(name=name, arguments=json.dumps(arguments)), text=text)


@pytest.mark.parametrize(
    ("key", "old", "new", "calls", "generated"),
    [
        ("id", [], [1, 2], [made(amount=1)], True),
        ("id", [4], [5], [made(order_id=7)], True),
        ("id", [], [DRAWN], [made(text=DRAWN), made(f"PUT /refunds/{DRAWN}")], True),
        ("ref", [], [DRAWN.replace("-", "")], [made()], True),
        ("id", [4], [5], [made("PUT /seats/5")], False),
        ("id", [4], [5], [made(userId=5)], False),
        ("id", [], [40], [made()], False),
        ("year", [2025], [2026], [made()], False),
        ("id", [], [DRAWN], [made(id=DRAWN.upper())], False),
        ("id", [], [NAMED], [made()], False),
        ("id", [], ["R-7"], [made()], False),
    ],
)
def test_a_key_is_generated_unless_it_may_have_been_chosen(key, old, new, calls, generated):
    layout = {"t": {"key": [key], "generated": [], "references": {}}}
    start, end = ({"t": [{key: each} for each in values]} for values in (old, old + new))
    assert with_server_ids(layout, start, end, calls)["t"]["generated"] == [key] * generated


@pytest.mark.parametrize(
    ("change", "calls", "rule", "is_lock"),
    [
        ({"version": 2, "name": "b"}, [made()], {}, True),
        ({"version": 3, "name": "b"}, [made(version=1), made(version=2)], {}, True),
        ({"version": 2, "name": "b"}, [made(version=2)], {}, False),
        ({"version": 2, "name": "b"}, [made("PUT /apps/1/versions/2")], {}, False),
        ({"version": 2, "updated_at": "now"}, [made()], {}, False),
        ({"version": 0, "name": "b"}, [made()], {}, False),
        ({"name": "b"}, [made()], {}, False),
        ({"version": 2, "name": "b"}, [made()], {"references": {"version": "terms"}}, False),
        ({"version": 2, "name": "b"}, [made()], {"allowed": {"version": {"max": 2}}}, False),
    ],
)
def test_a_version_is_a_lock_unless_the_task_may_be_about_it(change, calls, rule, is_lock):
    row = {"id": 1, "name": "a", "version": 1, "updated_at": "then"}
    run = Playthrough({"t": [row]}, {"t": [row | change]}, calls)
    rules = without_lock_versions({"t": TableRules(key=("id",), **rule)}, run)
    assert rules["t"].ignored == ("version",) * is_lock
