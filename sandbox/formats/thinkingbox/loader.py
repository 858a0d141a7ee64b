"""Loads a suite in ThinkingBox's format, from a folder that the operator supplies."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from sandbox.errors import InputError
from sandbox.formats.thinkingbox.cases import CaseSource, read_cases
from sandbox.formats.thinkingbox.check import TaskCheck
from sandbox.formats.thinkingbox.schema import (
    AgentFile,
    CaseSettings,
    Expectation,
    ScenarioFile,
    ServersFile,
)
from sandbox.suites.manifest import Manifest, is_content
from sandbox.suites.program import Program, describe
from sandbox.suites.task import (
    Domain,
    ReferenceCall,
    SuiteSpec,
    TaskSpec,
    ToolChoice,
)
from sandbox.suites.yaml_file import SourceLines, read_yaml_1_1, validate
from sandbox.textfile import read_text
from sandbox.trace import Tool

FORMAT = "thinkingbox"
BENCHMARK = "thinkingbox_bench_v1"
# The format has no reference reply, so the baselines say this.
REPLY = "Your request has been handled."
M = TypeVar("M", bound=BaseModel)


class Unsupported(Exception):
    pass


def load(folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
    test_list = test_list or next(folder.glob(f"releases/{BENCHMARK}/testlist*.yaml"), None)
    reader = _Reader(folder, python)
    tasks, refused = {}, []
    for case in reader.cases(test_list):
        try:
            tasks[case.id] = reader.task(case)
        except Unsupported as feature:
            refused.append(f"{case.file}:{case.line}: {case.id} uses {feature}")
    if refused:
        advice = "Twentyfold does not support these; leave the tasks out with --test-list."
        raise InputError("\n".join([*refused, advice]))
    if not tasks:
        raise InputError(f"{test_list or folder / 'dataset/test_case'}: no task here")
    official = test_list is not None and test_list.parent.name == BENCHMARK
    name = "thinkingbox-bench" if official else folder.name
    return SuiteSpec(name, FORMAT, "", folder, Manifest.of(reader.sources), tasks)


def merge(base: Any, addition: Any) -> Any:
    """Dictionaries merge by key, lists are appended, and anything else is replaced."""
    if isinstance(base, dict) and isinstance(addition, dict):
        return base | {key: merge(base.get(key), value) for key, value in addition.items()}
    return base + addition if isinstance(base, list) and isinstance(addition, list) else addition


class _Reader:
    """Reads each file once, and notes it as part of the suite's content."""

    def __init__(self, folder: Path, python: str) -> None:
        self.folder = folder
        self.python = python
        self.sources: dict[str, Path] = {}
        self.agent = self._read("dataset/agent/think.yaml", AgentFile)
        self.servers = self._read("servers/servers.yaml", ServersFile).servers
        self.scenarios: dict[str, tuple[ScenarioFile, Domain]] = {}

    def _note(self, path: Path) -> Path:
        self.sources[path.relative_to(self.folder).as_posix()] = path
        return path

    def _read(self, name: str, model: type[M]) -> M:
        path = self._note(self.folder / name)
        return validate(read_yaml_1_1(read_text(path), path), model, SourceLines(path))

    def cases(self, test_list: Path | None) -> list[CaseSource]:
        root = self.folder / "dataset/test_case"
        files = sorted(filter(is_content, root.rglob("*.py")))
        wanted = None
        if test_list is None:
            for path in root.rglob("*.yaml"):
                if not path.name.endswith((".meta.yaml", "conftest.yaml")):
                    raise InputError(f"{path}: tasks in YAML are not supported; use --test-list")
        else:
            self.sources["test-list"] = test_list
            wanted = read_yaml_1_1(read_text(test_list), test_list)
            if not isinstance(wanted, list) or not all(isinstance(id, str) for id in wanted):
                raise InputError(f"{test_list}:1: expected lines like `- file.py:function`")
            names = {id.partition(":")[0] for id in wanted}
            files = [path for path in files if path.name in names]
        found: dict[str, CaseSource] = {}
        for case in (case for path in files for case in read_cases(self._note(path))):
            if (other := found.setdefault(case.id, case)) is not case:
                raise InputError(
                    f"{case.file}:{case.line}: {case.id} is also at {other.file}:{other.line}"
                )
        if wanted is None or test_list is None:
            return [case for case in found.values() if not _skipped(case.settings.get("tags"))]
        for id in (id for id in wanted if id not in found):
            line = read_text(test_list).partition(id)[0].count("\n") + 1
            raise InputError(f"{test_list}:{line}: there is no task {id} under {root}")
        return [found[id] for id in wanted]

    def task(self, case: CaseSource) -> TaskSpec:
        places = SourceLines(case.file, {(): case.line})
        known = CaseSettings.model_fields
        extra = [f"`{key}`" for key, value in case.settings.items() if value and key not in known]
        if unsupported := [*extra, *dict.fromkeys(case.unsupported)]:
            raise Unsupported(", ".join(unsupported))
        settings = validate(case.settings, CaseSettings, places)
        scenario, domain = self._scenario(settings.scenario)
        if strangers := settings.init.keys() - scenario.world_state.keys():
            raise Unsupported(f"a server that its scenario lacks: {', '.join(strangers)}")
        setup = {
            name: merge(state or {}, settings.init.get(name, {}))
            for name, state in scenario.world_state.items()
        }
        try:
            json.dumps(setup, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise places.error((), f"init is not JSON ({error}); put dates in quotes") from None
        expected = [validate(config, Expectation, places) for config in setup.values()]
        golden = [each.golden_test_case for each in expected if each.golden_test_case]
        calls = [ReferenceCall(i.tool, i.parameters) for g in golden for i in g.tool_interactions]
        checker = Program("the task's check", self.python, module="sandbox.guest.check")
        return TaskSpec(
            id=case.id,
            domain=domain,
            places=places,
            request=settings.query,
            facts=settings.user_context or "",
            preamble=self.agent.system_instructions,
            notes=settings.bot_instructions or "",
            setup=setup,
            reference=tuple(calls) if golden else None,
            reply=REPLY,
            rubrics=tuple(rubric for each in expected for rubric in each.rubrics_yesno or ()),
            check=TaskCheck(checker, case.source, case.function),
            user_turns=settings.max_user_sim_turns if settings.user_context else 0,
            agent_turns=settings.max_agent_sim_turns,
        )

    def _scenario(self, name: str) -> tuple[ScenarioFile, Domain]:
        if name not in self.scenarios:
            file = f"dataset/scenario/{name}.yaml"
            scenario = self._read(file, ScenarioFile)
            if any(entry.direct_response for entry in scenario.tools):
                raise Unsupported("`direct_response` in its scenario")
            offered = tuple(
                ToolChoice(
                    entry.name,
                    entry.is_end_turn,
                    entry.override_description,
                    entry.override_arg_description or {},
                )
                for entry in scenario.tools
            )
            builtin = tuple(
                Tool(
                    name=entry.name,
                    description=entry.description,
                    parameters=entry.input_schema,
                    ends_conversation=entry.is_end_turn,
                    builtin=True,
                )
                for entry in self.agent.builtin_tools
            )
            servers = tuple(self._program(server) for server in scenario.world_state)
            policy, places = scenario.bot_instructions or "", SourceLines(self.folder / file)
            domain = Domain(name, policy, servers, offered, builtin, places=places)
            self.scenarios[name] = scenario, domain
        return self.scenarios[name]

    def _program(self, name: str) -> Program:
        entry = self.servers.get(name)
        if entry is None or entry.type != "mcp-process" or not entry.command:
            raise Unsupported(f"the server {name}, which servers.yaml does not give as a command")
        environment = tuple(entry.env.items())
        words = [self._argument(word) for word in entry.command]
        module = script = ""
        import_from: tuple[str, ...] = ()
        readable: tuple[str, ...] = (str(self.folder),)
        if entry.command[:2] == ["{python}", "-m"] and len(words) > 2:
            module, words = entry.command[2], words[3:]
            import_from, installed = self._locate(module.partition(".")[0])
            readable += installed
        elif entry.command[0] == "{python}" and len(words) > 1 and words[1].endswith(".py"):
            script, words = words[1], words[2:]
            import_from = (str(Path(script).parent),)
            for sibling in Path(script).parent.glob("*.py"):
                self.sources[f"code/{name}/{sibling.name}"] = sibling
        return Program(
            name, self.python, module, script, tuple(words), environment, import_from, readable
        )

    def _argument(self, word: str) -> str:
        """Servers run in a scratch folder, so paths within the suite are made absolute."""
        for base in (self.folder, self.folder / "servers"):
            if not Path(word).is_absolute() and len(word) < 200 and (base / word).is_file():
                return str(self._note(base / word))
        return word.replace("{python}", self.python)

    def _locate(self, package: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Where to import a server from. The suite's own copy wins over an installed one."""
        servers = self.folder / "servers"
        for pattern in (f"*/{package}/__init__.py", f"{package}/__init__.py", f"{package}.py"):
            for found in sorted(servers.glob(pattern)):
                code = found.parent if found.name == "__init__.py" else found
                self.sources[f"code/{package}"] = code
                return (str(code.parent),), ()
        installed = describe(self.python, package).package
        if not installed:
            raise InputError(
                f"the package {package} is neither under {servers} nor installed in {self.python}"
            )
        self.sources[f"code/{package}"] = Path(installed[0])
        return (), installed


def _skipped(tags: Any) -> bool:
    return bool(tags.get("skip")) if isinstance(tags, dict) else "skip" in (tags or ())
