"""Loads a suite in ThinkingBox's format, from a folder that the operator supplies."""

import json
import re
import string
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from sandbox.errors import InputError
from sandbox.formats.thinkingbox.cases import CaseSource, read_cases
from sandbox.formats.thinkingbox.check import TaskCheck
from sandbox.formats.thinkingbox.history import MetaFile, read_history
from sandbox.formats.thinkingbox.schema import (
    AgentFile,
    CaseSettings,
    Expectation,
    ScenarioFile,
    ServerEntry,
    ServersFile,
    Unsupported,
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
from sandbox.trace import Step, Tool

FORMAT = "thinkingbox"
BENCHMARK = "thinkingbox_bench_v1"
# The format has no reference reply, so the baselines say this.
REPLY = "Your request has been handled."
# Servers find the suite's folder in this variable.
DATA = "THINKINGBOX_DATA"
_DATA_PATH = re.compile(rf'"\$\{{?{DATA}\}}?/([^"]+)"')
_SERVERS = "servers/servers.yaml"
M = TypeVar("M", bound=BaseModel)


def load(folder: Path, python: str, test_list: Path | None) -> SuiteSpec:
    test_list = test_list or next(folder.glob(f"releases/{BENCHMARK}/testlist*.yaml"), None)
    reader = _Reader(folder, python)
    tasks, refused = {}, reader.refused
    for case in reader.cases(test_list):
        try:
            tasks[case.id] = reader.task(case)
        except Unsupported as feature:
            refused.append(f"{case.file}:{case.line}: {case.id} uses {feature}")
    if refused and not tasks:
        raise InputError("\n".join([*refused, "Twentyfold supports none of these tasks."]))
    if not tasks:
        raise InputError(f"{test_list or folder / 'dataset/test_case'}: no task here")
    official = test_list is not None and test_list.parent.name == BENCHMARK
    name = "thinkingbox-bench" if official else folder.name
    return SuiteSpec(name, FORMAT, "", folder, Manifest.of(reader.sources), tasks, tuple(refused))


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
        listed = (folder / _SERVERS).exists()
        self.servers = self._read(_SERVERS, ServersFile) if listed else ServersFile()
        self.refused: list[str] = []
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
            for path in sorted(root.rglob("*.yaml")):
                if not path.name.endswith((".meta.yaml", "conftest.yaml")):
                    self.refused.append(f"{path}:1: {path.name} uses YAML for its tasks")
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
            text = json.dumps(setup, allow_nan=False, ensure_ascii=False)
        except (TypeError, ValueError) as error:
            raise places.error((), f"init is not JSON ({error}); put dates in quotes") from None
        for name in _DATA_PATH.findall(text) if DATA in text else ():
            if ".." not in Path(name).parts:
                self._note(self.folder / name.lstrip("/"))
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
            history=self._history(case, settings.history, places) if settings.history else (),
        )

    def _history(self, case: CaseSource, reference: str, places: SourceLines) -> tuple[Step, ...]:
        file = case.file.with_suffix(".meta.yaml").relative_to(self.folder)
        try:
            return read_history(self._read(str(file), MetaFile), reference)
        except ValueError as error:
            raise places.error((), f"history {reference!r} in {file.name}: {error}") from None

    def _scenario(self, name: str) -> tuple[ScenarioFile, Domain]:
        if name not in self.scenarios:
            file = f"dataset/scenario/{name}.yaml"
            scenario = self._read(file, ScenarioFile)
            if not all(_names_only_keys(entry.direct_response or "") for entry in scenario.tools):
                raise Unsupported("a `direct_response` with more than plain {keys} in its scenario")
            offered = tuple(
                ToolChoice(
                    entry.name,
                    entry.is_end_turn,
                    entry.override_description,
                    entry.override_arg_description or {},
                    entry.direct_response,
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
        entry = self.servers.servers.get(name) or self._internal(name)
        if entry is None or entry.type != "mcp-process" or not entry.command:
            raise Unsupported(f"the server {name}, which servers.yaml does not give as a command")
        environment = tuple(({DATA: str(self.folder)} | entry.env).items())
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

    def _internal(self, name: str) -> ServerEntry | None:
        """A server of the harness's own package, in this folder or else in the interpreter."""
        if not self.servers.use_internal_servers or not name.isidentifier():
            return None
        own = self.folder / "thinkingbox"
        packages = [str(own)] if own.is_dir() else describe(self.python, own.name).package
        if not any(Path(each, f"tools/mcp_{name}.py").is_file() for each in packages):
            return None
        return ServerEntry(command=["{python}", "-m", f"thinkingbox.tools.mcp_{name}"])

    def _argument(self, word: str) -> str:
        """Servers run in a scratch folder, so paths within the suite are made absolute."""
        word = word.replace(f"{{env[{DATA}]}}", str(self.folder))
        for base in (self.folder, self.folder / "servers"):
            if not Path(word).is_absolute() and len(word) < 200 and (base / word).is_file():
                return str(self._note(base / word))
        return word.replace("{python}", self.python)

    def _locate(self, package: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Where to import a server from. The suite's own copy wins over an installed one."""
        servers = self.folder / "servers"
        start = f"{package}/__init__.py"
        for pattern in (f"servers/*/{start}", f"servers/{start}", f"servers/{package}.py", start):
            for found in sorted(self.folder.glob(pattern)):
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


def _names_only_keys(template: str) -> bool:
    """The worker fills it in, so it may not reach attributes or ask for a width."""
    try:
        fields = [each[1:3] for each in string.Formatter().parse(template) if each[1] is not None]
    except ValueError:
        return False
    return all(re.fullmatch(r"\w+(\[\w+\])*", key or "") and not form for key, form in fields)


def _skipped(tags: Any) -> bool:
    return bool(tags.get("skip")) if isinstance(tags, dict) else "skip" in (tags or ())
