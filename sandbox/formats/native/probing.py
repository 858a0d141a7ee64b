"""How `suite check` treats a suite in Twentyfold's own format."""

from sandbox.formats.native.check_search import unfailing_checks
from sandbox.formats.native.terms import alternatives_of
from sandbox.formats.probing import Probing, failed_call
from sandbox.grading.evidence import Evidence
from sandbox.grading.nearest import against_nearest
from sandbox.guest.excerpt import without
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import TaskSpec


class NativeProbing(Probing):
    idle_pass_blocks = True
    declares_free_text = True
    generated_id_advice = "Declare generated_id in domain.yaml, or else give no id out twice."

    def alternatives(self, task: TaskSpec) -> list[TaskSpec]:
        return alternatives_of(task)

    def unfailing_checks(self, pool: SandboxPool, task: TaskSpec) -> dict[str, str]:
        return unfailing_checks(pool, task)

    def reference_failure(self, evidence: Evidence) -> str:
        # The required state is itself a run of the reference, so missing it means that runs vary.
        return failed_call(evidence)

    def same_but_for_ids(self, evidence: Evidence) -> bool:
        if not evidence.states or not evidence.differences:
            return False
        # Ids that a tool made up are in none of its arguments.
        given = " ".join(step.answers.arguments for step in evidence.trace.results if step.answers)
        relaxed = {
            table: rule.model_copy(update={"generated_id": True})
            if len(rule.key) == 1
            and not all(d.key in given for d in evidence.differences if d.table == table)
            else rule
            for table, rule in evidence.rules.items()
        }
        # A new row may also have a deleted one's id, on either side.
        states, start = evidence.states, dict(evidence.states.start)
        for table, rows in start.items():
            if table in relaxed and relaxed[table].generated_id:
                ends = (end.get(table, []) for end in (states.required, states.actual))
                start[table] = without(rows, [row for end in ends for row in without(rows, end)])
        anew = {"states": states.model_copy(update={"start": start}), "accepted": ()}
        tries = (evidence.model_copy(update={"rules": relaxed} | each) for each in ({}, anew))
        return not all(against_nearest(each).differences for each in tries)
