"""Finds the table in a CSV file, however a spreadsheet saved it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmark.imports.upload import MB, FileError, Upload
from sandbox.textfile import decode_spreadsheet

MAX_CSV_BYTES = 16 * MB
MAX_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_ALIASES = {
    "task_id": "task",
    "task_name": "task",
    "trial_number": "trial",
    "repetition": "trial",
    "pass": "passed",
    "success": "passed",
    "cost": "cost_usd",
}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a\0"))
# Spreadsheets and our own downloads put this before a cell that would be taken for a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def word(self, column: str) -> str:
        """The cell without case or full-width forms, to be read as a keyword or a number."""
        return unicodedata.normalize("NFKC", self[column]).casefold()

    @property
    def is_sum(self) -> bool:
        first = next(filter(None, self.cells.values()), "")
        return first.casefold().rstrip(":") in ("total", "totals", "grand total", "sum", "average")


class Sheet:
    def __init__(self, text: str, is_header: Callable[[set[str]], bool]) -> None:
        """With no header that `is_header` accepts, `columns` is empty."""
        self._text = text
        self.columns: list[str] = []
        self.separator, self._header_line = ",", 0
        for separator in _SEPARATORS:
            for line, cells in itertools.islice(self._rows(separator, False), MAX_TITLE_ROWS + 1):
                if is_header(set(columns := [_column(cell) for cell in cells])):
                    self.columns, self.separator, self._header_line = columns, separator, line
                    return

    def rows(self, wanted: Callable[[str], bool]) -> Iterator[SheetRow]:
        """The rows under the header, with the cells of the wanted columns."""
        used = {column: at for at, column in enumerate(self.columns) if wanted(column)}
        for column in used:
            if self.columns.count(column) > 1:
                raise FileError(self._header_line, f"two columns both stand for {column}; keep one")
        width = max(at for at, column in enumerate(self.columns) if column) + 1
        for line, cells in self._rows(self.separator, True):
            picked = {column: cells[at] for column, at in used.items() if at < len(cells)}
            repeats_header = picked and all(_column(picked[name]) == name for name in picked)
            if line <= self._header_line or repeats_header or cells[0] == "```":
                continue
            if any(cells[width:]):
                raise FileError(
                    line,
                    f"this row has more cells than the header; put quotes around a value that "
                    f"holds {self.separator!r}",
                )
            yield SheetRow(line, picked)

    def _rows(self, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
        # The empty line after the end is only ever read as part of a row by an unclosed quote.
        text = io.StringIO(self._text + "\n\n", newline="")
        end = len(self._text) + 2
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if strict and cells and text.tell() == end:
                    raise FileError(line, "a quote opens here and is never closed")
                cleaned = [_GUARD.sub("", cell.strip()) for cell in cells]
                if any(cleaned):
                    yield line, cleaned
                line = reader.line_num + 1
        except csv.Error:
            if strict:
                limit = csv.field_size_limit()
                raise FileError(line, f"a cell is longer than {limit:,} characters") from None


def _column(heading: str) -> str:
    name = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return _ALIASES.get(name, name)


def sheet_text(upload: Upload) -> str:
    if upload.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FileError(
            None, "this is a workbook or an archive; save the sheet as CSV, or unpack it"
        )
    data = bytearray()
    for chunk in upload.chunks():
        data += chunk
        if len(data) > MAX_CSV_BYTES:
            raise FileError(
                None, f"it is not JSON, and a CSV is limited to {MAX_CSV_BYTES // MB} MB"
            )
    if (text := decode_spreadsheet(bytes(data))) is None:
        raise FileError(None, "this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return unicodedata.normalize("NFC", text).translate(_INVISIBLE).replace("\xa0", " ")
