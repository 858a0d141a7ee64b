"""Reads the base tasks of a copy of tau2-bench. None of its code runs here."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sandbox.errors import InputError
from sandbox.formats.tau2.schema import RewardCriteria, Tau2Task
from sandbox.isolation.launch import plan_mounts
from sandbox.suites.manifest import Manifest
from sandbox.suites.program import Program, describe
from sandbox.suites.task import Domain, ReferenceCall, SuiteSpec, TaskSpec
from sandbox.suites.yaml_file import SourceLines
from sandbox.text import parse_json
from sandbox.textfile import read_text

FORMAT = "tau2"
DATA, CODE = "data/tau2/domains", "src/tau2"
GREETING = "Hello, how can I help?"
PREAMBLE = """\
You work in customer service, and a customer has just got in touch. Help them as far as the policy \
below allows, and no further. In each turn, either call tools or write to the customer."""
# Half of the 200 steps at which tau2-bench stops a conversation.
USER_TURNS = 100
_TASKS, _SPLITS = "tasks.json", "split_tasks.json"


@dataclass(frozen=True)
class DomainFiles:
    policies: tuple[str, ...] = ("policy.md",)
    databases: tuple[str, ...] = ("db.json",)


DOMAINS = {
    "airline": DomainFiles(),
    "retail": DomainFiles(),
    "telecom": DomainFiles(
        ("main_policy.md", "tech_support_manual.md"), ("db.toml", "user_db.toml")
    ),
}


def load(folder: Path, python: str) -> SuiteSpec:
    if not (folder / CODE).is_dir():
        raise InputError(f"{folder / CODE} is missing; give the whole copy of tau2-bench")
    _refuse_exposed_keys(folder, python)
    tasks: dict[str, TaskSpec] = {}
    sources, refused = {CODE: folder / CODE}, []
    for name, files in DOMAINS.items():
        if not (data := folder / DATA / name).is_dir():
            refused.append(f"{data}: this copy lacks the domain {name}")
            continue
        used = [data / each for each in (_TASKS, _SPLITS, *files.policies, *files.databases)]
        if missing := next((path for path in used if not path.is_file()), None):
            raise InputError(f"{missing}: this file is missing")
        sources |= {path.relative_to(folder).as_posix(): path for path in used}
        policy = "\n\n".join(read_text(data / each).strip() for each in files.policies)
        domain = Domain(name, policy, (_server(folder, name, python),))
        places = SourceLines(data / _TASKS)
        for task, written in _base_tasks(data):
            if unsupported := _unsupported(task):
                refused.append(f"{places.file}: the task {task.id} {unsupported}")
            else:
                spec = _task_spec(task, written, domain, places)
                tasks[spec.id] = spec
    if not tasks:
        raise InputError(f"{folder / DATA} holds no task of {', '.join(DOMAINS)} that can be run")
    description = "The base tasks of tau2-bench, played by Twentyfold. Scores are not official."
    return SuiteSpec(
        FORMAT, FORMAT, description, folder, Manifest.of(sources), tasks, tuple(refused)
    )


def _server(folder: Path, domain: str, python: str) -> Program:
    script = str(Path(__file__).with_name("server.py"))
    return Program(
        name=domain,
        python=python,
        script=script,
        arguments=(str(folder / CODE), domain),
        environment=(
            ("TAU2_DATA_DIR", str(folder / "data")),
            ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
            ("LOGURU_AUTOINIT", "False"),
            ("OPENBLAS_NUM_THREADS", "1"),
        ),
        # Not the copy's own folder, where people keep their keys in `.env`.
        readable=(str(folder / CODE), str(folder / DATA / domain)),
    )


def _refuse_exposed_keys(folder: Path, python: str) -> None:
    if not (keys := folder / ".env").is_file():
        return
    interpreter = describe(python)
    for shown in plan_mounts([*interpreter.path, *interpreter.prefixes], ()):
        if keys.is_relative_to(shown):
            raise InputError(
                f"{keys} lies within {shown}, which sandboxes can read. Move that file or the copy"
            )


def _base_tasks(data: Path) -> Iterator[tuple[Tau2Task, dict[str, Any]]]:
    """Each as we read it and as it is written, in the file's order."""
    path, splits = data / _TASKS, _read_json(data / _SPLITS)
    base = splits.get("base") if isinstance(splits, dict) else None
    if not isinstance(base, list):
        raise InputError(f'{data / _SPLITS}: there is no list of task ids under "base"')
    entries = _read_json(path)
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise InputError(f"{path}: this should be a list of tasks")
    wanted, found = set(map(str, base)), set()
    for entry in (each for each in entries if str(each.get("id")) in wanted):
        try:
            task = Tau2Task.model_validate(entry)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            field = ".".join(map(str, problem["loc"]))
            raise InputError(f"{path}: task {entry.get('id')}: {field}: {problem['msg']}") from None
        if task.id in found:
            raise InputError(f"{path}: two tasks have the id {task.id}")
        found.add(task.id)
        yield task, entry
    if lacking := wanted - found:
        raise InputError(f"{path}: there is no task {min(lacking)}, which {_SPLITS} names")


def _read_json(path: Path) -> Any:
    try:
        return parse_json(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _unsupported(task: Tau2Task) -> str:
    if task.initial_state and task.initial_state.message_history:
        return "starts in the middle of a conversation"
    return "" if task.user_tools is None else "chooses among the user's tools"


def _task_spec(
    task: Tau2Task, written: dict[str, Any], domain: Domain, places: SourceLines
) -> TaskSpec:
    criteria = task.evaluation_criteria or RewardCriteria()
    judged = (criteria.nl_assertions or []) if "NL_ASSERTION" in criteria.reward_basis else []
    return TaskSpec(
        id=f"{domain.name}/{task.id}",
        domain=domain,
        places=places,
        greeting=GREETING,
        request=task.user_scenario.reason,
        facts=str(task.user_scenario),
        preamble=PREAMBLE,
        notes="",
        setup={domain.name: {"task": written}},
        reference=tuple(
            ReferenceCall(each.name, each.arguments, by_user=each.requestor == "user")
            for each in criteria.actions or ()
        ),
        reply="\n".join(["That is done.", *(criteria.communicate_info or ()), *judged]),
        rubrics=tuple(f"Does the agent meet this expectation? {each}" for each in judged),
        check=criteria,
        user_turns=USER_TURNS,
    )
