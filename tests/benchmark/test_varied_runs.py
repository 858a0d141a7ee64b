"""Real trials of tasks that vary: drawn, killed, stored, exported and verified."""

import json
import re
import signal
import subprocess
import sys
import zlib

import pytest
from django.db import transaction

from benchmark.diagnosis import branches
from benchmark.exports.flat_tables import outcome_lines
from benchmark.exports.trial_lines import export_lines
from benchmark.imports.importing import ImportOptions, import_results
from benchmark.imports.verifying import starting
from benchmark.imports.verifying.summary import summary_of
from benchmark.models import Attempt, Blob, BranchRun, Run, Trial
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.runs.regrading import regrade_job
from benchmark.scoring.report import build_report
from benchmark.suites import registry
from benchmark.trials import archive
from sandbox.episode.faults import Faults
from sandbox.errors import BrokenDraw, InputError
from sandbox.formats import load_suite
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.grading.rules import States
from sandbox.providers.config import ModelConfig
from sandbox.providers.pricing import parse_rates
from sandbox.suites.lineup import variant_of
from sandbox.suites.variant import Variant
from sandbox.trace import DONE
from tests.installation import ROOT
from tests.sandbox.playing import append, copy_of
from tests.scripted_runs import fresh, work_off
from tests.services import ScriptedService, is_test, use
from tests.stand_in import Say, StandIn

VARIED = ROOT / "tests/example_suites/varied"
RETURN = "store/return"
# It dies as it is about to store its third result.
DOOMED = """
import itertools, os, signal, django
os.environ["DJANGO_SETTINGS_MODULE"] = "twentyfold.settings"
django.setup()
from benchmark.jobs import claims
from twentyfold.cli import main
results, complete = itertools.count(1), claims.complete
claims.complete = lambda *a: os.kill(os.getpid(), 9) if next(results) == 3 else complete(*a)
main()
"""


@pytest.fixture(scope="module")
def task():
    return load_suite(VARIED).tasks[RETURN]


@pytest.fixture
def run(transactional_db):
    suite = registry.add(VARIED)

    def run(agent, trials, tasks=(RETURN,), faults=None, **options):
        conditions = Conditions(trials=trials, tasks=tasks, faults=faults)
        plan = launch.Plan(suite, conditions, ModelConfig(spec=f"baseline:{agent}"), **options)
        work_off((made := launch.create(plan)).job)
        return fresh(made.campaign)

    run.suite = suite
    return run


@pytest.fixture
def imported(tmp_path):
    def imported(lines):
        (path := tmp_path / "a.jsonl").write_text("".join(json.dumps(e) + "\n" for e in lines))
        return import_results(path).campaigns[0]

    return imported


def exported(campaign):
    return [json.loads(line) for line in export_lines(campaign)]


def test_a_campaign_gets_both_ends_of_each_range_in_each_case(task):
    for seed in map(str, range(10)):
        drawn = [variant_of(seed, task, number, range(1, 8)) for number in range(1, 8)]
        ages = {(each.case, each.values["age"]) for each in drawn}
        assert {("in-time", 1), ("in-time", 30), ("too-late", 31), ("too-late", 90)} <= ages
        assert len({each.values["order"] for each in drawn}) == 7


def test_one_seed_gives_the_same_variants_at_any_concurrency_and_through_a_kill(
    on_each_database, task
):
    twentyfold = on_each_database
    twentyfold("suite", "add", VARIED)

    def respond(turn):
        use(turn, *(("ping", {}) if is_test(turn) else ("get_order", {"order_id": "O-10001"})))
        return {"reply": "No.", "done": True}

    with ScriptedService(respond) as service:
        run = ["run", "varied", "--tasks", "return", "--trials", "6", "--seed", "open-sesame"]
        run += ["--agent-url", service.url, "--name", "a", "--concurrency", "2"]
        killed = subprocess.run(
            [sys.executable, "-c", DOOMED, *run], env=twentyfold.env, capture_output=True, text=True
        )
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        done = twentyfold("resume", "a", "--concurrency", 6)
    lines = twentyfold.export("a")
    assert [Variant(**each["evidence"]["variant"]) for each in lines] == [
        variant_of("open-sesame", task, number, range(1, 7)) for number in range(1, 7)
    ]
    assert all(f"{case} (0 of 2)" in done.stdout for case in task.cases)
    assert "open-sesame" not in json.dumps(lines) + done.stdout + done.stderr + killed.stderr
    told = json.dumps(service.turns)
    assert not any(word in told for word in ("open-sesame", "in-time", "too-late"))
    assert len({turn["trial"] for turn in service.turns}) == len(service.turns)


