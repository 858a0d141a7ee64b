"""`twentyfold.run`, `report`, `ci` and `gate`, for scripts, notebooks and tests.

They call the command in a child process, so the caller needs no Django and shares nothing with it.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

_BAD_INPUT = 2
_NO_SINGLE_REPORT = ("estimate", "help", "json")
# twentyfold.toml may turn these on, so False has to be said.
_SWITCHES = ("stop_early", "every_domain")
# Runs this copy of the package. Its input closes when the caller dies, and then it pauses, so that
# a notebook's restart leaves nothing spending.
_CHILD = """
import os, signal, sys, threading
sys.path.insert(0, sys.argv.pop(1))
from twentyfold.cli import main
del sys.path[0]
def follow_caller():
    os.read(0, 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.kill(os.getpid(), signal.SIGTERM)
threading.Thread(target=follow_caller, daemon=True).start()
main()
"""


@dataclass(frozen=True)
class FailingTask:
    task: str
    trials: int
    passed: int
    failed: int
    errors: int


@dataclass(frozen=True)
class CampaignSummary:
    """Rates are from 0 to 1, and costs are the agent's, in dollars. None is unknown."""

    campaign: str
    complete: bool
    # Then pass@1, the error and harm rates, and the costs per success and per task are estimates.
    stopped_early: bool
    tasks: int
    trials_per_task: int
    pass_at_1: float | None
    pass_hat_n: float | None
    dependable_tasks: int | None
    error_rate: float | None
    harm_rate: float | None
    cost_usd: float | None
    cost_per_success: float | None
    cost_per_dependable_task: float | None
    # The worst first.
    failing_tasks: tuple[FailingTask, ...] = field(repr=False)
    # All that `twentyfold report --json` prints.
    document: dict[str, Any] = field(repr=False)


@dataclass(frozen=True, repr=False)
class GateResult:
    """It is true only if the gate is met, and prints as the reasons and the tasks."""

    campaign: str
    # "met", "not met" or "not enough evidence". None if a baseline was saved, and nothing gated.
    answer: str | None
    # False if it was cut short, as by a budget.
    complete: bool
    reasons: list[str]
    # Names, under "broken", "mended", "missing", "edited", "added" and more.
    tasks: dict[str, list[str]]
    # All that the command prints with --json.
    document: dict[str, Any]

    @property
    def met(self) -> bool:
        return self.answer == "met"

    def __bool__(self) -> bool:
        return self.met

    def __repr__(self) -> str:
        return f"<GateResult {self.campaign}: {self.answer}>"

    def __str__(self) -> str:
        lines = [" ".join([f"{self.campaign}: {self.answer or 'no answer'}.", *self.reasons])]
        lines += (f"{name}: {', '.join(tasks)}" for name, tasks in self.tasks.items() if tasks)
        for each in self.document.get("details", [])[:20]:
            if told := [*each["diff"], *filter(None, [each.get("command")])]:
                lines += [each["task"], *(f"  {line}" for line in told)]
        lines += self.document.get("advice", []) + self.document.get("warnings", [])
        return "\n".join(lines)


def run(suite: str | None = None, **options: object) -> CampaignSummary:
    """Run a campaign, with the options of `twentyfold run`: `base_url=URL` for `--base-url URL`.

    Raises ValueError on bad input. Ctrl-C pauses the campaign, and then raises KeyboardInterrupt.
    """
    return _typed(_call("run", suite, options))


def report(campaign: str | CampaignSummary, **options: object) -> CampaignSummary:
    """Read a campaign, with the options of `twentyfold report`, such as `html=FILE`."""
    name = campaign.campaign if isinstance(campaign, CampaignSummary) else campaign
    return _typed(_call("report", name, options))


def ci(suite: str | os.PathLike[str] | None = None, **options: object) -> GateResult:
    """Gate an agent on as few trials as settle it, with the options of `twentyfold ci`.

    A gate that is not met raises nothing. Bad input, such as no baseline, raises ValueError.
    """
    result: GateResult = _pick(GateResult, _call("ci", suite, options))
    return result


def gate(campaign: str | CampaignSummary, **options: object) -> GateResult:
    """Gate a campaign that has run, with the options of `twentyfold gate`."""
    named = {"campaign": campaign, **options}
    named = {n: v.campaign if isinstance(v, CampaignSummary) else v for n, v in named.items()}
    result: GateResult = _pick(GateResult, _call("gate", named.pop("campaign"), named))
    return result


def _flag(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    if name in _NO_SINGLE_REPORT:
        raise ValueError(f"{flag} is for the command line only")
    if isinstance(value, list | tuple):
        if name == "harness" or not value:
            raise ValueError(f"{name} takes {'one value' if value else 'at least one value'}")
        value = ",".join(map(str, value))
    return flag if value is True else f"{flag}={value}"


def _call(command: str, subject: object, options: dict[str, object]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    variables: Any = given.pop("agent_env", ())
    if isinstance(variables, dict):
        variables = [f"{name}={value}" for name, value in variables.items()]
    arguments = [_flag(name, value) for name, value in given.items() if value is not False]
    if command != "report":
        arguments += [_flag(f"no_{name}", True) for name in _SWITCHES if given.get(name) is False]
    listed = [variables] if isinstance(variables, str) else variables
    arguments += [_flag("agent_env", each) for each in listed]
    arguments += [] if subject is None else ["--", str(subject)]
    root = Path(__file__).parent.parent
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, root, command, "--json", *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
            # Or Ctrl-C would reach it twice, which means "quit now".
            start_new_session=True,
        )
        with child:
            complaint = _follow(child)
        output.seek(0)
        printed = output.read()
    if child.returncode == _BAD_INPUT:
        raise ValueError(complaint)
    if not printed:
        raise RuntimeError(
            f"twentyfold {command} ended with status {child.returncode}. {complaint}"
        )
    document = json.loads(printed)
    return {**document, "document": document}


def _follow(child: "subprocess.Popen[str]") -> str:
    """Passes on its progress and any Ctrl-C until it ends, and returns its complaint, if any."""
    assert child.stderr is not None
    held: list[str] = []
    interrupted = False
    while child.returncode is None:
        try:
            _relay(child.stderr, held)
            child.wait()
        except KeyboardInterrupt:
            interrupted = True
            child.send_signal(signal.SIGINT)
    if interrupted:
        raise KeyboardInterrupt
    return "".join(held).removeprefix("twentyfold: ").split(": error: ", 1)[-1].strip()


def _relay(lines: IO[str], held: list[str]) -> None:
    for line in lines:
        if held or re.match(r"twentyfold( [\w -]+: error)?: ", line):
            held.append(line)
        else:
            print(line, end="", file=sys.stderr, flush=True)


def _typed(document: dict[str, Any]) -> CampaignSummary:
    derived = {
        "pass_hat_n": document["pass_hat_k"].get(str(document["trials_per_task"])),
        "harm_rate": document["harm"]["rate"],
        "cost_usd": document["cost_usd"]["agent"],
        "failing_tasks": tuple(_pick(FailingTask, each) for each in document["failing_tasks"]),
    }
    typed: CampaignSummary = _pick(CampaignSummary, document | derived)
    return typed


def _pick(kind: Any, values: dict[str, Any]) -> Any:
    return kind(**{name: values[name] for name in kind.__dataclass_fields__})
