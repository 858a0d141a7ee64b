"""Tasks with `vary` and `cases`: their expressions, draws, limits, content and trials."""

import gc
import json
import re
import sqlite3
import subprocess
import sys
from datetime import date, timedelta

import jsonschema
import numpy
import pytest
import yaml

from sandbox.episode.episode import Episode
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import BrokenDraw, InputError
from sandbox.formats import FORMATS, load_suite
from sandbox.formats.examination import compare_again
from sandbox.formats.native.varying import fakes
from sandbox.formats.native.varying.editor_schema import task_schema
from sandbox.formats.native.varying.functions import FUNCTIONS
from sandbox.grading.verdict import grade
from sandbox.suites.content import differing_parts
from sandbox.suites.lineup import variant_of
from sandbox.suites.variant import Variant
from sandbox.suites.yaml_file import read_yaml
from sandbox.trace import DONE, Ending, Step
from sandbox.trial import TrialSetup, run_trial
from tests.sandbox.playing import EXAMPLES, copy_of, open_pool, replace

NATIVE = FORMATS["twentyfold"]
PLAIN = {"request": "Hi", "date": "2026-03-10", "reference": {"reply": "Done."}}
KNOWN = {"price": 19.99, "days": 3, "name": "O'Neil", "plan": {"value": {"items": 2, "7": "x"}}}


@pytest.fixture(scope="module")
def pool():
    with open_pool(EXAMPLES / "varied") as pool:
        yield pool


@pytest.fixture
def files(tmp_path):
    return copy_of("varied", tmp_path)


@pytest.fixture(scope="module")
def task_of(tmp_path_factory):
    folder = copy_of("varied", tmp_path_factory.mktemp("suite"))
    for path in folder.glob("store/tasks/*"):
        path.unlink()

    def load(text="", **keys):
        text = text or yaml.safe_dump(PLAIN | keys, sort_keys=False, width=10**6)
        (folder / "store/tasks/t.yaml").write_text(text)
        return load_suite(folder).tasks["store/t"]

    return load


def value_of(task_of, text):
    return rows_of(task_of(vary=KNOWN, rows={"t": [{"v": text}]}))["t"][0]["v"]


def rows_of(task):
    return task.setup["store"]["rows"]


def draws(task, case="default", among=20, seed="s"):
    return [task.draw(case, seed, place, among) for place in range(among)]


class Replaying:
    """A scripted agent that makes the calls of a task's reference."""

    resumable = True

    def __init__(self, task):
        self.task = task

    def play(self, episode):
        for call in self.task.reference:
            episode.call(call.as_call())
        episode.act(Step(role="agent", text=f"{self.task.reply} {DONE}"))


def played(pool, task, script=None):
    return run_trial(pool, task, TrialSetup(Replaying(script or task)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ price * 3 }}", 59.97),
        ("{{ 0.1 + 0.2 }}", 0.3),
        ("{{ price + 0.01 }}", 20),
        ("{{ 2.675 | round(2) }} {{ round(5 / 2) }} {{ 2.99 | round(0, 'floor') }}", "2.68 3 2"),
        ("${{ 89 / 2 }} or ${{ 1234.5 | money }} {{ 'x' ~ 0.5 }}", "$44.50 or $1,234.50 x0.50"),
        ("{{ date - days(days) }}", "2026-03-07"),
        ("{{ now - hours(1.5) }}", "2026-03-10T10:30:00"),
        ("{{ moment(date, '09:30') | day }} {{ date | weekday }}", "2026-03-10 Tuesday"),
        ("{{ date.strftime('%B %d') }}", "March 10"),
        ("{{ add_months('2024-01-31', 1) }}", "2024-02-29"),
        ("{{ date > '2026-03-09' }}", True),
        ("{{ [plan.items, plan[7], none] }}", [2, "x", None]),
        ("{% if days > 2 %}{{ price }}{% else %}{{ 0 }}{% endif %}", 19.99),
        ("{% for n in range(days) %}{{ n }}{{ ',' if not loop.last }}{% endfor %}", "0,1,2"),
        ("{{ [{'a': 1.1}, {'a': 2.2}] | map(attribute='a') | sum }}", 3.3),
        ("{#1} {{ name.lower().replace(\"'\", '') }} {{ '%03d' % days }}", "{#1} oneil 003"),
        ("{{ '{{' }} a {{- days }} {{ '}}' }}", "{{ a3 }}"),
    ],
)
def test_an_expression_has_its_exact_value_and_type(task_of, text, expected):
    assert json.dumps(value_of(task_of, text)) == json.dumps(expected)


