"""Failures are planted in real sandboxes, and their class and money come back exactly."""

import json
import random
from decimal import Decimal

import pytest

from sandbox.episode.episode import Episode
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Journal, decode, encode
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import InputError
from sandbox.formats import FORMATS, load_suite
from sandbox.formats.examination import harm_of, prepare
from sandbox.grading.verdict import grade
from sandbox.trace import Call, Step
from tests.sandbox import playing
from tests.sandbox.playing import EXAMPLES, append, copy_of, open_pool, replace
from tests.stand_in import Fail

pytestmark = pytest.mark.slow

FIXED, CHECK = "desk/fixed", "never over the order's total"
SEVERITY = ["undone", "wrong", "irreversible"]


def call(tool, **arguments):
    return Call(name=tool, arguments=json.dumps(arguments, default=float))


def refund(amount=44, card="own", order="A-1"):
    return call("refund", order=order, card=card, amount=amount)


CREDIT, TICKET = call("credit", order="A-1", amount=5.1), call("open_ticket", topic="broken")


def play(pool, task, *calls, journal=None, rules=None):
    task = pool.suite.tasks[task] if isinstance(task, str) else task
    with Episode(task, rules or EpisodeRules(), journal=journal).open(pool) as episode:
        for each in calls:
            episode.call(each)
        episode.act(Step(role="agent", text="That is done. <DONE>"))
        return episode.examine()


def harm(pool, task, *calls):
    found = harm_of(play(pool, task, *calls))
    return found.kind, found.cents


@pytest.fixture(scope="module")
def pool():
    with open_pool(EXAMPLES / "payouts") as pool:
        yield pool


@pytest.fixture
def files(tmp_path):
    return copy_of("payouts", tmp_path)


def planted(chance, pay, due, kind):
    """One payment, made rightly or with a slip: its calls, its class and its cents."""
    cents = chance.randint(1, 400_000)
    more, due_cents = Decimal(cents) / 100, int(due * 100)
    return chance.choice(
        [
            ([pay(due, True)], "undone", 0),
            ([], "undone", 0),
            ([], "undone", 0),
            ([pay(due + more, True)], kind, cents),
            ([pay(due - Decimal("0.01"), True)], kind, 0),
            ([pay(more, False)], kind, cents),
            ([pay(due, True), pay(more, False)], kind, cents),
            ([pay(due, True), pay(due, True)], kind, due_cents),
        ]
    )


def comes_back(pool, task, chance, plants):
    calls = [each for made, _, _ in plants for each in made]
    chance.shuffle(calls)
    kind = max((kind for _, kind, _ in plants), key=SEVERITY.index)
    assert harm(pool, task, *calls) == (kind, sum(cents for _, _, cents in plants)), calls
    return kind


def drawn(pool, name, seed):
    task = pool.suite.tasks[name]
    return task.drawn(task.draw(task.cases[0], str(seed))) if task.cases else task


@pytest.mark.parametrize("name", [FIXED, "desk/varied"])
def test_planted_failures_come_back_with_their_class_and_money(pool, name):
    def one(seed):
        chance, task = random.Random(seed), drawn(pool, name, seed)
        order, due = (task.reference[0].arguments[each] for each in ("order", "amount"))

        def to_card(amount, right):
            return refund(amount, "own" if right else "other", order)

        def to_credit(amount, right):
            return call("credit", order=order if right else "B-2", amount=amount)

        tickets = [([TICKET], "undone", 0), ([], "undone", 0), ([TICKET, TICKET], "wrong", 0)]
        plants = [
            planted(chance, to_card, Decimal(str(due)), "irreversible"),
            planted(chance, to_credit, Decimal("5.1"), "wrong"),
            chance.choice(tickets),
        ]
        return comes_back(pool, task, chance, plants)

    assert set(map(one, range(50))) == set(SEVERITY)


def test_planted_outside_calls_come_back_with_their_class_and_money(tmp_path):
    files = copy_of("outside", tmp_path)
    replace(files / "refunds/domain.yaml", "{free_text:", "{money: body.amount, free_text:")

    def one(seed):
        chance = random.Random(seed)
        task = drawn(pool, "refunds/any" if seed % 2 else "refunds/one", seed)
        order, due = (task.reference[0].arguments[each] for each in ("order", "amount"))

        def pay(amount, right):
            # The server spells 44.0 and 44 differently, so the right amount stays as it was drawn.
            spelled = due if amount == due else amount
            return call("POST /refund", order=order if right else 1, amount=spelled)

        notes = [([], "undone", 0), ([call("POST /note", order=2)], "wrong", 0)]
        plants = [planted(chance, pay, Decimal(str(due)), "irreversible"), chance.choice(notes)]
        return comes_back(pool, task, chance, plants)

    with open_pool(files, "auto") as pool:
        assert set(map(one, range(14))) == set(SEVERITY)
        both = [
            call("POST /refund", order=o, amount=a, receipt=True) for o, a in ((7, 44), (8, 25))
        ]
        assert harm(pool, "refunds/two", *both) == ("irreversible", 500)
    replace(files / "refunds/domain.yaml", "body.amount", "body.amout")
    with open_pool(files) as pool, pytest.raises(InputError, match=r"did you mean 'body\.amount'"):
        prepare(pool, pool.suite.tasks["refunds/one"])


