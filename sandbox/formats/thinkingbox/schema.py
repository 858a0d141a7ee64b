"""The parts of ThinkingBox's files that Twentyfold reads."""

from typing import Any

from pydantic import BaseModel, Field

from sandbox.suites.task import DEFAULT_USER_TURNS


class Unsupported(Exception):
    """A task uses this, and is left out."""


class BuiltinTool(BaseModel):
    name: str
    description: str = ""
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}
    is_end_turn: bool = False


class AgentFile(BaseModel):
    system_instructions: str
    builtin_tools: list[BuiltinTool] = []


class ServerEntry(BaseModel):
    type: str = "mcp-process"
    command: list[str] = []
    env: dict[str, str] = {}


class ServersFile(BaseModel):
    servers: dict[str, ServerEntry] = {}
    # Whether a server that is not listed may be one of those that come with the harness.
    use_internal_servers: bool = True


class ToolEntry(BaseModel):
    name: str
    override_description: str | None = None
    override_arg_description: dict[str, str] | None = None
    direct_response: str | None = None
    is_end_turn: bool = False


class ScenarioFile(BaseModel):
    world_state: dict[str, dict[str, Any] | None]
    tools: list[ToolEntry]
    bot_instructions: str | None = None


class CaseSettings(BaseModel):
    scenario: str
    query: str
    history: str | None = None
    user_context: str | None = None
    bot_instructions: str | None = None
    init: dict[str, dict[str, Any]] = {}
    max_user_sim_turns: int = Field(default=DEFAULT_USER_TURNS, ge=0)
    max_agent_sim_turns: int | None = Field(default=None, ge=0)
    tags: Any = None


class Interaction(BaseModel):
    tool: str
    parameters: dict[str, Any] = {}


class GoldenCase(BaseModel):
    tool_interactions: list[Interaction] = []


class Expectation(BaseModel):
    golden_test_case: GoldenCase | None = None
    rubrics_yesno: list[str] | None = None
