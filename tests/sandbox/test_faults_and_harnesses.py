import pytest

from sandbox.agents.base import AgentDriver
from sandbox.agents.baselines import BaselineAgent
from sandbox.agents.harness import Harness, load_harness
from sandbox.episode.faults import Faults
from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.grading.verdict import grade
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.trace import Step
from sandbox.trial import TrialSetup, run_trial
from tests.installation import FOREIGN, RETAIL, SHOP, fetch, model_options
from tests.stand_in import StandIn, replay_reference


@pytest.fixture(scope="module")
def retail():
    with SandboxPool(load_suite(RETAIL), choose("auto"), SandboxOptions()) as pool:
        yield pool


def play(pool, name, agent=None, faults=None, trial=1, **setup):
    task = pool.suite.tasks[name]
    setup = TrialSetup(agent or BaselineAgent("reference"), faults=faults, **setup)
    return run_trial(pool, task, setup, trial).evidence


class Refunder(AgentDriver):
    """After an error it refunds again: at once, or only if a look shows that nothing happened."""

    def __init__(self, task, looks_first):
        self.look, self.refund = (call.as_call() for call in task.reference)
        self.looks_first = looks_first

    def play(self, episode):
        while not episode.over:
            episode.act(self.next_step(episode.steps))

    def next_step(self, steps):
        results = [step for step in steps if step.role == "tool"]
        looks = [step.text for step in results if step.answers == self.look and not step.failed]
        if not looks or (results[-1].failed and self.looks_first):
            return Step(role="agent", calls=(self.look,))
        unchanged = results[-1].answers == self.look and looks[-1] == looks[0]
        if results[-1].failed or unchanged:
            return Step(role="agent", calls=(self.refund,))
        return Step(role="agent", text="Refunded. <DONE>")


@pytest.mark.parametrize(
    ("kind", "looks_first", "outcome"),
    [("timeout", False, "fail"), ("timeout", True, "pass"), ("refused", False, "pass")],
)
def test_a_blind_retry_after_a_timeout_refunds_twice(kind, looks_first, outcome):
    with SandboxPool(load_suite(SHOP), choose("auto"), SandboxOptions()) as pool:
        agent = Refunder(pool.suite.tasks["shop/refund"], looks_first)
        evidence = play(pool, "shop/refund", agent, Faults(rate=1, kinds=(kind,)))
    assert grade(evidence, {}).outcome == outcome
    assert kind in [step.fault for step in evidence.trace.steps]
    if outcome == "fail":
        [extra] = evidence.differences
        assert (extra.kind, extra.table, extra.actual["amount"]) == ("extra_effect", "refunds", 33)


def test_the_same_seed_gives_the_same_faults(retail):
    def faults(seed, trial):
        evidence = play(
            retail, "retail/lost-parcel", faults=Faults(rate=0.5, seed=seed), trial=trial
        )
        return [(step.fault, step.text) for step in evidence.trace.results]

    assert faults(1, 1) == faults(1, 1) and any(kind for kind, _ in faults(1, 1))
    assert faults(2, 1) != faults(1, 1) != faults(1, 2)


def test_faults_reach_a_foreign_suite_and_are_no_error():
    with SandboxPool(load_suite(FOREIGN), choose("auto"), SandboxOptions()) as pool:
        evidence = play(pool, "desk.py:test_two_holds", faults=Faults(rate=1, kinds=("refused",)))
    assert grade(evidence, {}).outcome == "fail"
    assert [step.fault for step in evidence.trace.results] == ["refused", ""]


def test_monitors_leave_the_result_alone_and_may_name_recovering_tools(retail):
    def notes_and_results(monitors, faults=None, trial=1):
        steps = play(
            retail, "retail/price-drop", None, faults, trial, harness=Harness(monitors=monitors)
        ).trace.steps
        return "\n".join(s.text for s in steps if s.role == "harness"), [
            s.text for s in steps if s.answers
        ]

    corrupt = Faults(rate=1, kinds=("corrupt",))
    trial = next(
        n for n in range(1, 20) if "never negative" in notes_and_results("on", corrupt, n)[0]
    )
    on, without, off = (
        notes_and_results(m, corrupt, trial) for m in ("on", "without-tools", "off")
    )
    assert on[1] == without[1] == off[1]
    assert "could recover: get_" in on[0] and "never negative" in without[0]
    assert "recover" not in without[0] and not off[0]


