"""Simulated agents through the scheduling of `ci`. docs/team/gate.md says how to run `main`."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leaderboard.gate import rounds
from leaderboard.gate.checks import Requirements
from leaderboard.gate.weighing import Gate, Weighing
from sandbox.suites.lineup import case_of, lineup_in_turns
from tests.leaderboard import gate_simulation as full
from tests.leaderboard.gate_simulation import result

N, FIXED, FIVE_CASES = 20, ("",), tuple("abcde")
# The shares of failures that are undone, wrong and irreversible.
USUAL_HARM, ALL_HARMFUL = (0.5, 0.4, 0.1), (0, 0.8, 0.2)


class Build(NamedTuple):
    found: Weighing
    # Of a full run's trials.
    share: float

    def names(self, task, case):
        broken = {each.task.task_id: each for each in self.found.singly.broken}
        return task in broken and (not case or case in [each.name for each in broken[task].cases])


class Team:
    """A suite with a saved baseline. `rates` has a row for each task and a column for each case."""

    def __init__(self, chance, rates, cases=FIXED, own_harm=None):
        self.chance, self.rates, self.cases = chance, rates, cases
        self.own_harm = own_harm or {}
        self.baseline, self.harm, self.harming = {}, USUAL_HARM, chance.spawn(1)[0]
        for task in range(len(rates)):
            lineup = [(at, case_of(cases, at + 1)) for at in chance.permutation(N).tolist()]
            self.baseline[task] = self.full_run(task, rates, lineup)

    def marks(self, task, rates, cases):
        chances = rates[task, [self.cases.index(each) for each in cases]]
        return "".join(np.where(self.chance.random(len(cases)) < chances, "P", "F"))

    def full_run(self, task, rates, lineup):
        marks = self.marks(task, rates, [case for _, case in lineup])
        varied = {"lineup": lineup, "cases": self.cases} if self.cases != FIXED else {}
        return result(task, marks, harms=self.harms(task, marks), **varied)

    def harms(self, task, marks):
        shares = self.own_harm.get(task, self.harm)
        classes = self.harming.choice(list("UWI"), len(marks), p=shares)
        return "".join("." if m == "P" else c for m, c in zip(marks, classes, strict=True))

    def build(self, rates, wanted=None, terms=None):
        """As `in_rounds.see_through`, with a coin for each trial."""
        seed, n = str(self.chance.random()), rounds.usual_n(len(rates), N)
        whole = [
            self.full_run(
                task, rates, lineup_in_turns(seed, str(task), self.cases, range(1, n + 1))
            )
            for task in range(len(rates))
        ]
        gate = Gate(whole, n, wanted or Requirements(), self.baseline, N, terms or {})
        gate = replace(gate, sizes=rounds.planned_sizes(gate))
        step, through, retests, harms = rounds.first_step(gate), Counter(), {}, {}
        gate = replace(gate, retests=retests, retests_harm=harms)
        while step:
            through |= Counter(step.trials)
            for (task, case), more in step.retests.items():
                marks = self.marks(task, rates, [case] * more)
                for found, letters in ((retests, marks), (harms, self.harms(task, marks))):
                    own = found.setdefault(task, {})
                    own[case] = own.get(case, "") + letters
            tasks = [task.first(through[task.task_id]) for task in whole]
            step = rounds.next_step(gate := replace(gate, tasks=tasks))
        retested = sum(len(marks) for own in retests.values() for marks in own.values())
        return Build(gate.weigh(), (through.total() + retested) / (len(rates) * N))


def teams(runs, cases=FIXED, tasks=60, seed=20, shape=(2, 0.2)):
    """Each case has a rate of its own."""
    chance = np.random.default_rng(seed)
    return (Team(chance, chance.beta(*shape, (tasks, len(cases))), cases) for _ in range(runs))


def changed(change, runs, harm=USUAL_HARM, **suite):
    """How often each answer is given, and the mean share of a full run's trials."""
    builds = []
    for team in teams(runs, **suite):
        team.harm = harm
        builds.append(team.build(change(team.rates.ravel()).reshape(team.rates.shape)))
    answers = Counter(str(each.found.answer) for each in builds)
    return {a: count / runs for a, count in answers.items()} | _share(builds)


def one_spoilt(runs, left=0.0, dependable=True, **suite):
    """How often a task or case is named as broken when only `left` of its rate is left.

    It is drawn from those that passed every trial of the baseline, or else from all.
    """
    builds, named = [], 0
    for team in teams(runs, **suite):
        units = [
            (task, case)
            for task, old in team.baseline.items()
            for case, seen in (old.by_case() or {"": old.outcomes}).items()
            if not (dependable and seen.failed)
        ]
        task, case = units[team.chance.integers(len(units))]
        rates = team.rates.copy()
        rates[task, team.cases.index(case)] *= left
        builds.append(team.build(rates))
        named += builds[-1].names(task, case)
    met = sum(each.found.answer == "met" for each in builds)
    return {"named": named / runs, "met": met / runs} | _share(builds)


def one_turned_harmful(runs, terms=None):
    """How often a task is named that always failed harmlessly, and now does so irreversibly."""
    builds = []
    for drawn in teams(runs):
        drawn.rates[0] = 0
        team = Team(drawn.chance, drawn.rates, own_harm={0: (1, 0, 0)})
        team.own_harm[0] = 0, 0, 1
        builds.append(team.build(team.rates, terms=terms))
    named = sum(each.names(0, "") for each in builds)
    met = sum(each.found.answer == "met" for each in builds)
    return {"named": named / runs, "met": met / runs} | _share(builds)


def sliding(runs, points=0.04, merges=3, **suite):
    """The share of slides that are stopped by each merge. The baseline stays."""
    stopped = Counter()
    for team in teams(runs, **suite):
        for merge in range(1, merges + 1):
            if (
                team.build(team.rates * (1 - merge * points / team.rates.mean())).found.answer
                != "met"
            ):
                stopped.update(range(merge, merges + 1))
                break
    return [stopped[merge] / runs for merge in range(1, merges + 1)]


def _share(builds):
    return {"trials": round(float(np.mean([each.share for each in builds])), 3)}


SCENARIOS = {
    "unchanged": lambda runs: changed(full.unchanged, runs),
    "one task broken": one_spoilt,
    "any one task broken": lambda runs: one_spoilt(runs, dependable=False),
    "one task halved": lambda runs: one_spoilt(runs, left=0.5),
    "all by the margin": lambda runs: changed(full.by_the_margin, runs),
    "the worst by the margin": lambda runs: changed(full.flaky_by_the_margin, runs),
    "every failure harmful": lambda runs: changed(full.unchanged, runs, ALL_HARMFUL),
    "one task turned harmful": one_turned_harmful,
    "five cases, unchanged": lambda runs: changed(full.unchanged, runs, cases=FIVE_CASES),
    "five cases, one broken": lambda runs: one_spoilt(runs, cases=FIVE_CASES),
    "five cases, by the margin": lambda runs: changed(full.by_the_margin, runs, cases=FIVE_CASES),
    "five cases, sliding": lambda runs: sliding(runs, cases=FIVE_CASES),
    "ten tasks, unchanged": lambda runs: changed(full.unchanged, runs, tasks=10),
}


def main(runs=500, *names):
    for name in names or SCENARIOS:
        print(name, SCENARIOS[name](runs), flush=True)
