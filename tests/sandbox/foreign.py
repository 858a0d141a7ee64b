"""Adds to a copy of our example suite in ThinkingBox's format."""

import textwrap

from sandbox.formats import FORMATS
from tests.sandbox.playing import append

THEIRS = FORMATS["thinkingbox"].conventions.rules
CASES = "dataset/test_case/desk.py"
SCENARIO = "dataset/scenario/library.yaml"
AGAIN = "desk.py:test_again"
META = """
$history:
  first_visit:
    - {T: Text, role: user, content: Please hold Moss for me.}
    - T: ParallelToolCall
      message_id: holding
      tool_calls:
        - {T: ToolCall, name: place_hold, arguments: {book: Moss}, id: call_1}
        - {name: place_hold, arguments: {book: Oaks}, id: call_2, metadata: {error: Unreadable}}
    - {T: ToolResponse, name: place_hold, content: Held., id: call_1}
    - {T: ToolResponse, name: place_hold, content: Unreadable, id: call_2}
    - {T: Text, role: assistant, content: Moss is held. <DONE>}
    - {T: Text, role: user, content: Forget it., message_id: later}
"""


def add_task(folder, name, body, settings="", calls=()):
    """Returns its id."""
    init = {"library": {"golden_test_case": {"tool_interactions": list(calls)}}}
    inside = textwrap.indent(
        f'"""!\nquery: And Ferns.\ninit: {init}\n{settings}\n"""\n{body}\n', "    "
    )
    append(folder / CASES, f"\n\ndef {name}(x: TestContext, judge: Judge):\n{inside}")
    return f"desk.py:{name}"


def with_history(folder, reference="first_visit:0:later"):
    (folder / CASES).with_suffix(".meta.yaml").write_text(META)
    holds = [{"tool": "place_hold", "parameters": {"book": book}} for book in ("Moss", "Ferns")]
    body = "records_match(x)\nassert len(x.tool_calls) == 1 and 'Moss' in x.query()"
    add_task(folder, "test_again", body, f"history: '{reference}'\nuser_context: None.", holds)
