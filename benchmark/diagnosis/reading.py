"""Reads what a task's trials did, and what each of them needed."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from benchmark.diagnosis.conduct import Conduct, conduct_of
from benchmark.diagnosis.features import Features, TaskNeeds, departures_of, mentions
from benchmark.models import Attempt, Campaign, Task
from benchmark.suites import material
from benchmark.suites.material import Material
from benchmark.suites.needs import needed_ids, needed_passages, passages_in
from benchmark.suites.requirements import Reference
from benchmark.trials import archive
from benchmark.trials.roles import Roles
from benchmark.trials.tool_kinds import ToolKinds
from benchmark.trials.writes import contrast, pair_writes
from sandbox.formats.material import Passage
from sandbox.grading.evidence import Briefing, Evidence
from sandbox.trace import Step


class ReadTrial(NamedTuple):
    id: int
    number: int
    passed: bool
    conduct: Conduct
    needs: TaskNeeds
    # These two are None without a reference.
    departures: Features | None
    contrast: str | None
    state_is_right: bool


def read_trials(campaign: Campaign, task: Task, told: Reference | None) -> list[list[ReadTrial]]:
    """Those with a trace, in groups that had to do the same: one case, with the same calls."""
    attempts = Attempt.objects.filter(
        trial__campaign=campaign,
        trial__task=task,
        trial__outcome__in=("pass", "fail"),
        discarded_because="",
        evidence__isnull=False,
    ).order_by("trial__number")
    columns = ("trial", "trial__number", "trial__outcome", "trial__failure", "evidence", "briefing")
    if not (rows := list(attempts.values_list(*columns))):
        return []
    briefing = Briefing(**next(iter(archive.read_shared([rows[0][-1]]).values()), {}))
    kinds, groups = ToolKinds(briefing.tools), defaultdict(list)
    by_case: dict[str, tuple[Material, TaskNeeds]] = {}
    for id, number, outcome, failure, stored, _ in rows:
        # Without the briefing and the states, which take far longer to read.
        evidence = archive.unpack(Attempt(evidence=stored))
        if not (evidence and evidence.trace.steps) or (task.cases and not evidence.variant):
            continue
        # A file's own comes first, since its outcome was decided by that.
        reference = told if evidence.reference is None else evidence.reference
        if (case := evidence.variant.case if evidence.variant else "") not in by_case:
            known = material.of(task, case)
            if known.reference is None:
                known = replace(known, reference=reference)
            by_case[case] = known, _needs(known, kinds, briefing.system)
        (known, needs), roles = by_case[case], Roles.of_trial(evidence)
        if roles:
            needs = _as_drawn(needs, known, evidence, roles, kinds)
        conduct = conduct_of(evidence.trace.steps, kinds, roles)
        tools = (call.name for call in evidence.reference or () if roles)
        departures, in_words = None, None
        if reference is not None:
            writes = pair_writes(reference, evidence.trace.steps, kinds)
            departures, in_words = departures_of(writes), contrast(writes)
        # The failure has no kind of difference where reviewers accepted its diff, either.
        right = bool(evidence.suite_format and failure and not failure["kinds"])
        groups[case, *tools].append(
            ReadTrial(id, number, outcome == "pass", conduct, needs, departures, in_words, right)
        )
    return list(groups.values())


def _needs(known: Material, kinds: ToolKinds, prompt: str) -> TaskNeeds:
    if not known.run.results:
        if known.reference is None:
            return TaskNeeds()
        steps = [Step(role="tool", answers=call) for call in known.reference]
        return TaskNeeds(conduct_of(steps, kinds))
    # As if the user had told all that they know, to see which of it the calls use.
    told = [Step(role="user", text=known.request), Step(role="agent")]
    reference = conduct_of([*told, Step(role="user", text=known.facts), *known.run.results], kinds)
    reference.facts.discard("")
    wanted = needed_passages(known.run, known.handbook)
    passages: dict[Passage, str | None] = dict.fromkeys(wanted if known.run.needs else ())
    passages |= {
        passage: step.answers.name
        for step in reference.readings
        for passage in passages_in([step], wanted)
        if step.answers
    }
    seen = "\n".join(step.text for step in reference.readings)
    records = tuple(id for id in needed_ids(known.run) if mentions(seen, id))
    given = passages_in([Step(role="harness", text=prompt)], list(passages))
    to_find = tuple((passage, tool) for passage, tool in passages.items() if passage not in given)
    return TaskNeeds(reference, to_find, records, len(given))


def _as_drawn(
    needs: TaskNeeds, sample: Material, evidence: Evidence, roles: Roles, kinds: ToolKinds
) -> TaskNeeds:
    """What the case's sample needs, with the trial's own facts and records in their place."""
    theirs = Roles(sample.reference or (), sample.variant.values if sample.variant else {})

    def own(values: tuple[str, ...] | set[str]) -> list[str]:
        return [roles.values[role] for role in map(theirs.of, values) if role in roles.values]

    steps = [Step(role="tool", answers=call) for call in evidence.reference or ()]
    reference = conduct_of(steps, kinds, roles)
    reference.facts = set(own(needs.reference.facts if needs.reference else ()))
    return replace(needs, reference=reference, records=tuple(own(needs.records)), drawn=True)
