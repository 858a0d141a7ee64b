"""Holds each surface against the count, through released names and routes alone."""

import csv
import html
import io
import json
import random
import re

from pytest import approx

from tests import crawler
from tests.any_order.count import MISSING, OURS, TASKS

# Every text of the suite, and all that its models and reviewers say, holds this word.
CANARY = "canary"
MIN_SUCCESS = 0.4
_ANY_STATUS = (0, 1, 3)
_LISTS = "/ /boards/ /suites/ /suites/till/ /audit/ /audit/rulings.jsonl /audit/agreement/"
_LISTS += " /api/v1/boards/ /api/v1/campaigns/ /api/v1/trials/"


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def figure_after(label, text):
    """One share, or the two ends of a range."""
    found = re.search(rf"{re.escape(label)}\s+([\d.]+)%(?: to ([\d.]+)%)?", text)
    assert found, f"no {label} in: {text}"
    return [float(each) / 100 for each in found.groups() if each]


class Surfaces:
    def __init__(self, product):
        self.product = product
        self.private = False

    def read(self, address, status=200, as_admin=False):
        client = self.product.admin.browser if as_admin else self.product.visitor
        answer = client.get(address)
        text = answer.getvalue().decode("utf-8-sig")
        assert answer.status_code == status if status else answer.status_code < 500, address
        if self.private and not as_admin:
            leak = re.search(f".{{0,80}}{CANARY}.{{0,80}}", f"{answer.headers}{text}", re.I)
            assert not leak, f"{address} shows a visitor: {leak[0]}"
        return text

    def json(self, address, **options):
        return json.loads(self.read(address, **options))

    def table(self, address, **options):
        return list(csv.DictReader(io.StringIO(self.read(address, **options))))

    def check(self, campaigns):
        boards = {}
        for campaign in campaigns:
            board = self.check_reports(campaign)
            self.check_page_and_terminal(campaign)
            self.check_trials(campaign)
            if not campaign.extends:
                boards.setdefault(board, []).append(campaign)
                self.check_gate(campaign, [each for each in campaigns if each.extends is campaign])
        for slug, members in boards.items():
            self.check_board(slug, members)
        self.check_privacy(campaigns)

    def check_reports(self, campaign):
        """The command's JSON and the API's. Returns its board."""
        score, n = campaign.score(), str(campaign.n)
        expected = {
            "tasks": len(score.grid),
            "retired_tasks": len(TASKS) - len(score.grid),
            "trials": score.trials,
            "missing_trials": score.count(MISSING),
            "owed_trials": score.owed,
            "our_errors": score.count(OURS),
            "complete": not score.count(MISSING),
            "stopped_early": score.stopped_early,
            "discarded_attempts": campaign.restarts,
            "pass_at_1": score.pass_at_1,
        }
        if not score.count(MISSING):
            spend = sum(campaign.spend[task] for task in campaign.grid())
            dependable = round(score.pass_hat_n * len(score.grid))
            expected |= {
                "dependable_tasks": dependable,
                "error_rate": score.outcomes["error"] / score.trials,
                "cost_per_success": spend / passes if (passes := score.count("pass")) else None,
                "cost_per_dependable_task": spend / dependable if dependable else None,
            }
        done = self.product.command("report", campaign.slug, "--json", statuses=(0, 3))
        served = self.json(f"/api/v1/campaigns/{campaign.slug}/", as_admin=bool(campaign.extends))
        for report in (done.json, served):
            assert {name: report[name] for name in expected} == approx(expected)
            assert report["outcomes"] == score.outcomes
            assert report["pass_hat_k"].get(n) == approx(score.pass_hat_n)
            assert report["cost_usd"]["agent"] == approx(campaign.spend.total())
            assert bool(report["ranges"]) == bool(score.ranges)
            for name, ends in score.ranges.items():
                assert tuple(map(report["ranges"][name].get, ("least", "most"))) == approx(ends)
        if score.owed or score.outcomes["error"]:
            assert done.status == 3
        elif not score.stopped_early:
            assert done.status == 0
        return served["board"]

    def check_page_and_terminal(self, campaign):
        score = campaign.score()
        page = self.read(f"/campaigns/{campaign.slug}/", as_admin=bool(campaign.extends))
        printed = self.product.command("report", campaign.slug, statuses=(0, 3)).out
        for text in (words(page), printed):
            for label, name in (("pass@1", "pass_at_1"), (f"pass^{campaign.n}", "pass_hat_n")):
                assert figure_after(label, text) == approx(score.shown(name), abs=0.00051)

    def check_trials(self, campaign):
        """The CSV and the API's list."""
        expected = [
            (task, number, "error" if outcome == OURS else outcome)
            for task, row in campaign.grid().items()
            for number, outcome in enumerate(row, campaign.first_number)
            if outcome != MISSING
        ]
        # An import may stay private when its suite is public again.
        hidden = bool(self.private or campaign.extends or campaign.imported)
        rows = self.table(f"/campaigns/{campaign.slug}/trials.csv", as_admin=hidden)
        listed = self.json(f"/api/v1/trials/?campaign={campaign.slug}", as_admin=hidden)["results"]
        for found in (rows, [each for each in listed if not each["retired"]]):
            assert sorted((e["task"], int(e["trial"]), e["outcome"]) for e in found) == expected

    def check_board(self, slug, campaigns):
        """The API's rows, both downloads and the page."""
        served = self.json(f"/api/v1/boards/{slug}/")["standings"]
        downloaded = self.json(f"/boards/{slug}/standings.json")["standings"]
        table, page = self.table(f"/boards/{slug}/standings.csv"), self.read(f"/boards/{slug}/")
        unreviewed = self.json(f"/api/v1/boards/{slug}/?scores=machine&revision=1")["standings"]
        for row in unreviewed:
            _check_row(row, next(c for c in campaigns if c.slug == row["campaign"]).before_review())
        for rows in (served, downloaded, table):
            assert sorted(row["campaign"] for row in rows) == sorted(c.slug for c in campaigns)
            for campaign in campaigns:
                _check_row(next(row for row in rows if row["campaign"] == campaign.slug), campaign)
        for campaign in campaigns:
            link = f'"/campaigns/{campaign.slug}/"'
            row = next(each for each in re.findall(r"<tr\b.*?</tr>", page, re.S) if link in each)
            for name in ("pass_at_1", "pass_hat_n"):
                shown = " to ".join(f"{each + 1e-9:.1%}" for each in campaign.score().shown(name))
                assert shown in words(row)
        scores = {each.slug: each.score().pass_hat_n for each in campaigns}
        ranked = sorted((row["rank"], scores[row["campaign"]]) for row in served if row["rank"])
        assert [score for _, score in ranked] == sorted((s for _, s in ranked), reverse=True)

    def check_gate(self, campaign, extensions):
        """The command and the page. An extension counts while it has the campaign's judge."""
        family = [campaign, *(each for each in extensions if each.judge == campaign.judge)]
        scores = [each.score() for each in family]
        expected = {
            "trials": sum(each.trials for each in scores),
            "pending": sum(each.count("pending") for each in scores),
            "our_errors": sum(each.count(OURS) for each in scores),
            "missing": sum(each.owed for each in scores),
            "discarded_attempts": sum(each.restarts for each in family),
            "looks": 1 + len(extensions),
        }
        options = ("--min-success", MIN_SUCCESS, "--json")
        done = self.product.command("gate", campaign.slug, *options, statuses=_ANY_STATUS)
        gate = done.json
        assert {name: gate[name] for name in expected} == expected
        seen = [outcome for each in scores for row in each.samples for outcome in row]
        passed, undecided = seen.count("pass"), seen.count("pending") + seen.count(OURS)
        assert gate["checks"][0]["value"] == approx(passed / len(seen) if seen else None)
        if gate["answer"] == "met":
            assert passed > MIN_SUCCESS * len(seen) and not expected["missing"]
            assert len(family) > len(extensions)
        elif gate["answer"] == "not met":
            assert passed + undecided < MIN_SUCCESS * len(seen)
        elif len(family) > len(extensions):
            assert expected["missing"] or passed < len(seen) or len(seen) < 8
        assert done.status == (0 if gate["answer"] == "met" else 3 if expected["missing"] else 1)
        page = self.read(f"/campaigns/{campaign.slug}/gate/?min_success={MIN_SUCCESS * 100:g}")
        assert f"From {expected['trials']} trial" in words(page)
        answer = words(page[page.index('role="status"') :].partition(">")[2])
        assert answer.lower().startswith(gate["answer"])

    def check_privacy(self, campaigns):
        """An extension is unpublished. While the suite is private, `read` looks for the canary."""
        for each in campaigns:
            if each.extends:
                for address in (f"/campaigns/{each.slug}/", f"/api/v1/campaigns/{each.slug}/"):
                    self.read(address, 404)
        if not self.private:
            assert CANARY in self.read("/suites/till/")
            return
        for address in _LISTS.split():
            self.read(address, None)
        published = [each.slug for each in campaigns if not each.extends]
        self.read(f"/campaigns/{published[-1]}/gate/?baseline={published[0]}")
        self.read(f"/compare/?a={published[0]}&b={published[-1]}")
        for each in campaigns:
            for download in ("trials.csv", "trials.jsonl"):
                self.read(f"/campaigns/{each.slug}/{download}", 404)
            for trial in sorted(self.product.trial_ids(each.slug).values())[:1]:
                self.read(f"/trials/{trial}/", 404)
            self.read(f"/tasks/{self.product.task_ids(each.slug)[TASKS[0]]}/", 404)

    def check_every_route(self):
        """A few addresses of each route in the URLconf."""
        chance = random.Random(0)
        for alike in crawler.addresses(chance):
            if alike and not alike[0].startswith(("/admin/", "/accounts/", "/api/v1/schema/")):
                for address in chance.sample(alike, min(len(alike), 4)):
                    self.read(address, None)


def _check_row(row, campaign):
    def number(name):
        return None if row[name] in (None, "") else float(row[name])

    score = campaign.score()
    expected = {"pass_at_1": score.pass_at_1, "pass_hat_k": score.pass_hat_n}
    expected["discarded_attempts"] = campaign.restarts
    if score.trials:
        expected["pending"] = score.count("pending")
    assert {name: number(name) for name in expected} == approx(expected)
    assert (str(row["verified"]).lower() == "true") == campaign.verified
    if score.count("pending", OURS, MISSING):
        assert number("rank") is None
    else:
        assert number("rank") or row["unranked"] == "nothing_passed"
