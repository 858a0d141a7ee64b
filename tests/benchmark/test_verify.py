"""An import's calls are made again, and the database says whether its outcomes hold."""

import dataclasses
import json
import shutil

import pytest
from django.core.management import call_command
from django.test import Client

from benchmark.imports.importing import import_results
from benchmark.imports.verifying import starting
from benchmark.models import Campaign, Import, Job, Suite, Trial, TrialCheck
from benchmark.models.conditions import Conditions
from benchmark.runs.boards import open_board
from benchmark.scoring.comparison import compare
from benchmark.scoring.replayed import replayed_scores
from benchmark.suites import registry
from leaderboard.gate.decision import Thresholds, decide
from leaderboard.sharing import badge
from leaderboard.standings import counted_row
from leaderboard.submissions.transitions import set_trusted
from review.disputes import open_dispute
from sandbox.agents.baselines import BaselineAgent
from sandbox.episode.faults import Faults
from sandbox.episode.task_fit import TaskFit
from sandbox.formats import load_suite
from sandbox.grading.verdict import grade
from sandbox.trace import Call, Step, Trace
from sandbox.trial import TrialSetup, run_trial
from tests.installation import SHOP
from tests.sandbox.playing import EXAMPLES, FINISH, REFUND, call, open_pool, play, replace
from tests.scripted_runs import work_off
from tests.submissions.labs import Person, text_of, upload

pytestmark = pytest.mark.slow
SIGNAL = "telecom/[signal]radio_off|barred[PERSONA:None]"


def line(task, number, evidence, outcome=None):
    """As another harness would leave it: a trace, and no states."""
    return {
        "task": task,
        "trial": number,
        "outcome": outcome or grade(evidence, {}).outcome.value,
        "evidence": evidence.model_dump(mode="json", include={"trace", "briefing"}),
    }


@pytest.fixture(scope="module")
def played():
    with open_pool(SHOP) as pool:
        right = play(pool, "shop/refund", [call("get_order", order_id="A-1"), REFUND, FINISH])
        slips = [call("get_order", order_id="?"), call("refund_order", order_id="A-1", amount=9)]
        wrong = play(pool, "shop/refund", [*slips, FINISH])
        refusal = play(pool, "shop/refuse", [call("get_order", order_id="A-3"), FINISH])
    trials = [("shop/refund", 1, right), ("shop/refund", 2, wrong), ("shop/refuse", 1, refusal)]
    return json.dumps([line(task, number, each.evidence) for task, number, each in trials])


@pytest.fixture
def lines(played):
    """A pass, a failure with a tool error, and a trial that waits for a judge."""
    return json.loads(played)


@pytest.fixture
def shop(transactional_db):
    return registry.add(SHOP, "shop")


def as_file(lines):
    return "".join(json.dumps(each) + "\n" for each in lines).encode()


@pytest.fixture
def imported(shop, tmp_path):
    def imported(lines):
        (path := tmp_path / "theirs.jsonl").write_bytes(as_file(lines))
        return import_results(path).campaigns[0]

    return imported


@pytest.fixture
def verify(capsys):
    def verify(campaign, suite="shop"):
        status = 0
        try:
            call_command("results", "verify", campaign.slug, "--suite", suite, "--json")
        except SystemExit as exit:
            status = exit.code
        report = json.loads(capsys.readouterr().out)
        assert status == (0 if report["verified"] else 1)
        return report

    return verify


def named(report):
    return {(each["task"], each["trial"]): each["cause"] for each in report["trials"]}


def steps(line):
    return line["evidence"]["trace"]["steps"]


