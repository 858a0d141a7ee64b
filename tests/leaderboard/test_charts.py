"""The charts in a browser, under the site's own content security policy. They share one site."""

import contextlib
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect

from benchmark.imports.published import entries
from tests.browser import assert_accessible, browser_page
from tests.installation import Installation, wait_until
from tests.leaderboard.charted import AGENTS, LONG_NAMES, MARKUP

BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"
DRAWN = "() => [...document.querySelectorAll('[data-chart]')].every(e => e.querySelector('.xtick'))"
RANGE = "plot => plot.layout.xaxis.range"
# Where a pair of values lies in the window, by Plotly's own axes.
PIXELS = """(plot, [x, y]) => {
    plot.scrollIntoView({block: "center"});
    const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
    return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
}"""


@pytest.fixture(scope="module")
def site(prepared_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("charts")
    fill = f"from tests.leaderboard.charted import fill; fill({str(folder)!r})"
    with contextlib.closing(Installation(shutil.copytree(prepared_home, folder / "home"))) as home:
        board = home("shell", "--command", fill).stdout.split()[-1]
        with home.site("--no-demo") as url, browser_page(url) as page:
            yield page, board


@pytest.fixture
def page(site):
    return site[0]


@pytest.fixture
def visit(site):
    page, board = site

    def visit(address=board, width=1300):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        page.wait_for_function(DRAWN)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    return visit


def overlap(a, b):
    return all(
        min(a[end], b[end]) - max(a[start], b[start]) > 0.5
        for start, end in (("left", "right"), ("top", "bottom"))
    )


def assert_labels_are_clear(page, chart):
    [frame] = page.locator(f"{chart} .drawing").evaluate_all(BOXES)
    boxes = [each for each in page.locator(f"{chart} text").evaluate_all(BOXES) if each["width"]]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2)), chart
    assert all(frame["left"] <= b["left"] and b["right"] <= frame["right"] for b in boxes), chart


def point_at(page, chart, x, y):
    """The label that appears."""
    page.mouse.move(*page.locator(f"{chart} .drawing").evaluate(PIXELS, [x, y]), steps=2)
    return page.locator(f"{chart} .hovertext")


# The agent named MARKUP passes 35 of 40 trials and 5 of 10 tasks, at 0.9 - 4 / 99 dollars a trial.
SPEND = 40 * (0.9 - 4 / 99)


@pytest.mark.parametrize(
    ("address", "chart", "x", "y", "says", "heading"),
    [
        (None, "#spread", 0.5, 4, f"{MARKUP}Always (pass^4): 50.0%", MARKUP),
        (None, "#consistency", 0.875, 0.5, f"{MARKUP}pass@1: 87.5%", MARKUP),
        (None, "#price-of-success", SPEND / 35, 0.875, f"{MARKUP}Cost per success: $0.982", MARKUP),
        (None, "#price-of-dependability", SPEND / 5, 0.5, "dependable task: $6.88", MARKUP),
        (None, "#harm", 0.075, 0.5, f"{MARKUP}Harm rate: 7.5%", MARKUP),
        (None, "#streak", 2, 0.75, f"{MARKUP}pass^2: 75.0%", MARKUP),
        ("/suites/team/", "#passes-1", 1, 0.875, "02020202, on mainpass@1: 87.5%", "build-2"),
        ("/suites/team/", "#costs-1", 1, 0.8 / 7, "Cost per success: $0.114", "build-2"),
        ("/campaigns/build-2/", "#all-trials", 2, 3, "a3 of 4 passedTrial 3: fail", "a"),
    ],
    ids=["spread", "rates", "success", "dependable", "harm", "streak", "passes", "costs", "grid"],
)
def test_each_chart_can_be_hovered_zoomed_saved_and_clicked_through(
    page, visit, address, chart, x, y, says, heading
):
    visit(*filter(None, [address]))
    plot, figure = page.locator(f"{chart} .drawing"), page.locator(chart)
    expect(point_at(page, chart, x, y)).to_contain_text(says)
    assert not page.locator(f"{chart} svg a").count()

    whole, (left, top) = plot.evaluate(RANGE), plot.evaluate(PIXELS, [x, y])
    page.mouse.move(left - 40, top - 10)
    page.mouse.down()
    page.mouse.move(left + 8, top + 25, steps=3)
    page.mouse.up()
    expect(reset := figure.get_by_role("button", name="Reset")).to_be_enabled()
    least, most = plot.evaluate(RANGE)
    assert least < x < most and most - least < (whole[1] - whole[0]) / 3
    reset.click()
    assert plot.evaluate(RANGE) == whole

    with page.expect_download() as saved:
        figure.get_by_role("button", name="Save picture").click()
    picture = saved.value.path().read_bytes()
    assert saved.value.suggested_filename == f"{chart[1:]}.png"
    assert picture.startswith(b"\x89PNG") and len(picture) > 10_000

    expect(point_at(page, chart, x, y)).to_contain_text(says)
    with page.expect_navigation():
        page.mouse.click(*plot.evaluate(PIXELS, [x, y]))
    expect(page.locator("h1")).to_contain_text(heading)
    assert ("/trials/" if chart == "#all-trials" else "/campaigns/") in page.url


@pytest.mark.parametrize(("width", "scheme"), [(1300, "dark"), (375, "light")])
def test_long_names_are_told_apart_and_no_label_overprints(page, visit, width, scheme):
    page.emulate_media(color_scheme=scheme)
    visit(width=width)
    for chart, labels in (("#spread", ".ytick"), ("#price-of-success", ".annotation-text")):
        names = page.locator(f"{chart} {labels}").all_text_contents()
        assert len(set(names)) == len(AGENTS)
        for word in ("opus", "haiku", "low"):
            assert sum(word in name for name in names) == 1, names
    expect(page.locator("#streak .keys button")).to_have_text(AGENTS[:6])
    for chart in page.locator("figure:has(.drawing)").evaluate_all("all => all.map(e => e.id)"):
        assert_labels_are_clear(page, f"#{chart}")
    assert_accessible(page)
    visit("/suites/team/", width)
    assert_labels_are_clear(page, "#passes-1")
    assert_labels_are_clear(page, "#costs-1")
    assert_accessible(page)


