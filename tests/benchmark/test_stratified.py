import numpy as np
import pytest
from scipy import stats

from benchmark.scoring import stratified

RUNS = 1000
POPULATIONS = {
    "mixed": lambda tasks: stats.beta(0.5, 0.3).ppf((np.arange(tasks) + 0.5) / tasks),
    "strong": lambda tasks: stats.beta(2, 0.1).ppf((np.arange(tasks) + 0.5) / tasks),
    "weak": lambda tasks: stats.beta(0.2, 2).ppf((np.arange(tasks) + 0.5) / tasks),
    "even": lambda tasks: stats.beta(6, 4).ppf((np.arange(tasks) + 0.5) / tasks),
    "equal": lambda tasks: np.full(tasks, 0.97),
}


def simulate(chance, rates, n):
    passes = chance.binomial(n, rates, (RUNS, len(rates)))
    tasks = np.stack([(passes == count).sum(axis=1) for count in range(n + 1)], axis=1)
    return [(n, count) for count in range(n + 1)], tasks


@pytest.mark.parametrize("tasks", [2, 12, 60, 507])
def test_intervals_for_these_tasks_cover_their_true_scores_and_differences(tasks):
    chance, covered = np.random.default_rng(tasks), {}
    for name, population in POPULATIONS.items():
        rates = population(tasks)
        rival = rates * np.where(np.arange(tasks) % 3, 1, 0.8)
        for n, ks in ((20, (1, 5, 20)), (4, (1, 4)), (2, (1, 2))):
            own, other = simulate(chance, rates, n), simulate(chance, rival, n)
            for k in ks:
                truth, gap = np.mean(rates**k), np.mean(rates**k - rival**k)
                (a, a_low, a_high), (b, b_low, b_high) = (
                    stratified.estimates(*each, k) for each in (own, other)
                )
                covered["score", name, n, k] = np.mean((a_low <= truth) & (truth <= a_high))
                low = a - b - np.hypot(a - a_low, b_high - b)
                high = a - b + np.hypot(a_high - a, b - b_low)
                covered["difference", name, n, k] = np.mean((low <= gap) & (gap <= high))
    for kind in ("score", "difference"):
        shares = [share for key, share in covered.items() if key[0] == kind]
        print(f"{tasks} tasks, {kind}: {min(shares):.1%} to {max(shares):.1%}")
    assert {key: share for key, share in covered.items() if share < 0.93} == {}


@pytest.mark.parametrize("tasks", [1, 3, 60])
@pytest.mark.parametrize("n", [1, 2, 20])
def test_unanimous_trials_give_the_exact_interval_and_never_a_point(tasks, n):
    exact = stats.binomtest(tasks * n, tasks * n).proportion_ci().low
    always, never = (stratified.pass_hat_k([(n, c)] * tasks, 1) for c in (n, 0))
    assert (always.low, always.high) == pytest.approx((exact, 1))
    assert (never.low, never.high) == pytest.approx((0, 1 - exact))
    for figure in (stratified.pass_hat_k, stratified.pass_at_k):
        for passes in (0, n):
            found = figure([(n, passes)] * tasks, n)
            gap = stratified.difference_of(found, found)
            assert gap.low < gap.value == 0 < gap.high


def test_leads_agree_with_differences():
    chance = np.random.default_rng(0)
    passes = chance.binomial(4, chance.uniform(0, 1, (30, 1)), (30, 8))
    kinds = [(4, count) for count in range(5)]
    found = stratified.estimates(kinds, np.array([np.bincount(p, minlength=5) for p in passes]), 2)
    each = [stratified.pass_hat_k([(4, c) for c in row.tolist()], 2) for row in passes]
    gaps = [[stratified.difference_of(a, b) for b in each] for a in each]
    expected = [[(gap.low > 0) - (gap.high < 0) for gap in row] for row in gaps]
    assert stratified.leads_of(found, range(30)).tolist() == expected and np.any(expected)
