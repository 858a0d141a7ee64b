"""What ThinkingBox's other suites use beyond the benchmark's own tasks."""

import json

import pytest

from sandbox.errors import InputError
from sandbox.formats import load_suite
from tests.sandbox.foreign import AGAIN, CASES, SCENARIO, add_task, with_history
from tests.sandbox.playing import FINISH, PROVIDERS, append, call, open_pool, play, replace
from tests.stand_in import Say

RENEW = "desk.py:test_renew"
# Answers every call with the content that a file in the suite's folder holds.
ECHO_SERVER = """
import json, os, sys
names = ("search_rules", "get_loan", "update_loan", "place_hold")
for request in map(json.loads, sys.stdin):
    result = {"tools": [{"name": name} for name in names]}
    result["structuredContent"] = {"result_db_hash": 1, "golden_db_hash": 1}
    if request.get("params", {}).get("name") in names:
        with open(os.path.expandvars("$THINKINGBOX_DATA/support/content.json")) as file:
            result = {"content": json.load(file)[request["params"]["arguments"]["n"]]}
    print(json.dumps({"id": request.get("id"), "result": result}), flush=True)
"""
CONTENT = [
    ({"type": "resource", "resource": {"uri": "loan://1", "text": "Due Friday"}}, "Due Friday"),
    ({"type": "resource", "resource": {"uri": "loan://1.pdf", "blob": "AAAA"}}, "loan://1.pdf"),
    ({"type": "resource_link", "uri": "loan://2", "name": "Slip"}, "[A link: Slip, loan://2]"),
    ({"type": "image", "data": "AAAA", "mimeType": "image/png"}, "image/png"),
    ({"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}, "audio content"),
]


@pytest.fixture
def echo(foreign_files):
    (foreign_files / "servers/library_server.py").write_text(ECHO_SERVER)
    (foreign_files / "support").mkdir()
    (foreign_files / "support/content.json").write_text(json.dumps([[e] for e, _ in CONTENT]))
    return foreign_files


def test_a_server_finds_the_suites_data_and_no_kind_of_content_is_lost(echo, isolation):
    with open_pool(echo, isolation) as pool:
        trial = play(pool, RENEW, [*(call("get_loan", n=n) for n in range(len(CONTENT))), FINISH])
    for step, (_, expected) in zip(trial.results, CONTENT, strict=True):
        assert expected in step.text and "AAAA" not in step.text and not step.failed


def test_the_digest_covers_the_data_that_a_scenario_names(echo):
    replace(
        echo / SCENARIO,
        "    rules:",
        "    more: $THINKINGBOX_DATA/support/content.json\n    rules:",
    )
    before = load_suite(echo).manifest.digest
    append(echo / "support/content.json", "\n\n")
    assert load_suite(echo).manifest.digest != before


def test_with_no_servers_yaml_the_harnesss_own_servers_are_found(foreign_files):
    (foreign_files / "servers/servers.yaml").unlink()
    with pytest.raises(InputError, match="uses the server library"):
        load_suite(foreign_files)
    (tools := foreign_files / "thinkingbox/tools").mkdir(parents=True)
    (tools.parent / "__init__.py").touch()
    (foreign_files / "servers/library_server.py").rename(tools / "mcp_library.py")
    with open_pool(foreign_files, "auto") as pool:
        trial = play(pool, RENEW, [call("get_loan", loan_id="L-1"), FINISH])
    assert "Tide Tables" in trial.results[0].text


def test_a_check_may_reuse_the_name_of_its_context(foreign_files):
    bodies = [
        "assert [x.get('a') for x in [x.effects]] == [None]",
        "assert sorted([{'a': 1}], key=lambda x: x.get('a'))",
        "for x in [x.effects]:\n    assert x.get('library')",
        "x = x.effects\nassert x.get('library')",
    ]
    tasks = [add_task(foreign_files, f"test_{n}", body) for n, body in enumerate(bodies)]
    with open_pool(foreign_files) as pool:
        assert [play(pool, task, [FINISH]).outcome for task in tasks] == ["pass"] * 4


def test_an_import_that_is_not_offered_refuses_only_the_tasks_that_use_it(foreign_files):
    imports = "import Judge, TestContext, Scale as Marks\nimport thinkingbox.extras"
    replace(foreign_files / CASES, "import Judge, TestContext", imports)
    append(foreign_files / CASES, "\ndef marked(scale: Marks):\n    return thinkingbox.extras\n")
    add_task(foreign_files, "test_direct", "Marks()")
    add_task(foreign_files, "test_through_a_helper", "marked(1)")
    with open_pool(foreign_files) as pool:
        direct, indirect = pool.suite.refused
        assert (len(pool.suite.tasks), play(pool, RENEW, [FINISH]).outcome) == (3, "fail")
    assert direct.endswith("test_direct uses thinkingbox.common.Scale")
    assert "test_through_a_helper uses" in indirect and "thinkingbox.extras" in indirect


def test_a_history_is_shown_to_both_sides_and_its_calls_are_made_first(foreign_files):
    with_history(foreign_files)
    agent = [Say("Ferns too?"), call("place_hold", book="Ferns"), FINISH]
    with open_pool(foreign_files) as pool:
        for provider in PROVIDERS:
            trial = play(pool, AGAIN, agent, [Say("Yes.")], provider=provider)
            first = trial.agent.requests[0]
            assert (trial.outcome, first.results) == ("pass", ["Held.", "Unreadable"])
            assert first.messages[-1] == ("user", "And Ferns.") and "Forget" not in str(first.body)
            assert ("user", "Moss is held.") in trial.user.requests[0].messages
    assert trial.evidence.briefing.history[0].text == "Please hold Moss for me."


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("first_visit", "GROUP:START:END"),
        ("second_visit:0:", "no group 'second_visit'"),
        ("first_visit:0:never", "no message has the id 'never'"),
        ("first_visit:later:holding", "starts after its end"),
        ("first_visit:2:", "answers no call"),
    ],
)
def test_a_history_that_names_nothing_is_refused_at_its_task(foreign_files, reference, cause):
    with_history(foreign_files, reference)
    with pytest.raises(InputError, match=rf"desk.py:\d+.*{cause}"):
        load_suite(foreign_files)


