"""Jinja's sandbox, with a bound on the work that a text can cause.

Templates run in the worker. Each part of an expression is weighed as soon as it has a value, so
nothing large is ever built from it, and the weights come out of one allowance for the whole draw.
"""

import functools
from collections.abc import Callable, Iterator, Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from sandbox.formats.native.varying import functions
from sandbox.formats.native.varying.allowance import WorkAllowance
from sandbox.formats.native.varying.values import exact, from_json, to_text
from sandbox.suites.yaml_file import unknown

# Stands in the output for each value.
_SLOT = "\0"
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
# What working out one part of an expression costs, in characters.
_STEP = 20


@dataclass(frozen=True)
class Compiled:
    template: Template
    # What it reads from outside. Those that are not `required` may be missing.
    names: tuple[str, ...]
    required: frozenset[str]

    def run(
        self, names: Mapping[str, Any], allowance: WorkAllowance
    ) -> tuple[list[str], list[Any]]:
        """The literal texts, and the values between them."""
        values: list[Any] = []
        text = self.template.render({**names, "<allowance>": allowance, "<values>": values})
        return text.split(_SLOT), values


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(functions.OPERATORS)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return functions.calculate(operator, left, right)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, LoopContext):
            return attr in ("index", "index0", "first", "last", "length")
        allowed = (names for kind, names in functions.ATTRIBUTES.items() if isinstance(obj, kind))
        return attr in next(allowed, "").split()

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if wrapped := super().wrap_str_format(value):
            functions.require_narrow(value.__self__)
        return wrapped

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, str) and attribute == "replace":
            return functools.partial(functions.replace, obj)
        if isinstance(obj, str) and attribute == "join":
            return lambda items: functions.join(items, obj)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        # A mapping from YAML has only text for keys.
        by_text = isinstance(obj, dict) and argument not in obj
        return super().getitem(obj, to_text(argument) if by_text else argument)


@pass_context
def _weighed(context: Context, value: Any) -> Any:
    allowance = context["<allowance>"]
    allowance.spend(_STEP)
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        value = exact(value)
    elif isinstance(value, Iterator | MappingView) and type(value) is not LoopContext:
        value = [_weighed(context, each) for each in value]  # type: ignore[union-attr]
    return allowance.weigh(value)


@pass_context
def _looped(context: Context, items: Any, cost: int) -> Any:
    context["<allowance>"].spend(len(items) * cost)
    return items


@pass_context
def _slot(context: Context, value: Any) -> str:
    context["<values>"].append(value)
    return _SLOT


@pass_context
def _constant(context: Context, value: Any) -> Any:
    return from_json(value)


def _through(name: str, node: Any, *constants: int) -> nodes.Filter:
    arguments = [nodes.Const(each) for each in constants]
    return nodes.Filter(node, f"<{name}>", arguments, [], None, None, lineno=node.lineno)


class _Bounding(NodeTransformer):
    def generic_visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS):
            raise ValueError("of Jinja's statements, a task may use if, for and set")
        if isinstance(node, nodes.Filter) and node.name not in _SANDBOX.filters:
            known = sorted(each for each in _SANDBOX.filters if each.isidentifier())
            raise ValueError(unknown("filter", node.name, known))
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name):
            # Apart from the values, one of which may well be named `days`.
            if node.node.name not in functions.FUNCTIONS:
                raise ValueError(unknown("function", node.node.name, list(functions.FUNCTIONS)))
            node.node.name = f"_call_{node.node.name}"
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            if node.recursive:
                raise ValueError("a loop cannot be recursive")
            inside = node.find_all(nodes.Node)
            cost = sum(10 + len(getattr(each, "data", "")) for each in inside)
            node.iter = _through("looped", node.iter, cost)
        elif isinstance(node, nodes.Output):
            node.nodes = [
                each if isinstance(each, nodes.TemplateData) else _through("slot", each)
                for each in node.nodes
            ]
        elif isinstance(node, nodes.Concat):
            node.nodes = [_through("text", each) for each in node.nodes]
        elif isinstance(node, nodes.Const):
            if isinstance(node.value, int) and abs(node.value) < 10**9:
                return node
            node = _through("constant", node)
        inert = isinstance(node, nodes.TemplateData | nodes.Slice | nodes.Compare | nodes.CondExpr)
        if inert or not isinstance(node, nodes.Expr) or getattr(node, "ctx", "load") != "load":
            return node
        return _through("weighed", node)


def _sandbox() -> _Sandbox:
    sandbox = _Sandbox(undefined=StrictUndefined, optimized=False, keep_trailing_newline=True)
    # `{#` is common in text, and YAML has comments of its own.
    sandbox.comment_start_string, sandbox.comment_end_string = "{#" + _SLOT, _SLOT + "#}"
    sandbox.globals = {f"_call_{name}": each for name, each in functions.FUNCTIONS.items()}
    sandbox.filters = {
        **functions.FUNCTIONS,
        **{name: sandbox.filters[name] for name in functions.JINJA_FILTERS},
        "<weighed>": _weighed,
        "<looped>": _looped,
        "<slot>": _slot,
        "<constant>": _constant,
        "<text>": to_text,
    }
    # These would format a text, with no bound on its widths.
    tests: dict[str, Any] = sandbox.tests
    for name in ("odd", "even", "divisibleby"):
        tests[name] = functools.partial(_of_a_number, tests[name])
    return sandbox


def _of_a_number(test: Callable[..., bool], value: Any, *others: Any) -> bool:
    return test(exact(value), *others)


_SANDBOX = _sandbox()


@functools.lru_cache(maxsize=8192)
def compiled(source: str) -> Compiled:
    """Raises ValueError for a text that a task may not hold."""
    if _SLOT in source:
        raise ValueError("this text holds a null character")
    try:
        tree = _Bounding().visit(_SANDBOX.parse(source))
        tree.set_environment(_SANDBOX)
        template = _SANDBOX.from_string(tree)
    except TemplateSyntaxError as error:
        raise ValueError(error.message) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise ValueError("this is nested too deeply; give its parts names under vary") from None
    used = list(tree.find_all(nodes.Name))
    own = {"loop", *(each.name for each in used if each.ctx != "load")}
    names = dict.fromkeys(each.name for each in used if each.name not in _SANDBOX.globals)
    asking = {each.name for each in tree.find_all((nodes.Filter, nodes.Test))}
    optional = asking & {"default", "d", "defined", "undefined"}
    return Compiled(template, tuple(names), frozenset(() if optional else names.keys() - own))
