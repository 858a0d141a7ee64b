import pytest

from sandbox.errors import InputError, SandboxError
from sandbox.formats import load_suite
from sandbox.formats.examination import prepare
from tests.sandbox.playing import open_pool, replace

REFUND, REFUSE = "tasks/refund.yaml", "tasks/refuse.yaml"


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "cause"),
    [
        (REFUND, "facts:", "fact:", 2, "unknown key 'fact'; did you mean 'facts'?"),
        (REFUND, "date: 2026-03-02\n", "", 1, "date is missing"),
        (REFUND, "2026-03-02", "03/02/2026", 4, "write it as 2026-03-02"),
        (REFUND, "date:", "request: Again\ndate:", 4, "already on line 1"),
        (REFUND, "  - The", "\t- The", 3, "indented with a tab"),
        (REFUND, "number is A-1", "number: A-1", 3, "in quotes"),
        (REFUND, "My kettle", "My order #123", 1, "#123 starts a comment"),
        (REFUND, "My kettle", "[" * 99, 1, "nested more than"),
        (REFUND, "tool: get_order", "tool: get_orders", 7, "did you mean 'get_order'?"),
        (REFUND, "amount: 33", "amount: lots", 9, "amount: Input should be a valid number"),
        (REFUSE, "  orders:", "  order:", 4, "did you mean 'orders'?"),
        (REFUSE, "total: 80", "total: 1_000", 5, "total is REAL"),
        (REFUSE, "2025-11-05", "11/05/2025", 5, "write a date as"),
        (REFUSE, "id: A-3", "id: A-1", 5, "UNIQUE"),
        ("domain.yaml", "[note]", "[notes]", 4, "did you mean 'note'?"),
        ("schema.sql", "TABLE refunds", "TABEL refunds", 8, "syntax error"),
        ("tools.py", "-> dict:", "-> dict", 7, "expected ':'"),
        ("tools.py", "order_id: str)", "order_id)", 6, "give the parameter 'order_id' a type"),
        ("tools.py", "from datetime", "from left_pad", 1, "lacks the package left_pad"),
        ("tools.py", "from datetime import date", "raise OSError('one\\ntwo')", 1, "one two"),
    ],
)
def test_a_bad_file_is_refused_with_file_line_and_cause(shop_files, file, old, new, line, cause):
    replace(path := shop_files / "shop" / file, old, new)
    with pytest.raises((InputError, SandboxError)) as refusal, open_pool(shop_files) as pool:
        for task in pool.suite.tasks.values():
            prepare(pool, task)
    assert f"{path}:{line}: " in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("file", ["policy.md", "schema.sql", "tools.py"])
def test_a_missing_file_is_named(shop_files, file):
    (shop_files / "shop" / file).unlink()
    with pytest.raises(InputError, match=f"{file}: this file is missing"):
        load_suite(shop_files)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_task_saved_on_windows_reads_the_same(shop_files, encoding):
    path = shop_files / "shop" / REFUND
    text = path.read_text().replace("kettle", "théière")
    path.write_text(text, encoding, newline="\r\n")
    assert load_suite(shop_files).tasks["shop/refund"].request.startswith("My théière arrived")
    path.write_text(text, "cp1252")
    with pytest.raises(InputError, match="refund.yaml:1: this is not UTF-8"):
        load_suite(shop_files)


def test_values_that_yaml_would_reinterpret_stay_as_written(shop_files):
    path = shop_files / "shop" / REFUND
    replace(path, "{order_id: A-1}", "{a: no, b: 007, c: 12:30, d: 2026-03-02, e: 1e3}  # a note")
    replace(path, "The order number is A-1.", "12.50")
    task = load_suite(shop_files).tasks["shop/refund"]
    assert list(task.reference[0].arguments.values()) == ["no", "007", "12:30", "2026-03-02", "1e3"]
    assert task.facts == "- 12.50"


def test_the_digest_follows_content_and_not_litter(shop_files):
    before = load_suite(shop_files).manifest
    (shop_files / "shop/tasks/.DS_Store").touch()
    assert load_suite(shop_files).manifest.digest == before.digest
    replace(shop_files / "shop/policy.md", "30", "60")
    with pytest.raises(InputError, match="shop/policy.md was changed"):
        load_suite(shop_files).manifest.require_equal(before.files)