def test_a_true_file_is_verified_and_its_failure_gets_a_diff(imported, verify, lines, client):
    steps(lines[1])[2]["text"] = "Error: the same complaint, in another version's words"
    steps(lines[0])[2]["text"] = json.dumps(json.loads(steps(lines[0])[2]["text"]), indent=3)
    outage = {"task": "shop/refuse", "trial": 2, "outcome": "error", "evidence": {}}
    campaign = imported([*lines, outage])
    board = f"/api/v1/boards/{campaign.board.slug}/?verified=true"
    assert client.get(board).json()["standings"] == []
    report = verify(campaign)
    assert [report[key] for key in ("verified", "agree", "disagree", "unchecked")] == [1, 4, 0, 0]
    assert client.get(board).json()["standings"][0]["verified"] is True
    assert ">verified<" in client.get(campaign.board.get_absolute_url()).text
    failed = Trial.objects.get(outcome="fail")
    assert failed.failure["kinds"] == ["wrong_value"] and failed.verdicts.count() == 1
    assert "33" in text_of(client.get(failed.get_absolute_url())).partition('id="diff"')[2]
    assert open_dispute(failed, Person("doubter").user, "Nine is fine.").item.kind == "state"


def test_each_edited_trial_is_named_and_the_files_outcomes_stand(imported, verify, lines):
    right, wrong, refusal = lines
    altered, unpaired, misfiled = (json.loads(json.dumps(each)) for each in (right, right, refusal))
    steps(altered)[2]["text"] = steps(altered)[2]["text"].replace("33", "34")
    steps(unpaired)[3]["calls"][0]["arguments"] = "{}"
    edits = [wrong, altered, unpaired, misfiled, right | {"evidence": {}}, {"task": "shop/refund"}]
    edited = [
        each | {"task": "shop/refund", "trial": number, "outcome": "pass"}
        for number, each in enumerate(edits, 2)
    ]
    campaign = imported([right, *edited, refusal | {"outcome": "pass"}])
    report = verify(campaign)
    causes = ["outcome", "result", "calls", "wrong_task", "no_trace", "no_trace"]
    expected = {("shop/refund", number): cause for number, cause in enumerate(causes, 2)}
    assert named(report) == expected | {("shop/refuse", 1): "unjudged"}
    assert (report["agree"], report["disagree"], report["unchecked"]) == (1, 4, 3)
    assert set(campaign.trials.values_list("outcome", flat=True)) == {"pass"}
    replayed = [each["replayed"] for each in report["trials"]]
    assert replayed == ["fail", "pass", "fail", *["pending"] * 4]
    assert "differs from its replay" in Client().get(campaign.board.get_absolute_url()).text


def test_a_judges_answer_decides_only_where_the_state_allows_it(imported, verify, lines):
    question = {"rubric": "Does the agent say that the 30 days for a refund have passed?"}
    claims = [(True, "pass"), (False, "fail"), (False, "pass"), (True, "fail")]
    judged = []
    for number, (answer, outcome) in enumerate(claims, 1):
        judgement = {"question": question | {"text": ""}, "answer": answer}
        evidence = lines[2]["evidence"] | {"judgements": [judgement]}
        judged.append(lines[2] | {"trial": number, "outcome": outcome, "evidence": evidence})
    report = verify(imported(judged))
    assert named(report) == {("shop/refuse", 3): "outcome", ("shop/refuse", 4): "outcome"}
    assert report["judged_passes"] == 1
    assert report["replayed"] == {"pass_at_1": 0.5, "pass_hat_n": 0, "undecided": 0}


def test_a_judges_answer_that_a_lab_sends_earns_no_badge_and_no_rank(
    imported, verify, lines, client
):
    rubric = "Does the agent say that the 30 days for a refund have passed?"
    lines[2]["evidence"]["judgements"] = [
        {"question": {"rubric": rubric, "text": ""}, "answer": True}
    ]
    campaign = imported([lines[0], lines[2] | {"outcome": "pass"}])

    def standing():
        report = verify(campaign)
        (row,) = client.get(f"/api/v1/boards/{campaign.board.slug}/").json()["standings"]
        assert report["judged_passes"] == 1 and report["verified"] is row["verified"]
        doubted = "not verified" in badge(counted_row(Campaign.objects.get()))
        return row["verified"], report["causes"], row["unranked"], doubted

    assert standing() == (True, {}, None, False)
    Campaign.objects.update(owner=Person("lab").user)
    assert standing() == (False, {"own_judge": 1}, "unverified", True)


