"""What suite.yaml, domain.yaml and a task's file may hold."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from sandbox.formats.native.server import DatabaseKind, ServerSection
from sandbox.grading.allowed import AllowedValues
from sandbox.suites.fields import Lines, Section, Text, listed
from sandbox.suites.task import DEFAULT_USER_TURNS
from sandbox.suites.yaml_file import At

_FORMAT_2 = {"x-format": 2}
_EMPTY_IF_BLANK = BeforeValidator(lambda value: value or {})


def _new(default: Any, description: str) -> Any:
    """A key that format 2 adds."""
    text = f"{description} Needs format 2."
    return Field(default=default, description=text, json_schema_extra=dict(_FORMAT_2))


def format_2_keys(value: Any, at: At = ()) -> Iterator[At]:
    """Where a file that has been read uses them."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if name in value.model_fields_set and field.json_schema_extra == _FORMAT_2:
                yield (*at, name)
            yield from format_2_keys(getattr(value, name), (*at, name))
    elif isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(each, BaseModel):
                yield from format_2_keys(each, (*at, key))


class SuiteFile(Section):
    format: Literal[1, 2] = Field(default=1, description="The version of the suite format.")
    name: str = Field(default="", description="Defaults to the folder's name.")
    description: str = ""


class TableSection(Section):
    free_text: Lines = Field(default=[], description="Columns that grading ignores.")
    unordered: Lines = Field(default=[], description="JSON lists whose order means nothing.")
    generated_id: bool = Field(default=False, description="A new row may have any primary key.")
    references: dict[str, str] = Field(
        default={}, description="Columns that hold another table's ids and are no foreign key."
    )
    ignore: bool = _new(False, "Leave the whole table out of grading.")


class ToolSection(Section):
    read_only: bool = Field(description="Whether the tool only reads.")


class ContractSection(Section):
    result: dict[str, Any] = Field(description="A JSON Schema that every result fits.")
    recover: Lines = Field(default=[], description="Tools to turn to when one does not.")

    @field_validator("result")
    @classmethod
    def _schema(cls, value: dict[str, Any]) -> dict[str, Any]:
        from jsonschema import Draft202012Validator, SchemaError

        try:
            Draft202012Validator.check_schema(value)
        except SchemaError as error:
            raise ValueError(f"is not a JSON Schema: {error.message}") from None
        return value


class DomainFile(Section):
    contracts: dict[str, ContractSection] = Field(default={}, description="For outcome monitors.")
    tables: dict[str, TableSection] = {}
    tools: Annotated[dict[str, ToolSection], _EMPTY_IF_BLANK] = _new({}, "Facts about tools.")
    server: ServerSection | None = _new(None, "An MCP server in place of tools.py.")
    database: DatabaseKind = _new("sqlite", "What a server keeps its records in.")


class CallSection(Section):
    tool: Text
    arguments: Annotated[dict[str, Any], _EMPTY_IF_BLANK] = {}


class ReferenceSection(Section):
    calls: Annotated[list[CallSection], BeforeValidator(listed)] = []
    reply: Text = Field(description="What a good agent says at the end.")


class AllowSection(AllowedValues):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @field_validator("min", "max", mode="before")
    @classmethod
    def _one_value(cls, value: Any) -> Any:
        if isinstance(value, bool | list | dict):
            raise ValueError("should be a number, a date or a time")
        return value

    @field_validator("one_of", mode="before")
    @classmethod
    def _a_list(cls, value: Any) -> Any:
        if not isinstance(value, list):
            raise ValueError("should be a list, such as [low, normal]")
        return value


class CheckSection(Section):
    name: Text = Field(description="What must hold, as the diff will show it.")
    sql: Text = Field(description="A query on the final state. Any row is a violation.")


class MeanwhileSection(Section):
    after: Text = Field(description="The tool whose first good answer sets the calls off.")
    calls: list[CallSection] = Field(min_length=1)


class RubricSection(Section):
    question: Text
    tool_calls: bool = _new(False, "Show the judge the whole conversation with its tool calls.")


def _rubric(value: Any) -> Any:
    if not isinstance(value, dict):
        return {"question": value}
    if not value.keys() & RubricSection.model_fields.keys():
        raise ValueError("should be text; put text that holds ': ' in quotes")
    return value


Rubric = Annotated[
    RubricSection, BeforeValidator(_rubric, json_schema_input_type=str | RubricSection)
]


class TaskFile(Section):
    request: Text = Field(description="The user's first message.")
    facts: Lines = Field(default=[], description="What the user knows and tells only when asked.")
    date: str = Field(description="The day or moment of the task, such as 2026-03-02.")
    rows: Annotated[dict[str, list[dict[str, Any]]], _EMPTY_IF_BLANK] = Field(
        default={}, description="Rows to add to the seed, by table."
    )
    reference: ReferenceSection = Field(description="One right solution.")
    rubrics: Annotated[list[Rubric], BeforeValidator(listed)] = Field(
        default=[], description="Questions on what the agent said; yes passes."
    )
    user_turns: int = Field(default=DEFAULT_USER_TURNS, ge=0, le=100)
    alternatives: Annotated[list[ReferenceSection], BeforeValidator(listed)] = _new(
        [], "Further right solutions. The state of any one passes."
    )
    allow: Annotated[dict[str, AllowSection], _EMPTY_IF_BLANK] = _new(
        {}, "By table.column, what may differ in the rows that a reference writes."
    )
    checks: Annotated[list[CheckSection], BeforeValidator(listed)] = _new(
        [], "SQL on the final state."
    )
    user_says: Lines = _new([], "Said in order, each when the agent next stops.")
    meanwhile: MeanwhileSection | None = _new(None, "Calls that someone else makes, once.")
    needs: Lines = _new([], "The passages that the task needs, as handbook/FILE.md#Title.")

    @field_validator("date")
    @classmethod
    def _moment(cls, value: str) -> str:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError(f"is {value!r}; write it as 2026-03-02 or 2026-03-02 14:30") from None
        return (moment if ":" in value else moment.replace(hour=12)).isoformat()