def test_a_call_with_no_name_in_a_history_is_refused(foreign_files):
    with_history(foreign_files)
    replace((foreign_files / CASES).with_suffix(".meta.yaml"), "{name: place_hold, ", "{")
    with pytest.raises(InputError, match="a call has no `name`"):
        load_suite(foreign_files)


def test_a_direct_response_reaches_the_user_the_agent_and_the_judge(foreign_files):
    replace(
        foreign_files / SCENARIO,
        "- name: get_loan",
        "- name: get_loan\n    direct_response: You have {book}.",
    )
    body = "assert judge.no_repeat(x.response, x.tool_direct_responses)"
    task = add_task(foreign_files, "test_brief", body, "user_context: None.")
    agent = [call("get_loan", loan_id="L-1"), Say("More?"), FINISH]
    with open_pool(foreign_files) as pool:
        brief, wordy = (play(pool, task, agent, [Say("No.")], [Say(e)]) for e in ("No", "Yes"))
    assert (brief.outcome, wordy.outcome) == ("pass", "fail")
    for request in (brief.agent.requests[1], brief.user.requests[0], brief.judge.requests[0]):
        assert "You have Tide Tables." in request.messages[-1][1]


@pytest.mark.parametrize("template", ["'{book.__class__}'", "'{book:>999999999}'", "'{'"])
def test_a_direct_response_may_only_name_keys(foreign_files, template):
    replace(
        foreign_files / SCENARIO,
        "- name: get_loan",
        f"- name: get_loan\n    direct_response: {template}",
    )
    with pytest.raises(InputError, match="test_renew uses a `direct_response`"):
        load_suite(foreign_files)
