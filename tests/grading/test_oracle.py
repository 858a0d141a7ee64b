"""The grader against an oracle, on drawn cases. ORACLE_CASES sets how many."""

import os
import random
from collections import Counter

from tests.grading import oracle
from tests.grading.databases import graded
from tests.grading.drawn import Case
from tests.grading.drawn_reuse import DECLARATIONS, ReuseCase

USUAL = {"sqlite": 400, "postgresql": 40}


def verdicts(database, seed):
    """The oracle's and the grader's."""
    case, snapshots = Case(random.Random(seed), database.name), []

    def playing(writes):
        def play(database):
            if not snapshots:
                snapshots.append(oracle.snapshot(database, case.tables))
            case.play(database, writes)
            snapshots.append(oracle.snapshot(database, case.tables))

        return play

    writes = map(playing, (case.reference, case.agent))
    evidence = graded(database, case.schema, *writes, case.declarations)
    return oracle.alike(case.tables, *snapshots), evidence.can_pass


def test_the_grader_agrees_with_an_oracle_that_tries_every_renaming(database):
    count = int(os.environ.get("ORACLE_CASES", USUAL[database.name]))
    found = [verdicts(database, seed) for seed in range(count)]
    tally = Counter(found)
    print(f"\n{database.name}, (oracle, grader): {dict(tally)}")
    assert [seed for seed, (right, given) in enumerate(found) if right != given] == []
    assert min(tally[True, True], tally[False, False]) > count / 5


def test_where_ids_come_again_it_agrees_with_one_that_tries_every_order(sqlite):
    count = int(os.environ.get("ORACLE_CASES", 60))
    cases = [ReuseCase(random.Random(seed)) for seed in range(count)]
    found = [
        (
            each.agent_is_right(),
            graded(sqlite, each.schema, each.reference, "".join(each.agent), DECLARATIONS).can_pass,
        )
        for each in cases
    ]
    tally = Counter(found)
    print(f"\nreused ids, (oracle, grader): {dict(tally)}")
    assert [seed for seed, (right, given) in enumerate(found) if right != given] == []
    assert min(tally[True, True], tally[False, False]) > count / 5
