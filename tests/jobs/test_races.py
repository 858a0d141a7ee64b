"""A race that is cut off, corrected or refused."""

import signal
import threading

import pytest

from tests.installation import fetch, wait_until
from tests.stand_in import StandIn


@pytest.fixture
def race(perfect, tmp_path):
    """A stand-in whose trials wait for `open`, and a function that writes the plan."""

    def respond(request):
        if not request.is_test:
            model.reached.set()
            model.open.wait()
        return perfect(request)

    def plan(price="1000,2000", budget=100, trials=2, more=""):
        agent = f"- {{model: 'openai-chat:%s', base_url: '{model.url}', price: '{price}'{more}}}\n"
        text = f"suite: shop\ntasks: refund\ntrials: {trials}\nbudget: {budget}\nagents:\n"
        (path := tmp_path / "pick.yaml").write_text(text + agent * 2 % ("a", "b"))
        return path

    with StandIn(respond) as model:
        model.reached, model.open = threading.Event(), threading.Event()
        yield model, plan
        model.open.set()


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL])
def test_a_race_whose_terminal_is_closed_is_shown_as_stopped_and_goes_on(twentyfold, race, how):
    model, plan = race
    # Under nohup, the command would inherit that the signal is ignored.
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    choosing = twentyfold.start("choose", plan())
    signal.signal(signal.SIGHUP, before)
    assert model.reached.wait(90)
    choosing.send_signal(how)
    with twentyfold.site("--no-demo") as site:
        wait_until(lambda: "same twentyfold choose command" in fetch(f"{site}/races/pick/"))
    model.open.set()
    choosing.wait(90)
    assert twentyfold.json("choose", plan(), status=1)["tasks_compared"] == 1


def test_a_corrected_price_and_key_are_taken_and_another_judge_is_refused(twentyfold, race):
    model, plan = race
    model.open.set()
    # The whole race costs $2.28, and the calls under way when it stops may add $0.48.
    before = twentyfold.json("choose", plan(budget=1.5), status=3)["spent_usd"]
    model.key = twentyfold.env["NEW_KEY"] = "sk-the-corrected-key"
    corrected = plan("10,20", budget=1.5, more=", api_key_env: NEW_KEY")
    after = twentyfold.json("choose", corrected, status=1)
    assert before >= 1.5 > after["spent_usd"]
    assert twentyfold.json("report", "openai-chat-a")["cost_usd"]["agent"] == pytest.approx(0.0072)
    judge = ("--judge-model", "openai-chat:other", "--base-url", model.url)
    assert "share one judge" in twentyfold.refusal("regrade", "openai-chat-a", *judge)


def test_a_refused_choose_leaves_an_entrant_that_runs_elsewhere_its_budget(twentyfold, race):
    model, plan = race
    model.open.set()
    twentyfold("choose", plan(budget=0.9, trials=6), status=3)
    model.reached.clear(), model.open.clear()
    alone = twentyfold.start("resume", "openai-chat-a", "--budget", 50)
    assert model.reached.wait(90)
    assert "running in another process" in twentyfold.refusal("choose", plan(budget=1, trials=6))
    model.open.set()
    assert alone.wait(90) == 0


def test_an_entrant_that_goes_on_alone_is_held_to_the_races_budget(twentyfold, race):
    model, plan = race
    model.open.set()
    twentyfold("choose", plan(budget=0.9, trials=6), status=3)
    requests = len(model.requests)
    stopped = twentyfold.json("resume", "openai-chat-a", "--retry-errors", status=3)
    assert "budget of $0.9" in stopped["pause_reason"] and len(model.requests) == requests