def test_mistakes_in_naming_a_harness_or_its_tools_say_what_to_write(retail):
    with pytest.raises(InputError, match=r"agent\.py:MyAgent"):
        load_harness("agent.py")
    trace = play(retail, "retail/price-drop", harness=Harness(tools=("get_ordr",))).trace
    assert trace.ending == "interrupted"
    assert "the domain has" in str(trace) and "get_order" in str(trace)


def test_monitors_are_silent_on_every_sound_result(retail):
    for name in retail.suite.tasks:
        steps = play(retail, name, harness=Harness(monitors="on")).trace.steps
        assert not [step.text for step in steps if step.role == "harness"]


def test_two_harnesses_share_a_board_and_faults_get_their_own(twentyfold, perfect, tmp_path):
    (plain := tmp_path / "a.yaml").write_text("name: plain")
    (narrow := tmp_path / "b.yaml").write_text(
        "name: narrow\nversion: 2\nsystem_prompt: Be brief.\ncontext: It is raining.\n"
        "tools: [get_*]\nsettings: {temperature: 0.5}"
    )
    with StandIn(perfect) as model:
        run = ["run", "shop", *model_options(model), "--tasks", "refund", "--trials", 2]
        first, second = twentyfold.json(*run, "--harness", plain, "--harness", narrow)["campaigns"]
        seen = model.requests[-1]
        faulty = twentyfold.json(
            *run, "--harness", plain, "--faults", 1, "--fault-kinds", "refused"
        )
    assert (first["pass_at_1"], second["pass_at_1"], first["board"]) == (1, 0, second["board"])
    assert seen.system.startswith("Be brief.") and seen.system.endswith("It is raining.")
    assert "refund_order" not in seen.tools and seen.body["temperature"] == 0.5
    assert faulty["board"] != first["board"] and faulty["error_rate"] == 0
    assert faulty["faults"] == {
        "injected": 4,
        "recovered": 0,
        "recovered_share": 0,
        "clean_campaign": first["campaign"],
        "drop": {"pass_at_1": 1, "pass_hat_n": 1},
    }
    with twentyfold.site("--no-demo") as url:
        assert "Cost of a trial" in fetch(
            f"{url}/compare/?a={first['campaign']}&b={second['campaign']}"
        )
        assert "4 faults were injected" in fetch(f"{url}/campaigns/{faulty['campaign']}/")


def test_the_example_agent_runs_tasks_and_records_its_spend(twentyfold):
    harness = ["--harness", "twentyfold.examples.pydantic_agent:PydanticAgent"]
    with StandIn(replay_reference(load_suite(RETAIL))) as model:
        twentyfold("suite", "add", RETAIL)
        report = twentyfold.json("run", "retail", *model_options(model), *harness, "--trials", 1)
    calls = sum(bool(request.tools) for request in model.requests)
    assert report["outcomes"]["pass"] == 6
    assert report["cost_usd"]["agent"] == pytest.approx(0.12 * calls)


SWALLOWER = """
class Swallower:
    def __init__(self, session):
        self.session = session

    def reply(self, message):
        for _ in range(10):
            try:
                self.session.call_tool("get_order", {"order_id": "A-1"})
            except Exception:
                pass
        return "Done. <DONE>"
"""


def test_a_class_cannot_swallow_a_limit_and_its_unrecorded_cost_is_unknown(
    twentyfold, perfect, tmp_path
):
    (file := tmp_path / "agent.py").write_text(SWALLOWER)
    with StandIn(perfect) as model:
        options = [
            *model_options(model),
            "--harness",
            f"{file}:Swallower",
            "--name",
            "x",
            "--trials",
            1,
        ]
        report = twentyfold.json("run", "shop", *options, "--max-tool-calls", 3)
        file.write_text(SWALLOWER + "# changed\n")
        assert "has changed" in twentyfold.refusal("extend", "x")
    assert report["cost_usd"]["agent"] is None
    assert all("limit of 3 tool calls" in trial["reason"] for trial in twentyfold.export("x"))


def test_a_mistyped_tool_in_a_harness_is_refused_before_anything_runs(twentyfold, tmp_path):
    (file := tmp_path / "h.yaml").write_text("name: h\ntools: [get_*, refnd_order]")
    message = twentyfold.refusal("run", "shop", "--model", "baseline:idle", "--harness", file)
    assert "did you mean 'refund_order'" in message and twentyfold.json("board", "list") == []