def test_business_days_agree_with_numpy():
    holidays = [date(2026, 3, 11), date(2026, 3, 14), date(2026, 3, 16)]
    for start in (date(2026, 3, 5) + timedelta(days=each) for each in range(14)):
        for count in (-7, -1, 1, 4, 12):
            roll = "backward" if count > 0 else "forward"
            end = numpy.busday_offset(start, count, roll, holidays=holidays).item()
            assert FUNCTIONS["add_business_days"](start, count, holidays) == end
            assert count < 0 or FUNCTIONS["business_days"](start, end, holidays) == count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ prise }}", "did you mean 'price'"),
        ("{{ price + }}", "unexpected"),
        ("{{ price / (days - 3) }}", "division by zero"),
        ("{{ date - hours(2) }}", "a day has no hours"),
        ("{{ date.weekday }}", "needs its"),
        ("{{ [plan.fee] }}", "no attribute 'fee'"),
        ("{{ name.__class__ }}", "unsafe"),
        ("{{ name.ljust(10**9) }}", "unsafe"),
        ("{{ name | center(10**9) }}", "unknown filter"),
        ("{% include 'seed.sql' %}", "may use if, for and set"),
        ("{% macro f() %}{% endmacro %}", "may use if, for and set"),
        ("{% for n in [1] recursive %}{% endfor %}", "cannot be recursive"),
        ("{{ range(10**9) }}", "at most 1,000"),
        ("{{ 9 ** 99 }}", "18 digits"),
        ("{{ 9 ** (9 ** 9) }}", "too large"),
        ("{{ 'a' * 10**9 }}", "50,000 characters"),
        ("{{ ('a' * 9000).replace('a', 'b' * 9000) }}", "50,000 characters"),
        ("{{ range(999) | join('b' * 9000) }}", "50,000 characters"),
        ("{% set a = [1] %}" + "{% set a = [a, a] %}" * 40, "50,000 characters"),
        ("{% set a = 'a' %}" + "{% set a = a ~ a %}" * 40, "50,000 characters"),
        ("{{ '%999999999d' % 1 }}", "plain widths"),
        ("{{ '{:>{}}'.format(1, 10**9) }}", "plain widths"),
        ("{% for n in range(999) %}" * 3 + "{% endfor %}" * 3, "too much work"),
        ("{{ " + "(" * 500 + "1" + ")" * 500 + " }}", "nested too deeply"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_or_boundless_expression_is_refused_with_its_line_and_values(task_of, text, cause):
    with pytest.raises(BrokenDraw, match=r"t\.yaml:15: .*\(case default, price = 19\.99") as error:
        value_of(task_of, text)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("vary: {a: {min: 5, max: 1}}", "min, 5, is above max, 1"),
        ("vary: {a: {min: 1, max: 5, step: 0}}", "step is a number above 0"),
        ("vary: {a: {min: 1, max: 2026-03-02}}", "both numbers"),
        ("vary: {a: {min: 1}}", "min and max"),
        ("vary: {a: {oneof: [1]}}", "did you mean 'one_of'"),
        ("vary: {a: {one_of: []}}", "one value or more"),
        ("vary: {a: {fake: date_of_birth}}", "with min and max"),
        ("vary: {a: '{{ b }}', b: '{{ a }}'}", "a needs b needs a"),
        ("vary: {order-id: 1}", "such as order_id"),
        ("vary: {a: {like: 'C-10#'}, b: [C-101, C-102, C-103, C-104, C-105, C-106, C-107, "
         "C-108, C-109]}", "are in use"),
        ("vary: {a: {{ b }}}", "in quotes"),
        ("cases: {a: {fact: x}}", "did you mean 'facts'"),
        ("cases: [a, b]", "key: value"),
        ("cases: {a: {date: '{{ 5 }}'}}", "write it as 2026-03-02"),
    ],
)  # fmt: skip
def test_an_impossible_draw_names_its_line(task_of, line, cause):
    with pytest.raises(InputError, match=r"t\.yaml:4: ") as error:
        task_of(f"request: Hi\ndate: 2026-03-10\nreference: {{reply: Hi}}\n{line}\n")
    assert cause in str(error.value)


