from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox.grading.diff import diff
from sandbox.grading.rules import States, TableRules

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
KEYED = TableRules(key=("id",), unordered=("cards",), ignored=("note",))
LINKED = {
    "tickets": TableRules(key=("id",), generated_id=True),
    "notes": TableRules(key=("id",), generated_id=True, references={"ticket": "tickets"}),
}


def compare(required, actual, start=(), rule=KEYED):
    states = States(start={"t": start}, required={"t": required}, actual={"t": actual})
    return [(each.kind, each.field) for each in diff(states, {"t": rule})]


def row(**fields):
    return [{"id": 1, **fields}]


def test_numbers_are_equal_by_value():
    assert compare(row(sum=33), row(sum=33.00)) == []
    assert compare(row(sum=0.3), row(sum=0.1 + 0.2)) == []
    assert compare(row(sum=33), row(sum=33.01)) == [("wrong_value", "sum")]
    assert compare(row(sum=33), row(sum="33")) == [("wrong_value", "sum")]


def test_a_payment_in_two_parts_leaves_the_same_balance_of_millions():
    for cents in range(100):
        start = 25_000_000 + cents / 100
        assert compare(row(sum=start - 20.34), row(sum=start - 19.99 - 0.35)) == []
        assert compare(row(sum=start - 20.34), row(sum=start - 20.35)) == [("wrong_value", "sum")]


def test_order_counts_unless_the_list_is_declared_unordered():
    assert compare(row(cards=["a", "b"]), row(cards=["b", "a"])) == []
    assert compare(row(legs=["a", "b"]), row(legs=["b", "a"])) == [("wrong_value", "legs")]
    assert compare(row(cards=["a"]), row(cards=["a", "a"])) == [("wrong_value", "cards")]


def test_the_kind_of_a_difference_comes_from_all_three_states():
    start, solved, held = row(status="open"), row(status="solved"), row(status="hold")
    assert compare(held, start, start) == [("missing_effect", "status")]
    assert compare(start, solved, start) == [("extra_effect", "status")]
    assert compare(held, solved, start) == [("wrong_value", "status")]
    assert compare([], start, start) == [("missing_effect", None)]
    assert compare(start, [], start) == [("extra_effect", None)]


def test_rows_without_a_key_are_counted():
    assert compare(row(), row() * 2, rule=TableRules()) == [("extra_effect", None)]


tables = st.dictionaries(st.integers(0, 3), st.tuples(st.integers(0, 1), st.text(max_size=1)))


@quick
@given(tables, tables, tables)
def test_the_diff_is_empty_exactly_when_the_counted_fields_agree(start, required, actual):
    def rows(table):
        return [{"id": id, "sum": sum, "note": note} for id, (sum, note) in table.items()]

    def counted(table):
        return {id: sum for id, (sum, _) in table.items()}

    found = compare(rows(required), rows(actual), rows(start))
    assert (not found) == (counted(required) == counted(actual))
    assert "note" not in [field for _, field in found]


# Each ticket is a subject and the texts of its notes; so few values make many twins.
tickets = st.lists(
    st.tuples(st.integers(0, 1), st.lists(st.integers(0, 1), max_size=2)), max_size=4
)


def created(work, chance):
    """The state after doing this work in a random order."""
    state = {"tickets": [], "notes": []}
    notes = []
    for id, (subject, texts) in enumerate(chance.sample(work, len(work))):
        state["tickets"].append({"id": id, "subject": subject})
        notes += [{"ticket": id, "text": text} for text in texts]
    chance.shuffle(notes)
    return state | {"notes": [{"id": id, **note} for id, note in enumerate(notes)]}


def linked_diff(required, actual):
    return diff(States(start={}, required=required, actual=actual), LINKED)


@quick
@given(tickets, st.randoms())
def test_the_order_of_independent_writes_never_matters(work, chance):
    assert linked_diff(created(work, chance), created(work, chance)) == []


@quick
@given(tickets.filter(any), st.randoms())
def test_moving_a_note_shows_exactly_when_it_changes_the_work(work, chance):
    def essence(work):
        return sorted((subject, sorted(texts)) for subject, texts in work)

    other = [(subject, list(texts)) for subject, texts in work]
    if source := chance.choice(other)[1]:
        chance.choice(other)[1].append(source.pop())
    found = linked_diff(created(work, chance), created(other, chance))
    assert (not found) == (essence(work) == essence(other))


@quick
@given(tickets, st.randoms())
def test_one_more_ticket_is_one_extra_row(work, chance):
    found = linked_diff(created(work, chance), created([*work, (0, [])], chance))
    assert [(each.kind, each.table, each.field) for each in found] == [
        ("extra_effect", "tickets", None)
    ]
