"""`suite draft` and `suite accept`: from logged conversations, or a stored trial, to tasks."""

import contextlib
import itertools
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections import Counter, defaultdict
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Any

from benchmark.models import Trial
from benchmark.scoring.wording import counted
from benchmark.traffic import files
from benchmark.traffic.database import Database, read_only
from benchmark.traffic.drafting import (
    Draft,
    Drafter,
    Group,
    Status,
    accept,
    grouped,
    hidden_name,
    shown_place,
)
from benchmark.traffic.examples import Examples
from benchmark.traffic.logs.conversations import Place, conversation
from benchmark.traffic.logs.reading import Log, Skipped, read_log
from benchmark.traffic.logs.results import piece_of
from benchmark.traffic.personal.replacing import Pseudonyms
from benchmark.traffic.rehearsal import Rehearsal, rehearsal_in
from benchmark.traffic.tools import Matcher
from benchmark.trials import archive
from sandbox.errors import InputError
from sandbox.formats.native.schema import moment_of
from sandbox.suites.yaml_file import unknown
from sandbox.text import printable
from sandbox.trace import Call
from twentyfold.cli.command import bounded, print_json
from twentyfold.cli.options import Options, add_python_option
from twentyfold.cli.tables import print_table

_PLACES_SHOWN = 10


def add_draft_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE|FOLDER|TRIAL", help="logs, or a trial's id")
    parser.add_argument("domain", type=Path, metavar="DOMAIN", help="the domain's folder")
    parser.add_argument(
        "--rows-from", metavar="DATABASE", help="a SQLite file or PostgreSQL URL; it is only read"
    )
    parser.add_argument(
        "--tool",
        type=_renaming,
        action="append",
        default=[],
        metavar="LOGGED=NAME",
        help="the domain's name for a logged tool; with no NAME, its calls are left out",
    )
    parser.add_argument(
        "--top", type=bounded(int, 1, 20_000), metavar="N", help="only the N commonest paths"
    )
    parser.add_argument(
        "--keep-personal", action="store_true", help="do not replace personal details"
    )
    parser.add_argument("--name", help="of the task, or how each task's name starts")
    parser.add_argument("--date", help="of the tasks (default: the log's, or else today)")
    add_python_option(parser)


def add_accept_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="a draft's file")
    add_python_option(parser)


def _renaming(text: str) -> tuple[str, str]:
    logged, equals, name = text.partition("=")
    if not (logged and equals):
        raise ArgumentTypeError(f"write {text!r} as LOGGED=NAME, such as lookup=get_order")
    return logged, name


def _rehearsal(domain: Path, options: Options) -> AbstractContextManager[Rehearsal]:
    return rehearsal_in(domain.expanduser().resolve(), options["python"])


def accept_drafts(options: Options) -> None:
    given = [file.expanduser().absolute() for file in options["files"]]
    for file in given:
        if not (file.is_file() and file.parent.resolve().name in (files.TASKS, files.DRAFTS)):
            raise InputError(f"{file} is no file in a domain's tasks/ or drafts/")
    accepted = []
    for domain, own in itertools.groupby(given, lambda file: file.parent.resolve().parent):
        with _rehearsal(domain, options) as rehearsal:
            for file in own:
                accepted.append(str(accept(file.parent.resolve() / file.name, rehearsal)))
                if not options["json"]:
                    print(printable(f"Accepted {accepted[-1]}."))
    if options["json"]:
        print_json({"accepted": accepted})


def draft(options: Options) -> None:
    source = Path(options["source"]).expanduser()
    is_trial = options["source"].isdecimal() and not source.exists()
    log = _trial(options["source"]) if is_trial else read_log(source)
    pseudonyms = None if options["keep_personal"] else Pseudonyms(log.conversations)
    if not log.conversations:
        raise _nothing_usable(_listed(log.skipped, log, source, pseudonyms))
    with contextlib.ExitStack() as stack:
        address = options["rows_from"]
        database = stack.enter_context(read_only(address)) if address else None
        rehearsal = stack.enter_context(_rehearsal(options["domain"], options))
        _require_fit(options, rehearsal, database)
        matcher = Matcher(rehearsal.tools, rehearsal.tool_for, dict(options["tool"]))
        groups, unusable = grouped(log.conversations, matcher)
        skipped = _listed([*log.skipped, *unusable], log, source, pseudonyms)
        if not groups:
            raise _nothing_usable(skipped)
        today = date.today().isoformat()
        examples = Examples(rehearsal, database, pseudonyms, options["date"] or "", today)
        drafter = Drafter(examples, source)
        if alone := len(log.conversations) == 1 and not (skipped or source.is_dir()):
            name = f"trial-{source}" if is_trial else source.stem
            name = hidden_name(name, pseudonyms, log.conversations[0]) if pseudonyms else name
            drafts = [drafter.draft_alone(groups[0], options["name"] or name)]
        else:
            drafts = [drafter.draft(g, options["name"] or "") for g in groups[: options["top"]]]
    document = _document(drafts, groups, skipped, alone)
    if options["json"]:
        print_json(document)
    else:
        _show(document, rehearsal)


def _trial(number: str) -> Log:
    trial = Trial.objects.filter(pk=int(number[:18])).first()
    if not trial or not (evidence := archive.evidence_of(trial)):
        raise InputError(f"there is no file {number}, and no trial with that id and a trace")
    return Log([conversation(Place(number), piece_of(evidence))])


