"""A gate's answer for a pull request. What a model or a suite wrote stays text in it."""

import html
import re
from collections.abc import Iterable, Iterator

from leaderboard.gate import wording
from leaderboard.gate.decision import GateDecision
from leaderboard.gate.task_findings import TaskFinding
from sandbox.suites.variant import DEFAULT_CASE
from sandbox.text import log_line, shorten

# GitHub refuses a comment of over 65,536 characters. The rest is for what a workflow adds.
MAX_BYTES = 60_000
_MARKUP = re.compile(r"[\\|`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=/]")
# Forges make links of addresses, mentions and references, even escaped. A word joiner stops it.
_LINKS = re.compile(
    r"(?<=:)(?=//)|(?<=www)(?=\.)|(?<=@)(?=\S)|(?<=[#!%&])(?=\d)|(?<=\bGH)(?=-\d)", re.IGNORECASE
)


def markdown(decision: GateDecision) -> str:
    for room in (20, 8, 3, 1):
        blocks = list(filter(None, _blocks(decision, room)))
        if _fits(blocks):
            break
    while not _fits(blocks):
        blocks[-2:] = ["The rest is in the build's log."]
    return "\n\n".join(blocks)


def without_answer(said: str) -> str:
    """For a build that was not gated."""
    return f"## Twentyfold: no answer\n\n{_plain(shorten(said, 2000))}"


def _fits(blocks: list[str]) -> bool:
    return sum(len(each.encode()) + 2 for each in blocks) <= MAX_BYTES


def _blocks(decision: GateDecision, room: int) -> Iterator[str]:
    """With `room` for so many tasks in each list, and in proportion for checks and texts."""

    def plain(text: str) -> str:
        return _plain(shorten(text, 100 * (room + 1)))

    yield f"## Twentyfold, {plain(decision.campaign)}: {decision.answer}"
    yield " ".join(map(plain, wording.reasons(decision)))
    for tasks in wording.task_lists(decision, room):
        yield f"### {tasks.heading}"
        for title, task in tasks.detailed:
            yield f"**{plain(title)}**"
            yield from _task(task)
        yield plain(f"Also: {tasks.others}" if tasks.detailed and tasks.others else tasks.others)
    if steps := wording.steps(decision):
        yield "### To settle it"
    for sentence, command in steps:
        yield from (plain(sentence), command and _fenced("sh", [command]))
    yield "### Checks"
    rows = list(zip(decision.checks, wording.rows(decision), strict=True))
    if left_out := rows[10 * room :]:
        rows = sorted(rows, key=lambda each: each[0] not in decision.deciding)[: 10 * room]
    cells = [wording.HEADINGS, *(row for _, row in rows)]
    head, *body = (f"| {' | '.join(map(plain, row))} |" for row in cells)
    yield "\n".join([head, "| --- " * len(wording.HEADINGS) + "|", *body])
    yield f"And {len(left_out):,} more." * bool(left_out)
    yield from map(plain, (wording.basis(decision), *decision.warnings))


def _task(task: TaskFinding) -> Iterator[str]:
    lines = [f"  {_inert(each)}" for each in task.lines[:10]]
    if failure := task.failure:
        named = failure.case and failure.case != DEFAULT_CASE
        where = f" in the case {failure.case}" if named else ""
        yield _plain(f"Cause{where}: {failure.cause}") if failure.cause else ""
        lines = [f"{each[0]} {_inert(each[1:])}" for each in failure.diff]
        lines += (f"  {_inert(each)}" for each in failure.story)
    yield _fenced("diff", lines) if lines else ""
    yield f"To run it again:\n\n{_fenced('sh', [task.command])}" if task.command else ""


def _inert(text: str) -> str:
    """Also in a code block, since the same text may be sent on to a chat that reads none."""
    return _LINKS.sub("\u2060", log_line(shorten(text, 400)))


def _plain(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", _LINKS.sub("\u2060", log_line(text)))
    return html.escape(escaped, quote=False)


def _fenced(language: str, lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
