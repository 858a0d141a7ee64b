from pydantic import BaseModel


class ToolCall(BaseModel):
    name: str
    arguments: dict
    requestor: str = "assistant"
