"""Joins a schema's keys with what the suite declares, which must fit the schema."""

from typing import Any

from sandbox.formats.native.terms import terms_of
from sandbox.grading.rules import TableRules
from sandbox.suites.task import Domain, TableDeclaration, TaskSpec
from sandbox.suites.yaml_file import unknown

_UNDECLARED = TableDeclaration((), (), False, {})


def table_rules(task: TaskSpec, layout: dict[str, Any]) -> dict[str, TableRules]:
    """For every table that is graded."""
    _check_declarations(task.domain, layout)
    rules = {}
    for name, table in layout.items():
        if not (declared := task.domain.tables.get(name, _UNDECLARED)).ignore:
            counted = table.get("generated_id", False) and len(table["key"]) == 1
            rules[name] = TableRules(
                key=table["key"],
                ignored=declared.free_text,
                unordered=declared.unordered,
                generated_id=declared.generated_id or counted,
                references=table["references"] | declared.references,
            )
    for name, values in terms_of(task).allow.items():
        table, _, column = name.rpartition(".")
        if cause := _why_not_allowed(table, column, layout, rules):
            raise task.places.error(("allow", name), cause)
        allowed = rules[table].allowed | {column: values}
        rules[table] = rules[table].model_copy(update={"allowed": allowed})
    return rules


def _why_not_allowed(
    table: str, column: str, layout: dict[str, Any], rules: dict[str, TableRules]
) -> str:
    if table not in layout:
        return unknown("table", table, list(layout))
    if column not in layout[table]["columns"]:
        return unknown("column", column, layout[table]["columns"])
    if table not in rules or column in rules[table].ignored:
        return f"domain.yaml leaves {table}.{column} out of grading, so any value passes"
    if column in rules[table].key:
        return "a primary key cannot have a range; declare generated_id, or give alternatives"
    return ""


def _check_declarations(domain: Domain, layout: dict[str, Any]) -> None:
    places = domain.places
    assert places is not None
    for name, declared in domain.tables.items():
        at = ("tables", name)
        for table in (name, *declared.references.values()):
            if table not in layout:
                raise places.error(at, unknown("table", table, list(layout)))
        for section in ("free_text", "unordered", "references"):
            for column in getattr(declared, section):
                if column not in (columns := layout[name]["columns"]):
                    raise places.error((*at, section), unknown("column", column, columns))
        if set(declared.free_text) & set(layout[name]["key"]):
            raise places.error((*at, "free_text"), "a primary key cannot be free text")
        if declared.generated_id and len(layout[name]["key"]) != 1:
            raise places.error((*at, "generated_id"), f"{name} needs a one-column primary key")
