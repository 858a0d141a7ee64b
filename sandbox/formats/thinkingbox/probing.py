"""How `suite check` treats a ThinkingBox suite."""

import contextlib
import re
from datetime import date
from typing import Any

from sandbox.formats.probing import Probing
from sandbox.formats.thinkingbox.effects import only_ids_differ
from sandbox.formats.thinkingbox.schema import Expectation
from sandbox.grading.evidence import Evidence
from sandbox.suites.task import SuiteSpec, TaskSpec

_MOMENT = re.compile(r"\b(\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))T\d\d:\d\d")


class ThinkingBoxProbing(Probing):
    slow_sandboxes = True

    def same_but_for_ids(self, evidence: Evidence) -> bool:
        return only_ids_differ(evidence)

    def within_reach(self, task: TaskSpec, reference: Evidence) -> list[Any]:
        # These references often leave their look-ups out, so any record might be within reach.
        given = (
            value
            for config in task.setup.values()
            for key, value in config.items()
            if key not in Expectation.model_fields
        )
        return [reference.states and reference.states.start, *given]

    def stated_days(self, suite: SuiteSpec) -> list[date]:
        days = []
        for stated in filter(None, (_MOMENT.search(domain.policy) for domain in suite.domains)):
            with contextlib.suppress(ValueError):
                days.append(date.fromisoformat(stated[1]))
        return days
