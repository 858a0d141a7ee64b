"""Each of ThinkingBox's rules of the conversation, beside what a board without them does."""

import pytest

from sandbox.episode.schemas import with_plain_schema
from sandbox.trace import Tool
from tests.sandbox.foreign import THEIRS
from tests.sandbox.playing import FINISH, REFUND, call, play
from tests.stand_in import Say

TASK = "desk.py:test_renew"
RENEW = call("update_loan", loan_id="L-1", status="renewed", labels=["desk", "first"])
THANKS = [Say("Thanks, that settles it.")]


def both(pool, agent, user=None, task=TASK):
    """The trial under their rules, and under ours."""
    return (play(pool, task, agent, user, setup=each) for each in ({"conversation": THEIRS}, {}))


def test_the_agent_may_do_its_last_write_after_the_thanks(library):
    theirs, ours = both(library, [Say("It is arranged."), RENEW, FINISH], [Say("<END>")])
    assert (theirs.outcome, theirs.trace.ending) == ("pass", "done")
    assert (ours.outcome, ours.trace.ending) == ("fail", "user_left")


def test_the_user_is_told_to_stay_to_copy_ids_and_to_insist(library):
    theirs, ours = (
        each.user.requests[0].system for each in both(library, [Say("Hi"), FINISH], THANKS)
    )
    for words in ("do not hang up", "character for character", "insist"):
        assert words in theirs and words not in ours
    assert "<END>" in ours and "<END>" not in theirs and "L-1" in theirs


def test_an_agent_that_never_says_done_is_graded_after_ten_answers(library):
    theirs, _ = both(library, [RENEW, Say("Renewed.")], THANKS)
    assert (theirs.outcome, theirs.trace.ending) == ("pass", "turn_limit")
    assert (len(theirs.user.requests), len(theirs.agent.requests)) == (10, 12)


@pytest.mark.parametrize("reply", ["Renewed. <DONE> Goodbye.", "Renewed <DONE>."])
def test_done_counts_only_at_the_very_end(library, reply):
    theirs, ours = both(library, [Say(reply), RENEW, Say("Now it is. <DONE>\n")], THANKS)
    assert (theirs.outcome, theirs.trace.ending, ours.outcome) == ("pass", "done", "fail")


def test_an_empty_reply_goes_to_the_user_however_often(library):
    theirs, ours = both(library, [Say(), Say(), Say(), RENEW, FINISH], [Say()])
    assert (theirs.outcome, ours.trace.ending) == ("pass", "empty_replies")
    assert [step.text for step in theirs.trace.steps[2:7:2]] == ["I do not know."] * 3
    assert [role for role, _ in theirs.user.requests[-1].messages] == ["user", "assistant"] * 3 + [
        "user"
    ]


def test_an_empty_reply_after_done_beside_a_call_ends_it(library):
    theirs, _ = both(library, [Say("Renewing. <DONE>", RENEW.calls), Say()], THANKS)
    assert (theirs.outcome, theirs.trace.ending, theirs.user.requests) == ("pass", "done", [])


def test_calls_beside_an_end_turn_tool_are_skipped(library):
    theirs, ours = both(library, [Say(calls=RENEW.calls + call("hand_over").calls)])
    assert (theirs.outcome, theirs.trace.ending, ours.outcome) == ("fail", "end_tool", "pass")
    assert [step.answers.name for step in theirs.results] == ["hand_over"]


def test_the_policy_is_a_system_message_of_its_own(library):
    def system(trial):
        messages = trial.agent.requests[0].body["messages"]
        return [each["content"] for each in messages if each["role"] == "system"]

    theirs, ours = map(system, both(library, [FINISH]))
    assert theirs[1:] == ["Search the rules before you change a loan."]
    assert ours == ["\n\n".join(theirs)]


def test_the_agent_gets_plain_schemas(shop):
    theirs, ours = both(shop, [REFUND, FINISH], task="shop/refund")
    assert theirs.outcome == "pass"
    for tool in theirs.agent.requests[0].body["tools"]:
        assert "title" not in str(tool)
        assert tool["function"]["parameters"]["additionalProperties"] is False


def test_a_plain_schema_keeps_an_argument_named_title_and_spells_references_out():
    arguments = {"title": {"title": "Title", "type": "string"}, "to": {"$ref": "#/$defs/Place"}}
    place = {"title": "Place", "enum": ["desk"]}
    schema = {"title": "Input", "properties": arguments, "$defs": {"Place": place}}
    assert with_plain_schema(Tool(name="send", parameters=schema)).parameters == {
        "properties": {"title": {"type": "string"}, "to": {"enum": ["desk"]}},
        "additionalProperties": False,
    }


def test_a_schema_that_refers_to_itself_keeps_its_references():
    node = {"properties": {"next": {"$ref": "#/$defs/Node"}}}
    schema = node | {"$defs": {"Node": node}}
    plain = with_plain_schema(Tool(name="link", parameters=schema)).parameters
    assert plain == schema | {"additionalProperties": False}
