"""A whole site in a process of its own, as `twentyfold up` or `serve` runs it."""

import contextlib
import gzip
import json
import re
import socket
import threading
import urllib.request
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible, browser_page
from tests.installation import wait_until
from tests.stand_in import Say
from tests.submissions.labs import KEY

WRONG_KEY = "sk-wrong-0a1b2c3d4e5f"


class Site:
    """Keeps reading the console, where the mail goes, so that its pipes never fill."""

    def __init__(self, twentyfold):
        self._process = process = twentyfold.start_site("--no-demo")
        self._lines = []
        self._readers = [
            threading.Thread(target=self._lines.extend, args=[pipe])
            for pipe in (process.stdout, process.stderr)
        ]
        for reader in self._readers:
            reader.start()
        self.url = self.printed(r"http://[\d.:]+")

    @property
    def console(self):
        return "".join(self._lines)

    def printed(self, pattern):
        return wait_until(lambda: re.search(pattern, self.console))[0]

    def api(self, token, route, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1/{route}", data, headers)
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    def close(self, kill=False):
        (self._process.kill if kill else self._process.terminate)()
        assert self._process.wait(90) == 0 or kill
        for reader in self._readers:
            reader.join()
        assert "Traceback" not in self.console, self.console


@pytest.fixture
def open_site(twentyfold, model, house):
    """Returns the slug of the board."""
    twentyfold.env["TWENTYFOLD_ALLOWED_ENDPOINTS"] = urlsplit(model.url).netloc
    roles = ("--user-model", "openai-chat:house", "--judge-model", "openai-chat:house")
    options = ("--base-url", house.url, "--price", "0,0", "--trials", 3)
    return twentyfold.json("board", "open", "shop", *roles, *options)["slug"]


def holding_after(trials, model, perfect):
    """Let so many trials go ahead, and keep the rest waiting until the returned event is set."""
    gate, turns = threading.Event(), threading.Semaphore(trials)

    def respond(request):
        if request.is_test:
            return Say(calls=[("ping", {})])
        if len(request.messages) == 1 and not turns.acquire(blocking=False):
            gate.wait(600)
        return perfect(request)

    model.respond = respond
    return gate


def test_a_lab_goes_from_signing_up_to_a_listed_row_and_its_key_is_kept_nowhere(
    twentyfold, stack_or_none, open_site, model, perfect
):
    if stack := stack_or_none:
        stack.worker()
    gate, frames, pages = holding_after(2, model, perfect), [], []
    token = twentyfold.json("user", "add", "olga", "--role", "admin")["token"]
    with contextlib.closing(Site(twentyfold)) as site, browser_page(site.url) as page:

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        def check():
            pages.append(page.content())
            assert_accessible(page)

        page.on("websocket", lambda opened: opened.on("framereceived", lambda f: frames.append(f)))
        page.goto("/submit/")
        page.get_by_role("link", name="Create an account").click()
        page.fill("[name=username]", "ada")
        page.fill("[name=email]", "ada@example.org")
        page.fill("[name=password1]", "a long pass phrase")
        page.keyboard.press("Enter")
        page.wait_for_url("**/confirm-email/")
        page.goto(site.printed(r"/accounts/confirm-email/\S+"))
        press("Confirm")
        page.wait_for_url(lambda url: "confirm-email" not in url)
        page.goto("/submit/")

        page.get_by_label("Name on the board").fill("Heron")
        page.get_by_label("Base URL").fill(f" {model.url}/chat/completions ")
        page.select_option("[name=provider]", "openai")
        page.fill("[name=model]", "gpt-4o")
        page.get_by_label("API key").fill(WRONG_KEY)
        expect(page.get_by_label("Input")).to_have_value("2.5")
        press("Test connection")
        expect(page.locator("#id_api_key_error")).to_contain_text("does not accept this key")
        check()
        page.get_by_label("API key").fill(KEY)
        press("Test connection")
        expect(page.get_by_text("Connected:")).to_be_visible()
        pages.append(page.content())
        page.get_by_label("Budget").fill("5")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Submitted.")

        site.api(token, "submissions/1/approve/", {})
        expect(page.locator(".grid .P")).to_have_count(2)
        check()
        page.get_by_label("New budget").fill("7")
        frames.clear()
        with page.expect_response("**/submissions/1/"):
            site.api(token, "submissions/1/pause/", {})
        expect(page.locator("#status")).to_have_text("Paused.")
        expect(page.get_by_label("New budget")).to_have_value("7")
        expect(page.get_by_label("New budget")).to_be_focused()
        press("Resume")
        expect(page.locator("#status")).to_have_text("Running.")
        frames.clear()
        gate.set()
        expect(page.locator(".grid .P")).to_have_count(6)
        expect(page.locator("#status")).to_have_text("Finished.")
        assert frames
        site.printed("Heron was approved(?s:.*)Heron has finished")

        press("Publish")
        page.get_by_role("link", name="its board").click()
        row = page.locator(".standings tbody tr", has_text="Heron")
        expect(row).to_contain_text("100.0%")
        expect(page.locator(".standings")).to_contain_text("own endpoint", ignore_case=True)
        check()
        downloads = ("", "trials.jsonl", "trials.csv")
        for url in ("/submissions/1/", *(f"/campaigns/heron/{each}" for each in downloads)):
            pages.append(page.request.get(url).text())
        pages += [str(site.api(token, route)) for route in ("submissions/", "trials/1/")]
        # While the site is up, so that the write-ahead log is read too.
        files = [each.read_bytes() for each in twentyfold.home.rglob("*") if each.is_file()]
        if stack:
            twentyfold("database", "backup", backup := twentyfold.home / "backup.gz")
            files += [gzip.decompress(backup.read_bytes()), stack.logs.encode()]

        # From here on there is no socket, and the page must poll.
        page.add_init_script("window.WebSocket = class { static OPEN = 1; close() {} }")
        page.goto("/submit/?source=file")
        page.get_by_label("Name on the board").fill("Egret")
        export = twentyfold("results", "export", "heron").stdout
        upload = {"name": "heron.jsonl", "mimeType": "text/plain", "buffer": export.encode()}
        page.get_by_label("Results file").set_input_files(upload)
        press("Upload")
        expect(page.locator("#status")).to_have_text("Submitted.")

    everything = b"".join(files) + "".join([*pages, export, site.console]).encode()
    assert KEY.encode() not in everything and WRONG_KEY.encode() not in everything


def test_a_run_survives_a_kill_and_a_stop_and_a_torn_upload_stores_nothing(
    twentyfold, open_site, model, perfect
):
    token = twentyfold.json("user", "add", "olga", "--role", "admin")["token"]
    fields = {"name": "Heron", "board": open_site, "model": "openai-chat:heron", "api_key": KEY}
    fields |= {"base_url": model.url, "budget_usd": 9, "price_input": 1000, "price_output": 2000}

    def report():
        return site.api(token, "campaigns/heron/")

    first_gate, site = holding_after(2, model, perfect), Site(twentyfold)
    site.api(token, "submissions/", fields)
    wait_until(lambda: report()["trials"] == 2)
    site.close(kill=True)
    first_gate.set()

    gate, site = holding_after(2, model, perfect), Site(twentyfold)
    wait_until(lambda: report()["trials"] >= 4)
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as torn:
        torn.sendall(
            f"POST /api/v1/submissions/ HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Token {token}\r\nContent-Length: 9999\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            '--b\r\nContent-Disposition: form-data; name="name"\r\n\r\nTorn\r\n'
            '--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
            "task,trial,passed\na,1,1\n".encode()
        )
        report()
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as stalled:
        stalled.sendall(b"POST /submit/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9\r\n\r\n")
        report()
        # A stop gives a request three seconds, and then waits for the calls in flight.
        threading.Timer(4, gate.set).start()
        site.close()

    with contextlib.closing(Site(twentyfold)) as site:
        wait_until(lambda: report()["status"] == "finished")
        assert report()["outcomes"] == {"pass": 6, "fail": 0, "error": 0, "pending": 0}
        assert site.api(token, "submissions/")["count"] == 1
