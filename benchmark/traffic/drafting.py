"""Groups conversations by their path, and drafts one task for each group."""

import enum
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.text import slugify

from benchmark.runs.naming import first_free
from benchmark.traffic import files
from benchmark.traffic.examples import Example, Examples, contents
from benchmark.traffic.logs.conversations import LoggedConversation, Place
from benchmark.traffic.logs.reading import Skipped
from benchmark.traffic.personal.replacing import Pseudonyms
from benchmark.traffic.rehearsal import Document, Rehearsal
from benchmark.traffic.tools import MatchedCall, Matcher
from benchmark.traffic.varying import varied
from sandbox.errors import InputError
from sandbox.formats.native.varying.template import MAX_VARIANT
from sandbox.grading.rules import State
from sandbox.textfile import read_text
from sandbox.trace import Tool

# Somebody has to read every case and every conversation of a draft.
MAX_CASES, MAX_EXAMPLES = 6, 6
_ENOUGH_TEXT = 12_000
# Conversations of one case that may fail to replay before it is given up.
_MAX_FAILURES = 4
Member = tuple[LoggedConversation, list[MatchedCall]]


class Status(enum.StrEnum):
    WRITTEN = "written"
    # It does not replay, and lies outside `tasks/`.
    BROKEN = "broken"
    EXISTS = "exists"


@dataclass(frozen=True)
class Group:
    # The writes, in the order of their names. With none, the look-ups.
    path: tuple[str, ...]
    members: list[Member]

    @property
    def label(self) -> str:
        counts = Counter(self.path).items()
        label = ", ".join(tool + f" x{count}" * (count > 1) for tool, count in counts)
        writes = any(call.writes for call in self.members[0][1])
        return " ".join((label if writes or not label else f"only {label}").split())


@dataclass(frozen=True)
class Draft:
    file: Path
    status: Status
    path: str
    conversations: int
    # How many of them it draws from.
    examples: int = 0
    failures: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    # Of its first example.
    rows: State = field(default_factory=dict)


def grouped(
    conversations: list[LoggedConversation], matcher: Matcher
) -> tuple[list[Group], list[Skipped]]:
    """The commonest first. The state decides a trial, so look-ups and order make no new path."""
    groups: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    skipped = []
    for each in conversations:
        calls = matcher.match(each.calls)
        if reason := _unusable(each, bool(calls) or len(conversations) == 1):
            skipped.append(Skipped(each.place, reason))
            continue
        writes = sorted(call.operation for call in calls if call.writes)
        known = {call.operation for call in calls if call.known}
        groups[(*(writes or sorted(known or {call.operation for call in calls})),)].append(
            (each, calls)
        )
    found = [Group(path, members) for path, members in groups.items()]
    return sorted(found, key=lambda group: (-len(group.members), group.path)), skipped


def _unusable(conversation: LoggedConversation, has_calls: bool) -> str:
    if not (conversation.said or conversation.replies or conversation.attempts):
        return "it holds no messages; was their content recorded?"
    if not conversation.said:
        return "it has no message from the user, so it has no request"
    if has_calls:
        return ""
    if conversation.attempts and not conversation.calls:
        return "every call in it failed"
    return "it calls no tool, so it leaves no record to grade"