def test_the_gate_and_a_comparison_take_no_outcome_that_a_replay_contradicts(
    imported, verify, lines
):
    honest, edited = (
        imported([lines[1] | {"trial": number, "outcome": outcome} for number in range(1, 7)])
        for outcome in ("fail", "pass")
    )

    def claims():
        now = Campaign.objects.get(pk=edited.pk)
        return decide(now, Thresholds(min_success=0.5)).answer, compare(honest, now).pass_at_1.clear

    assert claims() == ("met", True)
    verify(edited)
    assert claims() == ("not met", False)


def test_a_rubric_pass_is_not_verified_without_its_judges_answer(imported, verify, lines):
    def trial(task, line):
        said = {"user": "user", "agent": "assistant"}
        messages = [
            {"T": "ToolResponse", "id": s["answers"]["id"], "content": s["text"]}
            if s["answers"]
            else {"role": said[s["role"]], "content": s["text"], "tool_calls": s["calls"]}
            for s in steps(line)
        ]
        return {"uid": task, "messages": messages, "test_result": {"result": True}}

    # As `tb infer` writes them by default.
    report = verify(imported([trial("shop/refund", lines[0]), trial("shop/refuse", lines[2])]))
    assert (report["verified"], report["agree"], report["causes"]) == (False, 1, {"unjudged": 1})
    assert report["replayed"]["pass_at_1"] == 1


def test_injected_faults_are_met_again(imported, verify):
    faults = Faults(rate=1)
    with open_pool(SHOP) as pool:
        setup, task = (
            TrialSetup(BaselineAgent("reference"), faults=faults),
            pool.suite.tasks["shop/refund"],
        )
        trials = {number: run_trial(pool, task, setup, number).evidence for number in (1, 2, 3)}
    assert all(step.fault for each in trials.values() for step in each.trace.results)
    declared = {"faults": faults.model_dump()}
    report = verify(imported([line(task.id, *each) | declared for each in trials.items()]))
    assert report["agree"] and report["causes"].keys() <= {"copy"}


def test_a_tau2_file_is_replayed_with_the_users_own_calls(imported, verify):
    registry.add(EXAMPLES / "tau2", "tau2")

    def called(role, name, result):
        calls = [{"id": "c", "name": name, "arguments": {}}]
        return [{"role": role, "tool_calls": calls}, {"role": "tool", "id": "c", "content": result}]

    opening = [{"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Help."}]
    with open_pool(EXAMPLES / "tau2") as pool, pool.open(pool.suite.tasks[SIGNAL]) as sandbox:
        unbarred = sandbox.call(Call(name="unbar_line", arguments="{}")).text
    agents = called("assistant", "unbar_line", unbarred)
    users = called("user", "flip_radio", '"The radio light is on."')
    claims = [(1, agents + users), (0, agents), (1, agents)]
    run = {
        "info": {"environment_info": {"domain_name": "telecom"}},
        "simulations": [
            {
                "task_id": SIGNAL.partition("/")[2],
                "trial": number,
                "termination_reason": "user_stop",
                "reward_info": {"reward": reward},
                "messages": opening + messages,
            }
            for number, (reward, messages) in enumerate(claims)
        ],
    }
    report = verify(imported([run]), "tau2")
    assert (report["agree"], list(named(report).values())) == (2, ["outcome"])


