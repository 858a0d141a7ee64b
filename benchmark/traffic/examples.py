"""Turns one conversation into a fixed task, and plays it until its rows fit the log."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from benchmark.suites.draft_folder import FREE_TEXT
from benchmark.traffic.database import Database
from benchmark.traffic.logs.conversations import LoggedConversation
from benchmark.traffic.personal.replacing import Pseudonyms, Replace
from benchmark.traffic.rehearsal import Document, Rehearsal, Replay
from benchmark.traffic.rows import Start, completed, given, starting_rows
from benchmark.traffic.spelling import unpacked, without_hyphens
from benchmark.traffic.tables import Key, Rows, Tables, as_state
from benchmark.traffic.tools import MatchedCall
from sandbox.grading.rules import Row
from sandbox.text import is_prose, leaves

_THANKS = re.compile(r"(?i)^(?:(?:great|perfect|thank)[^.!?]{0,60}[.!]\s+)+")
_AGREEING = re.compile(r"(?i)(yes|sure|ok(ay)?|confirm\w*|correct)\b(?!.*\balso\b)")
_AN_OPTION = re.compile(r"(?i)\boption \d|\b(first|second|third|last) option")


@dataclass(frozen=True)
class Example:
    conversation: LoggedConversation
    task: Document
    # Why its reference does not replay.
    failures: list[str]
    # What a person should look at before accepting it.
    doubts: list[str]


@dataclass(frozen=True)
class Examples:
    rehearsal: Rehearsal
    database: Database | None
    # None keeps personal details.
    pseudonyms: Pseudonyms | None
    # It wins over the log's own.
    date: str
    today: str

    def of(self, conversation: LoggedConversation, calls: list[MatchedCall]) -> Example:
        tables, date = self.rehearsal.tables, self.date or conversation.date or self.today
        start = starting_rows(calls, tables, self.database)
        named = [value for call in calls for _, value in given(call)]
        ids = [v for row in start.rows.values() for n, v in row.items() if n.lower().endswith("id")]
        ids += [*named, *map(without_hyphens, named)]
        seed = self.rehearsal.seed([each for each in ids if type(each) in (str, int)])
        hide = self._hiding(conversation, start, seed, named)
        start = Start(*(tables.keyed(hide(as_state(rows))) for rows in vars(start).values()))
        request, *facts = hide(_opening_and_facts(conversation.said, calls))
        calls, doubts = _reference(calls, hide), list(_doubts(conversation, calls))
        rows, replay, made_up = self._fitted(start, calls, seed, date)
        if made_up:
            doubts.append(f"The log does not show {_some(made_up)}, so the values are made up.")
        if replay.differences:
            doubts.append(f"These come out otherwise than in the log: {_some(replay.differences)}.")
        if prose := _graded_prose(replay, tables, " ".join([request, *facts])):
            doubts.append(f"No agent will word {_some(prose)} alike. Declare it free_text.")
        if not (self.date or conversation.date):
            doubts.append("The log gives no date, so this has the day of drafting. See --date.")
        made = [{"tool": call.tool, "arguments": call.arguments} for call in calls]
        reply = hide(conversation.replies[-1]) if conversation.replies else "It is done."
        task = {
            "date": date,
            "request": request,
            "facts": facts,
            "rows": as_state(rows),
            "reference": {"calls": replay.calls or made, "reply": reply},
        }
        return Example(conversation, task, replay.failures, doubts)

    def _hiding(
        self, conversation: LoggedConversation, start: Start, seed: Rows, named: list[Any]
    ) -> Replace:
        if self.pseudonyms is None:
            return lambda value: value
        # The suite holds these rows already, and a call finds them only by their real values.
        shown = {str(value) for value in named if isinstance(value, str)}
        kept = [
            row
            for key, row in seed.items()
            if key in start.rows
            or shown & {str(value) for value in row.values() if len(str(value)) > 2}
        ]
        rows = [as_state(start.rows), as_state(start.details)]
        text = json.dumps([value for _, value in leaves(kept)], ensure_ascii=False)
        return self.pseudonyms.replacer([*contents(conversation), *rows], text if kept else "")

    def _fitted(
        self, start: Start, calls: list[MatchedCall], seed: Rows, date: str
    ) -> tuple[Rows, Replay, list[str]]:
        """The rows on which the calls come closest to the log, and the columns made up for them."""
        tables = self.rehearsal.tables
        unknown = dict.fromkeys(call.operation for call in calls if not call.known)

        def play(rows: Rows) -> tuple[Rows, Replay, list[str]]:
            made_up: list[str] = []
            own = {key: row for key, row in rows.items() if key not in seed}
            own = completed(own, tables, seed, date[:10], made_up.append)
            if unknown:
                failures = [f"{name}: the domain has no such tool" for name in unknown]
                return own, Replay([], failures, [], {}, {}), made_up
            return own, self.rehearsal.replay({"date": date, "rows": as_state(own)}, calls), made_up

        best = play(start.rows)
        rows = _undone(start.rows, start.certain, best[1], calls, tables)
        if rows != start.rows and (other := play(rows))[1].faults <= best[1].faults:
            best = other
        else:
            rows = start.rows
        details = _undone(start.details, {}, best[1], calls, tables)
        for choice in (rows | details, start.certain):
            needed = best[1].failures or (best[1].differences and choice is not start.certain)
            if needed and choice != rows and (other := play(choice))[1].faults < best[1].faults:
                best = other
        return best


def contents(conversation: LoggedConversation) -> list[Any]:
    """All that may hold a personal detail."""
    calls = [{c.tool: [c.arguments, c.result]} for c in conversation.attempts]
    return [conversation.said, conversation.replies, calls]


def _opening_and_facts(said: tuple[str, ...], calls: list[MatchedCall]) -> list[str]:
    """A trial ends once the request is settled, so a wish among the facts would never be heard."""
    later = _later_wishes(said, calls)
    request = " ".join([said[0], *(_THANKS.sub("", each) for each in later)])
    return [request, *dict.fromkeys(each for each in said[1:] if each not in later)]


def _later_wishes(said: tuple[str, ...], calls: list[MatchedCall]) -> list[str]:
    """What the user said right after a write, where that led to another."""
    turns = sorted({call.turn for call in calls if call.writes})[:-1]
    after = (said[turn] for turn in turns if 0 < turn < len(said))
    return [each for each in after if len(each.split()) > 3 and not _AGREEING.match(each)]


def _reference(calls: list[MatchedCall], hide: Replace) -> list[MatchedCall]:
    """Without repeated look-ups, or those of the agent's own tools."""
    kept: list[MatchedCall] = []
    seen: list[Any] = []
    for call in calls:
        if call.writes:
            seen.clear()
        elif (call.tool, call.arguments) in seen or (
            not call.known and any(c.known for c in calls)
        ):
            continue
        seen.append((call.tool, call.arguments))
        result = hide(unpacked(call.result))
        text = result if isinstance(result, str) else json.dumps(result)
        tool = hide(call.tool) if "/" in call.tool else call.tool
        kept.append(replace(call, tool=tool, arguments=hide(call.arguments), result=text))
    return kept


