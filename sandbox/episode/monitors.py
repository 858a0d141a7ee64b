"""Holds a tool's result against its contract, and words a note for the agent."""

from collections.abc import Iterable
from typing import Any

from sandbox.suites.task import Contract
from sandbox.text import parse_json, shorten
from sandbox.trace import Step, Tool, named_like_a_look_up

MAX_SUGGESTED = 4


def violation(result: str, schemas: Iterable[dict[str, Any]]) -> str:
    """The first property that the result breaks, or nothing."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    for schema in filter(None, schemas):
        try:
            value = parse_json(result)
        except ValueError:
            return "the result should be JSON, and is not"
        # An empty registry, or a schema's `$ref` would be fetched from the network.
        if error := best_match(
            Draft202012Validator(schema, registry=Registry()).iter_errors(value)
        ):
            rule = error.schema.get("description") if isinstance(error.schema, dict) else None
            return f"at {error.json_path}, {shorten(error.message, 160)}" + (
                f" ({rule})" if rule else ""
            )
    return ""


def note_on(step: Step, tool: Tool, contract: Contract | None, offered: list[str] | None) -> str:
    """`offered` is None to leave the recovering tools out. An error speaks for itself."""
    schemas = [tool.result_schema, contract.schema if contract else {}]
    if step.failed or not (broken := violation(step.text, schemas)):
        return ""
    note = f"[Monitor] The result of {tool.name} breaks its contract: {broken}."
    if offered is None:
        return note
    names = [name for name in (contract.recover if contract else ()) if name in offered]
    names = names or _related_lookups(tool.name, offered)
    return f"{note} Tools that could recover: {', '.join(names)}." if names else note


def _related_lookups(name: str, offered: list[str]) -> list[str]:
    nouns = {word.rstrip("s") for word in name.split("_")[1:]}
    related = [
        n
        for n in offered
        if named_like_a_look_up(n) and nouns & {w.rstrip("s") for w in n.split("_")}
    ]
    return sorted(related, key=lambda each: each != name)[:MAX_SUGGESTED]
