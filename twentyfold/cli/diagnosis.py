"""Explanations as people read them in a terminal."""

from collections.abc import Sequence

from benchmark.diagnosis.branches import BranchReport
from benchmark.diagnosis.summary import ExampleTrial, Explanation
from benchmark.scoring.wording import counted, dollars, percent
from benchmark.trials.writes import Match, WritePair
from sandbox.suites.content import spelt
from sandbox.text import printable, shorten
from twentyfold.cli.command import note
from twentyfold.cli.tables import print_table


def print_explanation(found: Explanation) -> None:
    rows = [
        (
            f"{number}. {cause}",
            f"{cause.trials:,}",
            cause.gain,
            f"{cause.among_failures:,} of {found.failures:,}",
            f"{cause.among_passes:,} of {found.passes:,}",
        )
        for number, cause in enumerate(found.causes, 1)
    ]
    title = f"{found.campaign}: {counted(found.failures, 'failed trial')} with a trace"
    if rows:
        headings = ["Cause", "Failures it\nexplains", "Dependable tasks\nwithout it"]
        print_table([*headings, "In failures", "In passes"], rows, title)
        for number, cause in enumerate(found.causes, 1):
            _print_examples(f"Trials with cause {number}", cause.examples)
    else:
        print(f"{title}. No step is confidently associated with failing.")
    for pattern in found.patterns:
        ids = ", ".join(str(each.id) for each in pattern.examples)
        print(f"{pattern.task} {pattern.label}.\n  {pattern.evidence} See trials {ids}.")
    if found.unexplained:
        _print_examples(f"Unexplained: {found.unexplained:,}. See", found.unexplained_examples)
    if found.nothing_to_compare:
        print(f"Of those, {found.nothing_to_compare:,} have no pass or reference to compare with.")
    if found.without_trace:
        print(f"Left out for want of a trace: {counted(found.without_trace, 'failed trial')}.")
    if found.evidence_recall:
        print(
            "Evidence recall is the share of the needed passages and records seen before writing."
        )
    for side, recall in found.evidence_recall.items():
        print(
            f"In {side}: {percent(recall.seen)} ({percent(recall.unprompted)} of "
            f"its own accord, {percent(recall.after_error)} only after an error)."
        )
    if rows or found.patterns:
        note("These are associations, not proof.")
    if found.failures:
        note(f"To see one trial: twentyfold explain {found.campaign} --trial ID")


def _print_examples(title: str, examples: Sequence[ExampleTrial]) -> None:
    trials = (f"{each.id} (task {each.task}, #{each.number})" for each in examples)
    print(printable(f"{title}: {', '.join(trials)}"))
    if (first := examples[0]).contrast:
        print(f"  Trial {first.id}. {first.contrast}")


def print_writes(writes: Sequence[WritePair]) -> None:
    """In the layout of a diff."""
    for write in writes:
        lines = [f"{write.match.label}: {write.tool}" + " (by the user)" * write.by_user]
        sides = [("", write.required, write.done)] * (write.match is not Match.SAME)
        if write.differences:
            sides = [(f"{each.place} = ", each.required, each.done) for each in write.differences]
        for place, *values in sides:
            for label, value in zip(("required", "done"), values, strict=True):
                shown = "no call" if value is None and not place else spelt(value)
                lines.append(f"{label:>8}  {place}{shorten(shown, 1000)}")
        if write.refusal is not None:
            lines.append(f"{'refused':>8}  {shorten(write.refusal, 300)}")
        print(*map(printable, lines), sep="\n")
    if not writes:
        print("The task requires no write, and none was made.")


def print_branches(report: BranchReport) -> None:
    rows = (
        (
            point.step,
            point.did,
            f"{point.passes} of {point.branches}" if point.branches else "",
            f"{percent(point.low)} to {percent(point.high)}" if point.branches else "",
        )
        for point in report.steps
    )
    headings = ["Reply", "What it did", "Branches from just before it that pass", "95% interval"]
    print_table(headings, rows, report.answer)
    print(f"The branches cost {dollars(report.cost_usd)}. Open them at /trials/{report.trial}/.")
