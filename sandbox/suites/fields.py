"""The building blocks of the YAML files that people write for Twentyfold."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sandbox.suites.yaml_file import Fractional


def listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int | float) else value


def _as_written(value: Any) -> Any:
    return value.written if isinstance(value, Fractional) else value


def _spelled(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else _as_written(value)


# Any scalar as it was written, for a command line or a variable.
Word = Annotated[str, BeforeValidator(_spelled)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_written)]
Lines = Annotated[list[Text], BeforeValidator(listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)
