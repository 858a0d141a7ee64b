from playwright.sync_api import expect

from tests.browser import assert_accessible, browser_page
from tests.records import write_results

# A careless page would make a link and bold type of these, and run the handler.
NAME = '<a href="/x"><b>M</b></a> &amp;'
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


def check_in_light_and_dark(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)
    assert not page.locator("main script, main img[src=x], main a[href='/x']").count()


def test_a_reader_walks_from_the_leaderboard_to_a_diff_and_markup_stays_text(twentyfold, tmp_path):
    marks = {"<b>shop/refund": "PFPP", "bank/transfer": "PPPP"}
    file = write_results(tmp_path / "results.jsonl", marks, text=MARKUP)
    board = twentyfold.json("results", "import", file, "--name", NAME)["board"]
    twentyfold("board", "feature", board)
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:
        page.goto("/")
        expect(page.locator("#spread tbody th")).to_have_text(NAME)
        expect(page.locator("#streak .keys button")).to_have_text(NAME)
        expect(page.locator("#by-domain thead th").nth(1)).to_have_text("<b>shop")
        check_in_light_and_dark(page)

        page.select_option("[name=k]", "2")
        expect(page.locator("#sort-pass_hat_k")).to_have_text("pass^2")
        page.go_back()
        expect(page.locator("#sort-pass_hat_k")).to_have_text("pass^4")
        expect(page.locator("[name=k]")).to_have_value("4")

        page.locator(".standings").get_by_role("link", name=NAME).click()
        expect(page.locator("h1")).to_have_text(NAME)
        check_in_light_and_dark(page)

        page.click(".grid a.F")
        expect(page.locator("#diff tbody td")).to_have_text(["0", "30", "99"])
        expect(page.locator("blockquote")).to_have_text(MARKUP)
        page.locator(".call summary").first.click()
        expect(page.locator(".call[open] pre").last).to_have_text(MARKUP)
        check_in_light_and_dark(page)

        page.get_by_role("link", name="Set beside a passing trial").click()
        page.wait_for_selector("#parting")
        check_in_light_and_dark(page)
