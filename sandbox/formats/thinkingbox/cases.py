"""Reads ThinkingBox test-case files with `ast`. Nothing in them is run here."""

import ast
import copy
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox.errors import InputError
from sandbox.guest.check import CONTEXT_FIELDS, JUDGE_METHODS, MODULES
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
    preamble = ast.unparse(ast.Module(shared, []))
    imports = list(_unsupported_imports(shared))
    helpers = {node.name: node for node in shared if isinstance(node, ast.FunctionDef)}
    for function, settings in functions:
        bare = copy.copy(function)
        bare.body = function.body[1:] or [ast.Pass()]
        unsupported = [*imports, *_unsupported_imports([bare]), *_unsupported_uses(bare, helpers)]
        source = f"{preamble}\n{ast.unparse(bare)}\n"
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


def _unsupported_imports(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            offered = MODULES.get(node.module or "", ())
            names = [f"{node.module}.{a.name}" for a in node.names if a.name not in offered]
        else:
            continue
        yield from (name for name in names if name.partition(".")[0] == "thinkingbox")


def _unsupported_uses(case: ast.FunctionDef, helpers: dict[str, ast.FunctionDef]) -> Iterator[str]:
    parameters = [argument.arg for argument in case.args.args]
    yield from (f"the fixture {name}" for name in parameters[2:])
    if parameters[1:2] not in ([], ["judge"]):
        yield f"the fixture {parameters[1]}"
    by_type = {"TestContext": CONTEXT_FIELDS, "Judge": JUDGE_METHODS}
    reached = [case]
    for function in reached:
        offered = {
            argument.arg: by_type[kind]
            for argument in function.args.args
            if argument.annotation and (kind := ast.unparse(argument.annotation)) in by_type
        }
        if function is case:
            offered |= dict(zip(parameters, by_type.values(), strict=False))
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and helpers.get(node.id, case) not in reached:
                reached.append(helpers[node.id])
            if (
                isinstance(node, ast.Attribute)
                and isinstance(owner := node.value, ast.Name)
                and node.attr not in offered.get(owner.id, (node.attr,))
            ):
                yield f"{owner.id}.{node.attr}"
