"""Finds the file, and reads its values as a command's parser would read flags."""

import os
import re
import tomllib
from argparse import Action, ArgumentTypeError, _AppendAction
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox.agents.variables import holds_a_key
from sandbox.errors import InputError
from sandbox.textfile import read_text

OWN_NAME, SHARED_NAME = "twentyfold.toml", "pyproject.toml"
# Each may have a table of its own.
COMMANDS = ("ci", "run", "try", "gate", "mcp", "up", "suite")
_MAX_BYTES = 2**20
_JOINED_BY_COMMAS = ("tasks", "fault_kinds", "price", "user_price", "judge_price")
# Any text will do for these, such as a commit's hash.
_LABELS = ("seed", "name")
_FOR_KEYS = re.compile(r"(^|_)(key|token|secret|password)$")
_ONLY_NAMED = "A key is never written here. Put it in an environment variable"


@dataclass(frozen=True)
class ConfigEntry:
    file: Path
    # The command whose table it stands in, if any.
    table: str
    key: str
    value: Any

    @property
    def option(self) -> str:
        return self.key.lstrip("-").replace("-", "_")

    def error(self, fault: str) -> InputError:
        key = f"{self.table}.{self.key}" if self.table else self.key
        return InputError(f"{shown(self.file)}: {key}: {fault}")

    def read_as(self, action: Action) -> Any:
        value = self.value
        if action.nargs == 0:
            if not isinstance(value, bool):
                raise self.error("should be true or false, without quotes")
            return value
        if not isinstance(action, _AppendAction):
            if self.option in _JOINED_BY_COMMAS and isinstance(value, list):
                value = ",".join(self._text(each, numbers=True) for each in value)
            return self._one(value, action)
        if self.option == "agent_env" and isinstance(value, dict):
            value = [f"{name}={self._text(each, numbers=True)}" for name, each in value.items()]
        return [self._one(each, action) for each in (value if isinstance(value, list) else [value])]

    def _text(self, value: object, numbers: bool) -> str:
        if isinstance(value, str) and "\0" in value:
            raise self.error("holds a NUL character; take it out")
        if isinstance(value, str) or (numbers and type(value) in (int, float)):
            return str(value)
        raise self.error(f"should be {'one number, or ' * numbers}text in quotes")

    def _one(self, value: object, action: Action) -> Any:
        parse: Any = action.type or str
        text = self._text(value, numbers=parse not in (str, Path) or self.option in _LABELS)
        if not text and self.option != "agent_env":
            raise self.error("is empty; leave it out")
        try:
            found = parse(self._from_its_folder(text, parse is Path))
        except ArgumentTypeError as error:
            raise self.error(str(error)) from None
        if action.choices and found not in action.choices:
            raise self.error(f"should be one of {', '.join(action.choices)}")
        return found

    def _from_its_folder(self, text: str, is_path: bool) -> str:
        """A path in the file starts from the file, wherever the command is typed."""
        place, rest = text, ""
        if self.option == "harness":
            if found := re.fullmatch(r"(.*\.py)(:\w+)", text):
                place, rest = found.groups()
            is_path = place.lower().endswith((".py", ".yaml", ".yml"))
        elif self.option in ("python", "agent_python"):
            is_path = "/" in text
        elif self.option == "suite":
            is_path = "/" in text or os.path.isdir(self.file.parent / text)
        if not is_path:
            return text
        path = shown(self.file.parent / os.path.expanduser(place))
        # Or it might be taken for a registered suite's name, or for a program on the PATH.
        return "./" * ("/" not in path and self.option != "harness") + path + rest


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    entries: tuple[ConfigEntry, ...]

    def for_command(self, command: str) -> dict[str, ConfigEntry]:
        """By option. The command's own table beats the top of the file."""
        return {e.option: e for table in ("", command) for e in self.entries if e.table == table}


def shown(path: Path) -> str:
    """From the working folder, unless the two have only the root in common."""
    path, here = Path(os.path.abspath(path)), Path.cwd()
    return os.path.relpath(path) if path.parts[:2] == here.parts[:2] else str(path)


def find(folder: Path) -> ConfigFile | None:
    """The nearest, up to the top of the repository. Outside of one, only the folder's own."""
    above = [folder, *folder.parents]
    top = next((at for at, each in enumerate(above) if os.path.exists(each / ".git")), 0)
    for each in above[: top + 1]:
        own, shared = each / OWN_NAME, each / SHARED_NAME
        has_table = os.path.isfile(shared) and _has_our_table(shared)
        if os.path.lexists(own) and has_table:
            raise InputError(
                f"both {shown(own)} and [tool.twentyfold] in {shown(shared)} give options; keep one"
            )
        if os.path.lexists(own) or has_table:
            return read(shared if has_table else own)
    return None


def _has_our_table(path: Path) -> bool:
    """A fault in a file that holds nothing of ours stops no command."""
    try:
        tools = _parse(path).get("tool")
        return isinstance(tools, dict) and "twentyfold" in tools
    except InputError:
        return os.access(path, os.R_OK) and b"tool.twentyfold" in path.read_bytes()


def _parse(path: Path) -> dict[str, Any]:
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"{shown(path)}: this is not a file")
    try:
        return tomllib.loads(read_text(Path(shown(path)), _MAX_BYTES))
    except ValueError as error:
        raise InputError(f"{shown(path)}: this is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{shown(path)}: its values are nested too deeply") from None


def read(path: Path) -> ConfigFile:
    path = Path(os.path.abspath(path))
    top: Any = _parse(path)
    if path.name == SHARED_NAME or list(top) == ["tool"]:
        top = tools.get("twentyfold") if isinstance(tools := top.get("tool"), dict) else None
        if not isinstance(top, dict):
            raise InputError(f"{shown(path)}: it has no table [tool.twentyfold]")
    entries: dict[tuple[str, str], ConfigEntry] = {}
    for entry in _entries(path, top):
        _refuse_keys(entry)
        if (other := entries.setdefault((entry.table, entry.option), entry)) is not entry:
            raise entry.error(f"is also given as {other.key}; keep one")
    return ConfigFile(path, tuple(entries.values()))


def _entries(path: Path, top: Mapping[str, Any]) -> Iterator[ConfigEntry]:
    for key, value in top.items():
        if key in COMMANDS and isinstance(value, dict):
            yield from (ConfigEntry(path, key, *each) for each in value.items())
        else:
            yield ConfigEntry(path, "", key, value)


def _refuse_keys(entry: ConfigEntry) -> None:
    """No message repeats the value."""
    value, option = entry.value, entry.option
    if _FOR_KEYS.search(option.lower()):
        raise entry.error(f"{_ONLY_NAMED}, and name that with api-key-env")
    items = value if isinstance(value, list) else [value]
    named = [("", str(each)) for each in items]
    if isinstance(value, dict):
        named = [(name, str(each)) for name, each in value.items()]
    elif option == "agent_env":
        named = [text.partition("=")[::2] if "=" in text else ("", text) for _, text in named]
    for name, text in named:
        if option.endswith("key_env") and (holds_a_key("", text) or not text.isidentifier()):
            raise entry.error(f"should be a variable's name, such as MY_API_KEY. {_ONLY_NAMED}")
        if option not in _LABELS and holds_a_key(name, text):
            inherited = ", which a class inherits" * (option == "agent_env")
            raise entry.error(f"{name or 'this'} looks like a key. {_ONLY_NAMED}{inherited}")