@pytest.mark.parametrize("among", [2, 3, 7])
def test_a_cases_trials_get_both_ends_of_each_range_untied(pool, among):
    task, pairs = pool.suite.tasks["store/return"], set()
    for seed in map(str, range(40)):
        variants = draws(task, "too-late", among, seed)
        assert variants == draws(task, "too-late", among, seed)
        assert {each.wording for each in variants} == {0, 1}
        for name, low, high in (("age", 31, 90), ("price", 20, 290)):
            values = {each.values[name]: each.ends.get(name) for each in variants}
            assert (min(values), values[low], values[high], max(values)) == (
                low,
                "min",
                "max",
                high,
            )
        pairs |= {(each.ends.get("age"), each.ends.get("price")) for each in variants}
    assert {("min", "min"), ("min", "max")} <= pairs


def test_ids_and_wordings_say_nothing_of_the_case_and_a_run_repeats_no_id(pool):
    task = pool.suite.tasks["store/return"]
    first, second = (
        [(e.values["order"], e.wording) for e in draws(task, c)] for c in task.cases[:2]
    )
    assert first == second and all(re.fullmatch(r"O-\d{5}", id) for id, _ in first)
    numbers = range(1, 21)
    assert len({variant_of("s", task, each, numbers).values["order"] for each in numbers}) == 20


def test_ids_avoid_each_other_and_the_seed(task_of):
    task = task_of(vary={name: {"like": "C-10#"} for name in "abcdefghi"})
    for variant in draws(task, among=5):
        assert sorted(variant.values.values()) == [f"C-10{n}" for n in range(1, 10)]


def test_a_stored_variant_makes_the_same_task_in_any_order_of_keys(task_of):
    vary = {
        "total": "{{ offer.fee * count }}",
        "count": {"min": "{{ offer.least }}", "max": "{{ offer.least + 2 }}"},
        "offer": {"one_of": [{"least": 1, "fee": 0.1}, {"least": 7, "fee": 0.7}]},
        "when": {"min": "2026-03-02 09:00", "max": "2026-03-04 17:00", "step": 30},
    }
    rows = [
        {"for": {"n": "{{ range(count) }}"}, "if": "{{ n > 0 }}", "n": "{{ n }}"},
        {"total": "{{ total }}", "at": "{{ date }}", "keys": "{{ offer | join }}"},
    ]
    facts = ["{% if count > 6 %}Many.{% endif %}"]
    task = task_of(vary=vary, date="{{ when }}", rows={"t": rows}, facts=facts)
    for variant in draws(task, among=6):
        stored = Variant(**json.loads(json.dumps(variant.model_dump(), sort_keys=True)))
        drawn, (total, count, offer, when) = task.drawn(stored), variant.values.values()
        assert drawn.setup == task.drawn(variant).setup and drawn.setup["store"]["date"] == when
        assert total == round(offer["fee"] * count, 2) and drawn.facts == "- Many." * (count > 6)
        last = {"total": total, "at": when[:10], "keys": "feeleast"}
        assert rows_of(drawn)["t"] == [*({"n": n} for n in range(1, count)), last]


def test_a_case_replaces_keys_and_merges_rows(task_of):
    own = {"facts": ["B"], "rows": {"t": [{"id": 2}, {"id": 1, "b": 9}], "u": [{"id": 1}]}}
    task = task_of(facts=["A"], rows={"t": [{"id": 1, "a": 1}]}, cases={"x": None, "y": own})
    assert (task.cases, task.facts, task.sample("y").facts) == (("x", "y"), "- A", "- B")
    assert rows_of(task.sample("y")) == {
        "t": [{"id": 1, "a": 1, "b": 9}, {"id": 2}],
        "u": [{"id": 1}],
    }


def test_braces_are_plain_text_without_vary_or_cases(pool, task_of):
    fixed = pool.suite.tasks["store/fixed"]
    assert fixed.cases == () and "{{ order }}" in fixed.request
    task = task_of(request=["{{ a }}", "b"])
    assert {task.drawn(each).request for each in draws(task, among=2)} == {"{{ a }}", "b"}


def test_a_value_in_a_check_stays_a_value(task_of):
    sql = "SELECT {{ name }}, 'a {{ name }}''s {{ n }}', -- it's {{ name }}\n"
    sql += "1-{{ n }}, 2 IN ({{ l }})"
    vary = {"name": "x' OR\n1 --", "n": -4, "l": [1, 2]}
    (check,) = task_of(vary=vary, checks=[{"name": "c", "sql": sql}]).sql_checks
    found = sqlite3.connect(":memory:").execute(check["sql"]).fetchall()
    assert found == [("x' OR\n1 --", "a x' OR\n1 --'s -4", 5, 1)]


