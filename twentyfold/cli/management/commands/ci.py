import contextlib
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmark.jobs import terminal
from benchmark.models import Campaign, Pause, Run
from benchmark.runs import launch
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.tallies import results_of
from benchmark.scoring.wording import counted
from benchmark.suites.registry import BrokenTasks
from leaderboard.gate import in_rounds, junit, markdown, rounds
from leaderboard.gate.baseline_file import how_to_make, outcomes_of, save_baseline
from leaderboard.gate.decision import GateDecision, Thresholds, decide, with_failing_references
from leaderboard.gate.task_findings import LISTS
from sandbox.errors import InputError
from sandbox.text import shorten
from twentyfold.cli import options as shared
from twentyfold.cli.baseline import (
    Baseline,
    baseline_from,
    require_marks,
    terms_to_save,
    with_examiners,
    without_baseline,
)
from twentyfold.cli.command import INCOMPLETE, note, print_json
from twentyfold.cli.config.command import Configured
from twentyfold.cli.gate_options import (
    add_format_option,
    add_threshold_options,
    finish_with_decision,
    thresholds_from,
)
from twentyfold.cli.progress import follow_step, stop_on_interrupt
from twentyfold.cli.repeating import with_commands
from twentyfold.cli.run_options import add_run_options, caution, plan_from
from twentyfold.cli.setting import folder_of, register, setting_from

# In trials. The luck of a smaller one takes up much of the usual margin.
_STEADY_BASELINE = 600


class Command(Configured):
    help = "Gate a build against a baseline, on as few trials as settle the answer."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", nargs="?", metavar="SUITE", help="its folder, or its name")
        files = parser.add_argument_group("files")
        for name, metavar, meaning in (
            ("baseline", "FILE", "the full run to hold the agent against; it is only read"),
            ("save", "FILE", "run every trial, and write them as a new baseline"),
            ("summary", "FILE.md", "write the answer in Markdown"),
            ("junit", "FILE.xml", "write the answer as JUnit"),
        ):
            files.add_argument(f"--{name}", type=Path, metavar=metavar, help=meaning)
        add_threshold_options(gate := parser.add_argument_group("the gate"), baseline=False)
        add_format_option(gate)
        add_run_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        _require_places(options)
        shared.agent_from(options)
        path, save = options["baseline"], options["save"]
        if path and (path.exists() or not save):
            baseline = baseline_from(path, options)
            wanted: Thresholds | None = thresholds_from(options, baseline.campaign)
        else:
            baseline, wanted = without_baseline(options), _thresholds(options)
        try:
            # It is tried anew each time, since what its servers import may have changed.
            if found := folder_of(options):
                options["suite"] = register(*found)
        except BrokenTasks as error:
            if not wanted:
                raise
            return _answer(with_failing_references(options["suite"], wanted, error.faults), options)
        run, obstacle = _run(_plan(options, wanted, baseline), wanted, in_full=bool(save))
        if obstacle:
            note(f"It was cut short. {obstacle}")
        campaign = Campaign.objects.get(pk=run.pk)
        saved = bool(save) and _save(campaign, options)
        if wanted:
            decision = decide(campaign, wanted)
            warnings = [obstacle.reason] if obstacle else []
            warnings += baseline.warnings + decision.warnings
            _answer(replace(decision, warnings=warnings), options, saved)
        else:
            _say_nothing_was_gated(campaign, options, saved)
        if save and not saved:
            sys.exit(INCOMPLETE)

    def refused(self, options: shared.Options, error: InputError) -> None:
        """Or the build would show no answer, or an earlier one."""
        with contextlib.suppress(InputError):
            _require_places(options)
            _write_no_answer(options, f"Nothing was gated: {error}", True, {})


def _require_places(options: shared.Options) -> None:
    """Before anything is paid for."""
    paths = {name: options[name] for name in ("save", "summary", "junit") if options[name]}
    taken = {options["baseline"].resolve(): "baseline"} if options["baseline"] else {}
    for name, path in paths.items():
        other = taken.setdefault(path.resolve(), name)
        if other != name and (other, name) != ("baseline", "save"):
            raise InputError(f"--{name} and --{other} both name {path}; choose another")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        in_place = name != "save" and path.exists()
        if path.is_dir() or not os.access(path if in_place else path.parent, os.W_OK):
            raise InputError(f"cannot write {path}; give --{name} a file in a folder of yours")
        if in_place and path.is_file():
            # An earlier answer must not outlast a build that is killed.
            path.write_bytes(b"")


def _thresholds(options: shared.Options) -> Thresholds | None:
    """For a build with no baseline. None if a first one is to be saved, and nothing else asked."""
    wanted, save = thresholds_from(options | {"baseline": None}), options["save"]
    if not (wanted.limits or save):
        raise InputError(
            f"there is no baseline yet. {how_to_make('baseline.jsonl')}. "
            "Then give each build --baseline baseline.jsonl"
        )
    lack = (
        "It is held against no baseline" if save and save.exists() else "There is no baseline yet"
    )
    note(lack + (", so only the thresholds are held." if wanted.limits else "."))
    # The command that gates later builds may also be the one that saves the first baseline.
    wanted = replace(wanted, margin=None, accept_task_changes=False) if save else wanted
    return wanted if wanted.limits else None


