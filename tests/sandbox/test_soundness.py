import shutil

import pytest

from sandbox.formats import load_suite
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions
from sandbox.soundness.survey import survey
from tests.installation import FOREIGN, ROOT
from tests.sandbox.playing import replace

REFUSALS = """\
request: Log a refusal for L-1 and another for L-2.
date: 2026-03-02
reference:
  calls:
    - {tool: log_refusal, arguments: {loan_id: L-1, reason: other}}
    - {tool: log_refusal, arguments: {loan_id: L-2, reason: other}}
  reply: Logged.
"""


def findings(folder):
    found = survey(load_suite(folder), choose("auto"), SandboxOptions()).findings
    return {(each.task, each.kind, each.blocking) for each in found}


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("policy.md", "", "", None),
        ("tasks/renew.yaml", "2026-03-19", "2026-01-01", ("renew", "reference_fails", True)),
        (
            "tools.py",
            '"] + 1',
            '"] + __import__("os").urandom(4)[0] * 999 + __import__("os").getpid()',
            ("renew", "nondeterministic", True),
        ),
        (
            "tools.py",
            'return store.find("loans", card=card)',
            'return [{"year": YEAR}, *store.find("loans", card=card)]\nYEAR = date.today().year',
            ("renew", "clock_dependent", False),
        ),
        (
            "domain.yaml",
            "generated_id: true",
            "generated_id: false",
            ("two", "order_sensitive", False),
        ),
        ("domain.yaml", "[note]", "[note, reason]", ("two", "unnoticed_change", False)),
        ("tasks/renew.yaml", "number is 0042", "is at home", ("renew", "unlearnable_value", False)),
    ],
)
def test_each_planted_flaw_is_found_and_nothing_else(tmp_path, file, old, new, expected):
    folder = shutil.copytree(ROOT / "suites/skeleton", tmp_path / "suite")
    (folder / "loans/tasks/two.yaml").write_text(REFUSALS)
    path = folder / "loans" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert findings(folder) == ({(f"loans/{expected[0]}", *expected[1:])} if expected else set())


def test_writes_are_spoilt_where_only_random_ids_vary(tmp_path):
    folder = shutil.copytree(ROOT / "suites/skeleton", tmp_path / "suite")
    (folder / "loans/tasks/two.yaml").write_text(REFUSALS)
    drawn = 'str(__import__("uuid").uuid4())'
    replace(folder / "loans/tools.py", 'store.next_id("refusals", "R-")', drawn)
    replace(folder / "loans/domain.yaml", "[note]", "[note, reason]")
    kinds = {kind for task, kind, _ in findings(folder) if task == "loans/two"}
    assert kinds == {"varies_between_runs", "unnoticed_change"}


def test_a_foreign_task_that_fails_in_another_order_gets_a_warning():
    found = findings(FOREIGN)
    assert ("desk.py:test_two_holds", "order_sensitive", False) in found
    assert not any(blocking for _, _, blocking in found)
