"""A task's SQL checks, with its domain's, and which of their violations the agent's writes made."""

from dataclasses import dataclass
from typing import Any

from sandbox.formats.native.schema import CheckSection
from sandbox.grading.diff import DifferenceKind
from sandbox.grading.evidence import Evidence
from sandbox.isolation.invariants import changed_in, named_in
from sandbox.suites.task import Domain, TaskSpec
from sandbox.suites.yaml_file import SourceLines
from sandbox.trace import Breach, Trace


@dataclass(frozen=True, kw_only=True)
class _WithDomainChecks(SourceLines):
    """The checks after a task's `own` are written in its domain's file."""

    own: int
    domain: SourceLines

    def of(self, *at: str | int) -> str:
        match at:
            case ("checks", int(number), *rest) if number >= self.own:
                return self.domain.of("checks", number - self.own, *rest)
        return super().of(*at)


def all_checks(
    own: list[CheckSection], domain: Domain, places: SourceLines
) -> tuple[list[dict[str, Any]], SourceLines]:
    """A task's checks and then its domain's, and the places of the task with those of both."""
    if domain.checks and domain.places:
        places = _WithDomainChecks(**vars(places), own=len(own), domain=domain.places)
    checks = [*(each.model_dump(exclude_defaults=True) for each in own), *domain.checks]
    names = [each["name"] for each in checks]
    for number, name in enumerate(names):
        if name in names[:number]:
            raise places.error(("checks", number), f"another check is named {name!r}")
    return checks, places


def broken_on_the_way(trace: Trace) -> list[Breach]:
    """The first breach of each `always` check, with its call."""
    first: dict[str, Breach] = {}
    for number, step in enumerate(trace.all_results, 1):
        for breach in step.broke:
            call = {"call": number, "tool": step.answers.name if step.answers else ""}
            first.setdefault(breach.check, breach.model_copy(update=call))
    return list(first.values())


def broken_in_the_end(
    task: TaskSpec, evidence: Evidence, report: dict[str, Any], unmet_at_start: frozenset[str]
) -> list[Breach]:
    """The other violations, but for those that something left undone can explain."""
    undone = {d.table for d in evidence.differences if d.kind is DifferenceKind.MISSING_EFFECT}
    explained = unmet_at_start | {each.check for each in evidence.breaches or ()}
    found = []
    for check in task.sql_checks:
        name, sql = check["name"], check["sql"]
        if name in evidence.violations and name not in explained and not named_in(sql, undone):
            tables = changed_in(sql, None, report)
            # Of several, some may have been written just as required.
            found.append(Breach(check=name, tables=tables if len(tables) == 1 else ()))
    return found
