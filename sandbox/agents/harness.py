"""A harness: a small versioned file, or a Python class."""

import dataclasses
import hashlib
import importlib.util
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sandbox.errors import InputError
from sandbox.formats.native.loader import Lines, Section, Text
from sandbox.providers.config import EFFORTS
from sandbox.suites.task import TaskSpec
from sandbox.suites.yaml_file import read_model
from sandbox.text import canonical
from sandbox.trace import DONE, Record

Monitors = Literal["off", "on", "without-tools"]


def _switch(value: Any) -> Any:
    return {"true": "on", "yes": "on", "false": "off", "no": "off"}.get(str(value).lower(), value)


class SettingsSection(Section):
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_effort: Literal[EFFORTS] | None = None  # type: ignore[valid-type]
    max_output_tokens: int | None = Field(default=None, ge=1, le=10**6)


class HarnessFile(Section):
    format: Literal[1] = 1
    name: Text = Field(max_length=40)
    version: Text = Field(default="1", max_length=20)
    system_prompt: str | None = None
    context: str = ""
    tools: Lines = []
    settings: SettingsSection = SettingsSection()
    monitors: Annotated[Monitors, BeforeValidator(_switch)] = "off"


class Harness(Record):
    name: str = ""
    version: str = ""
    # Replaces the suite's preamble. The policy always follows it.
    system_prompt: str | None = None
    context: str = ""
    # Globs; with none, every tool is offered.
    tools: tuple[str, ...] = ()
    settings: dict[str, Any] = {}
    monitors: Monitors = "off"
    # `file.py:Class` or `module:Class`, whose file's digest is then the version.
    agent_class: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            canonical(self.model_dump(exclude_defaults=True)).encode()
        ).hexdigest()

    def brief(self, task: TaskSpec) -> TaskSpec:
        """The task with this harness's prompt."""
        preamble = task.preamble if self.system_prompt is None else self.system_prompt
        if DONE not in preamble and self.system_prompt is not None:
            preamble += f"\n\nEnd your last message with {DONE}."
        return dataclasses.replace(task, preamble=preamble, notes=f"{task.notes}\n\n{self.context}")


def load_harness(source: str) -> Harness:
    if Path(source).suffix.lower() in (".yaml", ".yml"):
        file, _ = read_model(Path(source), HarnessFile)
        settings = file.settings.model_dump(exclude_none=True)
        return Harness(**file.model_dump(exclude={"format", "settings"}), settings=settings)
    if source.endswith(".py"):
        raise InputError(f"name the agent's class too, as in {source}:MyAgent")
    place, _, name = source.rpartition(":")
    if not place or not name.isidentifier():
        raise InputError(
            f"{source!r} is not a harness; give FILE.yaml, FILE.py:Class or module:Class"
        )
    source = f"{Path(place).resolve() if place.endswith('.py') else place}:{name}"
    return Harness(name=name[:40], version=_import(source)[1], agent_class=source)


def agent_class(harness: Harness) -> Any:
    found, version = _import(harness.agent_class)
    if version != harness.version:
        raise InputError(f"{harness.agent_class} has changed since the campaign began; restore it")
    return found


def _import(source: str) -> tuple[Any, str]:
    place, _, name = source.rpartition(":")
    try:
        if place.endswith(".py"):
            # As when it is run as a script, it may import what lies beside it.
            sys.path.append(str(Path(place).parent))
            spec = importlib.util.spec_from_file_location(f"harness_{Path(place).stem}", place)
            assert spec and spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(place)
        version = hashlib.sha256(Path(module.__file__ or "").read_bytes()).hexdigest()[:8]
    except Exception as error:
        raise InputError(f"cannot load {place}: {type(error).__name__}: {error}") from None
    if not callable(getattr(found := getattr(module, name, None), "reply", None)):
        raise InputError(f"{place} has no class {name} with a method reply(message)")
    return found, version
