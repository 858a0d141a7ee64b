"""The site against slow, vanished and greedy clients, over real sockets."""

import contextlib
import gc
import gzip
import http.client
import itertools
import socket
import threading
import weakref
from types import SimpleNamespace

import pytest
import uvicorn
from django.db.models.signals import post_init
from django.test import Client
from django.urls import get_resolver
from limits.storage import storage_from_string

from benchmark.models import Campaign, Task, Trial
from benchmark.models.batches import packed
from leaderboard.views import downloads
from tests.installation import wait_until
from tests.records import record
from tests.review.people import Person
from twentyfold import server
from twentyfold.asgi import application
from twentyfold.serving import gateway, rate_limits

EXPORT = "/campaigns/agent/trials.jsonl"


@pytest.fixture
def campaign(db, tmp_path):
    return record(tmp_path, "agent", {"a": "PF" * 10, "b": "P" * 20}, text="Done. " * 500)


class Site:
    def __init__(self, port, stack):
        self.port, self._stack = port, stack

    def begin(self, request):
        """Send these bytes, and read nothing."""
        client = self._stack.enter_context(socket.create_connection(("127.0.0.1", self.port), 60))
        client.sendall(request.replace("\n", " HTTP/1.1\r\nHost: localhost\r\n", 1).encode())
        return client

    def ask(self, path, method="GET", body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 60)) as link:
            link.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
            answer = link.getresponse()
            return answer.status, answer.read()


@pytest.fixture
def site(transactional_db, settings, monkeypatch):
    monkeypatch.setenv("TWENTYFOLD_SITE_URL", settings.SITE_URL)
    listener = server.listen("127.0.0.1", 0)
    running = uvicorn.Server(uvicorn.Config(application, log_config=None, lifespan="off"))
    (thread := threading.Thread(target=running.run, args=[[listener]])).start()
    with contextlib.ExitStack() as stack:
        yield Site(listener.getsockname()[1], stack)
    running.should_exit = True
    thread.join()


def test_paused_downloads_hold_no_thread_and_abandoned_ones_stop(site, campaign, monkeypatch):
    made, ended = itertools.count(), []

    def endless(campaign):
        try:
            while True:
                yield f"{next(made):16000}\n"
        finally:
            ended.append(campaign)

    monkeypatch.setattr(downloads, "export_parts", endless)
    readers = [site.begin(f"GET {EXPORT}\n\r\n") for _ in range(20)]
    for reader in readers:
        assert b" 200 " in reader.recv(100)
        wait_until(lambda reader=reader: b"   " in reader.recv(1000))
    assert site.ask("/")[0] == site.ask("/campaigns/agent/trials.csv")[0] == 200
    for reader in readers:
        reader.close()
    wait_until(lambda: len(ended) == 20)
    assert next(made) < 20 * 500


def test_a_download_in_many_pieces_is_whole(site, campaign, client):
    whole = client.get(EXPORT).getvalue()
    assert len(whole) > 5 * gateway.PIECE_BYTES and whole.count(b"\n") == 40
    assert site.ask(EXPORT) == (200, whole)
    zipped = client.get(EXPORT, headers={"accept-encoding": "gzip"})
    assert zipped["Content-Encoding"] == "gzip" and gzip.decompress(zipped.getvalue()) == whole
    assert site.ask(EXPORT, "HEAD") == (200, b"")


def test_a_download_holds_no_batch_while_it_waits(campaign, client):
    read = []

    def notice(instance, **signal):
        read.append(weakref.ref(instance))

    post_init.connect(notice, Trial)
    parts = client.get(EXPORT).streaming_content
    lines = next(parts).count(b"\n")
    gc.collect()
    # Django's `Prefetch` remembers the last trial that it served.
    assert 1 < lines == len(read) < 40 and not any(each() for each in read[:-1])
    post_init.disconnect(notice, Trial)
    assert lines + b"".join(parts).count(b"\n") == 40


@pytest.mark.parametrize("most, size", [(255, 1), (256, 2), (2**16, 4), (2**32, 8)])
def test_a_downloads_ids_are_packed_whole(most, size):
    assert (list(ids := packed([0, most])), ids.itemsize) == ([0, most], size)


def test_slow_bodies_hold_no_thread_and_are_given_up(site, monkeypatch):
    unfinished = "POST /accounts/login/\nContent-Length: 1000\r\n\r\nlogin="
    for _ in range(20):
        site.begin(unfinished)
    assert site.ask("/method/")[0] == 200
    monkeypatch.setattr(gateway, "SILENCE_SECONDS", 0.05)
    assert b" 408 " in site.begin(unfinished).recv(100)


