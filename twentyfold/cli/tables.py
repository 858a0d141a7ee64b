"""Tables in a terminal."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from sandbox.text import printable

# A first column names its row, and people copy that name. So it stays whole up to this width.
_WHOLE_NAME = 36


def plain_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """For a console that reads no markup, because names come from users and models."""
    table = Table(box=box.SIMPLE_HEAD, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    texts = [[printable(str(cell)) for cell in row] for row in rows]
    table.columns[0].no_wrap = all(len(row[0]) <= _WHOLE_NAME for row in (headings, *texts))
    for row in texts:
        table.add_row(*row)
    return table


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    width = None if sys.stdout.isatty() else 120
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    if title:
        console.print(printable(title), style="bold")
    console.print(plain_table(headings, rows))
