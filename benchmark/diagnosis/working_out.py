"""Works out why a campaign's trials fail, a task at a time."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from benchmark.diagnosis.attribution import Association, attribute
from benchmark.diagnosis.conduct import Conduct
from benchmark.diagnosis.features import (
    MAX_COMPARED,
    WRITING,
    CauseKind,
    Observed,
    Sighting,
    features_of,
    sighting_of,
)
from benchmark.diagnosis.patterns import Pattern, Played, find_patterns
from benchmark.diagnosis.reading import ReadTrial, read_trials
from benchmark.diagnosis.summary import (
    EvidenceRecall,
    ExampleTrial,
    Explanation,
    FailureCause,
    FailurePattern,
)
from benchmark.models import Campaign, Task
from benchmark.scoring.tallies import TaskResult, results_of
from benchmark.suites.requirements import references_of
from sandbox.suites.variant import Variant
from sandbox.text import printable

EXAMPLES = 3
_LABELS = {
    CauseKind.UNRECOVERED_ERROR: "An error never recovered from",
    CauseKind.UNASKED_FACT: "A fact never asked for",
    CauseKind.SKIPPED_LOOKUP: "A look-up skipped",
    CauseKind.MISSED_PASSAGE: "A needed passage never retrieved",
    CauseKind.UNWANTED_WRITE: "A write that the task does not call for",
    CauseKind.MISSING_WRITE: "A write left out",
    CauseKind.REPEATED_WRITE: "A write made too often",
    CauseKind.WRONG_ARGUMENT: "A wrong argument",
}


def work_out(campaign: Campaign) -> Explanation:
    results = {result.task_id: result for result in results_of(campaign).tasks}
    observed: list[Observed] = []
    sightings: dict[str, list[Sighting]] = {"failures": [], "passes": []}
    by_reference, lone_pass, alone = set[Hashable](), set[Hashable](), set[Hashable]()
    tasks = [task for task in campaign.board.suite.tasks.all() if task.pk in results]
    references, examples = references_of(campaign, tasks), {}
    for task in tasks:
        for trials in read_trials(campaign, task, references.get(task.pk)):
            group, reference = trials[0].id, trials[0].needs.reference
            passes = [each.conduct for each in trials if each.passed][: MAX_COMPARED + 1]
            if not passes:
                (by_reference if reference else alone).add(group)
            elif len(passes) == 1 and not reference:
                lone_pass.add(group)
            for at, trial in enumerate(trials):
                conduct, needs, passed = trial.conduct, trial.needs, trial.passed
                others = passes if group in lone_pass else _all_but_one(passes, conduct, at)
                observed.append(_observed(trial, task, group, others))
                if not passed:
                    words = trial.contrast and printable(trial.contrast)
                    examples[trial.id] = ExampleTrial(
                        id=trial.id, task=task.name, number=trial.number, contrast=words
                    )
                others = [each for each in others if each is not conduct]
                if (sighting := sighting_of(conduct, others, needs)).needed:
                    sightings["passes" if passed else "failures"].append(sighting)
    found = attribute(observed, by_reference, lone_pass)
    causes = [_cause(each, examples, results) for each in found]
    failures = [trial for trial in observed if not trial.passed]
    played = list(_played(campaign, results))
    findings = find_patterns(played)
    explained = {trial.id for each in findings for trial in each.within}
    explained |= {trial.id for each in found for trial in each.failures}
    unexplained = [trial for trial in failures if trial.id not in explained]
    patterns = [_pattern(each, played, results) for each in findings]
    return Explanation(
        campaign=campaign.slug,
        failures=len(failures),
        passes=len(observed) - len(failures),
        causes=sorted(causes, key=lambda cause: (-cause.tasks_at_most, -cause.trials)),
        patterns=sorted(patterns, key=lambda each: (-each.failed, each.task)),
        unexplained=len(unexplained),
        unexplained_examples=_examples(unexplained, examples),
        nothing_to_compare=sum(trial.group in alone for trial in unexplained),
        without_trace=sum(each.outcomes.failed for each in results.values()) - len(failures),
        evidence_recall={side: _recall(seen) for side, seen in sightings.items() if seen},
    )


def _observed(trial: ReadTrial, task: Task, group: int, others: list[Conduct]) -> Observed:
    return Observed(
        trial.id,
        task.pk,
        trial.number,
        trial.passed,
        features_of(trial.conduct, others, trial.needs),
        group,
        task.domain,
        trial.departures,
        frozenset(tool for tool, _ in trial.conduct.look_ups),
        trial.state_is_right,
    )


def _all_but_one(passes: list[Conduct], own: Conduct, at: int) -> list[Conduct]:
    """A failure leaves one out too, so that both sides are held against equally many."""
    others = [each for each in passes if each is not own]
    if others and len(others) == len(passes):
        del others[at % len(others)]
    return others


def _played(campaign: Campaign, results: dict[int, TaskResult]) -> Iterator[Played]:
    graded = campaign.trials.filter(outcome__in=("pass", "fail"), variant__isnull=False)
    rows = graded.order_by("task_id", "number").values_list(
        "id", "task", "number", "outcome", "variant"
    )
    for id, task, number, outcome, variant in rows:
        if task in results:
            yield Played(id, task, number, outcome == "pass", Variant.model_validate(variant))


def _pattern(
    found: Pattern, played: Sequence[Played], results: dict[int, TaskResult]
) -> FailurePattern:
    failures = sorted((t for t in found.within if not t.passed), key=lambda trial: trial.number)
    task, within = results[failures[0].task], len(found.within)
    others = [t for t in played if t.task == task.task_id and t not in found.within]
    elsewhere = sum(not trial.passed for trial in others)
    how = "more often" if elsewhere else "only"
    evidence = (
        f"{len(failures)} of {within} such trials failed, "
        f"and {elsewhere or 'none'} of the other {len(others)}."
    )
    if found.alike:
        evidence += f" The same trials are those {' and '.join(map(str, found.alike))}."
    if not found.firm:
        evidence += " More trials are needed to rule out that its case is hard all through."
    return FailurePattern(
        kind=found.traits[0].kind,
        task=task.name,
        label=printable(f"fails {how} {found}"),
        traits=[trait.document() for trait in found.traits],
        trials=within,
        failed=len(failures),
        other_trials=len(others),
        other_failed=elsewhere,
        chance=found.chance,
        firm=found.firm and not found.alike,
        evidence=printable(evidence),
        examples=[
            ExampleTrial(id=trial.id, task=task.name, number=trial.number)
            for trial in failures[:EXAMPLES]
        ],
    )


def _cause(
    found: Association, examples: dict[int, ExampleTrial], results: dict[int, TaskResult]
) -> FailureCause:
    feature, failures = found.feature, found.failures
    by_task = Counter(trial.task for trial in failures)
    showing = Counter(trial.passed for trial in found.showing)
    details = Counter(name for features in failures.values() for name in features.get(feature, ()))
    left_out = Counter(
        str(each.tool)
        for features in failures.values()
        for each in features
        if (feature.kind, each.kind) == (CauseKind.UNWANTED_WRITE, CauseKind.MISSING_WRITE)
    )
    mended = [(task, results[task].ran, count) for task, count in by_task.items()]
    # Mending one wrong write leaves a trial's others.
    doubtful = {
        trial.task
        for trial, features in failures.items()
        if feature.stage == WRITING
        and any(each.stage == WRITING for each in features.keys() - {feature})
    }
    return FailureCause(
        kind=feature.kind,
        tool=feature.tool,
        label=_LABELS[feature.kind],
        details=[name for name, _ in details.most_common(EXAMPLES)],
        in_place_of=[tool for tool, n in left_out.most_common(EXAMPLES) if 2 * n > len(failures)],
        trials=len(failures),
        trial_ids=sorted(trial.id for trial in failures),
        tasks=sum(
            ran.passed + n == ran.planned and task not in doubtful for task, ran, n in mended
        ),
        tasks_at_most=sum(ran.slips == count for _, ran, count in mended),
        tasks_affected=len(by_task),
        among_failures=showing[False],
        among_passes=showing[True],
        p_value=found.p_value,
        examples=_examples(list(failures), examples),
    )


def _examples(failures: list[Observed], examples: dict[int, ExampleTrial]) -> list[ExampleTrial]:
    """From as many tasks as there are."""
    one_each = {trial.task: trial for trial in reversed(failures)}
    chosen = dict.fromkeys([*reversed(one_each.values()), *failures[:EXAMPLES]])
    return [examples[trial.id] for trial in list(chosen)[:EXAMPLES]]


def _recall(sightings: list[Sighting]) -> EvidenceRecall:
    early = sum(each.unprompted / each.needed for each in sightings) / len(sightings)
    later = sum(each.after_error / each.needed for each in sightings) / len(sightings)
    return EvidenceRecall(
        trials=len(sightings), seen=early + later, unprompted=early, after_error=later
    )
