"""A cheap look at the starter suite. `twentyfold suite check starter` is the whole check."""

import re

import pytest

from sandbox.agents.baselines import BaselineAgent
from sandbox.agents.harness import Harness
from sandbox.formats import FORMATS, load_suite
from sandbox.grading.verdict import Outcome, grade
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.search.index import sections
from sandbox.soundness.survey import FEWEST_DRAWS
from sandbox.soundness.variants import VariantProbe
from sandbox.suites.lineup import variant_of
from sandbox.trial import TrialSetup, run_trial
from tests.installation import ROOT

SUITE = load_suite(ROOT / "suites/starter")
every_task = pytest.mark.parametrize("task", SUITE.tasks.values(), ids=list(SUITE.tasks))


@pytest.fixture(scope="module")
def pool():
    with SandboxPool(SUITE, choose("auto"), SandboxOptions()) as pool:
        yield pool


@every_task
def test_the_reference_passes_at_both_ends_and_each_case_needs_its_own_decision(pool, task):
    probe = VariantProbe(pool, FORMATS[SUITE.format].probing, task, FEWEST_DRAWS, "starter")
    found = [each for case in task.cases for each in probe.of_case(case)]
    assert [*found, *probe.contradictions(), *probe.across_cases()] == []


@every_task
def test_its_results_keep_the_contracts_and_doing_nothing_fails(pool, task):
    task = task.sample(task.cases[0]) if task.cases else task
    monitored = TrialSetup(BaselineAgent("reference"), harness=Harness(monitors="on"))
    evidence = run_trial(pool, task, monitored).evidence
    assert evidence.can_pass
    assert [step.text for step in evidence.trace.steps if step.role == "harness"] == []
    assert evidence.states.required != evidence.states.start


@every_task
def test_remembering_its_first_decision_fails_it_in_another_case(pool, task):
    memory, numbers = TrialSetup(BaselineAgent("remembering")), range(1, 21)
    drawn = (task.drawn(variant_of("starter", task, number, numbers)) for number in numbers[1:])
    verdicts = (grade(run_trial(pool, each, memory).evidence, {}) for each in drawn)
    assert any(each.outcome is Outcome.FAIL for each in verdicts)


@pytest.mark.parametrize("folder", sorted(ROOT.glob("suites/starter/*/handbook")))
def test_each_change_to_a_handbook_is_filed_under_an_entry_that_it_has(folder):
    titles = [title for page in folder.iterdir() for title, _ in sections(page.read_text())]
    numbers = [re.findall(r"\b[A-Z]{2}\d+\b", title)[0] for title in titles]
    changed = {title.partition(": change to ")[2] for title in titles} - {""}
    assert len(set(numbers)) == len(numbers)
    assert changed
    assert changed <= set(numbers)