def _undone(
    rows: Rows, certain: Rows, replay: Replay, calls: list[MatchedCall], tables: Tables
) -> Rows:
    """Takes the conversation's own effects, as its replay shows them, out of rows read after it."""
    rows, set_outright = dict(rows), [value for c in calls for _, value in leaves(c.arguments)]
    for key, new in replay.after.items():
        if (old := replay.before.get(key)) is None:
            rows.pop(
                _twin(key[0], new, {k: rows[k] for k in rows if k not in certain}, tables), None
            )
        elif key in rows and old != new:
            rows[key] = rows[key] | {
                column: _before(old[column], value)
                for column, value in new.items()
                if {type(value), type(old.get(column))} <= {int, float}
                and value not in (old[column], *set_outright)
                and column not in certain.get(key, ())
                and column in rows[key]
            }
    return rows


def _before(stored: float, replayed: float) -> float:
    """A balance that the replay moved on was moved by as much in the conversation."""
    exact = 2 * Decimal(str(stored)) - Decimal(str(replayed))
    return int(exact) if exact == int(exact) else float(exact)


def _twin(table: str, new: Row, rows: Rows, tables: Tables) -> Key:
    """The row that the logged write made, which differs from the replay's in ids and times."""
    pointing = [column for _, columns in tables.links[table] for column in columns.values()]
    own = [column for column in new if column not in tables.layout[table]["key"]]
    likeness = {
        key: sum(row.get(column) == new[column] for column in own)
        for key, row in reversed(rows.items())
        if key[0] == table and all(row.get(column) == new.get(column) for column in pointing)
    }
    best = max(likeness, key=likeness.__getitem__, default=("", ""))
    return best if 2 * likeness.get(best, -1) >= len(own) else ("", "")


def _doubts(conversation: LoggedConversation, calls: list[MatchedCall]) -> Iterator[str]:
    if conversation.graded_wrong:
        yield "The harness that logged this graded it as a failure."
    if not conversation.finished:
        yield "The log ends before the agent's answer, so calls may be missing."
    if not any(call.writes for call in calls):
        yield "It writes nothing, so an agent that only talks would pass. Add a rubric."
    if _later_wishes(conversation.said, calls):
        yield "The request ends with what the user asked for later. Make it read as one message."
    if any(map(_AN_OPTION.search, conversation.said)):
        yield "The user picks an option from the agent's list. Say what it is, as lists will vary."


def _graded_prose(replay: Replay, tables: Tables, said: str) -> list[str]:
    return [
        f"{table}.{column}"
        for (table, key), row in replay.after.items()
        for column, value in row.items()
        if value != replay.before.get((table, key), {}).get(column)
        if not (tables.declared[table].ignore or column in tables.declared[table].free_text)
        # An audit log may hold a copy of the row as JSON.
        if any(
            _is_worded(name, each) and each not in said for name, each in leaves({column: value})
        )
    ]


def _is_worded(name: str, value: Any) -> bool:
    return is_prose(value) or bool(
        isinstance(value, str) and " " in value and FREE_TEXT.search(name)
    )


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
