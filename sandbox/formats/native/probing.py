"""How `suite check` treats a suite in Twentyfold's own format."""

from sandbox.formats.probing import Probing, failed_call
from sandbox.grading.diff import diff
from sandbox.grading.evidence import Evidence


class NativeProbing(Probing):
    idle_pass_blocks = True
    declares_free_text = True
    generated_id_advice = "Declare generated_id in domain.yaml."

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
        return not diff(evidence.states, relaxed)
