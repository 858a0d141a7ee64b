"""The one task type that every suite format loads into."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import Field, field_validator

from sandbox.errors import InputError
from sandbox.suites.fields import Lines, Section
from sandbox.suites.gate_terms import GateTerms
from sandbox.suites.manifest import Manifest
from sandbox.suites.outside import Route
from sandbox.suites.program import Program
from sandbox.suites.variant import Variant
from sandbox.suites.yaml_file import SourceLines
from sandbox.trace import Call, Step, Tool

DEFAULT_USER_TURNS = 10


class TableDeclaration(Section):
    free_text: Lines = Field(default=[], description="Columns that grading ignores.")
    unordered: Lines = Field(default=[], description="JSON lists whose order means nothing.")
    generated_id: bool = Field(default=False, description="A new row may have any primary key.")
    references: dict[str, str] = Field(
        default={}, description="Columns that hold another table's ids and are no foreign key."
    )
    ignore: bool = Field(default=False, description="Leave the whole table out of grading.")
    harm: Literal["irreversible"] | None = Field(
        default=None, description="A wrong write here cannot be taken back."
    )
    irreversible: Lines = Field(
        default=[], description="In place of `harm`: the only columns of which that is true."
    )
    money: Lines = Field(default=[], description="Columns that hold amounts of money.")
    money_in_cents: bool = Field(default=False, description="Those amounts are in hundredths.")

    @property
    def columns(self) -> list[str]:
        """All that it names for grading."""
        return [*self.free_text, *self.unordered, *self.references]


class Contract(Section):
    """What a suite promises of a tool's results."""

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


@dataclass(frozen=True)
class ToolChoice:
    """A server's tool that the agent may use, with any wording that the suite replaces."""

    name: str
    ends_conversation: bool = False
    description: str | None = None
    argument_descriptions: dict[str, str] = field(default_factory=dict)
    # What the user is told at once, with each {key} filled in from the result.
    direct_response: str | None = None


@dataclass(frozen=True)
class Domain:
    name: str
    policy: str
    servers: tuple[Program, ...]
    # None offers every tool that is not reserved.
    offered: tuple[ToolChoice, ...] | None = None
    builtin: tuple[Tool, ...] = ()
    tables: dict[str, TableDeclaration] = field(default_factory=dict)
    places: SourceLines | None = None
    contracts: dict[str, Contract] = field(default_factory=dict)
    # By tool. It wins over what a server says of itself.
    read_only: dict[str, bool] = field(default_factory=dict)
    # By name, the other services that its server calls, and the originals of the files it keeps.
    outside: dict[str, list[Route]] = field(default_factory=dict)
    files: dict[str, Path | None] = field(default_factory=dict)
    # The SQL checks that all of its tasks have.
    checks: tuple[dict[str, Any], ...] = ()

    @property
    def has_database(self) -> bool:
        """Then its one server has its name, and its tasks' set-ups are those of our own format."""
        return any(each.has_database for each in self.servers)

    @property
    def ignored_tables(self) -> set[str]:
        return {name for name, table in self.tables.items() if table.ignore}


@dataclass(frozen=True)
class ReferenceCall:
    tool: str
    arguments: dict[str, Any]
    by_user: bool = False

    def as_call(self) -> Call:
        arguments = json.dumps(self.arguments, ensure_ascii=False)
        return Call(name=self.tool, arguments=arguments, by_user=self.by_user)

    def document(self) -> dict[str, Any]:
        """As it is stored with a task."""
        whose = {"by_user": True} if self.by_user else {}
        return {"tool": self.tool, "arguments": self.arguments, **whose}


@dataclass(frozen=True)
class Meanwhile:
    """Someone else makes these calls, once, after the first good answer of the tool `after`."""

    after: str
    calls: tuple[ReferenceCall, ...]


class VariantMaker(Protocol):
    """What makes the variants of a task. `TaskSpec` says what each method does."""

    cases: tuple[str, ...]

    def draw(self, case: str, seed: str, place: int, among: int) -> Variant: ...

    def drawn(self, variant: Variant) -> "TaskSpec": ...

    def sample(self, case: str) -> "TaskSpec": ...

    def require_drawable(self, variant: Variant) -> None: ...

    def as_written(self, case: str) -> dict[str, Any]: ...


