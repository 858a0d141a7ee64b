"""What a task of our own format is known by."""

from collections.abc import Iterable
from typing import Any

from sandbox.formats.native.reference import Requirement
from sandbox.formats.native.terms import terms_of
from sandbox.formats.native.varying.template import TaskTemplate
from sandbox.formats.required_change import required_changes
from sandbox.suites.content import Content, TaskPart, lines, prose, settings, spelt
from sandbox.suites.task import TaskSpec
from sandbox.text import with_texts

# The keys of a varied task's file that each part covers. Its request stays its first sample's,
# which is the one that pages and exports give.
_WRITTEN = {
    TaskPart.FACTS: ("facts",),
    TaskPart.NOTES: ("date",),
    TaskPart.CONVERSATION: ("request", "user_says", "user_turns", "meanwhile"),
    TaskPart.RECORDS: ("vary", "rows"),
    TaskPart.RUBRICS: ("rubrics",),
    TaskPart.CHECKS: ("checks", "allow"),
    TaskPart.REFERENCE: ("reference", "alternatives"),
}
# What a table's declaration says of harm moves no verdict.
_OF_HARM = ("harm", "irreversible", "money", "money_in_cents")


def own_parts(task: TaskSpec) -> Content:
    terms, rows = terms_of(task), task.domain_setup["rows"]
    shared = task.domain.checks
    checks = {
        "sql": _queries(each for each in task.sql_checks if each not in shared),
        "rubrics that see tool calls": sorted(map(prose, terms.rubrics_on_calls)),
        **{f"allow {k}": v.model_dump(exclude_none=True) for k, v in terms.allow.items()},
    }
    declared = {
        f"{table} {rule}": sorted(value) if isinstance(value, list) else value
        for table, declaration in task.domain.tables.items()
        for rule, value in declaration
        if value and rule not in _OF_HARM
    } | {"checks of the domain": _queries(shared)}
    return {
        TaskPart.RECORDS: lines(sorted(f"{t}: {spelt(row)}" for t in rows for row in rows[t])),
        TaskPart.CHECKS: settings(checks),
        TaskPart.TABLES: settings(declared),
    }


def _queries(checks: Iterable[dict[str, Any]]) -> list[str]:
    """A check's name is a label too."""
    return sorted("always: " * each.get("always", False) + prose(each["sql"]) for each in checks)


def changes_of(goal: Requirement) -> Content:
    ends = [each.after(goal.start) for each in goal.accepted] or [goal.required]
    return required_changes(goal.start, ends, goal.rules)


def written_parts(template: TaskTemplate) -> Content:
    """Of every case, with its expressions and ranges as they are written."""
    cases = [_as_written(template, case) for case in in_content_order(template)]
    return {
        part: of_cases([settings({key: case.get(key) for key in keys}) for case in cases])
        for part, keys in _WRITTEN.items()
    }


def in_content_order(template: TaskTemplate) -> list[str]:
    """The cases' names and order are labels too."""
    keys = [key for each in _WRITTEN.values() for key in each]
    return sorted(
        template.cases, key=lambda case: spelt([*map(_as_written(template, case).get, keys)])
    )


def of_cases(texts: list[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    return lines(f"in case {number}:\n{text}" for number, text in enumerate(texts, 1))


def _as_written(template: TaskTemplate, case: str) -> dict[str, Any]:
    keys = with_texts(template.as_written(case), lambda text: " ".join(text.split()))
    if isinstance(checks := keys.get("checks"), list):
        keys["checks"] = [each | {"name": ""} if type(each) is dict else each for each in checks]
    return dict(keys)
