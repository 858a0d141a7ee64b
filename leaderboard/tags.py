"""What qualifies a row, on its board and wherever its score is shown off."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmark.models import Board, Import, Source
from benchmark.scoring.wording import counted
from leaderboard.standings import BoardRow


class Tag(NamedTuple):
    text: str
    warns: bool = False
    # What a badge or a citation must say of it, if anything.
    brief: str = ""


def tags(row: BoardRow, board: Board) -> list[Tag]:
    return [*_of_entrant(row), *_of_results(row, board)]


def qualifier(row: BoardRow) -> str:
    """What must travel with a score that was not measured here in full."""
    return ", ".join(tag.brief for tag in tags(row, row.campaign.board) if tag.brief)


def _of_entrant(row: BoardRow) -> Iterator[Tag]:
    campaign, origin, source = row.campaign, row.campaign.origin, row.campaign.board.source
    if campaign.scripted:
        yield Tag("scripted baseline", brief=Source.BASELINE)
    else:
        yield Tag(source, brief="" if source == Source.MEASURED else source)
    if row.entrant.apart:
        yield Tag(text := "own endpoint", True, text)
    if origin.verification == Import.Verified.YES:
        yield Tag("verified")
    elif origin.verification == Import.Verified.DIFFERS:
        yield Tag("differs from its replay", True, "by its replay")
    elif origin.unconfirmed:
        yield Tag(text := "not verified", True, text)
    if filing := origin.filing:
        caveats = {
            "changed prompts": filing.setup.modified_prompts,
            "omitted questions": filing.setup.omitted_questions,
            "custom scaffold": filing.setup.scaffold == "custom",
        }
        yield from (Tag(text, True, text) for text, holds in caveats.items() if holds)
    if campaign.board.conditions.faults:
        yield Tag("injected faults", True)
    organisation = campaign.provenance.get("organisation")
    if campaign.owner:
        # A lab can type anything as its organisation, "verified" too, so it is no tag by itself.
        yield Tag(f"sent by {campaign.owner}" + f", as “{organisation}”" * bool(organisation))
    elif organisation:
        yield Tag(organisation)
    if pooled := row.entrant.pooled:
        yield Tag(text := f"{pooled:,} campaigns pooled", brief=text)
    if (tries := campaign.owner_tries) and tries != pooled:
        several = tries > 1
        yield Tag(
            f"1 of {tries} by its submitter" if several else "its submitter's only run", several
        )
    agent = origin.roles.get("agent")
    # A service declares its tokens too, and so its whole cost.
    if agent and agent.submitted and agent.rates and agent.rates.declared and not agent.protocol:
        yield Tag("declared price")
    elif row.entrant.cost_declared:
        yield Tag("declared cost")
    if origin.cost_is_doubtful:
        yield Tag("doubtful cost", True)
    if campaign.weights == "open":
        yield Tag("open weights")


def _of_results(row: BoardRow, board: Board) -> Iterator[Tag]:
    own, scores, outcomes = row.campaign.board, row.scores, row.entrant.own_scores.outcomes
    if (
        own.trials_per_task != board.trials_per_task
        or own.conditions.tasks != board.conditions.tasks
    ):
        yield Tag(
            f"ran {counted(own.task_count - scores.retired, 'task')} × {own.trials_per_task}", True
        )
    if row.figures.estimated:
        brief = "" if scores.owed else "stopped early"
        yield Tag(f"stopped early: all but pass^{row.k} estimated", True, brief)
    if scores.copies:
        yield Tag("word-for-word copies", True, "copied trials")
    if scores.owed:
        yield Tag(f"incomplete: {outcomes.trials:,} of {outcomes.planned:,}", True, "incomplete")
    if row.campaign.restarts:
        yield Tag(f"{row.campaign.restarts:,} restarted", True)
    if pending := row.entrant.own_scores.group(row.domain).ran.pending:
        yield Tag(text := f"{pending:,} pending", brief=text)
    if outcomes.our_errors:
        yield Tag(text := f"{outcomes.our_errors:,} to be made good", brief=text)
    if scores.retired:
        yield Tag(text := f"{counted(scores.retired, 'task')} retired", brief=text)
    if row.figures.overturned:
        yield Tag(f"{row.figures.overturned:,} overturned")