def test_a_body_is_limited_in_size_and_may_come_in_chunks(site, campaign):
    assert b" 413 " in site.begin(f"POST /submit/\nContent-Length: {10**10}\r\n\r\n").recv(100)
    status, reason = site.ask("/submit/", "POST", iter([b"x" * 2**20] * 3))
    assert (status, reason) == (413, b"This is larger than the limit of 2.5 MB.\n")
    token = Person("dora", "submitter").script.defaults["HTTP_AUTHORIZATION"]
    path = f"/api/v1/trials/{campaign.trials.filter(outcome='fail').first().pk}/disputes/"
    chunks = iter([b'{"reason": ', b'"It is right."}'])
    sent = site.ask(path, "POST", chunks, Authorization=token, Content_Type="application/json")
    assert sent[0] == 201


def test_one_address_sends_few_large_bodies_at_once(site, monkeypatch):
    monkeypatch.setattr(gateway, "LARGE_BODIES", 1)
    large = b"x" * 2 * gateway.SMALL_BODY_BYTES
    held = site.begin(f"POST /submit/\nContent-Length: {2 * len(large)}\r\n\r\n{large.decode()}")
    wait_until(lambda: application.application_mapping["http"]._large_bodies)
    assert site.ask("/submit/", "POST", large)[0] == 429
    held.close()
    wait_until(lambda: site.ask("/submit/", "POST", large)[0] == 403)


@pytest.fixture
def clock(settings, monkeypatch):
    rate_limits.limiter.storage.reset()
    settings.HEAVY_PER_MINUTE, clock = 2, SimpleNamespace(now=6015, time=lambda: clock.now)
    monkeypatch.setattr(rate_limits, "time", clock)
    monkeypatch.setattr("limits.storage.memory.time", clock)
    return clock


def test_a_costly_route_is_limited_for_a_minute_unless_signed_in(campaign, client, clock):
    assert [client.get(EXPORT).status_code for _ in range(3)] == [200, 200, 429]
    clock.now += 15
    page = client.get(EXPORT, headers={"accept": "text/html"})
    assert page["Retry-After"] == "45" and "Try again in 45 s" in page.text
    assert "2 times in a minute" in client.get(EXPORT).json()["detail"]
    assert client.get(EXPORT, headers={"authorization": "Token wrong"}).status_code == 429
    known = Person("dora", "submitter")
    assert known.browser.get(EXPORT).status_code == known.script.get(EXPORT).status_code == 200
    assert client.get("/").status_code == 200
    clock.now += 45
    assert client.get(EXPORT).status_code == 200


def test_visitors_behind_a_proxy_are_counted_apart(site, clock):
    visitors = ["192.0.2.1"] * 2 + ["192.0.2.2", "192.0.2.9, 192.0.2.1"]
    visitors += [f"2001:db8::{number}" for number in (1, 2, 3)]
    answers = [site.ask("/compare/", X_Forwarded_For=each)[0] for each in visitors]
    assert answers == [200, 200, 200, 429, 200, 200, 429]


def test_pages_are_served_while_redis_is_away(campaign, client, clock, monkeypatch, tmp_path):
    away = storage_from_string(f"redis+unix://{tmp_path}/none")
    monkeypatch.setattr(rate_limits.limiter, "storage", away)
    assert [client.get(EXPORT).status_code for _ in range(3)] == [200] * 3


def test_every_limited_route_exists():
    assert set(rate_limits.ALLOWANCES) - set(get_resolver().reverse_dict) == set()


def test_public_pages_answer_304_until_they_change(campaign, client):
    paths = ["/", "/campaigns/agent/", "/api/v1/campaigns/agent/", EXPORT]
    paths += [f"/campaigns/agent/{name}" for name in ("trials.csv", "badge.svg", "citation.bib")]
    paths += [f"/boards/{campaign.board.slug}/standings.csv"]
    zipped = {"accept-encoding": "gzip"}
    tags = {path: client.get(path, headers=zipped)["ETag"] for path in paths}

    def statuses():
        asked = (client.get(p, headers={"if-none-match": tags[p], **zipped}) for p in paths)
        return [each.status_code for each in asked]

    assert statuses() == [304] * len(paths)
    Person("ada", "admin").submit(f"/tasks/{Task.objects.get(name='a').pk}/retire/", reason="X.")
    assert statuses() == [200] * len(paths)


def test_a_validator_never_confirms_a_page_to_one_who_may_not_see_it(campaign):
    admin = Person("ada", "admin").browser
    Campaign.objects.update(public=False)
    for path, status in (("/", 200), ("/campaigns/agent/", 404), (EXPORT, 404)):
        own = admin.get(path)
        assert "private" in own["Cache-Control"] and "Cookie" in own["Vary"]
        assert Client().get(path, headers={"if-none-match": own["ETag"]}).status_code == status