def test_every_provider_repeats_itself_and_has_distinct_samples():
    for provider in fakes.PROVIDERS:
        assert fakes.fake(provider, 1) == fakes.fake(provider, 1) != ""
        assert len({fakes.sample(provider, each) for each in range(20)}) == 20


def test_a_fixed_suite_imports_no_jinja_and_a_stored_variant_no_faker():
    script = f"""
import pathlib, sys
from sandbox.formats import load_suite
load_suite(pathlib.Path({str(EXAMPLES / "shop")!r}))
assert "jinja2" not in sys.modules
task = load_suite(pathlib.Path({str(EXAMPLES / "varied")!r})).tasks["store/move"]
task.drawn(task.sample("default").variant)
assert "faker" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_each_variant_is_graded_by_its_own_reference_and_then_forgotten(pool):
    task, kept = pool.suite.tasks["store/return"], len(pool._computed)
    first, second = (task.drawn(each) for each in draws(task, "in-time", 2))
    results = [played(pool, first), played(pool, second), played(pool, second, first)]
    assert [grade(each.evidence, {}).outcome for each in results] == ["pass", "pass", "fail"]
    assert results[1].evidence.variant == second.variant
    del first, second
    gc.collect()
    assert len(pool._computed) == kept
    with pytest.raises(ValueError, match="draw a variant"):
        Episode(task, EpisodeRules())


def test_evidence_is_regraded_by_its_own_rubrics(pool):
    task = pool.suite.tasks["store/final-sale"]
    variant = task.draw("default", "s")
    again = compare_again(played(pool, task.drawn(variant)).evidence, task.rubrics)
    assert variant.values["order"] in again.conclusions[0].given[0][0].rubric


def test_a_reference_that_fails_for_one_draw_is_our_error_and_stops_nothing(files):
    replace(files / "store/tasks/return.yaml", "min: 20", "min: 6")
    with open_pool(files) as pool:
        task = pool.suite.tasks["store/return"]
        variant = next(each for each in draws(task, "in-time") if each.values["price"] == 6)
        result = played(pool, task.drawn(variant))
    trace = result.evidence.trace
    assert trace.ending is Ending.FAULT and result.evidence.variant == variant
    assert not (result.entrants_error or result.needs_a_person or result.continuable)
    assert re.search(r"return\.yaml:19: .*above zero.*case in-time.*price = 6,", trace.detail)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{{ name }} here", "{{ nmae }} here", ":9: .*did you mean 'name'"),
        ("reason: late", "reason: slow", ":26: .*case too-late"),
        ("{{ age }} days", "{{ 1 / (90 - age) }} days", ":27: .*division by zero.*age = 90"),
    ],
)
def test_adding_a_suite_tries_every_case_wording_and_end(files, old, new, cause):
    replace(files / "store/tasks/return.yaml", old, new)
    with open_pool(files) as pool, pytest.raises(InputError, match=cause):
        NATIVE.try_out(pool)


def content_in(pool, name="store/return"):
    task = pool.suite.tasks[name]
    return NATIVE.content(task) | NATIVE.changes(pool, task)


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("  gold:", "  a-member:", []),
        ("max: 90", "max: 91", ["records"]),
        ("Can I", "May I", ["conversation"]),
        ("reason: late", "reason: final_sale", ["change"]),
    ],
)
def test_content_covers_every_case_but_no_label(pool, files, old, new, parts):
    replace(path := files / "store/tasks/return.yaml", old, new)
    path.rename(path.with_name("renamed.yaml"))
    with open_pool(files) as edited:
        assert differing_parts(content_in(pool), content_in(edited, "store/renamed")) == parts


def test_a_sample_is_the_same_in_every_release(pool):
    request = "I am Alex Marlow, customer C-641, and I have moved to Eastwick."
    assert pool.suite.tasks["store/move"].request == request


def test_the_schema_takes_tasks_that_vary_and_refuses_slips():
    schema = jsonschema.Draft202012Validator(task_schema())
    for path in EXAMPLES.glob("varied/store/tasks/*"):
        schema.validate(read_yaml(path)[0])
    slips = [{"vary": {"a": {"min": 1}}}, {"cases": {"a": {"fact": []}}}, {"user_turns": "x"}]
    assert not any(schema.is_valid(each) for each in [{}, *(PLAIN | slip for slip in slips)])
