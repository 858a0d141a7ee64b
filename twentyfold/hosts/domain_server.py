"""The MCP server for one domain of our own format. Its argument is the domain's folder."""

import contextlib
import inspect
import json
import sqlite3
import sys
import traceback
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from sandbox.errors import InputError
from sandbox.guest import clock, imports, streams
from sandbox.guest.stdio_server import serve
from sandbox.search.index import TextIndex, sections
from sandbox.textfile import read_text
from twentyfold.hosts import sqlite_copies, sqlite_seed
from twentyfold.hosts.mistakes import Mistake, as_result
from twentyfold.hosts.sqlite_reader import SqliteReader
from twentyfold.hosts.sqlite_rows import add_rows, watch_deletions
from twentyfold.tools import Row, Store, ToolError


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _result_schema(hint: Any) -> dict[str, Any]:
    try:
        return TypeAdapter(hint).json_schema(mode="serialization")
    except PydanticUserError:
        return {}


class TypedTool:
    def __init__(self, function: Callable[..., Any]) -> None:
        place = f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())
        if not parameters or hints.get(parameters[0].name) is not Store:
            raise Mistake(f"{place}: a tool's first parameter must be `store: Store`")
        if untyped := [each.name for each in parameters if each.name not in hints]:
            raise Mistake(f"{place}: give the parameter {untyped[0]!r} a type")
        if not function.__doc__ or inspect.iscoroutinefunction(function):
            raise Mistake(f"{place}: a tool is a plain `def` with a docstring for the agent")
        fields: dict[str, Any] = {
            each.name: (hints[each.name], ... if each.default is each.empty else each.default)
            for each in parameters[1:]
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
        self.function = function
        self.arguments = create_model(function.__name__, __config__=config, **fields)
        schema = self.arguments.model_json_schema(schema_generator=_Untitled)
        del schema["title"]
        self.listing: dict[str, Any] = {
            "name": function.__name__,
            "description": inspect.getdoc(function),
            "inputSchema": schema,
            # MCP's own outputSchema allows only objects, and many tools return lists.
            "_meta": {"twentyfold/result": _result_schema(hints.get("return", Any))},
        }
        if (read_only := getattr(function, "read_only", None)) is not None:
            self.listing["annotations"] = {"readOnlyHint": read_only}

    def __call__(self, store: Store, arguments: dict[str, Any]) -> Any:
        try:
            values = dict(self.arguments.model_validate(arguments))
        except ValidationError as invalid:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
            raise ToolError("invalid arguments: " + "; ".join(problems)) from None
        store.query("BEGIN")
        try:
            result = to_jsonable_python(self.function(store, **values))
            store.query("COMMIT")
        except BaseException:
            # A trigger or a constraint may have done so already, and its error says why.
            with contextlib.suppress(sqlite3.OperationalError):
                store.query("ROLLBACK")
            raise
        return result


class DomainServer:
    seed: sqlite_seed.Seed

    def __init__(self, folder: Path) -> None:
        self.tools = _load_tools(folder / "tools.py")
        pages = [read_text(path) for path in sorted(folder.glob("handbook/*.md"))]
        self.handbook = [each for page in pages for each in sections(page)]
        # Made before the fork, since it takes ten times as long as a search.
        self.index = TextIndex(self.handbook) if self.handbook else None

    def listing(self) -> list[dict[str, Any]]:
        return [each.listing for each in self.tools.values()]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        try:
            return json.dumps(self._call(name, arguments), ensure_ascii=False, default=repr), False
        except (ToolError, sqlite3.IntegrityError) as error:
            return json.dumps({"error": str(error)}, ensure_ascii=False), True
        except Exception as error:
            return as_result(error), True

    def _search(self, words: str) -> list[Row]:
        found = (self.handbook[at] for at, _ in (self.index.search(words) if self.index else ()))
        return [{"title": title, "text": text} for title, text in found]

    def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        if name == "__reserved__init":
            config = arguments["config"]
            now = clock.pin(config["date"])
            self.copy = sqlite_copies.own_copy(self.seed, now)
            self.store = Store(self.copy.connect(), now, self._search)
            add_rows(self.store, config["rows"], self.seed.is_sound)
            watch_deletions(self.store, config.get("watched", {}))
            self.reader = SqliteReader(self.seed, self.copy, now, config.get("checks", []))
            return {}
        if name == "__reserved__geteffects":
            return self.reader.effects(arguments.get("named", []))
        if name == "__reserved__teardown":
            return {}
        if name not in self.tools:
            raise ToolError(f"there is no tool named {name!r}")
        return self.tools[name](self.store, arguments)


def _load_tools(path: Path) -> dict[str, TypedTool]:
    imports.prefer([str(path.parent), str(path.parent.parent)])
    if "sandbox" in sys.modules:
        # Suites written for version 0.1 could import the same names from here.
        sys.modules["sandbox.guest.store"] = sys.modules[Store.__module__]
    module = sys.modules["tools"] = types.ModuleType("tools")
    module.__file__ = str(path)
    try:
        exec(compile(read_text(path), str(path), "exec"), module.__dict__)
        marked = [each for each in vars(module).values() if getattr(each, "is_tool", 0) is True]
        tools = {function.__name__: TypedTool(function) for function in marked}
    except Mistake:
        raise
    except SyntaxError as error:
        raise Mistake(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
        cause = " ".join(str(error).split())
        raise Mistake(f"{path}:{line}: {type(error).__name__}: {cause}") from None
    if not tools:
        raise Mistake(f"{path}:1: no function here is marked with @tool")
    return tools


def _open_domain() -> DomainServer:
    try:
        return DomainServer(Path(sys.argv[1]))
    except (Mistake, InputError) as mistake:
        sys.exit(str(mistake))


domain = _open_domain()

if __name__ == "__main__":
    domain.seed = sqlite_seed.receive(streams.side_channel.pop())
    serve("twentyfold", domain.listing, domain.call)
