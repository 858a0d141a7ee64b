import copy
import inspect
import json
import os
import tomllib
from pathlib import Path
from types import SimpleNamespace

from dotenv import load_dotenv

load_dotenv()


class Kit:
    """A method with a docstring is a tool."""

    def __init__(self, file):
        text = Path(os.environ["TAU2_DATA_DIR"], "tau2/domains", file).read_text()
        self.data = (json if file.endswith(".json") else tomllib).loads(text)
        self.db = SimpleNamespace(model_dump=lambda: copy.deepcopy(self.data))

    def get_tools(self):
        tools = {}
        for name, method in vars(type(self)).items():
            if inspect.isfunction(method) and method.__doc__:
                arguments = {each: {} for each in list(inspect.signature(method).parameters)[1:]}
                schema = {"type": "object", "properties": arguments}
                function = {"description": method.__doc__, "parameters": schema}
                tools[name] = SimpleNamespace(openai_schema={"function": function})
        return tools

    def tool_mutates_state(self, name):
        return not name.startswith(("get", "transfer"))


class World:
    def __init__(self, tools, user_tools=None, sync=lambda: None):
        self.tools, self.user_tools, self._sync = tools, user_tools, sync

    def _run(self, side, name, arguments):
        result = getattr(self.user_tools if side == "user" else self.tools, name)(**arguments)
        self._sync()
        return result

    def set_state(self, data, actions, history):
        for each in actions:
            self._run(each.env_type, each.func_name, each.arguments)

    def get_response(self, call):
        try:
            result = self._run(call.requestor, call.name, call.arguments)
        except (KeyError, TypeError) as error:
            return SimpleNamespace(content=f"Error: {error}", error=True)
        return SimpleNamespace(content=json.dumps(result), error=False)

    def run_env_assertion(self, probe, raise_assertion_error):
        return self._run(probe.env_type, probe.func_name, probe.arguments) == probe.assert_value

    def get_db_hash(self):
        return json.dumps(self.tools.data, sort_keys=True)

    def get_user_db_hash(self):
        return self.user_tools and json.dumps(self.user_tools.data, sort_keys=True)
