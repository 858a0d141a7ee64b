import csv
import io
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

from benchmark.imports.importing import ImportOptions, import_results
from benchmark.imports.published import ensure_published
from benchmark.scoring.report import build_report


def sheet(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_name_that_looks_like_a_formula_is_text_in_a_spreadsheet(client, record):
    board = record("=SUM(1;2)", {"a": "PF"}, cost=None).board
    (row,) = sheet(client.get(f"/boards/{board.slug}/standings.csv"))
    assert (row["name"], row["pass_at_1"], row["cost_usd"]) == ("'=SUM(1;2)", "0.5", "")


@pytest.mark.parametrize("tasks", [('é, "ü"', "b;c", "'d"), ("=1+1", "-2", "@a")])
@pytest.mark.parametrize("cost", [0.125, None])
def test_downloaded_trials_are_safe_and_import_again(client, record, tmp_path, tasks, cost):
    marks = {f"+shop/{task}": m for task, m in zip(tasks, ("PP", "FE", "WP"), strict=True)}
    original = record("model", marks, cost=cost)
    cells = [c for row in sheet(client.get("/campaigns/model/trials.csv")) for c in row.values()]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    (tmp_path / "again.csv").write_bytes(client.get("/campaigns/model/trials.csv").getvalue())
    again = import_results(tmp_path / "again.csv", ImportOptions(name="again")).campaigns[0]
    for figure in ("outcomes", "pass_hat_k", "cost_per_success", "board"):
        assert build_report(again)[figure] == build_report(original)[figure]


def test_a_badge_says_what_its_score_rests_on(client, record):
    def label(slug):
        return ElementTree.fromstring(client.get(f"/campaigns/{slug}/badge.svg").text).get(
            "aria-label"
        )

    record("whole", {"a": "PP", "b": "PF"}, suite="desk")
    record("part", {"a": "PP", "b": "P."})
    ensure_published()
    assert label("whole") == "desk pass^2: 50.0% imported"
    assert label("part") == "desk pass^2: 50.0% to 100.0% imported, incomplete"
    record("one", {"retail/c": "PP", "hotel/d": "PP"}, suite="shop")
    assert label("one") == "shop (hotel, retail) pass^2: 100.0% imported"
    assert label("reported-gpt-5-4") == "thinkingbox-bench pass^20: 25.2% reported"


def test_a_citation_escapes_tex_and_credits_the_publisher(client, record):
    record(r"a_b} \x & 5%", {"a": "PF"})
    entry = client.get("/campaigns/a_b-x-5/citation.bib").getvalue().decode()
    assert r"a\_b\textbraceright{} \textbackslash{}x \& 5\%" in entry
    assert entry.count("{") == entry.count("}")
    ensure_published()
    assert b"Microsoft" in client.get("/campaigns/reported-gpt-5-4/citation.bib").getvalue()


@pytest.mark.parametrize("address", ["/", "/method/", "/nothing/", "/api/v1/boards/"])
def test_every_answer_carries_a_strict_content_security_policy(db, client, address):
    policy = client.get(address).headers["Content-Security-Policy"]
    assert {"default-src 'none'", "script-src 'self'"} <= set(policy.split("; "))
    assert not [word for word in ("unsafe", "http", "*") if word in policy]


def test_the_schema_is_valid_without_warnings_and_describes_a_standing(client, record, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    record("model", {"a": "PF"})
    schemas = client.get("/api/v1/schema/?format=json").json()["components"]["schemas"]
    (board,) = client.get("/api/v1/boards/").json()["results"]
    assert set(schemas["BoardStandings"]["properties"]) == set(board)
    assert set(schemas["Standing"]["properties"]) == set(board["standings"][0])


def test_the_schema_puts_no_text_of_a_visitor_into_its_headers(db, client):
    answer = client.get("/api/v1/schema/", {"version": "a\0\nb"})
    assert answer["Content-Disposition"] == 'inline; filename="Twentyfold.yaml"'


def test_the_lists_of_the_api_are_filtered_and_paged(client, record):
    ensure_published()
    record("model", {"x/a": "P" * 30, "y/b": "PF" * 15}, weights="open")
    for query, count in (
        ("boards/?source=reported&suite=thinkingbox-bench", 1),
        ("campaigns/?source=imported&weights=open", 1),
        ("trials/?campaign=model&domain=y&outcome=fail", 15),
    ):
        assert client.get(f"/api/v1/{query}").json()["count"] == count
    assert len(client.get("/api/v1/trials/?page=2").json()["results"]) == 10
