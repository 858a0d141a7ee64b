"""The sentence that opens a page. It answers the page's question, and names no figure of ours."""

from collections.abc import Iterator
from typing import Any

from django.utils.text import get_text_list

from benchmark.models import Source, Trial
from benchmark.scoring.breakdown import MEANINGS
from benchmark.scoring.comparison import Comparison
from benchmark.scoring.figures import HARM_RATE, Basis, Figure
from benchmark.scoring.gaps import Gap
from benchmark.scoring.race import Objective
from benchmark.scoring.replayed import counts_by_replay
from benchmark.scoring.terms import TERMS
from benchmark.scoring.wording import counted, dependable_count, exact_percent, percent, show
from leaderboard.standings import BoardRow

_OUTCOMES = {
    "pass": "The agent got this task right.",
    "fail": "The agent got this task wrong.",
    "error": f"There is no grade: {TERMS['error']}.",
    "pending": f"There is no grade yet: {TERMS['pending']}.",
}


def campaign_opening(row: BoardRow) -> str:
    """How good is this agent? A figure that is unknown is left unsaid."""
    who = "this script, which is no model," if row.scripted else "this agent"
    if row.scores.has_trials and not row.scores.outcomes.trials:
        return "No trial has a result that counts, so there is nothing to say of this agent yet."
    if not (claims := list(_claims(row))):
        return "Its source gives no overall score for this agent."
    said = ", ".join([*_grounds(row), f"{who} {get_text_list([*claims], 'and')}"])
    if row.k == 1:
        said += "; one trial of each task cannot show whether it is right every time"
    elif row.copies:
        said += "; its repeats are copies, so they cannot show whether it is right every time"
    return f"{said[0].upper()}{said[1:]}."


def _grounds(row: BoardRow) -> Iterator[str]:
    board = row.campaign.board
    if not row.scores.has_trials:
        yield "by the totals that others published"
    elif counts_by_replay(row.campaign):
        yield "by an imported file that our own check contradicts"
    elif board.source == Source.IMPORTED:
        yield "by an imported file"
    if board.conditions.faults:
        yield "with its tools made to fail now and then"
    if row.scores.undecided:
        yield "with some trials still to be decided"


def _claims(row: BoardRow) -> Iterator[str]:
    figures = row.figures
    if usually := _share(figures.figure("pass_at_1"), figures.estimated):
        yield f"succeeds in {usually} of its trials"
    if row.k > 1 and not row.copies:
        always = f"right all {row.k:,} times"
        if count := dependable_count(figures):
            yield f"gets {count} task{'s' * (figures.tasks != 1)} {always}"
        elif share := _share(figures.figure("pass_hat_k")):
            yield f"gets {share} of the tasks {always}"
    rate = figures.figure(HARM_RATE)
    if harm := _share(rate, figures.estimated and not rate.partly_unknown):
        yield f"makes a wrong change in {harm} of its trials"


def _share(figure: Figure, estimated: bool = False) -> str:
    return "" if figure.basis is Basis.UNKNOWN else "about " * estimated + show(figure).text


def trial_opening(trial: Trial) -> str:
    """Did the agent do the job?"""
    said = _OUTCOMES.get(trial.outcome or "", "This trial has not ended.")
    return f"{said} {MEANINGS[trial.harm]}" if trial.harm and trial.outcome == "fail" else said


def comparison_opening(found: Comparison) -> str:
    """Which is better? It claims only what `Gap.clear` supports."""
    if found.picking:
        return "These two cannot be compared fairly: one ran only the tasks that the other failed."
    always, once = found.gaps[0], found.pass_at_1
    # The figures count an undecided trial as not passed, so they may yet move.
    settled = not (found.outcomes.pending or found.outcomes.our_errors)

    def sides(gap: Gap) -> tuple[str, str, str]:
        """The one with more of it, the other, and their figures."""
        order = -1 if gap.change.value > 0 else 1
        more, less = (found.first.name, found.second.name)[::order]
        figures = " against ".join(map(percent, (gap.first, gap.second)[::order]))
        return more, less, f" ({figures})" * settled

    if always.clear and found.k > 1:
        more, less, figures = sides(always)
        said = f"{more} gets more tasks right {found.k:,} times in a row than {less}{figures}"
        if once.clear and once.change.value * always.change.value < 0:
            said += f", though {less} succeeds in more single trials"
    elif once.clear:
        said = "{} succeeds more often than {}{}".format(*sides(once))
    elif always.reviews_decide or once.reviews_decide:
        said = "which one does better turns on trials that have no grade yet"
    else:
        said = f"neither {found.first.name} nor {found.second.name} is shown to succeed more often"
    if found.harm and found.harm.clear:
        said += f"; {sides(found.harm)[0]} makes wrong changes more often"
    so_far = " so far" * any(task.first.owed or task.second.owed for task in found.tasks)
    return f"On the {counted(len(found.tasks), 'task')} that both have tried{so_far}, {said}."


def race_opening(report: dict[str, Any]) -> str:
    """Which agent should I choose? It reads a `race_report`."""
    best, n = report["best"], report["trials_per_task"]
    right = "right" if n == 1 else f"right all {n:,} times"
    if report["objective"] == Objective.COST:
        aim, margin = f"the cheapest for each task that it gets {right}", "%"
    else:
        aim, margin = f"the best at getting a task {right}", " percentage points"
    seen = f"after {report['tasks_compared']:,} of {counted(report['tasks'], 'task')}"
    if report["decided"]:
        return (
            f"Choose {best}: {seen}, we are 95% sure that of these agents it is {aim}, "
            f"or within {exact_percent(report['margin'], margin)} of that."
        )
    if best:
        return f"No agent can be recommended so far: {seen}, {best} looks {aim}, but may not be."
    return "No agent can be recommended so far."
