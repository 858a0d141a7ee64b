"""Races, in a browser whose replies are held back."""

import contextlib

from playwright.sync_api import expect

from tests.browser import assert_accessible, browser_page
from tests.installation import wait_until
from tests.submissions.labs import KEY
from tests.submissions.test_site import Site, holding_after

REFRESH = """() => new Promise((done) => {
    document.addEventListener("htmx:afterRequest", () => done());
    htmx.ajax("GET", location.href, {source: "#live", target: "#live", select: "#live"});
})"""


def hold(page, pattern):
    """Each reply is fetched at once, and reaches the page only when the test lets it."""
    held = []
    page.route(pattern, lambda route: held.append((route, route.fetch())))
    return held


def test_a_typed_price_the_last_update_and_a_click_survive_slow_replies(twentyfold, model, perfect):
    gate, frames = holding_after(0, model, perfect), []
    admin = twentyfold.json("user", "add", "olga", "--role", "admin")
    with contextlib.closing(Site(twentyfold)) as site, browser_page(site.url) as page:

        def until(condition):
            wait_until(lambda: page.wait_for_timeout(20) or condition())

        page.on("websocket", lambda opened: opened.on("framereceived", lambda f: frames.append(f)))
        page.goto(admin["sign_in"][admin["sign_in"].index("/accounts/") :])
        page.goto("/operations/suites/shop/start/")
        assert_accessible(page)
        page.select_option("[name=provider]", "openai-chat")
        page.get_by_label("Base URL").fill(model.url)
        page.get_by_label("API key").fill(KEY)
        page.wait_for_load_state("networkidle")
        look_ups = hold(page, "**/submit/prices/*model=heron*")
        page.fill("[name=model]", "heron")
        page.get_by_label("Input").focus()
        until(lambda: look_ups)
        page.get_by_label("Input").fill("3")
        look_ups[0][0].fulfill(response=look_ups[0][1])
        expect(page.locator("#prices.htmx-request")).to_have_count(0)
        expect(page.get_by_label("Input")).to_have_value("3")

        page.get_by_label("Output:").fill("4")
        page.get_by_label("Trials of each task").fill("1")
        page.get_by_label("Budget").fill("5")
        with page.expect_navigation():
            page.get_by_role("button", name="Start now").click()
        expect(page.locator("#status")).to_have_text("Running.")
        until(lambda: frames)
        expect(page.locator("#live.htmx-request")).to_have_count(0)

        # A refresh that still says "running" is on its way when the run ends.
        refreshes = hold(page, "**/submissions/1/")
        site.api(admin["token"], "submissions/1/budget/", {"budget_usd": 6})
        until(lambda: refreshes)
        gate.set()
        until(lambda: site.api(admin["token"], "submissions/1/")["status"] == "finished")
        # The socket looks once a second, so by then it has said all that it will.
        page.wait_for_timeout(2000)
        assert frames and len(refreshes) == 1
        refreshes[0][0].fulfill(response=refreshes[0][1])
        until(lambda: len(refreshes) > 1)
        refreshes[1][0].fulfill(response=refreshes[1][1])
        expect(page.locator("#status")).to_have_text("Finished.")
        expect(page.get_by_role("button", name="Publish")).to_be_visible()
        page.unroute_all(behavior="ignoreErrors")

        page.get_by_role("button", name="Publish").hover()
        page.mouse.down()
        page.evaluate(REFRESH)
        page.mouse.up()
        expect(page.locator("#status")).to_have_text("Published.")


def test_a_page_whose_session_has_ended_does_not_reload_over_the_visitors_way_out(twentyfold):
    admin = twentyfold.json("user", "add", "olga", "--role", "admin")
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:
        page.request.get(admin["sign_in"][admin["sign_in"].index("/accounts/") :])
        refreshes, ways_out = hold(page, f"{url}/review/"), hold(page, f"{url}/audit/")
        page.route(f"{url}/review/", lambda first: first.continue_(), times=1)
        page.goto("/review/")
        page.evaluate("location.assign('/audit/'); htmx.trigger('body', 'changed')")
        wait_until(lambda: page.wait_for_timeout(20) or (refreshes and ways_out))
        with page.expect_request_finished(lambda request: request.url == f"{url}/boards/"):
            refreshes[0][0].fulfill(status=302, headers={"Location": "/boards/"})
        page.wait_for_timeout(300)
        assert not any(route.request.is_navigation_request() for route, _ in refreshes)
        ways_out[0][0].fulfill(response=ways_out[0][1])
        page.wait_for_url("**/audit/")
