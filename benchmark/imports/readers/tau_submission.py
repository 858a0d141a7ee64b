"""Reads the submission.json of tau2-bench's leaderboard: one model's totals in each domain."""

from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, Field

from benchmark.imports.records import Dollars, checked
from benchmark.imports.reported import Entry, Publication, PublishedTotals
from benchmark.imports.upload import FileError
from benchmark.models.totals import Filing, Setup, Totals
from benchmark.runs.naming import MAX_NAME
from sandbox.text import printable, shorten

FORMAT_NAME = "tau2-bench submission"
TRIALS = 4
# The base tasks of each domain, which the file does not count.
TASKS = {"airline": 50, "retail": 114, "telecom": 114, "banking_knowledge": 97}
# How far a percentage with one decimal can move a count of tasks.
_ROUNDING = 0.06
_SUITE = "tau2-bench-"
_RETRIEVES = "banking_knowledge"
_APART = "Each row has a set-up of its own, or does not state all of it. So none has a rank."
Percent = Annotated[float, Field(ge=0, le=100)]


class _Domain(BaseModel):
    pass_1: Percent | None = None
    pass_2: Percent | None = None
    pass_3: Percent | None = None
    pass_4: Percent | None = None
    cost: Dollars | None = None
    retrieval_config: str | None = None

    @property
    def shares(self) -> dict[int, float]:
        """pass^k by k, where it is given."""
        percents = enumerate((self.pass_1, self.pass_2, self.pass_3, self.pass_4), 1)
        return {k: round(each / 100, 12) for k, each in percents if each is not None}


class _Caveats(BaseModel):
    modified_prompts: bool | None = None
    omitted_questions: bool | None = None


class _Method(BaseModel):
    tau2_bench_version: str | None = None
    user_simulator: str | None = None
    verification: _Caveats | None = None


class _Submission(BaseModel):
    model_name: str = Field(min_length=1)
    submitting_organization: str | None = None
    submission_date: date
    submission_type: str | None = None
    modality: str | None = None
    reasoning_effort: str | None = None
    results: dict[str, _Domain | None]
    methodology: _Method | None = None


def read(line: int, record: Any, url: str = "") -> PublishedTotals:
    """`url` is where this very file is published, if that is known."""
    if unknown := left_out(record):
        record = record | {"results": {d: r for d, r in record["results"].items() if d in TASKS}}
    submission = checked(_Submission, line, record)
    model, effort = _tidy(submission.model_name), _tidy(submission.reasoning_effort)
    name = shorten(f"{model} ({effort})" if effort else model, MAX_NAME)
    entries = []
    for domain, figures in sorted(submission.results.items()):
        if figures is None or not figures.shares:
            continue
        filing = Filing(
            model=model,
            effort=effort,
            submitter=_tidy(submission.submitting_organization),
            submitted=submission.submission_date,
            url=url,
            setup=_setup(submission, domain),
        )
        publication = Publication(
            suite=_SUITE + domain,
            tasks=TASKS[domain],
            trials=TRIALS,
            publisher="the tau2-bench leaderboard",
            url="https://taubench.com",
            published=submission.submission_date,
            note=_conditions(filing.setup),
            ongoing=True,
            title=_title(domain, filing.setup),
        )
        entries.append((publication, [_entry(name, filing, figures, TASKS[domain])]))
    if not entries:
        raise FileError(line, unknown[0] if unknown else "no domain in results has a score")
    return entries


def left_out(record: Any) -> list[str]:
    """A line on the domains whose number of tasks is unknown, if it gives figures for any."""
    results = record.get("results") if isinstance(record, dict) else None
    given = results.items() if isinstance(results, dict) else ()
    if not (unknown := [repr(name) for name, figures in given if figures and name not in TASKS]):
        return []
    names, known = shorten(", ".join(unknown), 200), ", ".join(TASKS)
    return [f"The totals of {names} are left out: the known domains are {known}"]


def domain_of(publication: Publication) -> str:
    return publication.suite.removeprefix(_SUITE)


def _entry(name: str, filing: Filing, figures: _Domain, tasks: int) -> Entry:
    shares, whole = figures.shares, None
    # With more than four trials a task, pass^4 is no count of tasks.
    if TRIALS in shares and abs((always := shares[TRIALS] * tasks) - round(always)) < _ROUNDING:
        whole = round(always)
    totals = Totals(
        pass_at_1=shares.pop(1, None), tasks_passed_always=whole, pass_hat_k=shares, filing=filing
    )
    # It gives the mean cost of a trial, and 0 where that is unknown.
    return Entry(name, "", totals, figures.cost * tasks * TRIALS if figures.cost else None)


def _tidy(text: str | None) -> str:
    return printable(shorten(" ".join((text or "").split()), MAX_NAME))


def _setup(submission: _Submission, domain: str) -> Setup:
    method = submission.methodology or _Method()
    retrieval = _tidy((submission.results[domain] or _Domain()).retrieval_config)
    return Setup(
        version=_tidy(method.tau2_bench_version).removeprefix("v") or None,
        user=_tidy(method.user_simulator) or None,
        modality=_tidy(submission.modality) or "text",
        scaffold=_tidy(submission.submission_type) or None,
        retrieval=retrieval or (None if domain == _RETRIEVES else ""),
        **(method.verification or _Caveats()).model_dump(),
    )


def _conditions(setup: Setup) -> str:
    """A board is known by these words, so they must stay as they are."""
    if not setup.comparable:
        return _APART
    stated = {
        "version": setup.version,
        "simulated user": setup.user,
        "modality": setup.modality,
        "scaffold": setup.scaffold,
        "retrieval": setup.retrieval,
    }
    parts = (f"{label}: {value}" for label, value in stated.items() if value)
    return f"As submitted, {'; '.join(parts)}."


def _title(domain: str, setup: Setup) -> str:
    benchmark = f"tau2-bench {domain.removesuffix('_knowledge')}"
    if not setup.comparable:
        return f"{benchmark} (other set-ups)"
    parts = [f"v{setup.version}", f"user {setup.user}", setup.retrieval]
    parts += [setup.modality] * (setup.modality != "text")
    return shorten(f"{benchmark} ({', '.join(filter(None, parts))})", MAX_NAME)
