"""Finds values in a reference that nothing would have told the agent."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sandbox.formats.probing import Probing
from sandbox.soundness.probe_run import ProbeRun
from sandbox.suites.task import TaskSpec
from sandbox.text import leaves, shorten

# An agent works these out, so they need stand nowhere.
_COMPUTED = re.compile(r"-?\d{1,3}(\.\d+)?|-?\d+\.\d+|\d{4}-\d\d-\d\d([T ].*)?|\d\d?:\d\d(:\d\d)?")
_IDENTIFIER = re.compile(r"\S*[\d@]\S*")


def unlearnable(task: TaskSpec, reference: ProbeRun, probing: Probing) -> str:
    """Those values as a sentence, if there are any."""
    values = "; ".join(dict.fromkeys(_unseen(task, reference, probing)))
    return (
        values and f"{shorten(values)}, which is in no message, policy, schema or earlier result."
    )


def _unseen(task: TaskSpec, reference: ProbeRun, probing: Probing) -> Iterator[str]:
    known = [task.request, task.facts, task.system_prompt, *task.user_says]
    known += [f"{tool.description} {_text(tool.parameters)}" for tool in reference.tools]
    known += map(_text, probing.within_reach(task, reference.evidence))
    tables = task.domain.tables.values()
    free = {column.rpartition(".")[2] for table in tables for column in table.free_text}
    seen = _plain(" ".join(known))
    for call, result in zip(task.reference or (), reference.results, strict=True):
        for name, value in leaves(call.arguments):
            if not isinstance(value, str):
                continue
            # A search may use any words, and so may a note.
            wording = reference.only_reads(call) or not probing.declares_free_text
            chosen = (
                name in free
                or len(value.split()) > 3
                or (wording and not _IDENTIFIER.fullmatch(value))
            )
            # Several values may be joined into one field.
            unseen = any(_plain(part) not in seen for part in value.split(","))
            if unseen and not chosen and not _COMPUTED.fullmatch(value):
                yield f"{call.tool} is given {name} {value!r}"
        seen += _plain(result.text)


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _plain(text: str) -> str:
    """Without case, spaces and punctuation, which people vary when they give a number."""
    return re.sub(r"[\W_]+", "", text.casefold())
