"""The board and the gate as a visitor's browser lays them out. One site serves all these tests."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible, browser_page
from tests.installation import Installation
from tests.records import write_results

BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"
PUBLISH = "from benchmark.imports.published import ensure_published; ensure_published()"


@pytest.fixture(scope="module")
def page(prepared_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("glance")
    marks = {f"shop/{at}": "P" * 20 for at in range(9)} | {"bank/x": "PF" * 10}
    with contextlib.closing(Installation(shutil.copytree(prepared_home, folder / "home"))) as home:
        home("shell", "--command", PUBLISH)
        file = write_results(folder / "results.jsonl", marks, cost=12.5)
        home("results", "import", file, "--name", "a-model-with-quite-a-long-name")
        # Otherwise its page would be drawn again, at any moment, once its failures are explained.
        home("explain", "a-model-with-quite-a-long-name")
        with home.site("--no-demo") as url, browser_page(url) as page:
            yield page


def visit(page, address, width=1440):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_headline_and_the_columns_follow_the_filters(page):
    visit(page, "/")
    page.select_option("[name=weights]", "open")
    expect(page.locator("#standings .answer strong")).to_have_text(["Kimi-K3", "13.4%", "Kimi-K3"])
    page.select_option("[name=domain]", "Neobank")
    expect(page.locator("#standings .answer strong")).to_have_text(["Qwen3.8-27B", "47.9%"])
    assert "–" not in page.locator(".standings tbody").inner_text()


def test_a_phone_shows_the_main_figures_whole_and_with_room_for_their_meaning(page):
    visit(page, "/", 375)
    imported = page.locator("#others h3 a").first.get_attribute("href")
    cells = ".standings :is(.pass_at_1, .pass_hat_k, .cost_per_dependable_task)"
    for address, figures in (
        ("/", cells),
        (imported, cells),
        ("/boards/", ".cards td"),
        ("/campaigns/a-model-with-quite-a-long-name/", ".headline:not(.minor) b"),
    ):
        visit(page, address, 375)
        boxes = page.locator(figures).evaluate_all(BOXES)
        assert len(boxes) >= 3 and max(box["right"] for box in boxes) <= 375 - 15
    widths = page.locator(".headline > div").evaluate_all(BOXES)
    assert min(box["width"] for box in widths) > 150


def test_the_gate_says_what_decides_and_its_address_keeps_the_answer(page):
    visit(page, "/campaigns/a-model-with-quite-a-long-name/")
    page.click("#ask-gate")
    # The exact upper bound for 10 of 20 is 69.8%.
    reason = "Not met The share of trials that pass in bank is at most 69.8%, "
    reason += "below the threshold of 90%."
    expect(page.locator(".answer")).to_have_text(reason)
    expect(page.locator(".checks tr", has_text="decides")).to_contain_text("≤ 69.8%")
    expect(page.locator(".checks")).to_contain_text("The share of trials that pass")
    assert_accessible(page)
    page.fill("[name=min_success]", "40")
    page.click("#ask-gate")
    expect(page.locator(".answer .outcome")).to_have_text("Met")
    page.reload()
    expect(page.locator(".answer .outcome")).to_have_text("Met")
    expect(page.locator("[name=min_success]")).to_have_value("40")
