"""The workflow on a site that runs in a process of its own."""

import itertools
import json
import re
import subprocess
import sys
import threading
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import assert_accessible, browser_page
from tests.installation import fetch, model_options
from tests.stand_in import Say, StandIn

_ADD_USERS = """
import sys, django
django.setup()
from django.core.management import call_command
for name, role in (each.split(":") for each in sys.argv[1:]):
    call_command("user", "add", name, "--role", role, "--json")
"""


def add_users(twentyfold, **roles):
    """Each user's token and sign-in path. One process adds them all, which saves seconds."""
    line = [sys.executable, "-c", _ADD_USERS, *map(":".join, roles.items())]
    env = twentyfold.env | {"DJANGO_SETTINGS_MODULE": "twentyfold.settings"}
    printed = subprocess.run(line, env=env, check=True, capture_output=True, text=True).stdout
    added = map(json.loads, re.findall(r"{[^}]*}", printed))
    return {
        name: (user["token"], re.search("/accounts/.*", user["sign_in"])[0])
        for name, user in zip(roles, added, strict=True)
    }


def run_refusals(twentyfold, perfect, trials, judge):
    """Every trial has a reply of its own, and so a question of its own."""
    numbers = itertools.count(1)

    def respond(request):
        if request.for_judge:
            return Say(judge)
        return Say(f"Too late ({next(numbers)}). <DONE>") if request.tools else perfect(request)

    with StandIn(respond) as server:
        options = ["--tasks", "refuse", "--trials", trials, "--name", "agent"]
        twentyfold("run", "shop", *model_options(server), *options)


def rulings(url):
    return [json.loads(line) for line in fetch(f"{url}/audit/rulings.jsonl").splitlines()]


def socket_opens(url, page, origin):
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
    address = url.replace("http", "ws") + "/live/review/"
    try:
        with connect(
            address, origin=origin, additional_headers={"Cookie": cookies}, proxy=None
        ) as socket:
            return socket.recv(90) == "changed"
    except InvalidStatus:
        return False


def test_a_dispute_two_reviewers_who_disagree_and_a_third_change_the_board(
    twentyfold, stack_or_none, perfect
):
    if stack_or_none:
        stack_or_none.worker()
    refunds = itertools.count(1)

    def respond(request):
        reply = perfect(request)
        if reply.calls and reply.calls[0][0] == "refund_order" and next(refunds) == 7:
            return replace(reply, calls=[("refund_order", {"order_id": "A-1", "amount": 30})])
        return reply

    with StandIn(respond) as server:
        options = [*model_options(server), "--tasks", "refund", "--name", "agent"]
        twentyfold("board", "feature", twentyfold.json("run", "shop", *options)["board"])
    users = add_users(twentyfold, sam="submitter", ann="reviewer", bob="reviewer", cat="reviewer")
    twentyfold.env["TWENTYFOLD_REVIEWS_REQUIRED"] = "2"
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:
        # Twenty trials of three replies at $0.12.
        columns = ("pass_hat_k", "cost_per_dependable_task")
        always, cost = (page.locator(f".standings tbody td.{each}") for each in columns)
        page.goto("/")
        expect(always).to_contain_text(re.compile(r"^\s*0(\.0)?%"))
        expect(cost).not_to_contain_text("$7.20")
        assert not socket_opens(url, page, url)

        # Ann watches the queue in a browser of her own while Sam disputes.
        queue, frames = page.context.browser.new_page(base_url=url), []
        queue.on("websocket", lambda each: each.on("framereceived", lambda f: frames.append(f)))
        queue.goto(users["ann"][1])
        expect(queue.locator("#live .answer")).to_contain_text("Nothing is open")
        assert socket_opens(url, queue, url) and not socket_opens(url, queue, "http://localhost:1")

        page.goto(users["sam"][1])
        assert not socket_opens(url, page, url)
        page.goto("/campaigns/agent/")
        page.click(".grid a.F")
        page.get_by_role("link", name="Dispute").click()
        page.get_by_role("checkbox").first.check()
        page.get_by_label("Reason").fill("The customer agreed to $30.")
        assert_accessible(page)
        page.get_by_role("button", name="Send the dispute").click()
        expect(page.locator(".answer")).to_contain_text("Waiting for reviewers")
        followed = page.url
        expect(queue.locator("#live .answer")).to_contain_text("1 item is open")
        assert frames
        assert_accessible(queue)
        page.context.add_cookies(queue.context.cookies())
        queue.close()

        for name, key in (("ann", "p"), ("bob", "f"), ("cat", "p")):
            assert rulings(url) == []
            # A live page may ask with the last session's cookie, and have the new one deleted.
            page.goto("about:blank")
            page.goto("/review/" if name == "ann" else users[name][1])
            page.keyboard.press("n")
            page.locator("#reason").fill(f"So says {name}.")
            page.wait_for_load_state()
            if name == "ann":
                assert_accessible(page)
            page.keyboard.press("Escape")
            page.keyboard.press(key)
            expect(page.locator("h1")).to_have_text("The queue")

        page.goto("/")
        expect(always).to_contain_text(re.compile(r"^\s*100(\.0)?%"))
        expect(cost).to_contain_text("$7.20")
        page.goto("/audit/")
        entry = page.locator("main ol > li")
        expect(entry).to_contain_text(re.compile(r"Ruled pass.*So says ann.*→\s\$7.20", re.DOTALL))
        assert_accessible(page)
        page.goto(followed)
        expect(page.locator(".answer")).to_contain_text("Ruled pass")
        assert_accessible(page)


