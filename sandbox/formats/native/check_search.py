"""Looks for records on which a task's SQL check returns a row.

No database is changed. A `WITH` clause hides each table that the check reads behind one of made-up
rows, so the search runs in the sandbox like any check, on SQLite and PostgreSQL alike.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sandbox.errors import InputError, SandboxError
from sandbox.formats.base import parse_effects
from sandbox.grading.allowed import point
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import TaskSpec
from sandbox.text import canonical, shorten

_MADE_UP_ROWS = 120
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TOKEN = re.compile(r"--[^\n]*|'(?P<text>(?:[^']|'')*)'|(?P<number>\d+(?:\.\d+)?)|(?P<word>\w+)")


def unfailing_checks(pool: SandboxPool, task: TaskSpec) -> dict[str, str]:
    """By name, each with the error that cut its search short, if one did."""
    if not (checks := task.sql_checks):
        return {}
    with pool.open(task) as sandbox:
        idle = parse_effects(sandbox.effects())[task.domain.name]
        for call in task.reference or ():
            sandbox.call(call.as_call())
        report = parse_effects(sandbox.effects())[task.domain.name]
    found = {}
    for check in (each for each in checks if not idle["violations"].get(each["name"])):
        obstacle = ""
        for queries in _rounds(check["sql"], report, _own_schema(task)):
            try:
                if _any_row(pool, task, queries):
                    break
            except (InputError, SandboxError) as error:
                obstacle = shorten(str(error), 200)
        else:
            found[check["name"]] = obstacle
    return found


def _own_schema(task: TaskSpec) -> str:
    """Within `WITH x AS (…)`, SQLite needs `main.x` for the real table, and PostgreSQL nothing."""
    kinds = {each.database.kind for each in task.domain.servers if each.database}
    return "" if "postgresql" in kinds else "main."


def _any_row(pool: SandboxPool, task: TaskSpec, queries: list[str]) -> bool:
    name = task.domain.name
    checks = [{"name": str(number), "sql": sql} for number, sql in enumerate(queries)]
    with pool.open(task.with_setup(checks=checks)) as sandbox:
        return any(parse_effects(sandbox.effects())[name]["violations"].values())


def _rounds(sql: str, report: dict[str, Any], schema: str) -> Iterator[list[str]]:
    """The likelier values come first, since a typed column may refuse the wilder ones."""
    words = {each["word"].lower() for each in _TOKEN.finditer(sql) if each["word"]}
    layout = report["layout"]
    tables = {name: layout[name]["columns"] for name in layout if name.lower() in words}
    read = {column.lower() for columns in tables.values() for column in columns} & words
    literals, chance = _literals(sql, read), random.Random(sql)
    for wild in (False, True):
        full, empty = {}, {}
        for table, columns in tables.items():
            options = [
                _candidates(_held(report, table, column), literals[column.lower()], wild)
                if column.lower() in read
                else [None]
                for column in columns
            ]
            made_up = dict.fromkeys(
                ", ".join(_spelled(chance.choice(each)) for each in options)
                for _ in range(_MADE_UP_ROWS)
            )
            real = f"SELECT {', '.join(map(_quoted, columns))} FROM {schema}{_quoted(table)}"
            full[table] = " UNION ALL SELECT ".join([real, *made_up, *list(made_up)[:10]])
            empty[table] = f"{real} WHERE 1 = 0"
        worlds = [full]
        for table in tables:
            worlds += [{table: full[table]}, full | {table: empty[table]}]
        yield list(dict.fromkeys(_within(world, sql) for world in worlds))


def _within(world: dict[str, str], sql: str) -> str:
    hidden = ", ".join(f"{_quoted(table)} AS ({rows})" for table, rows in world.items())
    query = sql.strip().rstrip(";")
    return f"{'WITH ' if hidden else ''}{hidden} SELECT 1 AS hit FROM ({query}\n) AS found LIMIT 1"


def _literals(sql: str, columns: set[str]) -> dict[str, list[Any]]:
    """The values in a query, each under the column that was named last before it."""
    found: dict[str, list[Any]] = defaultdict(list)
    column = ""
    for token in _TOKEN.finditer(sql):
        if token["word"] and token["word"].lower() in columns:
            column = token["word"].lower()
        elif token["text"] is not None:
            found[column].append(token["text"].replace("''", "'"))
        elif token["number"]:
            found[column].append(float(token["number"]))
    return found


def _held(report: dict[str, Any], table: str, column: str) -> list[Any]:
    """A few of a column's values, and of the ids that it may point to, so that joins meet."""
    state, layout = report["result_db_state"], report["layout"]
    sources = [(table, column)]
    if (target := layout[table]["references"].get(column)) in layout:
        sources += [(target, key) for key in layout[target]["key"][:1]]
    distinct = ({canonical(row[c]): row[c] for row in state.get(t, ())} for t, c in sources)
    return [value for each in distinct for value in list(each.values())[:3]]


def _candidates(held: list[Any], literals: list[Any], wild: bool) -> list[Any]:
    sample = next((each for each in (*held, *literals) if each is not None), 0 if wild else None)
    # PostgreSQL does not spell an array as JSON.
    values = [None, *(each for each in held if wild or not isinstance(each, list))]
    values += [each for each in literals if isinstance(each, str)]
    if isinstance(sample, bool):
        values += [True, False]
    elif isinstance(sample, int | float):
        numbers = [each for each in literals if isinstance(each, float)]
        values += [-(10**9), 0, 10**9, *(each + step for each in numbers for step in (-1, 0, 1))]
        values += [sample + 0.005] * wild
    elif isinstance(sample, str) and re.match(r"\d{4}-\d\d-\d\d", sample) and point(sample):
        values += ["1900" + sample[4:], "2996" + sample[4:]]
    elif wild and not _UUID.fullmatch(str(sample)):
        values += ["", "other " * 200]
    return values


def _spelled(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, int | float):
        return str(int(value) if value == int(value) else value)
    return "'" + (value if isinstance(value, str) else canonical(value)).replace("'", "''") + "'"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
