"""A harness: a small versioned file, or a Python class."""

import dataclasses
import hashlib
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sandbox.agents.agent_process import AgentProcess, AgentProgram, process_for
from sandbox.episode.monitors import Monitors
from sandbox.episode.retrieval import Retrieval
from sandbox.episode.rules import EpisodeRules
from sandbox.episode.write_guard import CheckWrites
from sandbox.errors import InputError
from sandbox.formats import find_interpreter
from sandbox.providers.config import EFFORTS, ModelConfig
from sandbox.suites.fields import Lines, Section, Text
from sandbox.suites.task import TaskSpec
from sandbox.suites.yaml_file import read_model
from sandbox.text import canonical
from sandbox.trace import DONE, Record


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
    check_writes: Annotated[CheckWrites, BeforeValidator(_switch)] = "off"
    refuse_stale_writes: bool = False
    retrieval: Retrieval | None = None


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
    check_writes: CheckWrites = "off"
    refuse_stale_writes: bool = False
    retrieval: Retrieval | None = None
    # `file.py:Class` or `module:Class`, whose code's digest is then the version.
    agent_class: str = ""
    # Where the class runs: its interpreter, if not ours, and its working folder.
    agent_python: str = ""
    agent_folder: str = ""
    # The hosts that it may reach beside its back end and its model.
    agent_allow: tuple[str, ...] = ()
    # Its own variables, which a run stores sealed, and a keyed digest of those that are part of it.
    agent_env: dict[str, str] = Field(default={}, exclude=True, repr=False)
    agent_env_digest: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def digest(self) -> str:
        aside = {"agent_python", "agent_folder", "agent_allow"}
        content = self.model_dump(exclude_defaults=True, exclude=aside)
        return hashlib.sha256(canonical(content).encode()).hexdigest()

    def applied_to(self, rules: EpisodeRules) -> EpisodeRules:
        return dataclasses.replace(
            rules,
            tools=self.tools,
            monitors=self.monitors,
            check_writes=self.check_writes,
            refuse_stale_writes=self.refuse_stale_writes,
            retrieval=self.retrieval,
        )

    def brief(self, task: TaskSpec) -> TaskSpec:
        """The task with this harness's prompt."""
        preamble = task.preamble if self.system_prompt is None else self.system_prompt
        if DONE not in preamble and self.system_prompt is not None:
            preamble += f"\n\nEnd your last message with {DONE}."
        notes = f"{task.notes}\n\n{self.context}" if self.context else task.notes
        return dataclasses.replace(task, preamble=preamble, notes=notes)


def load_harness(
    source: str, python: str | None = None, model: ModelConfig | None = None, **of_class: Any
) -> Harness:
    """Only a class takes an interpreter, a model to reach and more fields of `Harness`."""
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
    harness = Harness(
        name=name[:40],
        agent_class=f"{Path(place).resolve() if place.endswith('.py') else place}:{name}",
        agent_python=find_interpreter(python) if python else "",
        agent_folder=of_class.pop("agent_folder", None) or os.getcwd(),
        **of_class,
    )
    return harness.model_copy(update={"version": process_of(harness, model).version})


def process_of(harness: Harness, model: ModelConfig | None) -> AgentProcess:
    """The process that holds a harness's class."""
    place, _, name = harness.agent_class.rpartition(":")
    program = AgentProgram(
        place,
        harness.agent_python,
        harness.agent_folder,
        tuple(sorted(harness.agent_env.items())),
        harness.agent_allow,
    )
    process = process_for(program, model if model and not model.scripted else None)
    if process.classes is not None and name not in process.classes:
        raise InputError(f"{place} has no class {name} with a method reply(message)")
    return process