def test_every_published_dot_has_its_whole_name_on_a_phone(page, visit):
    page.goto("/campaigns/reported-gpt-5-4/")
    assert not page.evaluate("'Plotly' in window")
    visit(page.locator(".eyebrow a").first.get_attribute("href"), 375)
    priced = sorted(entry.model for entry in entries() if entry.cost is not None)
    for chart in ("#price-of-success", "#price-of-dependability"):
        assert sorted(page.locator(f"{chart} .annotation-text").all_text_contents()) == priced
        assert page.locator(f"{chart} .point").count() == len(priced)
        assert_labels_are_clear(page, chart)
    assert not page.locator("#streak, #harm").count()
    unknown = page.locator("#spread td", has_text="unknown").count()
    assert page.locator("#spread .textpoint").all_text_contents() == ["?"] * unknown != []
    # A saved picture takes these words, since the front page's title names no benchmark.
    assert "ThinkingBox-Bench · reported" in page.get_attribute("#charts", "data-about")


def test_unknown_harm_has_no_dot_and_a_range_is_no_full_one(page, visit):
    visit()
    [dots] = page.locator("#harm .drawing").evaluate("plot => plot.data.slice(1)")
    assert page.locator("#harm .drawing").evaluate(RANGE)[0] <= 0
    assert dots["marker"]["symbol"] == ["circle"] * 5 + ["triangle-left-open"]
    # Of its 40 trials, one is known to have done harm, and four more may have.
    assert (dots["x"][-1], dots["error_x"]["arrayminus"][-1]) == pytest.approx((0.125, 0.1))
    expect(page.locator("#harm tr", has_text="unknown-harm").locator("td").first).to_have_text(
        "unknown"
    )


def test_a_hidden_series_and_a_zoom_outlast_an_update_and_a_filter_redraws(page, visit):
    visit()
    figure, names = page.locator("#price-of-success"), page.locator("#price-of-success .annotation")
    figure.get_by_role("button", name="Others").press("Enter")
    expect(names).to_have_count(3)
    figure.locator("summary").click()
    figure.get_by_role("button", name="Zoom in").press("Enter")
    zoomed = figure.locator(".drawing").evaluate(RANGE)
    figure.evaluate("figure => figure.classList.add('old')")
    page.evaluate(
        "htmx.ajax('GET', location.href, {target: '#charts', select: '#charts', swap: 'outerHTML'})"
    )
    expect(figure.get_by_role("button", name="Zoom in")).to_be_focused()
    assert not page.locator(".old").count() and figure.locator(".drawing").evaluate(RANGE) == zoomed
    expect(figure.get_by_role("button", name="Others")).to_have_attribute("aria-pressed", "false")
    expect(figure.locator("table")).to_be_visible()

    page.fill("[name=q]", "sonnet")
    expect(page.locator("#spread .ytick")).to_have_count(2)
    expect(names).to_have_count(2)
    with page.expect_navigation():
        names.first.click()
    expect(page.locator("h1")).to_have_text(LONG_NAMES[0])


def test_the_tables_are_readable_before_plotly_has_loaded(site):
    (page, board), held = site, []
    page.route("**/plotly-cartesian.min.js", lambda route: held.append(route))
    with page.expect_request("**/plotly-cartesian.min.js"):
        page.goto(board)
    expect(page.locator(".standings tbody th a")).to_have_text(AGENTS)
    page.click("#spread summary")
    row = page.locator("#spread tbody tr").first
    expect(row).to_be_visible()
    expect(row.locator("td")).to_contain_text(["90.0%", "97.5%", "100.0%"])
    assert not page.evaluate("'Plotly' in window")
    held[0].continue_()
    page.wait_for_function(DRAWN)
    page.unroute("**/plotly-cartesian.min.js")


def test_a_grid_of_507_tasks_is_drawn_and_the_keys_still_reach_its_trials(page, visit):
    # The page reloads itself when the job that explains its failures ends.
    wait_until(lambda: "data-reload" not in page.request.get("/campaigns/wide/").text())
    visit("/campaigns/wide/")
    layers = page.locator("#all-trials .drawing").evaluate(
        "plot => plot.data.map(each => [each.name, each.z.flat().filter(Boolean).length])"
    )
    counts = [page.locator(f".grid .{mark}").count() for mark in "PFE"]
    assert dict(layers) == dict(zip(("pass", "fail", "error"), counts, strict=True))
    assert sum(counts) == 507 * 20
    page.locator("#all-trials .keys button", has_text="pass").click()
    expect(page.locator("#all-trials .hm")).to_have_count(2)
    page.locator(".grid .task").first.focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".grid li").nth(1).locator(".cells a").nth(1)).to_be_focused()


def test_a_finger_scrolls_the_page_over_a_chart_and_a_tap_offers_a_link(page, visit):
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def touch(*path):
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * len(path)], path, strict=False):
            device.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    visit(width=375)
    x, y = page.locator("#consistency .drawing").evaluate(PIXELS, [0.875, 0.5])
    touch((x, y))
    expect(page.locator("#consistency .tools a")).to_contain_text(MARKUP)
    before = page.evaluate("scrollY")
    touch(*[(x, y - step) for step in range(0, 160, 20)])
    page.wait_for_function("before => scrollY > before + 50", arg=before)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