def test_faults_follow_the_start_order_and_so_tell_nothing_of_the_case(run):
    def faults(seed):
        lines = exported(run("reference", 6, faults=Faults(rate=0.5), seed=seed))
        steps = {each["place"]: each["evidence"]["trace"]["steps"] for each in lines}
        first = [steps[place][2].get("fault") for place in sorted(steps)]
        return first, [each["place"] for each in lines]

    (ours, order), (theirs, other_order) = faults("a"), faults("b")
    assert ours == theirs and len(set(ours)) > 1 and order != other_order


def test_a_run_that_stopped_early_imports_whole_and_regrades_alike(run, imported, tmp_path):
    campaign = run("sloppy", 8, None, stop_early=True, seed="a")
    lines, report = exported(campaign), build_report(campaign)
    assert report["stopped_early"] and len(report["cases"]) == 5
    assert {each["task"] for each in lines if each["variant"] is None} == {"store/fixed"}
    again = imported(lines)
    for key in ("cases", "pass_at_1", "pass_hat_k", "ranges", "missing", "owed_trials"):
        assert build_report(again)[key] == report[key]
    kept = ("task", "trial", "place", "variant", "evidence", "content", "cases")
    assert [[*map(e.get, kept)] for e in exported(again)] == [[*map(e.get, kept)] for e in lines]
    (table := tmp_path / "a.csv").write_text("".join(outcome_lines(campaign)))
    [flat] = import_results(table, ImportOptions(trials=8)).campaigns
    assert build_report(flat)["pass_hat_k"] == report["pass_hat_k"]
    work_off(regrade_job(campaign.run, None))
    assert [each["evidence"] for each in exported(campaign)] == [e["evidence"] for e in lines]


def test_verification_replays_each_variant_and_refuses_those_that_were_picked(run, imported):
    lines = exported(run("reference", 6, faults=Faults(rate=0.3)))

    def verify(lines):
        work_off(starting.start(campaign := imported(lines), run.suite, attended=True))
        found = summary_of(campaign).as_report(10)
        return found["agree"], {each["trial"]: each["cause"] for each in found["trials"]}

    assert verify(lines) == (6, {})
    lines[1] |= {key: lines[0][key] for key in ("variant", "evidence", "outcome")}
    lines[2]["variant"]["values"]["price"] = lines[2]["evidence"]["variant"]["values"]["price"] = 5
    lines[3]["evidence"]["variant"]["values"]["order"] = "O-00000"
    del lines[4]["variant"], lines[4]["evidence"]["variant"]
    assert verify(lines) == (2, {2: "mix", 3: "variant", 4: "variant", 5: "no_variant"})


@pytest.mark.parametrize(
    "trials, faults, ranked", [(2, None, False), (3, None, True), (3, Faults(rate=0.5), False)]
)
def test_an_extensions_export_verifies_and_ranks_only_with_a_first_runs_trials(
    run, imported, trials, faults, ranked
):
    more = launch.create(launch.extension_of(run("reference", 1, faults=faults).run, trials, 1))
    work_off(more.job)
    campaign = imported(lines := exported(fresh(more.campaign)))
    work_off(starting.start(campaign, run.suite, attended=True))
    assert [each["trial"] for each in lines] == list(range(1, trials + 1))
    assert summary_of(campaign).as_report(10)["agree"] == trials
    assert campaign.origin.own_setup is not ranked
    assert exported(campaign)[0]["earlier_trials"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"age": 31},
        {"age": "7"},
        {"age": True},
        {"age": 7.5},
        {"price": 20.25},
        {"price": None},
        {"order": "O-1234A"},
        {"order": "O-123456"},
        {"tier": "gold"},
        {"name": ["x"]},
        {"another": 1},
    ],
)
def test_a_value_that_chance_could_not_give_is_refused(task, change):
    for place in range(4):
        task.require_drawable(honest := task.draw("in-time", "seed", place, 4))
    with pytest.raises(InputError, match=next(iter(change))):
        task.require_drawable(honest.model_copy(update={"values": honest.values | change}))


