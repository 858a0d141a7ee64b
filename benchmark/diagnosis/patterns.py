"""Finds the cases, wordings, values and ends of ranges that failures follow. Pure functions.

Each trait is held against the task's other trials by Fisher's exact test. A finding's `chance`
then allows for every trait of every task that could have looked as good by luck.
"""

import functools
import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from benchmark.scoring.bounds import chance_of_so_few_passes
from sandbox.suites.variant import DEFAULT_CASE, Variant
from sandbox.text import canonical, shorten

# The share of findings that may be luck. Where failures follow nothing, the chance of any finding.
FALSE_FINDINGS = 0.05
# A finding is firm if it is this unlikely even among the trials of its own cases.
_FIRM = 0.02
# How many times stronger the evidence must be for a trait that is an unlikely cause.
_UNLIKELY = 4
_NEARLY_ALL = 0.75
# A value with more choices than this is an id or a name.
_MOST_CHOICES = 4


class PatternKind(StrEnum):
    """Of two that pick out the same trials, the earlier is named."""

    CASE = "case"
    BOUNDARY = "boundary"
    WORDING = "wording"
    VALUE = "value"


class Trait(NamedTuple):
    kind: PatternKind
    # Empty where it holds in any case.
    case: str = ""
    name: str = ""
    # As JSON. For a wording, its number from 1. Empty for an end that moves with other values.
    value: str = ""
    end: str = ""

    def document(self) -> dict[str, Any]:
        fields = {key: getattr(self, key) or None for key in ("case", "name", "end")}
        return fields | {"value": json.loads(self.value or "null")}

    def __str__(self) -> str:
        if self.kind is PatternKind.CASE:
            return f"in the case {self.case}"
        within = f", in the case {self.case}" if self.case not in ("", DEFAULT_CASE) else ""
        if self.kind is PatternKind.WORDING:
            return f"with wording {self.value} of the request{within}"
        value = self.value and shorten(str(json.loads(self.value)), 60)
        if self.kind is PatternKind.VALUE:
            return f"when {self.name} is {value}{within}"
        side = "top" if self.end == "max" else "bottom"
        exactly = f"exactly {value}," if value else "exactly at"
        return f"when {self.name} is {exactly} the {side} of its range{within}"


@dataclass(frozen=True, eq=False)
class Played:
    id: int
    task: int
    number: int
    passed: bool
    variant: Variant


@dataclass(frozen=True)
class Pattern:
    # A trial is within it if it has any of these.
    traits: tuple[Trait, ...]
    within: frozenset[Played]
    chance: float
    # Whether it holds among the trials of its own cases too, so that it is not just a hard case.
    firm: bool
    # Other traits of exactly the same trials.
    alike: tuple[Trait, ...]

    def __str__(self) -> str:
        *others, last = self.traits
        if others and last.kind is PatternKind.CASE:
            return f"in the cases {', '.join(each.case for each in others)} and {last.case}"
        return " or ".join(map(str, self.traits))


@dataclass(frozen=True)
class _Guess:
    traits: tuple[Trait, ...]
    within: frozenset[Played]
    handicap: int
    # For how many like it this stands, where it was picked after seeing the results.
    copies: int = 1
    alike: tuple[Trait, ...] = ()


def find_patterns(trials: Iterable[Played]) -> list[Pattern]:
    """Names each task's surest pattern, sets its trials aside, and looks at that task again."""
    by_task = defaultdict(list)
    for trial in trials:
        by_task[trial.task].append(trial)
    left, found = list(by_task.values()), list[Pattern]()
    while searches := [_Search(each) for each in left if len({t.passed for t in each}) == 2]:
        searches.sort(key=lambda search: search.score)
        left, chance = [], 1.0
        # Benjamini and Hochberg's step up, with the luck that tests of so few trials can have.
        for rank, search in reversed(list(enumerate(searches, 1))):
            if search.best is None or search.score > FALSE_FINDINGS * _UNLIKELY:
                continue
            chance = min(chance, sum(each.luck(search.score) for each in searches) / rank)
            if chance <= FALSE_FINDINGS:
                best = search.best
                firm = best.traits[0].kind is PatternKind.CASE or search.within_cases(best) <= _FIRM
                found.append(Pattern(best.traits, best.within, chance, firm, best.alike))
                left.append([trial for trial in search.trials if trial not in best.within])
    return found