def _require_fit(options: Options, rehearsal: Rehearsal, database: Database | None) -> None:
    try:
        moment_of(options["date"] or "2026-03-02")
    except ValueError as error:
        raise InputError(f"--date {error}") from None
    for logged, name in options["tool"]:
        if name and not rehearsal.tool_for(Call(name=name, arguments="{}")):
            cause = unknown("tool", name, [tool.name for tool in rehearsal.tools])
            raise InputError(f"--tool {logged}: {cause}")
    if database and not database.columns.keys() & (tables := rehearsal.tables.layout).keys():
        raise InputError(f"--rows-from: it has none of the domain's tables: {', '.join(tables)}")


def _listed(
    skipped: list[Skipped], log: Log, source: Path, pseudonyms: Pseudonyms | None
) -> list[dict[str, str]]:
    by_file = {each.place.file: each for each in log.conversations}
    names = {
        file: shown_place(Place(file), source, pseudonyms, by_file.get(file))
        for file in dict.fromkeys(each.place.file for each in skipped)
    }
    ordered = sorted(skipped, key=lambda each: (each.place.file, each.place.line))
    return [
        {"place": names[e.place.file] + f":{e.place.line}" * bool(e.place.line), "reason": e.reason}
        for e in ordered
    ]


def _nothing_usable(skipped: list[dict[str, str]]) -> InputError:
    lines = [f"{each['place']}: {each['reason']}" for each in skipped[:_PLACES_SHOWN]]
    return InputError("\n".join(["no conversation can be used."] * (len(lines) != 1) + lines))


def _document(
    drafts: list[Draft], groups: list[Group], skipped: list[dict[str, str]], alone: bool
) -> dict[str, Any]:
    calls = [calls for group in groups for _, calls in group.members]
    unmatched = Counter(
        tool for each in calls for tool in {c.operation for c in each if not c.known}
    )
    listed = ("status", "path", "conversations", "examples", "failures", "doubts")
    document = {
        "conversations": len(calls),
        "groups": len(groups),
        "drafts": [
            {"file": str(d.file)} | {key: getattr(d, key) for key in listed} for d in drafts
        ],
        "unmatched_tools": dict(sorted(unmatched.items(), key=lambda each: (-each[1], each[0]))),
        "skipped": skipped,
    }
    first = drafts[0]
    own = {"file": str(first.file), "failed_calls": first.failures, "missing_rows": first.rows}
    return document | own if alone else document


def _show(document: dict[str, Any], rehearsal: Rehearsal) -> None:
    drafts, lines = document["drafts"], list[str]()
    if "file" in document:
        lines += [f"Wrote {document['file']}."]
        lines += ["As it stands, these calls fail:"] * bool(document["failed_calls"])
        lines += [f"  {each}" for each in document["failed_calls"]] or ["Its calls replay."]
        lines += drafts[0]["doubts"]
    else:
        count, paths = document["conversations"], counted(document["groups"], "path")
        title = f"{counted(count, 'conversation')} took {paths}. In {rehearsal.folder}:"
        print(printable(title))
        print_table(["Conversations", "File", "Result"], map(_row, drafts))
    if tools := document["unmatched_tools"]:
        own = ", ".join(tool.name for tool in rehearsal.tools)
        lines += [
            "",
            "The domain has no tool for these logged ones: "
            + ", ".join(f"{tool} ({counted(n, 'conversation')})" for tool, n in tools.items()),
            f"It has: {own}",
            "Name each with --tool LOGGED=NAME, or leave one out with --tool LOGGED=. "
            "Those that only look things up were left out where the rest could do without.",
        ]
    reasons = defaultdict(list)
    for each in document["skipped"]:
        reasons[each["reason"]].append(each["place"])
    for reason, places in reasons.items():
        lines += ["", f"Not used, since {reason} ({len(places):,}):"]
        lines += [f"  {place}" for place in places[:_PLACES_SHOWN]]
        lines += ["  --json lists them all."] * (len(places) > _PLACES_SHOWN)
    if "file" not in document and any(each["status"] == Status.BROKEN for each in drafts):
        lines += ["", "What does not replay lies in drafts/, where the suite does not read it."]
        lines += ["Mend the file, or draft again with --rows-from, --tool or --date."]
    if new := [each["file"] for each in drafts if each["status"] == Status.WRITTEN]:
        lines += ["", "A draft counts in no gate until you accept it. Read each, and then run:"]
        lines += [f"  twentyfold try {rehearsal.folder.parent} {Path(new[0]).stem}"]
        lines += [f"  twentyfold suite accept {new[0]}"]
    sys.stdout.write(printable("".join(f"{line}\n" for line in lines)))


def _row(draft: dict[str, Any]) -> tuple[str, str, str]:
    doubts = f", with {counted(len(draft['doubts']), 'thing')} to check" * bool(draft["doubts"])
    result = {
        Status.WRITTEN: f"replays{doubts}",
        Status.BROKEN: "fails: " + "".join(draft["failures"][:1]),
        Status.EXISTS: "exists, and is left as it is",
    }[draft["status"]]
    return f"{draft['conversations']:,}", "/".join(Path(draft["file"]).parts[-2:]), result
