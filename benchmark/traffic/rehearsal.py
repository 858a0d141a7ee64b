"""Plays drafts in the domain's own sandbox, before any is written."""

import contextlib
import itertools
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.suites.sandboxes import trying
from benchmark.traffic.spelling import unpacked
from benchmark.traffic.tables import Rows, Tables
from benchmark.traffic.tools import MatchedCall
from sandbox.errors import InputError, SandboxError
from sandbox.formats import find_interpreter
from sandbox.formats.native import loader
from sandbox.formats.native.reference import login_advice, requirement
from sandbox.formats.native.seeded_values import avoiding_the_seed
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.manifest import Manifest
from sandbox.suites.task import ReferenceCall, SuiteSpec, TaskSpec
from sandbox.suites.yaml_file import SourceLines, read_yaml
from sandbox.text import leaves, parse_json, shorten

Document = dict[str, Any]
_DRAFT = "draft.yaml"


@dataclass(frozen=True)
class Replay:
    # As they were made, with the ids that this database gave in place of the log's.
    calls: list[Document]
    failures: list[str]
    # The fields of look-ups that came out otherwise than in the log.
    differences: list[str]
    before: Rows
    after: Rows

    @property
    def faults(self) -> tuple[bool, int, int]:
        return bool(self.failures) and not self.calls, len(self.failures), len(self.differences)


class Rehearsal:
    def __init__(
        self, folder: Path, reader: loader.TaskReader, pool: SandboxPool, idle: Sandbox
    ) -> None:
        """`idle` holds only the seed, and is never called."""
        self.folder, self._reader, self._pool, self._idle = folder, reader, pool, idle
        self._domain = domain = reader.domain
        self.tools, self.tool_for = idle.tools, idle.tool_for
        self._report = parse_json(idle.effects()[domain.name])
        seed = self._report["initial_db_state"]
        self.tables = Tables(self._report["layout"], domain.tables, seed)
        self._seed = self.tables.keyed(seed)
        self._numbers = itertools.count()

    def seed(self, ids: Sequence[Any]) -> Rows:
        """Of a large seed, the rows with these ids, among others."""
        if not self._report.get("excerpts"):
            return self._seed
        report = parse_json(self._idle.effects(ids)[self._domain.name])
        return self.tables.keyed(report["initial_db_state"])

    def replay(self, task: Document, logged: list[MatchedCall]) -> Replay:
        """`task` gives the date and the rows."""
        calls, failures, differences = list[Document](), list[str](), list[str]()
        new_ids: dict[tuple[str, str], Any] = {}
        try:
            with self._pool.open(_blank(self._reader, task)) as sandbox:
                for call in logged:
                    made = _with_ids(call, new_ids)
                    calls.append(made.document())
                    step = sandbox.call(made.as_call())
                    if step.failed or step.refused:
                        answer = shorten((*step.refused, step.text)[0])
                        failures.append(f"{made.tool}: {answer}{login_advice(step)}")
                    elif call.writes:
                        new_ids |= _new_ids(call, unpacked(step.text))
                    elif call.result:
                        differences += _differences(call, unpacked(step.summary or step.text))
                report = parse_json(sandbox.effects()[self._domain.name])
        except (InputError, SandboxError) as error:
            return Replay([], [_without_place(error)], [], {}, {})
        states = (self.tables.keyed(report[f"{each}_db_state"]) for each in ("initial", "result"))
        return Replay(calls, failures, differences, *states)

    def fault_in(self, text: str) -> str:
        """Why `suite add` would refuse a task file, if it would."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, _DRAFT)).write_text(text, encoding="utf-8")
            name = f"draft-{next(self._numbers)}"
            try:
                task = self._reader.task(name, *read_yaml(path))
                for case, place in itertools.product(task.cases, range(10)):
                    task.drawn(task.draw(case, "draft", place, 10))
                for sample in avoiding_the_seed(self._pool, task).samples:
                    requirement(self._pool, sample)
            except (InputError, SandboxError) as error:
                return _without_place(error)
        return ""


@contextlib.contextmanager
def rehearsal_in(folder: Path, python: str) -> Iterator[Rehearsal]:
    """The domain's other tasks are not read, so it need have none that works."""
    if not (folder.is_dir() and (folder.parent / "suite.yaml").exists()):
        raise InputError(f"{folder} is not a domain's folder, beside a suite.yaml")
    reader = loader.TaskReader(folder, python and find_interpreter(python), folder.parent)
    suite = SuiteSpec(folder.parent.name, loader.FORMAT, "", folder.parent, Manifest({}, {}), {})
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(trying(suite))
        try:
            idle = stack.enter_context(pool.open(_blank(reader, {"date": "2026-01-01"})))
        except SandboxError as error:
            raise InputError(f"the domain {folder.name} does not start: {error}") from None
        yield Rehearsal(folder, reader, pool, idle)


def _blank(reader: loader.TaskReader, keys: Document) -> TaskSpec:
    file = {"request": "-", "reference": {"reply": "-"}} | keys
    return reader.task("draft", file, SourceLines(Path(_DRAFT)))


def _without_place(error: Exception) -> str:
    return shorten(re.sub(rf"^\S*{_DRAFT}:\d+: (the task \S+ is broken: )?", "", str(error)), 600)


def _new_ids(call: MatchedCall, answer: Any) -> dict[tuple[str, str], Any]:
    """By a later argument's type and text, what stands for an id that a logged write made."""
    now = dict(reversed(list(leaves(answer))))
    then = dict(reversed(list(leaves(unpacked(call.result)))))
    return {
        (type(old).__name__, str(old)): now[name]
        for name, old in then.items()
        if name.lower().endswith("id") and type(old) in (str, int) and now.get(name, old) != old
    }


def _with_ids(call: MatchedCall, new_ids: dict[tuple[str, str], Any]) -> ReferenceCall:
    def renamed(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: renamed(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [renamed(each, name) for each in value]
        may_be_id = isinstance(value, str) or name.lower().endswith(("id", "ids"))
        return new_ids.get((type(value).__name__, str(value)), value) if may_be_id else value

    in_paths = {text: str(new) for (_, text), new in new_ids.items()}
    tool = re.sub(r"(?<=/)[^/?]+", lambda part: in_paths.get(part[0], part[0]), call.tool)
    return ReferenceCall(tool, renamed(call.arguments))


def _differences(call: MatchedCall, answer: Any) -> list[str]:
    """An agent's tool may reshape an answer, so only the fields that both have are compared."""
    logged = unpacked(call.result)
    if isinstance(logged, str) or isinstance(answer, str):
        return []
    now = set(leaves(answer))
    names, lists = {name for name, _ in now}, "[]" in str(answer) or not now
    return [
        f"{name or 'the answer'} of {call.operation}"
        for name, value in leaves(logged)
        if (lists or name in names) and (name, value) not in now
    ]
