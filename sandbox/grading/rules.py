"""States, and the rules by which two rows count as equal."""

import marshal
import operator
from typing import Any

from pydantic import Field

from sandbox.grading.allowed import AllowedValues, without_noise
from sandbox.guest.state_report import SCHEMA_CHANGES
from sandbox.text import canonical
from sandbox.trace import Record

Row = dict[str, Any]
State = dict[str, list[Row]]
# Begins the name of a table of calls to an outside service.
OUTSIDE = "outside."


class States(Record):
    start: State
    required: State
    actual: State


class TableRules(Record):
    # With no key, rows are compared as a multiset.
    key: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    unordered: tuple[str, ...] = ()
    generated_id: bool = False
    # Column to the table whose ids it holds.
    references: dict[str, str] = {}
    # Further columns of generated ids: in a key of several columns, or outside the key.
    generated: tuple[str, ...] = ()
    # Columns of random codes. These are generated ids too, which an old row may also get.
    drawn: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)
    # Column to the column that it points to, where that is not the other table's id.
    referenced: dict[str, str] = {}
    # By column, what may stand in for the value in a row that the reference writes.
    allowed: dict[str, AllowedValues] = {}
    # Worked out from a server's own comparison, and not declared. Values are then equal as that
    # has them: 33 is not 33.0, and every list of scalars is unordered.
    inferred: bool = False
    # Its rows are a file's or outside calls, whose ids may lie anywhere within their values.
    schemaless: bool = Field(default=False, exclude_if=operator.not_)
    # With no key, the columns that name a row. Two rows of one name are compared field by field.
    label: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)
    # Where these are given, any other UUID in a row that was written is a generated id.
    fixed_uuids: tuple[str, ...] | None = Field(default=None, exclude_if=lambda each: each is None)
    # These four say how bad a wrong write is, and move no verdict.
    irreversible: bool = Field(default=False, exclude_if=operator.not_)
    irreversible_columns: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)
    money: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)
    money_in_cents: bool = Field(default=False, exclude_if=operator.not_)

    @property
    def generated_columns(self) -> tuple[str, ...]:
        return (*self.key[: self.generated_id], *self.generated, *self.drawn)

    @property
    def id_column(self) -> str:
        """What other tables point to, unless they say otherwise. Empty if there is none."""
        if len(self.key) == 1:
            return self.key[0]
        return next((each for each in self.generated if each in self.key or not self.key), "")

    def without_free_text(self, row: Row) -> Row:
        # Inferred rules also ignore the fields that we merely cannot tell about, so those stay.
        return row if self.inferred else {column: row[column] for column in self.compared(row)}

    def key_of(self, row: Row) -> str:
        values = [row.get(column) for column in self.key]
        return canonical(values if self.inferred else _numbers_alike(values))

    def compared(self, *rows: Row) -> list[str]:
        columns = dict.fromkeys(column for row in rows for column in row)
        return [column for column in columns if column not in self.ignored]

    def likeness(self, row: Row) -> dict[str, str]:
        """The compared fields for pairing rows, with all of a column's allowed values alike."""
        return {
            column: "allowed"
            if column in self.allowed and self.allowed[column].admits(row[column])
            else self.normal(column, row[column])
            for column in self.compared(row)
        }

    def normal(self, column: str, value: Any) -> str:
        """A spelling that is the same for values that count as equal."""
        if self.inferred:
            return canonical(_scalars_sorted(value))
        value = _numbers_alike(value)
        if column in self.unordered and isinstance(value, list):
            value = sorted(value, key=canonical)
        return canonical(value)


# By table.
Rules = dict[str, TableRules]


SCHEMA_RULES = {SCHEMA_CHANGES: TableRules(key=("change",))}


def same(one: Any, other: Any) -> bool:
    """A quick test for values that are surely equal. To Python alone, `True` would be 1."""
    # Version 2 writes equal values alike, whichever objects they share.
    return bool(one == other) and marshal.dumps(one, 2) == marshal.dumps(other, 2)


def _numbers_alike(value: Any) -> Any:
    if isinstance(value, float):
        rounded = without_noise(value)
        return int(rounded) if rounded.is_integer() else rounded
    if isinstance(value, list):
        return [_numbers_alike(item) for item in value]
    if isinstance(value, dict):
        return {key: _numbers_alike(item) for key, item in value.items()}
    return value


def _scalars_sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _scalars_sorted(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if all(isinstance(item, str | int | float) for item in value):
        return sorted(value, key=canonical)
    return [_scalars_sorted(item) for item in value]
