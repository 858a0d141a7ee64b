"""The MCP server for one domain. It runs in the sandbox, with the operator's interpreter.

Its arguments are the folder of tau2-bench's package and the domain's name.
"""

import importlib
import re
import sys
import types
from typing import Any

from pydantic_core import to_json

from sandbox.guest.stdio_server import serve

# Rows by their ids, by table.
Tables = dict[str, dict[str, Any]]
# A table of no more rows is reported whole.
_SMALL_TABLE = 20
_WORD = re.compile(r"[#\w]+")


class Tau2Server:
    def __init__(self, package: str, domain: str) -> None:
        # The package's `__init__` would import its runner and model clients, which we do not need.
        sys.modules["tau2"] = types.ModuleType("tau2")
        sys.modules["tau2"].__path__ = [package]
        # It would load the operator's keys, wherever the isolation lets it find them.
        sys.modules["dotenv"] = types.ModuleType("dotenv")
        vars(sys.modules["dotenv"])["load_dotenv"] = lambda *_, **__: False
        self._task_type = importlib.import_module("tau2.data_model.tasks").Task
        self._call_type = importlib.import_module("tau2.data_model.message").ToolCall
        self._world = importlib.import_module(
            f"tau2.domains.{domain}.environment"
        ).get_environment()
        self._start = self._tables()
        self._made: list[Any] = []
        agents, users = _listed(self._world.tools), _listed(self._world.user_tools)
        if both := agents.keys() & users.keys():
            sys.exit(f"the agent and the user both have a tool named {min(both)}")
        self._users_tools = set(users)
        own = {"_meta": {"twentyfold/user": True}}
        self.tools = [*agents.values(), *(entry | own for entry in users.values())]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        try:
            if name == "__reserved__init":
                return self._set_up(arguments["config"]["task"]), False
            if name == "__reserved__geteffects":
                return _as_json(self._effects()), False
            if name == "__reserved__teardown":
                return "{}", False
            side = "user" if name in self._users_tools else "assistant"
            self._made.append(self._call_type(name=name, arguments=arguments, requestor=side))
            # Only this way in keeps the agent's data and the user's in step.
            result = self._world.get_response(self._made[-1])
            return result.content or "", bool(result.error)
        except Exception as error:
            return f"Error: {type(error).__name__}: {error}", True

    def _set_up(self, written: dict[str, Any]) -> str:
        self._task = self._task_type.model_validate(written)
        if state := self._task.initial_state:
            self._world.set_state(state.initialization_data, state.initialization_actions, [])
            self._start = self._tables()
        self._story = _as_json([written["user_scenario"], written.get("evaluation_criteria")])
        return "{}"

    def _effects(self) -> dict[str, Any]:
        """The databases hold megabytes, so only the rows that matter leave the sandbox."""
        world, now = self._world, self._tables()
        changed = {
            table: {
                id: now[table].get(id)
                for id in {**before, **now[table]}
                if before.get(id) != now[table].get(id)
            }
            for table, before in self._start.items()
        }
        named = _rows_named(self._start, self._story)
        criteria = self._task.evaluation_criteria
        return {
            "hashes": [world.get_db_hash(), world.get_user_db_hash()],
            "start": {
                table: named[table] | {id: rows[id] for id in changed[table] if id in rows}
                for table, rows in self._start.items()
            },
            "changed": changed,
            "unmet_assertions": [
                f"{each.func_name}({_as_json(each.arguments)}) should be {each.assert_value}"
                for each in getattr(criteria, "env_assertions", None) or ()
                if not world.run_env_assertion(each, raise_assertion_error=False)
            ],
            "unmade_actions": [
                each.name
                for each in getattr(criteria, "actions", None) or ()
                if not any(map(each.compare_with_tool_call, self._made))
            ],
        }

    def _tables(self) -> Tables:
        tables = {name: _by_id(rows) for name, rows in self._world.tools.db.model_dump().items()}
        if self._world.user_tools:
            tables["user"] = self._world.user_tools.db.model_dump()
        return tables


def _listed(toolkit: Any) -> dict[str, dict[str, Any]]:
    entries = {}
    for name, tool in toolkit.get_tools().items() if toolkit else ():
        function = tool.openai_schema["function"]
        entries[name] = {
            "name": name,
            "description": function["description"],
            "inputSchema": function["parameters"],
            "annotations": {"readOnlyHint": not toolkit.tool_mutates_state(name)},
        }
    return entries


def _by_id(rows: Any) -> dict[str, Any]:
    """In a table that is a list, a row's first field is its id."""
    return rows if isinstance(rows, dict) else {str(next(iter(row.values()))): row for row in rows}


def _rows_named(tables: Tables, text: str) -> Tables:
    """The rows whose ids are in the text, and those that these lead to in two steps."""
    found: Tables = {}
    for _ in range(3):
        words = set(_WORD.findall(f"{text} {_as_json(found)}".replace("\\n", " ")))
        found = {
            table: {id: row for id, row in rows.items() if id in words or len(rows) <= _SMALL_TABLE}
            for table, rows in tables.items()
        }
    return found


def _as_json(value: Any) -> str:
    return to_json(value, inf_nan_mode="strings", fallback=str).decode()


server = Tau2Server(*sys.argv[1:])

if __name__ == "__main__":
    serve("tau2", lambda: server.tools, server.call)