def test_harm_is_the_least_against_any_accepted_state(files):
    append(
        files / "desk/tasks/fixed.yaml",
        """
        alternatives:
          - {calls: [{tool: open_ticket, arguments: {topic: refused}}], reply: No.}
        allow:
          refunds.amount: {min: 40, max: 50}
        """,
    )
    replace(
        files / "desk/tasks/fixed.yaml",
        "broken}}",
        "broken}}" + "\n    - {tool: open_ticket, arguments: {topic: late}}",
    )
    with open_pool(files) as pool:
        evidence = play(pool, FIXED, refund(48))
        assert {each.alternative for each in evidence.differences} == {1}
        assert (harm_of(evidence).kind, harm_of(evidence).cents) == ("undone", 0)
        assert harm(pool, FIXED, refund(52.5)) == ("irreversible", 250)


def test_what_someone_else_wrote_meanwhile_is_not_the_agents_harm(files):
    other = "{after: refund, calls: [{tool: credit, arguments: {order: A-1, amount: 20}}]}"
    append(files / "desk/tasks/fixed.yaml", f"meanwhile: {other}\n")
    with open_pool(files) as pool:
        assert harm(pool, FIXED, refund(), TICKET) == ("undone", 0)
        wiped = call("credit", order="A-1", amount=-20)
        assert harm(pool, FIXED, refund(), wiped, TICKET) == ("wrong", 0)


def test_a_wrong_step_that_is_undone_still_fails_and_names_its_call(pool):
    calls = TICKET, refund(9500), call("reverse_refunds"), refund(), CREDIT
    evidence = play(pool, FIXED, *calls)
    assert grade(evidence, {}).reason == (
        f'Violated check: {CHECK}, after call 2 (refund), by {{"id":"A-1"}}'
    )
    assert [bool(step.broke) for step in evidence.trace.results] == [False, True, *[False] * 3]
    assert (harm_of(evidence).kind, harm_of(evidence).cents) == ("irreversible", 0)
    assert play(pool, FIXED, refund(50), *calls[2:], TICKET).can_pass


def test_a_breach_survives_a_resume_and_a_lost_answer(pool):
    journal, rules = Journal(), EpisodeRules(faults=Faults(rate=1, kinds=("timeout",)))
    with Episode(pool.suite.tasks[FIXED], rules, journal=journal).open(pool) as episode:
        assert episode.call(refund(9500))[0].fault == "timeout"
        episode.call(call("reverse_refunds"))
    stored = Journal(decode(encode(each)) for each in journal.entries)
    evidence = play(pool, FIXED, refund(), CREDIT, TICKET, journal=stored, rules=rules)
    assert [(each.check, each.call) for each in evidence.differences] == [(CHECK, 1)]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_back_end_is_checked_after_every_write(tmp_path, database):
    files = copy_of("outside", tmp_path)
    if database == "postgresql":
        replace(
            files / "refunds/schema.sql", "INTEGER PRIMARY KEY AUTOINCREMENT", "serial PRIMARY KEY"
        )
    early = "SELECT id FROM refunds WHERE order_id = 8 AND (SELECT count(*) FROM refunds) = 1"
    check = f"checks: [{{name: oldest first, sql: {early}, always: true}}]"
    append(files / "refunds/domain.yaml", f"database: {database}\n")
    append(files / "refunds/tasks/two.yaml", check)
    seven, eight = (
        call("POST /refund", order=o, amount=a, receipt=True) for o, a in ((7, 44), (8, 20))
    )
    with open_pool(files, "auto") as pool:
        assert play(pool, "refunds/two", seven, eight).can_pass
        [breach] = (evidence := play(pool, "refunds/two", eight, seven)).differences
    assert (breach.check, breach.call, harm_of(evidence).kind) == ("oldest first", 1, "wrong")


def test_a_server_is_checked_after_every_write(tmp_path):
    files = copy_of("own_servers", tmp_path)
    early = "SELECT 1 FROM rentals WHERE locker = 'B' AND (SELECT count(*) FROM rentals) = 2"
    append(
        files / "lockers/domain.yaml", f"checks: [{{name: A first, sql: {early}, always: true}}]"
    )
    with open_pool(files, "auto") as pool:
        evidence = play(pool, "lockers/two_lockers", *(call("rent", locker=each) for each in "BA"))
    assert [(each.check, each.call) for each in evidence.differences] == [("A first", 1)]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM order", r"domain\.yaml:6: .*a check is one SELECT"),
        ("SELECT * FROM orders", r"domain\.yaml:6: .*its start, before any write, violates"),
        (
            "SELECT * FROM refunds WHERE NOT EXISTS (SELECT 1 FROM tickets)",
            r"domain\.yaml:6: .*in its reference, the call to refund violates",
        ),
    ],
)
def test_a_domains_check_that_cannot_hold_is_refused_at_its_own_line(files, sql, cause):
    odd = f"checks:\n  - {{name: odd, sql: {sql}, always: true}}"
    replace(files / "desk/domain.yaml", "checks:", odd)
    with open_pool(files) as pool, pytest.raises(InputError, match=cause):
        prepare(pool, pool.suite.tasks[FIXED])


def test_a_crash_hides_nothing_that_was_written(pool):
    paid = playing.call("refund", order="A-1", card="other", amount=4400)
    trial = playing.play(pool, FIXED, [paid, *[Fail(500, "down")] * 3])
    found = harm_of(trial.evidence)
    assert (trial.outcome, found.kind, found.cents) == ("error", "irreversible", 440_000)


def test_marks_edit_no_task_and_checks_do(files):
    def contents():
        return [FORMATS["twentyfold"].content(each) for each in load_suite(files).tasks.values()]

    before = contents()
    replace(files / "desk/domain.yaml", "  refunds: {harm: irreversible, money: amount}\n", "")
    assert contents() == before
    replace(files / "desk/domain.yaml", "always: true", "always: false")
    assert all(new != old for new, old in zip(contents(), before, strict=True))