def _plan(options: shared.Options, wanted: Thresholds | None, baseline: Baseline) -> launch.Plan:
    agent, model = shared.agent_from(options)
    suite, conditions = setting_from(options, model)
    least = conditions.trials
    if not (options["accept_task_changes"] or options["save"]):
        require_marks(suite, baseline)
    if baseline.campaign:
        conditions = with_examiners(conditions, baseline.campaign, options)
        least = max(least, baseline.campaign.board.trials_per_task)
    fixed = options["trials"] or options["board"] or options["save"]
    if wanted and not fixed and wanted.min_dependable is None:
        tasks = [t for t in launch.tasks_of(suite, conditions) if not t.gate_terms.get("unchecked")]
        conditions = conditions.model_copy(update={"trials": rounds.usual_n(len(tasks), least)})
    # The next build in this home gets the same name, with a number.
    plan = replace(plan_from(options, suite, conditions, agent), name=None, label=options["name"])
    if len(harnesses := shared.harnesses_from(options)) > 1:
        raise InputError("a gate is for one agent, so give one --harness")
    return launch.with_harness(plan, harnesses[0]) if harnesses else plan


def _run(plan: launch.Plan, wanted: Thresholds | None, in_full: bool) -> tuple[Run, Pause | None]:
    run = in_rounds.start(plan, wanted, in_full) if wanted else launch.start(plan)
    stop, board = stop_on_interrupt(), run.campaign.board

    def follow(current: Run) -> bool:
        follow_step(current, stop)
        return not stop.is_set()

    with terminal.holding(run.job):
        tasks, each = counted(board.task_count, "task"), board.trials_per_task
        how = f" × {each}" if in_full else f", in up to {each} rounds"
        note(f"Running {run.campaign.slug} on {board.suite}: {tasks}{how}.")
        caution(plan, comparing=False)
        if wanted:
            return run, in_rounds.see_through(run, wanted, follow)
        follow(run)
    return run, run.pause


def _save(campaign: Campaign, options: shared.Options) -> bool:
    path, outcomes = options["save"], outcomes_of(campaign)
    if lacking := outcomes.missing + outcomes.our_errors:
        note(
            f"{path} was not written: a baseline is a full run, and this one lacks "
            f"{counted(lacking, 'result')}. Run ci again, or go on "
            f"with twentyfold resume {campaign.slug} and then twentyfold results export."
        )
        return False
    save_baseline(campaign, terms_to_save(campaign.board.suite, options), path)
    note(f"Saved the baseline {path}: {outcomes.passed:,} of {outcomes.trials:,} trials passed.")
    if outcomes.pending:
        note(
            f"It has {counted(outcomes.pending, 'pending trial')}, which may keep builds from "
            "being met. Name a judge with --judge-model, and save it again."
        )
    marks = campaign.tallies.values_list("task", "task__gate_terms")
    excused = {task for task, terms in marks if terms.get("known_to_fail")}
    tasks = [each for each in results_of(campaign).tasks if each.task_id not in excused]
    if never := [each.name for each in tasks if each.ran.slips == each.ran.trials]:
        note(
            f"These never passed, so no build can break them: {shorten(', '.join(never), 500)}. "
            "Mend them, or add `known_to_fail: true` to their files, and save again."
        )
    if any(each.ran.slips for each in tasks) and outcomes.trials < _STEADY_BASELINE:
        note(
            "With so few trials and some failures, builds may lack evidence. If so, raise --trials."
        )
    if outcomes.errors:
        note(
            f"It has {counted(outcomes.errors, 'error')} of the agent or its model, which lowers "
            f"the bar. See twentyfold report {campaign.slug}."
        )
    return True


def _answer(decision: GateDecision, options: shared.Options, saved: bool = False) -> None:
    decision = with_commands(decision, options)
    _write(options["summary"], markdown.markdown(decision))
    _write(options["junit"], junit.junit(decision))
    finish_with_decision(decision, options, saved=str(options["save"]) if saved else None)


def _say_nothing_was_gated(campaign: Campaign, options: shared.Options, saved: bool) -> None:
    outcome = "It was saved as the baseline." if saved else "It was not whole."
    said = f"This run was held against no baseline, so nothing was gated. {outcome}"
    ran = {task.name: task.ran for task in results_of(campaign).tasks}
    _write_no_answer(options, said, not saved, ran)
    if options["json"] or options["format"] == "json":
        document = {"campaign": campaign.slug, "answer": None, "complete": saved, "reasons": [said]}
        tasks: dict[str, list[str]] = {name: [] for name in LISTS}
        print_json(document | {"tasks": tasks, "saved": str(options["save"]) if saved else None})
    elif options["format"] == "junit":
        print(junit.without_answer(said, not saved, ran))
    else:
        print(said)


def _write_no_answer(
    options: shared.Options, said: str, failed: bool, ran: dict[str, OutcomeCounts]
) -> None:
    _write(options["summary"], markdown.without_answer(said))
    _write(options["junit"], junit.without_answer(said, failed, ran))


def _write(path: Path | None, text: str) -> None:
    try:
        if path:
            path.write_text(text + "\n", "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