class Drafter:
    def __init__(self, examples: Examples, source: Path) -> None:
        self._examples, self._source = examples, source
        self._rehearsal, self._domain = examples.rehearsal, examples.rehearsal.folder
        self._earlier = files.drafted_paths(self._domain)

    def draft_alone(self, group: Group, name: str) -> Draft:
        """One conversation, which its user asked for by name, goes among the tasks as it is."""
        example = self._examples.of(*group.members[0])
        body = files.body_of(example.task)
        failures = example.failures or [*filter(None, [self._rehearsal.fault_in(body)])]
        file = self._domain / files.TASKS / f"{slugify(name)[:100] or 'draft'}.yaml"
        heading = files.heading_of("", "Drafted from a conversation.", example.doubts, failures)
        files.write_new(file, heading + body)
        status = Status.BROKEN if failures else Status.WRITTEN
        return Draft(
            file, status, group.label, 1, 1, failures, example.doubts, example.task["rows"]
        )

    def draft(self, group: Group, prefix: str = "") -> Draft:
        count, (name, earlier) = len(group.members), self._name(group, prefix)
        if earlier and not files.is_unedited(earlier):
            return Draft(earlier, Status.EXISTS, group.label, count)
        cases, broken = self._cases(group)
        body, used, failures = (
            self._working(cases) if cases else ("", [broken[0]], broken[0].failures)
        )
        doubts = list(dict.fromkeys(doubt for each in used for doubt in each.doubts))
        if cases and broken:
            place, failure = self._where(broken[0]), broken[0].failures[0]
            doubts.append(f"Others of this path did not replay, as at {place}: {failure}")
        places = ", ".join(dict.fromkeys(map(self._where, used)))
        origin = f"{count:,} of the logged conversations took this path. Drafted from {places}."
        text = files.heading_of(group.label, origin, doubts, failures) + (
            body or files.body_of(used[0].task)
        )
        file = self._domain / (files.DRAFTS if failures else files.TASKS) / f"{name}.yaml"
        text = files.with_checksum(text) if failures else text
        if earlier and failures:
            files.write_over(file := earlier, text)
        else:
            files.write_new(file, text)
            if earlier:
                earlier.unlink()
        status = Status.BROKEN if failures else Status.WRITTEN
        return Draft(
            file, status, group.label, count, len(used), failures, doubts, used[0].task["rows"]
        )

    def _name(self, group: Group, prefix: str) -> tuple[str, Path | None]:
        """With the file that has this path already, if one has."""
        tools = self._rehearsal.tools
        words = re.sub(r"\{id\}|[_/,]", " ", f"{prefix} {_briefly(group.label, tools)}")
        stem = slugify(words)[:70].strip("-") or "draft"
        earlier = self._earlier.get(group.label)
        taken = {
            file.stem.lower(): file for file in files.task_files(self._domain) if file != earlier
        }
        if not earlier and (namesake := taken.get(stem)) and namesake not in self._earlier.values():
            # It may be a draft whose comments were taken out.
            text = read_text(namesake)
            if "# Path: " not in text and all(tool in text for tool in group.path):
                earlier = namesake
        return first_free(stem, taken), earlier

    def _cases(self, group: Group) -> tuple[dict[str, list[Example]], list[Example]]:
        """The examples that replay, by the name of their decision, and those that do not."""
        decisions: dict[str, list[Member]] = defaultdict(list)
        passed = [each for each in group.members if not each[0].graded_wrong]
        for member in passed or group.members:
            choices = sorted({each for call in member[1] for each in call.choices})
            decisions[slugify(" ".join(choices))[:60].strip("-_") or "default"].append(member)
        commonest = sorted(decisions, key=lambda name: -len(decisions[name]))[:MAX_CASES]
        cases, broken = defaultdict(list), list[Example]()
        for name in commonest:
            failed = 0
            for example in (self._examples.of(*each) for each in _best_first(decisions[name])):
                if example.failures:
                    broken.append(example)
                    failed += 1
                else:
                    cases[name].append(example)
                # A tool that the domain lacks fails every conversation alike.
                hopeless = not all(call.known for call in decisions[name][0][1] if call.writes)
                tasks = [each.task for each in cases.get(name, ())]
                long = len(json.dumps(tasks)) > _ENOUGH_TEXT // len(commonest)
                enough = long or len(tasks) >= MAX_EXAMPLES // len(commonest)
                if enough or hopeless or failed == _MAX_FAILURES:
                    break
        return dict(cases), broken

    def _working(self, cases: dict[str, list[Example]]) -> tuple[str, list[Example], list[str]]:
        """The most varied form that draws and replays."""
        for task, used in self._forms(cases):
            if not (fault := self._rehearsal.fault_in(body := files.body_of(task))):
                return body, used, []
        return body, used, [fault]

    def _forms(self, cases: dict[str, list[Example]]) -> Iterator[tuple[Document, list[Example]]]:
        def small(examples: list[Example]) -> list[Example]:
            fitting = [e for e in examples if len(json.dumps(e.task)) < MAX_VARIANT * 0.9]
            return fitting or examples[:1]

        cases = {name: small(examples) for name, examples in cases.items()}
        used = [example for examples in cases.values() for example in examples]
        tasks = {name: [each.task for each in examples] for name, examples in cases.items()}
        if len(used) > 1:
            yield varied(tasks, self._rehearsal.tables), used
            yield varied(tasks, None), used
        yield used[0].task, used[:1]

    def _where(self, example: Example) -> str:
        logged = example.conversation
        shown = shown_place(logged.place, self._source, self._examples.pseudonyms, logged)
        return shown.removeprefix(f"{self._source.parent}/")


def _briefly(label: str, tools: tuple[Tool, ...]) -> str:
    """FastAPI adds the path and the method to an operation's name."""
    for tool in tools:
        method, _, path = tool.description.rpartition("\n")[2].partition(" ")
        added = re.sub(r"\W", "_", f"{path}_{method.lower()}")
        label = label.replace(tool.name, tool.name.removesuffix(added))
    return label


def _best_first(members: list[Member]) -> list[Member]:
    """The commonest run of calls first, and then spread over the log. Copies are left out."""

    def shape(member: Member) -> tuple[str, ...]:
        return tuple(call.operation for call in member[1])

    shapes = Counter(map(shape, members))
    distinct = {
        (each[0].said[0], json.dumps([call.arguments for call in each[1] if call.writes])): each
        for each in reversed(members)
    }
    step = max(len(distinct) // MAX_EXAMPLES, 1)
    spread = sorted(enumerate(reversed(distinct.values())), key=lambda pair: pair[0] % step)
    return sorted(
        (each for _, each in spread), key=lambda each: (not each[0].finished, -shapes[shape(each)])
    )


def shown_place(
    place: Place,
    source: Path,
    pseudonyms: Pseudonyms | None,
    conversation: LoggedConversation | None,
) -> str:
    """A log may be named after its customer."""
    folder = source if source.is_dir() else source.parent
    name = str(Path(place.file).relative_to(folder))
    if pseudonyms and (hidden := hidden_name(name, pseudonyms, conversation)) != name:
        name = f"{hidden} (renamed here)"
    return str(folder / name) + f":{place.line}" * bool(place.line)


def hidden_name(name: str, pseudonyms: Pseudonyms, conversation: LoggedConversation | None) -> str:
    stem = re.sub(r"(\.(jsonl?|ndjson|gz|txt|log))+$", "", name)
    words = re.sub(r"[\W_]+", " ", stem).title()
    known = contents(conversation) if conversation else []
    return str(pseudonyms.replacer([stem, words, *known])(stem)) + name[len(stem) :]


def accept(file: Path, rehearsal: Rehearsal) -> Path:
    """Takes the mark from a draft that replays. Gives its place among the tasks."""
    text = files.accepted(before := read_text(file))
    target = rehearsal.folder / files.TASKS / file.name
    if fault := rehearsal.fault_in(text):
        raise InputError(f"{file} cannot be accepted yet: {fault}")
    if target != file:
        files.write_new(target, text)
        file.unlink()
    elif text != before:
        files.write_over(file, text)
    return target