class _Search:
    """Through one task's trials."""

    def __init__(self, trials: list[Played]) -> None:
        self.trials = trials
        self._tails = functools.partial(_tails, len(trials), _failures(trials))
        guesses = list(_guesses(trials))
        self._shapes = Counter[tuple[int, int]]()
        for guess in guesses:
            self._shapes[len(guess.within), guess.handicap] += guess.copies
        # One failure is no pattern, however many trials passed.
        self.best = min(
            (each for each in guesses if _failures(each.within) > 1), key=self._score, default=None
        )
        self.score = self._score(self.best) if self.best else math.inf

    def _score(self, guess: _Guess) -> float:
        return guess.handicap * self._tails(len(guess.within))[_failures(guess.within)]

    def luck(self, score: float) -> float:
        """At most the chance of so good a score, were its failures spread at random."""
        chances = (
            copies * max((p for p in self._tails(size)[2:] if handicap * p <= score), default=0)
            for (size, handicap), copies in self._shapes.items()
        )
        return min(1.0, sum(chances))

    def within_cases(self, guess: _Guess) -> float:
        pairs = []
        for case in {trial.variant.case for trial in guess.within}:
            own = {trial for trial in self.trials if trial.variant.case == case}
            if others := own - guess.within:
                pairs.append((_counts(others), _counts(own - others)))
        return chance_of_so_few_passes(pairs)


def _failures(trials: Iterable[Played]) -> int:
    return sum(not trial.passed for trial in trials)


def _counts(trials: set[Played]) -> tuple[int, int]:
    return len(trials), len(trials) - _failures(trials)


@functools.lru_cache(maxsize=4096)
def _tails(trials: int, failures: int, size: int) -> list[float]:
    """For each number from 0, the chance that `size` trials hold at least so many failures."""
    ways = [
        math.comb(failures, hits) * math.comb(trials - failures, size - hits)
        for hits in range(min(size, failures) + 1)
    ]
    total = math.comb(trials, size)
    return [tail / total for tail in itertools.accumulate(reversed(ways))][::-1]


def _guesses(trials: Sequence[Played]) -> Iterator[_Guess]:
    having = _traits(trials)
    likely = {trait for trait in having if _is_likely(trait, trials)}
    alike = defaultdict(list)
    order = list(PatternKind)
    for trait in sorted(having, key=lambda each: (each not in likely, order.index(each.kind))):
        if len(having[trait]) < len(trials):
            alike[frozenset(having[trait])].append(trait)
    families = defaultdict(list)
    for within, (first, *others) in alike.items():
        # All that is constant in a case goes with it, and a trait in its one case says no more.
        rivals = {each._replace(case=""): each for each in others if first.kind != PatternKind.CASE}
        rivals.pop(first._replace(case=""), None)
        guess = _Guess(
            (first,), within, 1 if first in likely else _UNLIKELY, alike=tuple(rivals.values())
        )
        yield guess
        if first in likely:
            families[first.kind].append(guess)
    for family in families.values():
        yield from _unions(family, len(trials))


def _unions(family: list[_Guess], trials: int) -> Iterator[_Guess]:
    """Two cases that always fail would hide each other, so the worst few are tried as one."""
    failing = (each for each in family if _failures(each.within) >= _NEARLY_ALL * len(each.within))
    worst = sorted(family, key=lambda each: -_failures(each.within) / len(each.within))
    for count in range(2, sum(1 for _ in failing) + 1):
        within = frozenset[Played]().union(*(each.within for each in worst[:count]))
        if len(within) < trials:
            traits = tuple(sorted(each.traits[0] for each in worst[:count]))
            yield _Guess(traits, within, _UNLIKELY, math.comb(len(worst), count))


def _traits(trials: Sequence[Played]) -> dict[Trait, list[Played]]:
    choices, limits = defaultdict(set), defaultdict(set)
    for variant in (trial.variant for trial in trials):
        for name, value in variant.values.items():
            choices[name].add(canonical(value))
            limits[variant.case, name, variant.ends.get(name)].add(canonical(value))
    having = defaultdict(list)
    for trial in trials:
        variant = trial.variant
        traits = [Trait(PatternKind.WORDING, value=str(variant.wording + 1))]
        for name, value in variant.values.items():
            if end := variant.ends.get(name):
                limit = canonical(value) if len(limits[variant.case, name, end]) == 1 else ""
                traits.append(Trait(PatternKind.BOUNDARY, "", name, limit, end))
            elif isinstance(value, str | bool) and len(choices[name]) <= _MOST_CHOICES:
                traits.append(Trait(PatternKind.VALUE, "", name, canonical(value)))
        in_case = (each._replace(case=variant.case) for each in traits)
        # Only its case says what an end that moves is the end of.
        anywhere = (each for each in traits if each.value)
        for trait in (Trait(PatternKind.CASE, variant.case), *anywhere, *in_case):
            having[trait].append(trial)
    return having


def _is_likely(trait: Trait, trials: Sequence[Played]) -> bool:
    """A case, a wording, or a rule's limit: an end that is worked out, or has a case beyond it."""
    if trait.kind is not PatternKind.BOUNDARY:
        return trait.kind is PatternKind.CASE or not (trait.case or trait.name)
    if not trait.value or trait.case:
        return not trait.value
    end = json.loads(trait.value)
    kinds = str if isinstance(end, str) else int | float
    values: list[Any] = [trial.variant.values.get(trait.name) for trial in trials]
    alike: list[Any] = [v for v in values if isinstance(v, kinds) and isinstance(end, kinds)]
    return any(each > end if trait.end == "max" else each < end for each in alike)
