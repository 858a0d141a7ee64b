"""Draws writes that delete and add rows, in a database that gives ids out again."""

import itertools
import sqlite3

from tests.grading import oracle
from tests.grading.databases import Sqlite, declared
from tests.grading.drawn import Table

ORDERS = Table("orders", "orders", "serial", ["qty"])
TABLES = [
    ORDERS,
    Table("refunds", "refunds", "serial", ["qty"], ORDERS),
    Table("tickets", "tickets", "serial", ["qty", "doc"]),
]
DECLARATIONS = {"orders": declared(True, ("note",))}
_SCHEMA = """CREATE TABLE orders (id INTEGER PRIMARY KEY {}, qty INT, note TEXT);
    CREATE TABLE refunds (id INTEGER PRIMARY KEY AUTOINCREMENT, link REFERENCES orders, qty INT);
    CREATE TABLE tickets (id INTEGER PRIMARY KEY AUTOINCREMENT, qty INT, doc JSON);"""
_LOG = """CREATE TRIGGER on_{0} AFTER {0} ON orders BEGIN INSERT INTO tickets (qty, doc)
    VALUES ({1}.qty, json_object('event', '{0}', 'order_id', {1}.id, 'n', 3)); END;"""
_SEED = """INSERT INTO orders VALUES (1, 11, 'a'), (2, 12, 'b'), (3, 13, 'c');
    INSERT INTO refunds VALUES (1, 3, 3);"""
# An order is known by its note, whatever id it has. A write to one that is not there fails.
_ID = "coalesce((SELECT id FROM orders WHERE note = '{0}'), json('absent'))"
_SQL = {
    "add": "INSERT INTO orders (note, qty) VALUES ('{0}', {1});",
    "edit": f"UPDATE orders SET qty = {{1}} WHERE id = {_ID};",
    "delete": f"DELETE FROM refunds WHERE link = {_ID}; DELETE FROM orders WHERE id = {_ID};",
    "refund": f"INSERT INTO refunds (link, qty) VALUES ({_ID}, {{1}});",
    "move": f"INSERT OR REPLACE INTO refunds VALUES (1, {_ID}, 3);",
}


class ReuseCase:
    def __init__(self, chance):
        counter = chance.choice(["", "", "", "AUTOINCREMENT"])
        log = _LOG.format("INSERT", "new") + _LOG.format("DELETE", "old")
        self.schema = _SCHEMA.format(counter) + log * chance.randint(0, 1) + _SEED
        new, gone = chance.choice(["x", "x", "xy"]), chance.choice(["c", "c", "bc", "b", "ac", ""])
        writes = [("add", each, chance.choice([3, 4])) for each in new]
        writes += [("delete", each, 0) for each in gone]
        extra = [("refund", "x", 3), ("move", "x", 0), ("edit", "b" if "c" in gone else "c", 4)]
        writes += chance.sample(extra, chance.randint(0, 1))
        self.reference = self._ordered(chance, writes)
        self.agent = self._ordered(chance, self._slipped(chance, writes))

    def _slipped(self, chance, writes):
        at, slip = chance.randrange(len(writes)), chance.random()
        verb, note, qty = writes[at]
        if slip < 0.4:
            instead = [writes[at]]
        elif verb == "edit":
            instead = [("delete", note, 0), ("add", "z", qty)]
        elif verb == "add" and slip < 0.6:
            kept = [each for each in writes if each[1] not in (note, "c")]
            return [*kept, ("edit", "c", qty)]
        else:
            other = note if verb == "add" else chance.choice("abcxy")
            instead = chance.choice([[], [(verb, other, qty + 1)], [(verb, other, qty)]])
        return [*writes[:at], *instead, *writes[at + 1 :]]

    def _ordered(self, chance, writes):
        """As SQL, without those that fail in every order."""
        scripts = [_SQL[verb].format(*values) for verb, *values in writes]
        for size in range(len(scripts), 0, -1):
            orders = list(itertools.permutations(scripts, size))
            chance.shuffle(orders)
            if order := next(filter(self.left_by, orders), None):
                return list(order)
        return []

    def left_by(self, scripts):
        """As the oracle reads it. None if a write fails."""
        database = Sqlite()
        database.connection = sqlite3.connect(":memory:")
        try:
            database.run(self.schema + "".join(scripts))
            return oracle.snapshot(database, TABLES)
        except sqlite3.Error:
            return None
        finally:
            database.connection.close()

    def agent_is_right(self):
        """Whether some order of the reference leaves its state, and the same refunds and sums."""

        def business(state):
            orders = {row["id"]: row["qty"] for row in state[1]["orders"]}
            refunds = ((orders[row["link"]], row["qty"]) for row in state[1]["refunds"])
            return sorted(orders.values()), sorted(refunds)

        start, goal, actual = map(self.left_by, ([], self.reference, self.agent))
        ends = filter(None, map(self.left_by, itertools.permutations(self.reference)))
        right = (end for end in ends if business(end) == business(goal))
        return any(oracle.alike(TABLES, start, end, actual) for end in right)
