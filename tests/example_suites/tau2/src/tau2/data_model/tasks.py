from pydantic import BaseModel
from tau2.data_model.message import ToolCall


class Wanted(ToolCall):
    def compare_with_tool_call(self, call):
        return (self.name, self.arguments) == (call.name, call.arguments)


class Probe(BaseModel):
    env_type: str
    func_name: str
    arguments: dict = {}
    assert_value: bool = True


class Before(BaseModel):
    initialization_data: None = None
    initialization_actions: list[Probe] = []


class After(BaseModel):
    actions: list[Wanted] | None = None
    env_assertions: list[Probe] | None = None


class Task(BaseModel):
    initial_state: Before | None = None
    evaluation_criteria: After | None = None