@pytest.mark.parametrize(
    "change, words",
    [
        ({"place": 1}, "no other trial of its task"),
        ({"place": 3}, "from 1 to 2"),
        ({"variant": {"case": "a\0", "values": {}}}, "variant.case"),
        ({"variant": {"case": "a", "values": {"x": "\0"}}}, "no text or number"),
    ],
)
def test_a_bad_variant_or_place_is_refused_with_its_line(db, imported, change, words):
    line = {"task": "t", "outcome": "pass", "variant": {"case": "a", "values": {}}}
    with pytest.raises(InputError, match=f"line 2: .*{words}"):
        imported([line | {"trial": 1, "place": 1}, line | {"trial": 2, "place": 2} | change])


def test_a_draw_that_breaks_is_our_error_and_the_others_run(run, monkeypatch):
    def draw(seed, task, number, numbers):
        if number == 2:
            raise BrokenDraw("return.yaml:3: division by zero")
        return variant_of(seed, task, number, numbers)

    monkeypatch.setattr("benchmark.runs.variants.variant_of", draw)
    report = build_report(run("reference", 3))
    assert (report["outcomes"]["pass"], report["our_errors"]) == (2, 1)
    assert "return.yaml:3" in Trial.objects.get(number=2).verdicts.get().reason


def test_a_branch_replays_the_trials_own_variant_with_no_seed(run):
    def look_and_leave(request):
        order = re.search(r"O-\d+", str(request.messages))
        if order and not request.results:
            return Say(calls=[("get_order", {"order_id": order[0]})])
        return Say(DONE)

    with StandIn(look_and_leave, record=False) as model:
        agent = ModelConfig(
            spec="openai-chat:m", base_url=model.url, rates=parse_rates("1000,2000")
        )
        made = launch.create(launch.Plan(run.suite, Conditions(trials=1, tasks=(RETURN,)), agent))
        work_off(made.job)
        Run.objects.update(seed="")
        with transaction.atomic():
            job = branches.begin(trial := Trial.objects.get(), 0.3, attended=True)
        work_off(job)
    drawn = [archive.variant_in(each.evidence) for each in BranchRun.objects.filter(outcome="fail")]
    assert drawn and all(each["values"] == trial.variant["values"] for each in drawn)


def test_a_variant_stores_only_what_is_its_own(db):
    noise = [{"id": at, "text": f"{zlib.crc32(bytes(at)):x}"} for at in range(2000)]
    policy, packer = " ".join(row["text"] for row in noise), archive.Packer()
    for number in range(5):
        start = {"rows": [*noise[:900], {"id": -number, "n": 1.0}, *noise[900:]], "more": noise}
        required = start | {"rows": [*start["rows"], {"id": "new"}]}
        evidence = Evidence(
            briefing=Briefing(system=f"{policy} Today is day {number}."),
            states=States(start=start, required=required, actual={"rows": start["rows"][1:]}),
            variant=Variant(case="a", values={"n": number}),
        )
        archive.store_shared((packed := packer.pack(evidence, "t")).shared)
        stored = Attempt(evidence=packed.evidence, briefing_id=packed.briefing, goal_id=packed.goal)
        assert archive.unpack(stored) == evidence and len(packed.evidence) < 400
    assert Blob.objects.count() == 2


def test_a_seed_that_generates_nine_ids_in_ten_breaks_no_trial(transactional_db, tmp_path):
    folder = copy_of("varied", tmp_path)
    append(
        folder / "store/seed.sql",
        """
        WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 999)
        INSERT INTO customers SELECT printf('C-%03d', i), 'Bo', 'gold', 'Hull' FROM up WHERE i % 10;
        """,
    )
    conditions = Conditions(trials=4, tasks=("store/move",))
    plan = launch.Plan(registry.add(folder), conditions, ModelConfig(spec="baseline:remembering"))
    work_off((made := launch.create(plan)).job)
    assert [each.variant["values"]["customer"][-1] for each in Trial.objects.all()] == ["0"] * 4
    assert build_report(fresh(made.campaign))["outcomes"]["error"] == 0