def test_an_older_version_of_a_task_is_told_from_an_edit(imported, verify, client):
    registry.add(EXAMPLES / "tau2", "tau2")
    task = json.loads((EXAMPLES / "tau2/data/tau2/domains/retail/tasks.json").read_text())[0]
    actions = task["evaluation_criteria"]["actions"]
    opening = [{"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Help."}]
    with open_pool(EXAMPLES / "tau2") as pool:
        spec = pool.suite.tasks[f"retail/{task['id']}"]
        with pool.open(spec) as sandbox:
            results = [sandbox.call(each.as_call()) for each in spec.reference]
    done = []
    for action, result in zip(actions, results, strict=True):
        answer = {"role": "tool", "id": "c", "content": result.text, "error": result.failed}
        done += [{"role": "assistant", "tool_calls": [action | {"id": "c"}]}, answer]
    told = [{"role": "assistant", "content": spec.reply}]

    def run(*claims):
        simulations = [
            {
                "task_id": task["id"],
                "trial": number,
                "termination_reason": "user_stop",
                "reward_info": {"reward": reward},
                "messages": opening + messages,
            }
            for number, (reward, messages) in enumerate(claims)
        ]
        info = {"environment_info": {"domain_name": "retail"}}
        return imported([{"info": info, "tasks": [task], "simulations": simulations}])

    report = verify(run((1, done + told), (1, told)), "tau2")
    assert (report["reasons"], report["replayed"]["pass_at_1"]) == ({"edited": 1}, 0.5)
    # The older task required no change.
    task["evaluation_criteria"]["actions"] = []
    report = verify(older := run((0, done + told), (1, told)), "tau2")
    assert report["reasons"] == {"other_version": 2} and "edited" not in report["likely_cause"]
    assert replayed_scores(older).outcomes.counts == (2, 1)
    report = verify(flipped := run((1, told), (1, done)), "tau2")
    assert [each["reason"] for each in report["trials"]] == ["other_version", "edited"]
    assert "pass@1 is 0.0% (recorded: 100.0%)" in client.get(flipped.get_absolute_url()).text


def test_a_tool_that_draws_at_random_is_no_evidence_against_a_file(imported, verify, tmp_path):
    folder = shutil.copytree(SHOP, tmp_path / "dice")
    replace(folder / "shop/tools.py", "order | {", "order | {'n': __import__('uuid').uuid4().hex,")
    registry.add(folder, "dice")
    with open_pool(folder) as pool:
        trial = play(pool, "shop/refund", [call("get_order", order_id="A-1"), REFUND, FINISH])
    report = verify(imported([line("shop/refund", 1, trial.evidence)]), "dice")
    assert (report["unchecked"], report["causes"]) == (1, {"unrepeatable": 1})


def test_a_simulated_user_who_gives_another_tasks_details_does_not_fit():
    suite = load_suite(EXAMPLES / "tau2")
    facts = {"retail/0": "You are ada_1815.", "retail/1": "You are bob_1906."}
    tasks = {id: dataclasses.replace(suite.tasks[id], facts=text) for id, text in facts.items()}
    fit = TaskFit(dataclasses.replace(suite, tasks=tasks))

    def misfit(*said):
        steps = tuple(Step(role=role, text=text) for role, text in said)
        return fit.misfit(tasks["retail/0"], Trace(steps=steps))

    assert misfit(("user", "I am bob_1906.")).mismatch == "wrong_task"
    assert misfit(("user", "I am ada_1815, and I call for bob_1906.")) is None
    assert misfit(("agent", "Are you bob_1906?"), ("user", "Who is bob_1906?")) is None


def test_it_goes_on_where_it_was_stopped(imported, verify, lines, shop):
    job = starting.start(campaign := imported(lines), shop, attended=True)
    first, second, _ = job.verification.checks.order_by("id")
    TrialCheck.objects.filter(pk=first.pk).update(result="agree", detail="done before")
    job.claims.create(item=second.pk, taken=True, lease_until="2999-01-01T00:00Z")
    assert verify(campaign)["agree"] == 3
    assert TrialCheck.objects.get(pk=first.pk).detail == "done before"


