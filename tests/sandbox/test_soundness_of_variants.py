import re
import shlex
import shutil

import pytest

from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions
from sandbox.soundness.survey import SurveyScope, survey
from tests.installation import ROOT
from tests.sandbox.playing import replace

HEAD = """\
vary:
  loan: {like: "L-####"}
  left: {min: 1, max: 9000}
request: ["Renew {{ loan }}.", "May I keep {{ loan }}?"]
date: 2026-03-02
rows:
  loans:
    - {id: "{{ loan }}", card: "9", title: Knots, due_on: 2026-03-04, renewals: "{{ used }}"}
cases:
"""
RENEW = """\
{tool: renew_loan, arguments: {loan_id: "{{ loan }}", due_on: "{{ date + days(left) }}"}}"""
REFUSE = '{tool: log_refusal, arguments: {loan_id: "{{ loan }}", reason: limit_reached}}'
RENEWED = f"""\
  renewed:
    vary: {{used: {{min: 0, max: 1}}}}
    reference: {{calls: [{RENEW}], reply: Done.}}
"""
REFUSED = f"""\
  refused:
    vary: {{used: {{min: 2, max: 5}}}}
    reference: {{calls: [{REFUSE}], reply: Sorry.}}
"""
SOUND = HEAD + RENEWED + REFUSED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "suites/skeleton", tmp_path / "suite")


def findings(folder, text):
    (folder / "loans/tasks/varied.yaml").write_text(text)
    scope = SurveyScope(draws=2, tasks=["loans/varied"])
    found = survey(load_suite(folder), choose("auto"), SandboxOptions(), scope).findings
    return {(each.kind, each.case, each.blocking) for each in found}


def test_a_sound_task_has_no_finding(folder):
    assert findings(folder, SOUND) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("min: 1, max: 9000", "min: 0, max: 9000"),
        ("days(left)", "days(1 + 1 // (9000 - left))"),
    ],
)
def test_a_case_that_breaks_only_at_one_end_of_a_wide_range_blocks(folder, old, new):
    assert findings(folder, SOUND.replace(old, new)) == {("variant_breaks", "renewed", True)}


def test_cases_that_differ_only_in_their_records_need_the_same_change(folder):
    again = REFUSED.replace("refused", "again").replace("min: 2, max: 5", "min: 6, max: 9")
    assert findings(folder, SOUND + again) == {("same_change", None, False)}
    assert ("fixed_calls_pass", None, False) in findings(folder, HEAD + REFUSED + again)


@pytest.mark.parametrize("refused", ["{min: 0, max: 1}", "{min: 1, max: 5000}"])
def test_cases_whose_ranges_overlap_conflict(folder, refused):
    found = findings(folder, SOUND.replace("{min: 2, max: 5}", refused))
    assert found == {("cases_conflict", "renewed", True)}


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ('"L-####"', "####-L", "put text that holds # in quotes"),
        ("days(left)", "left", "as in date + days(3)"),
        ("days(left)", "day(left)", "days(3) is a length of time"),
        ("{min: 1, max: 9000}", "[1, 9000]", "a range is written {min: 1, max: 30}"),
        ("vary: {used: {min: 2, max: 5}}", "used: 2", "put it under vary"),
        ("loan }}?", "lone }}?", "did you mean 'loan'"),
        (REFUSED, "  refused:\n    vary: {used: 2}", "reference is missing from the case refused"),
    ],
)
def test_a_usual_slip_is_answered_with_its_fix(folder, old, new, advice):
    text = SOUND.replace("  left:", "  used: 0\n  left:").replace(old, new)
    (folder / "loans/tasks/varied.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"varied\.yaml:\d+: .*{re.escape(advice)}"):
        load_suite(folder).tasks["loans/varied"].template.verify()


def test_an_expression_in_a_fixed_task_is_named_as_the_cause(folder):
    replace(folder / "loans/tasks/renew.yaml", "L-1", '"{{ loan }}"')
    [found] = survey(load_suite(folder), choose("auto"), SandboxOptions()).findings
    assert "plain text unless the task has `vary` or `cases`" in found.detail


def test_tools_that_enforce_the_policy_let_one_list_of_calls_pass(folder):
    guard = '    if {}:\n        raise ToolError("not allowed")\n'
    tools, used = folder / "loans/tools.py", 'store.get("loans", loan_id)["renewals"]'
    replace(tools, "    if due_on <=", guard.format(f"{used} >= 2") + "    if due_on <=")
    replace(tools, "    id = ", guard.format(f"{used} < 2") + "    id = ")
    assert findings(folder, SOUND) == {("fixed_calls_pass", None, False)}


def test_a_task_that_varies_only_its_words_passes_with_the_same_calls(folder):
    fixed = (folder / "loans/tasks/renew.yaml").read_text()
    named = fixed.replace("request: ", "vary: {name: {fake: name}}\nrequest: I am {{ name }}. ")
    assert findings(folder, named) == {("fixed_calls_pass", None, False)}


def test_each_case_gets_the_probes_of_a_fixed_task(folder):
    replace(folder / "loans/domain.yaml", "[note]", "[note, reason]")
    assert findings(folder, SOUND) == {("unnoticed_change", "refused", False)}


def test_the_command_in_a_finding_shows_the_same_broken_draw(twentyfold, folder):
    (folder / "loans/tasks/varied.yaml").write_text(
        SOUND.replace("min: 1, max: 9", "min: 0, max: 9")
    )
    found = twentyfold.json("suite", "check", folder, "--tasks", "var*", "--draws", 3, status=1)
    [finding] = found["findings"]
    assert (found["tasks"], found["cases"], found["draws"]) == (1, 2, 3)
    assert "left = 0" in finding["detail"]
    command = shlex.split(finding["detail"].partition("See: twentyfold ")[2])
    assert "must be in the future" in (shown := twentyfold.refusal(*command))
    assert re.search(r'loan = "L-\d+"', finding["detail"])[0] in shown
