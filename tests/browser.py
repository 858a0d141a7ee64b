"""A real browser for tests.

Playwright runs an event loop in the test's thread, and Django's ORM refuses to work beside one.
Prepare data before `browser_page`, or through the installation's commands.
"""

import contextlib
import shutil
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.parts import require

# The first has no window of its own to draw, so it costs least.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
# Playwright's routes could refuse other hosts too, but they turn the cache off.
ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
WAIT = 90_000

expect.set_options(timeout=WAIT)


@contextlib.contextmanager
def browser_page(base_url, **context_options):
    """Fails on exit after any console error, page error or request to another host.

    Chromium logs a 4xx or 5xx answer as a console error. The options are those of Playwright's
    `new_context`, such as `color_scheme`.
    """
    chromium = next(filter(None, map(shutil.which, PROGRAMS)), None)
    require(chromium, "chromium is not on PATH")
    problems = []

    def foreign(url):
        parts = urlsplit(url)
        return parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(base_url).netloc

    def note_message(message):
        if message.type == "error":
            problems.append(f"console: {message.text} ({message.location['url']})")

    def note_request(request):
        if foreign(request.url):
            problems.append(f"request to another host: {request.url}")

    with (
        sync_playwright() as playwright,
        contextlib.closing(
            playwright.chromium.launch(executable_path=chromium, args=ONLY_LOOPBACK)
        ) as browser,
    ):
        context = browser.new_context(base_url=base_url, **context_options)
        context.set_default_timeout(WAIT)
        context.on("console", note_message)
        context.on("weberror", lambda failure: problems.append(f"page: {failure.error}"))
        context.on("request", note_request)
        page = context.new_page()
        page.on("websocket", note_request)
        yield page
    assert not problems, "\n".join(problems)


def assert_accessible(page):
    """No serious or critical finding of axe-core on the page as it stands."""
    # Preloading fetches the style sheets by script, which no rule that we use needs.
    options = {"resultTypes": ["violations"], "preload": False}
    findings = [
        f"{finding['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for finding in Axe().run(page, options=options).response["violations"]
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"][:3]
    ]
    assert not findings, "\n".join([page.url, *findings])
