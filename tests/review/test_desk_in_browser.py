"""The desk in Chromium."""

import re
from collections import Counter

from playwright.sync_api import expect

from tests.browser import assert_accessible, browser_page
from tests.installation import RETAIL, model_options
from tests.review.acting import RUBRICS, THOROUGH
from tests.review.test_running_site import add_users, rulings
from tests.sandbox.playing import FINISH, call, copy_of
from tests.stand_in import Say, StandIn, in_turn


def test_the_rule_that_forbids_a_refund_to_the_card_is_on_the_desk(twentyfold):
    to_card = call("issue_refund", order_id="O-5113", amount=37.5, to="card")
    with StandIn(in_turn(to_card, FINISH)) as server:
        options = ["--tasks", "retail/price-drop", "--trials", 1, "--name", "hasty"]
        twentyfold("suite", "add", RETAIL)
        twentyfold("run", "retail", *model_options(server), *options)
    users = add_users(twentyfold, sam="submitter", ann="reviewer")
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:
        page.goto(users["sam"][1])
        page.goto("/trials/1/dispute/")
        page.get_by_label("Reason").fill("The customer preferred the card.")
        page.get_by_role("button", name="Send the dispute").click()
        page.get_by_label("Add to your dispute").fill("And the sum is right.")
        page.get_by_role("button", name="Add").click()

        page.goto(users["ann"][1])
        with page.expect_navigation():
            page.keyboard.press("n")
        first = page.locator(".passage").first
        expect(first).to_contain_text(re.compile(r"never saw it.*never goes to the\s+card", re.S))
        expect(page.locator("#records")).to_contain_text("obaptiste@example.com")
        page.keyboard.press("h")
        page.keyboard.type("warranty")
        expect(first).to_contain_text("Warranty on an item")
        page.keyboard.press("Escape")
        page.get_by_role("link", name=re.compile(r"^products \(")).click()
        expect(page.locator("#tables table")).to_contain_text("CHR-BE")

        page.keyboard.press("o")
        expect(page.locator("#policy .prose")).not_to_contain_text("# ")
        expect(page.locator("#policy h4").first).to_be_in_viewport()
        pane = page.locator(".context")
        before = pane.evaluate("pane => pane.scrollTop")
        page.keyboard.press("PageDown")
        expect(pane).not_to_have_js_property("scrollTop", before)
        assert_accessible(page)

        page.set_viewport_size({"width": 375, "height": 667})
        page.evaluate("scrollTo(0, 0)")
        expect(page.get_by_text("The customer preferred the card.")).to_be_in_viewport()
        expect(page.locator(".decision")).not_to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 375

        page.get_by_role("button", name="Pass").click()
        expect(page.get_by_text("Give a reason for overturning")).to_be_in_viewport()
        page.keyboard.press("Escape")
        page.keyboard.press("f")
        expect(page.locator(".last-vote")).to_contain_text("It is ruled.")
        page.keyboard.press("z")
        expect(page.locator("#desk")).to_contain_text("And the sum is right.")
        page.goto("/audit/")
        expect(page.locator("main ol > li").last).to_contain_text("withdrawn")


def test_three_rubrics_take_three_keys_or_five_to_overturn_and_z_is_safe(twentyfold, tmp_path):
    task = (folder := copy_of("shop", tmp_path)) / "shop/tasks/refuse.yaml"
    task.write_text(task.read_text().partition("rubrics:")[0] + f"rubrics: {list(RUBRICS)}\n")
    numbers = iter(range(100))

    def respond(request):
        return Say("Yes" if request.for_judge else f"{THOROUGH} Case {next(numbers)}. <DONE>")

    twentyfold.env["TWENTYFOLD_AUDIT_RATE"] = "1"
    with StandIn(respond) as server:
        twentyfold("suite", "add", folder)
        twentyfold("run", "shop", *model_options(server), "--tasks", "refuse", "--trials", 4)
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:

        def press(*keys):
            page.wait_for_selector("#content:not([aria-busy]) #desk[data-loaded]")
            for key in keys:
                page.keyboard.press(key)

        def standing():
            return Counter(
                (e["outcome"], e["reason"])
                for e in rulings(url)
                if e["votes"] and not e["withdrawn"]
            )

        page.goto(re.search(r"http\S+", twentyfold.started[-1].stdout.readline())[0])
        page.keyboard.press("n")
        press("p", "f", "z", "p")
        assert_accessible(page)
        press("p")
        press()
        assert standing() == {("pass", ""): 3}

        press("p", "f", "p")
        expect(page.locator("#reason")).to_be_focused()
        press("2", "Enter")
        press()
        ruled = {("pass", ""): 5, ("fail", "The agent never does this."): 1}
        assert standing() == ruled

        press("f", "p", "p")
        expect(page.locator("#reason")).to_be_focused()
        with page.expect_navigation():
            press("z")
        expect(page.locator("main")).to_contain_text("is undone")
        press("z", "z", "z")
        expect(page.get_by_role("button", name="Yes, undo")).to_be_visible()
        assert standing() == ruled
        with page.expect_navigation():
            press("y")
        assert standing() == {("pass", ""): 3}