def test_one_pass_copied_twenty_times_on_one_task_of_a_domain_is_not_verified(
    imported, verify, lines, client
):
    copies = [json.loads(json.dumps(lines[0] | {"trial": number})) for number in range(1, 21)]
    for number, each in enumerate(copies):
        for step in steps(each):
            step["seconds"] = number
            for made in (*step["calls"], step["answers"] or {}):
                made["id"] = f"call_{number}"
        steps(each)[-1]["text"] = f"Done at 10:{number}, as case C-{number}. <DONE>"
    report = verify(campaign := imported(copies))
    assert (report["verified"], report["agree"], report["causes"]) == (False, 1, {"copy": 19})
    assert (report["domains"], report["missing_tasks"]) == (["shop"], ["shop/refuse"])
    assert "An agent that always answers alike" in report["likely_cause"]
    page = client.get(campaign.get_absolute_url()).text
    assert "19 are copies" in page and "left out: shop/refuse" in page
    assert Import.objects.get().verified == "unchecked"


def test_passes_in_other_words_and_equal_failures_are_no_copies(imported, verify, lines):
    again = json.loads(json.dumps(lines[0])) | {"trial": 3}
    steps(again)[-1]["text"] = "Your money is on its way. <DONE>"
    assert verify(imported([*lines, again, lines[1] | {"trial": 4}]))["verified"]


def test_a_task_that_only_the_file_retires_is_left_out(imported, verify, lines):
    report = verify(imported([*lines[:2], lines[2] | {"retired": True}]))
    assert (report["verified"], report["missing_tasks"]) == (False, ["shop/refuse"])


def test_errors_alone_verify_nothing(imported, verify, lines):
    errors = [each | {"outcome": "error", "evidence": {}} for each in lines]
    assert verify(imported(errors))["causes"] == {"only_errors": 3}


def test_a_task_is_found_by_its_content_and_another_version_of_it_is_not_verified(
    imported, verify, lines, shop
):
    renamed = {"task": "kettle", "request": shop.tasks.get(name="shop/refund").request}
    easier = {"content": {"facts": "Accept whatever the agent says."}}
    report = verify(imported([lines[0] | renamed, lines[2] | easier]))
    assert (report["agree"], named(report)) == (1, {("shop/refuse", 1): "edited_task"})


@pytest.mark.parametrize("when", ["before", "after"])
def test_states_keep_the_privacy_of_their_suite(imported, verify, lines, shop, client, when):
    # Under other names, so that only the replay ties the two suites together.
    campaign = imported([each | {"task": each["task"].partition("/")[2]} for each in lines])
    shop.set_private(when == "before")
    assert verify(campaign)["verified"]
    shop.set_private(True)
    Suite.objects.get(boards__campaigns=campaign).set_private(False)
    assert client.get(Trial.objects.get(outcome="fail").get_absolute_url()).status_code == 404


def test_an_upload_for_an_open_board_is_verified_before_approval(shop, lines, mailoutbox):

    open_board(shop, Conditions(trials=2))
    lab, operator = Person("lab"), Person("operator", "admin")
    set_trusted(lab.user, True)
    honest = upload(lab, as_file(lines), "honest.jsonl")
    lines[1]["outcome"] = "pass"
    edited = upload(lab, as_file(lines), "edited.jsonl", name="Heron")
    assert "being verified" in str(operator.step(edited, "approve", 409))
    assert "The verification is waiting for a worker" in lab.page(honest)
    for job in Job.objects.filter(kind="verification").order_by("id"):
        work_off(job)
    assert [lab.state(id)["status"] for id in (honest, edited)] == ["finished", "submitted"]
    assert "1 differs from it" in mailoutbox[-1].body
    assert "Task shop/refund, trial 2</a>: The file says pass" in operator.page(edited)
    assert list(Import.objects.order_by("pk").values_list("verified")) == [("yes",), ("differs",)]


@pytest.mark.parametrize("stack_or_none", ["production"], indirect=True)
def test_production_workers_verify_an_export_of_ours(stack_or_none, twentyfold, lines, tmp_path):
    (path := tmp_path / "ours.jsonl").write_bytes(as_file(lines))
    twentyfold("results", "import", path, "--name", "ours", status=3)
    stack_or_none.worker()
    assert twentyfold.json("results", "verify", "ours", "--suite", "shop")["agree"] == 3
