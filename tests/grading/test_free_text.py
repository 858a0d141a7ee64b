"""Free text that reaches a graded column would fail a right agent, so its task is refused."""

import contextlib

import pytest

from sandbox.errors import InputError
from tests.grading.test_whole_trials import findings, try_out
from tests.sandbox.playing import append, copy_of, replace

TRIGGER = """CREATE TABLE {0} (entry TEXT);
    CREATE TRIGGER copying AFTER INSERT ON refunds BEGIN INSERT INTO {0} VALUES ({1}); END;"""


def shop(tmp_path, table, entry, declared=""):
    folder = copy_of("shop", tmp_path)
    append(folder / "shop/schema.sql", TRIGGER.format(table, entry))
    replace(folder / "shop/domain.yaml", "tables:", f"tables:\n  {table}: {{{declared}}}")
    return folder


@pytest.mark.parametrize("entry", ["upper(new.note)", "json_object('note', new.note)"])
def test_a_copy_of_a_note_is_named_until_it_is_declared(tmp_path, entry):
    folder = shop(tmp_path, "events", entry)
    with pytest.raises(InputError, match=r"domain.yaml:\d+: .* refunds.note .* to events.entry"):
        try_out(folder)
    replace(folder / "shop/domain.yaml", "events: {}", "events: {free_text: [entry]}")
    try_out(folder)


def test_suite_check_finds_it_though_the_reference_leaves_the_note_out(tmp_path):
    folder = shop(tmp_path, "events", "new.note")
    replace(folder / "shop/tasks/refund.yaml", ", note: Arrived broken", "")
    [found] = [each for each in findings(folder, warnings=True) if each.blocking]
    assert (found.task, found.kind) == ("shop/refund", "reference_fails")
    assert "copied to events.entry" in found.detail


@pytest.mark.parametrize(("table", "refused"), [("audit_log", True), ("labels", False)])
def test_an_argument_of_another_name_is_free_only_if_logs_alone_have_it(tmp_path, table, refused):
    folder = shop(tmp_path, table, "new.note")
    replace(folder / "shop/tools.py", "note: str", "why: str")
    replace(folder / "shop/tools.py", "note=note", "note=why")
    replace(folder / "shop/tasks/refund.yaml", "note:", "why:")
    with pytest.raises(InputError, match="is free text") if refused else contextlib.nullcontext():
        try_out(folder)


def test_a_log_may_have_as_free_text_what_is_graded_elsewhere(tmp_path):
    folder = shop(tmp_path, "audit_log", "new.note", "free_text: [entry]")
    replace(folder / "shop/domain.yaml", "    free_text: [note]\n", "")
    try_out(folder)


@pytest.mark.slow
def test_a_copy_in_an_outside_call_is_named_by_its_field(tmp_path):
    folder = copy_of("outside", tmp_path)
    replace(folder / "refunds/server.py", '"metadata[order]"', '"memo": reason, "metadata[order]"')
    with pytest.raises(InputError, match=r"copied to outside.payments.body.memo, so"):
        try_out(folder)