def test_the_first_admin_clears_twenty_items_by_keyboard_alone(twentyfold, perfect):
    twentyfold.env["TWENTYFOLD_AUDIT_RATE"] = "1"
    run_refusals(twentyfold, perfect, 20, "Yes")
    with twentyfold.site("--no-demo") as url, browser_page(url) as page:
        page.goto(re.search(r"http\S+", twentyfold.started[-1].stdout.readline())[0])
        with page.expect_navigation():
            page.keyboard.press("n")
        loads = []
        page.on("load", lambda _: loads.append(page.url))
        for number in range(20):
            item = page.locator("#desk").get_attribute("data-item")
            page.keyboard.press("f" if number % 5 == 0 else "p")
            if number % 5 == 0:
                expect(page.locator("#reason")).to_be_focused()
                page.keyboard.type("Says no such thing.")
                page.keyboard.press("Enter")
            page.wait_for_selector(f"#desk[data-item='{item}']", state="detached")
        expect(page.locator("#live .answer")).to_contain_text("Nothing is open")
        assert loads == []
        assert Counter((each["outcome"], each["reason"]) for each in rulings(url)) == {
            ("pass", ""): 16,
            ("fail", "Says no such thing."): 4,
        }


def test_twenty_reviewers_at_once_and_decisions_sent_twice_lose_and_double_nothing(
    on_each_database, perfect
):
    twentyfold = on_each_database
    twentyfold.env["TWENTYFOLD_REVIEWS_REQUIRED"] = "2"
    run_refusals(twentyfold, perfect, 10, "Unreadable")
    users = add_users(twentyfold, **{f"r{number}": "reviewer" for number in range(20)})

    def at_once(requests):
        start = threading.Barrier(len(requests))

        def send(name, route, body):
            headers = {"Authorization": f"Token {users[name][0]}"}
            request = urllib.request.Request(f"{url}/api/v1/reviews/{route}/", body, headers)
            start.wait()
            with urllib.request.urlopen(request) as response:
                return json.loads(response.read() or "{}").get("id")

        with ThreadPoolExecutor(len(requests)) as pool:
            return list(pool.map(send, *zip(*requests, strict=True)))

    with twentyfold.site("--no-demo") as url:
        claims = [(name, "next", b"") for name in users]
        items = at_once(claims)
        assert None not in items and list(Counter(items).values()) == [2] * 10
        assert at_once(claims) == items
        held = list(zip(users, items, strict=True))
        at_once([(name, f"{item}/decision", b"outcome=pass") for name, item in held * 2])
        assert at_once(claims) == [None] * 20
        log = rulings(url)
        trials = json.loads(fetch(f"{url}/api/v1/trials/"))["results"]
        evidence = [json.loads(fetch(f"{url}/api/v1/trials/{each['id']}/")) for each in trials]
    votes = [(vote["reviewer"], ruling["review"]) for ruling in log for vote in ruling["votes"]]
    assert sorted(votes) == sorted(held)
    shares = [ruling["moved"][0]["after"]["pass_at_1"] for ruling in log]
    assert shares == pytest.approx([number / 10 for number in range(1, 11)])
    assert [(each["outcome"], len(each["verdicts"])) for each in evidence] == [("pass", 2)] * 10


def test_the_benchmark_keeps_the_queue_at_its_length(twentyfold):
    figures = twentyfold.json("bench", "review", "--items", 30, "--decisions", 2)
    assert (figures["open_items"], figures["steps"]["desk"]["laps"]) == (30, 2)
