"""Reads ThinkingBox test-case files with `ast`. Nothing in them is run here."""

import ast
import copy
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox.errors import InputError
from sandbox.formats.thinkingbox.support import SharedCode
from sandbox.suites.yaml_file import read_yaml_1_1
from sandbox.textfile import read_text


@dataclass(frozen=True)
class CaseSource:
    file: Path
    line: int
    function: str
    settings: dict[str, Any]
    # The function and the file's shared code, without the other cases.
    source: str
    unsupported: list[str]

    @property
    def id(self) -> str:
        return f"{self.file.name}:{self.function}"


def read_cases(path: Path) -> Iterator[CaseSource]:
    try:
        module = ast.parse(read_text(path), str(path))
    except (SyntaxError, ValueError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", error)
        raise InputError(f"{path}:{line}: {cause}") from None
    shared: list[ast.stmt] = []
    functions: list[tuple[ast.FunctionDef, dict[str, Any]]] = []
    defaults: dict[str, Any] = {}
    for node in module.body:
        if (settings := _settings(node, path)) is not None:
            defaults |= settings
        elif isinstance(node, ast.FunctionDef) and (own := _settings(node.body[0], path)):
            functions.append((node, defaults | own))
        elif isinstance(node, ast.AsyncFunctionDef) and _settings(node.body[0], path):
            yield CaseSource(path, node.lineno, node.name, defaults, "", ["`async def`"])
        else:
            shared.append(node)
    code = SharedCode(shared)
    for function, settings in functions:
        bare = copy.copy(function)
        bare.body = function.body[1:] or [ast.Pass()]
        unsupported = list(code.unsupported_in(bare))
        source = f"{code.source}\n{ast.unparse(bare)}\n"
        yield CaseSource(path, function.lineno, function.name, settings, source, unsupported)


def _settings(node: ast.stmt, path: Path) -> dict[str, Any] | None:
    constant = node.value if isinstance(node, ast.Expr) else None
    text = constant.value if isinstance(constant, ast.Constant) else None
    if not (isinstance(text, str) and text.startswith("!")):
        return None
    settings = read_yaml_1_1(textwrap.dedent(text[1:]), path, node.lineno)
    if not isinstance(settings, dict):
        raise InputError(f"{path}:{node.lineno}: this docstring should hold `key: value` lines")
    return settings
