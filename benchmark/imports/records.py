"""What every reader makes of its format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from benchmark.imports.upload import FileError
from benchmark.models.checkout import Checkout
from benchmark.models.conditions import MAX_TRIALS, Conditions
from sandbox.episode.faults import Faults
from sandbox.grading.evidence import Evidence
from sandbox.grading.harm import Harm
from sandbox.suites.content import Content, TaskPart
from sandbox.suites.variant import Variant
from sandbox.text import shorten
from sandbox.trace import Usage

ROLES = ("agent", "user", "judge")
MAX_COST = 10**9
MAX_TASKS = 20_000
MAX_TOKENS = 10**10
# Of one trial.
MAX_STEPS = 100_000

Dollars = Annotated[float, Field(ge=0, le=MAX_COST)]
Tokens = Annotated[int, Field(ge=0, le=MAX_TOKENS)]
TrialCount = Annotated[int, Field(ge=1, le=MAX_TRIALS)]
Shape = TypeVar("Shape", bound=BaseModel)


def _as_name(name: Any) -> Any:
    """Tasks are often numbered, and a data frame turns 7 into 7.0."""
    whole = type(name) is int or (type(name) is float and name.is_integer())
    return str(int(name)) if whole else name


TaskName = Annotated[str, BeforeValidator(_as_name)]


@dataclass(frozen=True)
class TaskNote:
    name: str
    domain: str = ""
    request: str = ""
    # Its trials are kept, and count in no score.
    retired: bool = False
    # What the file says of it beyond its request.
    content: Content = field(default_factory=dict)
    cases: Sequence[str] = ()

    @property
    def rubrics(self) -> list[str]:
        """They are still to be answered when reviewers accept a state that failed."""
        return self.content.get(TaskPart.RUBRICS, "").splitlines()


@dataclass(frozen=True)
class ImportedTrial:
    line: int
    task: TaskNote
    number: int
    # None where the file lists a trial that was not run.
    outcome: str | None
    reason: str = ""
    # By role. An absent role's cost is unknown.
    costs: dict[str, float | None] = field(default_factory=dict)
    # The agent's, one for each reply. None is unknown.
    usage: tuple[Usage, ...] | None = None
    evidence: Evidence | None = None
    # The file says that its error was not the agent's.
    our_error: bool = False
    # As in `Trial`, if its task varies.
    variant: Variant | None = None
    place: int | None = None
    # As the file states it.
    harm: Harm | None = None


@dataclass
class RunDescription:
    """What a file says of its whole run, which shows what is missing from it."""

    name: str = ""
    suite: str = ""
    model: str = ""
    # As `Origin.agent_label`.
    agent: str = ""
    checkout: Checkout | None = None
    weights: str = ""
    baseline: bool = False
    faults: Faults | None = None
    # None where the file does not state them all.
    conditions: Conditions | None = None
    # The fields of `Conditions` that it does state then.
    some_conditions: dict[str, Any] = field(default_factory=dict)
    first_trial: int | None = None
    # As in `Import`.
    earlier_trials: int = 0
    trials: int | None = None
    # Whether `trial` may be a mere row number, where every task has one row.
    may_number_rows: bool = False
    # Of those that are not retired.
    task_count: int = 0
    restarts: int = 0
    # Which trials ran depended on their results, so only some are a fair sample.
    stopped_early: bool = False
    cost_declared: bool = False
    tasks: list[TaskNote] = field(default_factory=list)
    # By task, where it has any.
    gate_terms: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Spent on trials that have no result, by role.
    other_costs: dict[str, float | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """`declared` is whole only once `results` has been read to its end."""

    format: str
    declared: RunDescription
    results: Iterable[ImportedTrial]


def checked(shape: type[Shape], line: int, record: Any) -> Shape:
    if not isinstance(record, dict):
        raise FileError(line, "a record should be a JSON object")
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        place = shorten(".".join(map(str, first["loc"])), 100)
        cause = first["msg"].removeprefix("Value error, ").partition(" or instance of")[0]
        cause = " is missing" if first["type"] == "missing" else f": {cause[0].lower()}{cause[1:]}"
        raise FileError(line, place + cause) from None
