"""Finds what a task's check uses of ThinkingBox that our sandbox does not offer."""

import ast
from collections.abc import Iterator

from sandbox.guest.check import CONTEXT_FIELDS, JUDGE_METHODS, MODULES

_BY_TYPE = {"TestContext": CONTEXT_FIELDS, "Judge": JUDGE_METHODS}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The attributes on offer, by the name of the variable that holds a context or a judge.
Offered = dict[str, tuple[str, ...]]


class SharedCode:
    """A file's statements outside its tasks, less the imports that we cannot serve."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        # The full name of each, by the name that it binds.
        self._missing: dict[str, str] = {}
        kept = []
        for statement in statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                missing = {a: name for a, name in _missing_imports(statement) if a.name != "*"}
                for alias, name in missing.items():
                    self._missing[alias.asname or alias.name.partition(".")[0]] = name
                statement.names = [alias for alias in statement.names if alias not in missing]
                if not statement.names:
                    continue
            kept.append(statement)
        self.source = ast.unparse(ast.Module(kept, []))
        self._helpers = {each.name: each for each in kept if isinstance(each, ast.FunctionDef)}
        # These run for every task. So does a helper's signature, but for its annotations.
        self._always: list[ast.AST] = [e for e in kept if not isinstance(e, ast.FunctionDef)]
        for helper in self._helpers.values():
            self._always += [*helper.decorator_list, *helper.args.defaults]

    def unsupported_in(self, case: ast.FunctionDef) -> Iterator[str]:
        parameters = [argument.arg for argument in case.args.args]
        yield from (f"the fixture {name}" for name in parameters[2:])
        if parameters[1:2] not in ([], ["judge"]):
            yield f"the fixture {parameters[1]}"
        reached = [case, *self._always]
        for code in reached:
            own = dict(zip(parameters, _BY_TYPE.values(), strict=False)) if code is case else {}
            yield from _missing_attributes(code, own, code)
            for node in ast.walk(code):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    yield from (name for _, name in _missing_imports(node))
                elif isinstance(node, ast.Name):
                    if node.id in self._missing:
                        yield self._missing[node.id]
                    elif self._helpers.get(node.id, case) not in reached:
                        reached.append(self._helpers[node.id])


def _missing_imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[ast.alias, str]]:
    module = (node.module or "") if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        name = f"{module}.{alias.name}".lstrip(".")
        if name.partition(".")[0] == "thinkingbox" and alias.name not in MODULES.get(module, ()):
            yield alias, name


def _missing_attributes(node: ast.AST, offered: Offered, root: ast.AST) -> Iterator[str]:
    """Skips a name wherever it is bound anew, as in `[x.get("id") for x in x.effects["rows"]]`."""
    if isinstance(node, ast.Attribute) and isinstance(owner := node.value, ast.Name):
        if node.attr not in offered.get(owner.id, (node.attr,)):
            yield f"{owner.id}.{node.attr}"
    elif isinstance(node, _COMPREHENSIONS):
        yield from _missing_attributes(node.generators[0].iter, offered, root)
        offered = _without(offered, *(each.target for each in node.generators))
    elif isinstance(node, ast.FunctionDef | ast.Lambda):
        for argument in node.args.args:
            kind = ast.unparse(argument.annotation) if argument.annotation else ""
            if kind in _BY_TYPE:
                offered = offered | {argument.arg: _BY_TYPE[kind]}
            elif node is not root:
                offered = {name: each for name, each in offered.items() if name != argument.arg}
    elif isinstance(node, ast.For):
        yield from _missing_attributes(node.iter, offered, root)
        offered = _without(offered, node.target)
    for child in ast.iter_child_nodes(node):
        yield from _missing_attributes(child, offered, root)
        if isinstance(child, ast.Assign):
            offered = _without(offered, *child.targets)


def _without(offered: Offered, *targets: ast.expr) -> Offered:
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name: each for name, each in offered.items() if name not in bound}
