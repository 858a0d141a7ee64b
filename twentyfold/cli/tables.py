"""Tables in a terminal."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from sandbox.text import printable


def plain_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """For a console that reads no markup, because names come from users and models."""
    table = Table(box=box.SIMPLE_HEAD, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    return table


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    width = None if sys.stdout.isatty() else 120
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    if title:
        console.print(printable(title), style="bold")
    console.print(plain_table(headings, rows))