@dataclass(frozen=True)
class TaskSpec:
    """A task that varies reads as its first case's sample until it is drawn."""

    id: str
    domain: Domain
    places: SourceLines
    request: str
    facts: str
    # The agent's system prompt is these three, in order: preamble, the domain's policy, notes.
    preamble: str
    notes: str
    # What each server's `__reserved__init` receives.
    setup: dict[str, dict[str, Any]]
    reference: tuple[ReferenceCall, ...] | None
    reply: str
    rubrics: tuple[str, ...] = ()
    # Whatever else the format's grader needs. Nothing outside that format reads it.
    check: object = None
    user_turns: int = DEFAULT_USER_TURNS
    agent_turns: int | None = None
    # The conversation before the request. Its calls are part of the starting state.
    history: tuple[Step, ...] = ()
    # Said in order whenever the agent stops, before any simulated user is asked.
    user_says: tuple[str, ...] = ()
    meanwhile: Meanwhile | None = None
    # The agent says this first. The user then opens in their own words, from `facts`, and `request`
    # only tells readers what the task is about.
    greeting: str = ""
    gate_terms: GateTerms = field(default_factory=GateTerms)
    template: VariantMaker | None = field(default=None, compare=False, repr=False)
    variant: Variant | None = None

    @property
    def domain_setup(self) -> dict[str, Any]:
        """That of a domain's one server. In our own format it has `date` and `rows`."""
        return self.setup[self.domain.name]

    def with_setup(self, **changes: Any) -> "TaskSpec":
        return replace(self, setup={self.domain.name: self.domain_setup | changes})

    @property
    def sql_checks(self) -> list[dict[str, Any]]:
        """Each has a `name` and its `sql`, and perhaps `always`."""
        return list(self.domain_setup.get("checks", ()))

    @property
    def cases(self) -> tuple[str, ...]:
        """Empty for a fixed task."""
        return self.template.cases if self.template else ()

    @property
    def samples(self) -> list["TaskSpec"]:
        """One for each case. A fixed task is its own."""
        return [self.sample(case) for case in self.cases] or [self]

    def draw(self, case: str, seed: str, place: int = 0, among: int = 1) -> Variant:
        """For the trial at `place`, from 0, `among` those of the case, which all give one seed.

        Between them they get each end of each range. Raises BrokenDraw, as `drawn` may.
        """
        return self._varied.draw(case, seed, place, among)

    def drawn(self, variant: Variant) -> "TaskSpec":
        """The task to play."""
        return self._varied.drawn(variant)

    def sample(self, case: str) -> "TaskSpec":
        """One draw that is the same everywhere, whatever the task and the case are named."""
        return self._varied.sample(case)

    def require_drawable(self, variant: Variant) -> None:
        """For a variant that came in a file. Raises InputError if no draw could give it."""
        self._varied.require_drawable(variant)

    @property
    def _varied(self) -> VariantMaker:
        if self.template is None:
            raise InputError(f"{self.id} does not vary: it has no `vary` and no `cases`")
        return self.template

    @property
    def scenario_as_message(self) -> str:
        """What the agent reads after its greeting, when no model plays the user."""
        return f"Here is my whole situation. “You” in it means me, the user.\n\n{self.facts}"

    @property
    def system_prompt(self) -> str:
        parts = (self.preamble, self.domain.policy, self.notes)
        return "\n\n".join(part.strip() for part in parts if part.strip())

    @property
    def system_messages(self) -> tuple[str, ...]:
        """The same in two parts, the preamble and the rest, as the suite wrote them."""
        rest = "\n".join(part for part in (self.domain.policy, self.notes) if part.strip())
        return tuple(part for part in (self.preamble, rest) if part.strip())

    def instructions(self, separate_policy: bool) -> str | tuple[str, ...]:
        return self.system_messages if separate_policy else self.system_prompt

    def advised(self, advice: str) -> "TaskSpec":
        """With what its servers tell a model about their use."""
        return replace(self, notes=f"{self.notes}\n\n{advice}".strip()) if advice else self


@dataclass(frozen=True)
class SuiteSpec:
    name: str
    # A key of `sandbox.formats.FORMATS`.
    format: str
    description: str
    folder: Path
    manifest: Manifest
    tasks: dict[str, TaskSpec]
    # The tasks that were left out as unsupported: a line for each, which says why.
    refused: tuple[str, ...] = ()
    # Where the links in an unpacked copy lead, which its sandboxes may read too.
    linked: tuple[str, ...] = ()

    @property
    def domains(self) -> list[Domain]:
        return list({task.domain.name: task.domain for task in self.tasks.values()}.values())
