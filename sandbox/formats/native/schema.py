"""What suite.yaml, domain.yaml and a task's file may hold."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from sandbox.suites.fields import Lines, Section, Text, listed
from sandbox.suites.task import DEFAULT_USER_TURNS


class SuiteFile(Section):
    format: Literal[1] = Field(default=1, description="The version of the suite format.")
    name: str = Field(default="", description="Defaults to the folder's name.")
    description: str = ""


class TableSection(Section):
    free_text: Lines = Field(default=[], description="Columns that grading ignores.")
    unordered: Lines = Field(default=[], description="JSON lists whose order means nothing.")
    generated_id: bool = Field(default=False, description="A new row may have any primary key.")
    references: dict[str, str] = Field(
        default={}, description="Columns that hold another table's ids and are no foreign key."
    )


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


class CallSection(Section):
    tool: Text
    arguments: Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})] = {}


class ReferenceSection(Section):
    calls: Annotated[list[CallSection], BeforeValidator(listed)] = []
    reply: Text = Field(description="What a good agent says at the end.")


class TaskFile(Section):
    request: Text = Field(description="The user's first message.")
    facts: Lines = Field(default=[], description="What the user knows and tells only when asked.")
    date: str = Field(description="The day or moment of the task, such as 2026-03-02.")
    rows: Annotated[dict[str, list[dict[str, Any]]], BeforeValidator(lambda value: value or {})] = (
        Field(default={}, description="Rows to add to the seed, by table.")
    )
    reference: ReferenceSection = Field(description="One right solution.")
    rubrics: Lines = Field(default=[], description="Questions on what the agent said; yes passes.")
    user_turns: int = Field(default=DEFAULT_USER_TURNS, ge=0, le=100)

    @field_validator("date")
    @classmethod
    def _moment(cls, value: str) -> str:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError(f"is {value!r}; write it as 2026-03-02 or 2026-03-02 14:30") from None
        return (moment if ":" in value else moment.replace(hour=12)).isoformat()
