"""Replays a task's reference to learn the state that it requires."""

from dataclasses import dataclass
from typing import Any

from sandbox.grading.rules import State, TableRules
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import Domain, TaskSpec
from sandbox.suites.yaml_file import unknown
from sandbox.text import parse_json, shorten
from sandbox.trace import Step


@dataclass(frozen=True)
class Requirement:
    start: State
    required: State
    rules: dict[str, TableRules]
    results: tuple[Step, ...]


def requirement(pool: SandboxPool, task: TaskSpec) -> Requirement:
    """The state that a task requires, from its reference in a sandbox of its own."""

    def compute() -> Requirement:
        with pool.open(task) as sandbox:
            return replay(task, sandbox)

    return pool.once(task, compute)


def make_calls(task: TaskSpec, sandbox: Sandbox) -> tuple[Step, ...]:
    """Make the reference calls. Raises InputError if one fails, since the task is then broken."""
    results = []
    for number, call in enumerate(task.reference or ()):
        result = sandbox.call(call.as_call())
        if result.failed:
            cause = f"{call.tool} answered {shorten(result.text)}"
            if call.tool not in sandbox.catalogue:
                cause = unknown("tool", call.tool, list(sandbox.catalogue))
            message = f"the task {task.id} is broken: in its reference, {cause}"
            raise task.places.error(("reference", "calls", number), message)
        results.append(result)
    return tuple(results)


def replay(task: TaskSpec, sandbox: Sandbox) -> Requirement:
    for name, contract in task.domain.contracts.items():
        for tool in (each for each in (name, *contract.recover) if each not in sandbox.catalogue):
            assert task.domain.places is not None
            raise task.domain.places.error(
                ("contracts", name), unknown("tool", tool, list(sandbox.catalogue))
            )
    results = make_calls(task, sandbox)
    report = parse_json(sandbox.effects()[task.domain.name])
    rules = _rules(task.domain, report["layout"])
    return Requirement(report["initial_db_state"], report["result_db_state"], rules, results)


def _rules(domain: Domain, layout: dict[str, Any]) -> dict[str, TableRules]:
    """The schema's keys joined with what domain.yaml declares, which must fit the schema."""
    places = domain.places
    assert places is not None
    rules = {
        name: TableRules(key=table["key"], references=table["references"])
        for name, table in layout.items()
    }
    for name, declared in domain.tables.items():
        at = ("tables", name)
        for table in (name, *declared.references.values()):
            if table not in layout:
                raise places.error(at, unknown("table", table, list(layout)))
        for section in ("free_text", "unordered", "references"):
            for column in getattr(declared, section):
                if column not in (columns := layout[name]["columns"]):
                    raise places.error((*at, section), unknown("column", column, columns))
        if set(declared.free_text) & set(rules[name].key):
            raise places.error((*at, "free_text"), "a primary key cannot be free text")
        if declared.generated_id and len(rules[name].key) != 1:
            raise places.error((*at, "generated_id"), f"{name} needs a one-column primary key")
        rules[name] = TableRules(
            key=rules[name].key,
            ignored=declared.free_text,
            unordered=declared.unordered,
            generated_id=declared.generated_id,
            references=rules[name].references | declared.references,
        )
    return rules
