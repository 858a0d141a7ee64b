"""Fills in the expressions of a part of a task's file, and keeps the line of each value."""

import functools
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.errors import InputError, SandboxError
from sandbox.formats.native.varying.allowance import WorkAllowance
from sandbox.formats.native.varying.functions import require_small
from sandbox.formats.native.varying.values import as_sql, as_text, from_json, to_json
from sandbox.suites.yaml_file import At, SourceLines, unknown
from sandbox.text import shorten

_EXPRESSION = re.compile(r"\{\{([^{}]*)\}\}")
_MAX_SOURCE = 20_000
# In these lists, an item that comes out blank is left out.
_TEXT_LISTS = {("facts",), ("rubrics",), ("user_says",), ("needs",)}


@dataclass(frozen=True)
class Node:
    """A value of the file. A list or a mapping holds further nodes."""

    value: Any
    line: int

    @classmethod
    def of(cls, value: Any, places: SourceLines, at: At = (), line: int = 1) -> "Node":
        line = places.lines.get(at, line)
        if isinstance(value, dict):
            value = {key: cls.of(each, places, (*at, key), line) for key, each in value.items()}
        elif isinstance(value, list):
            value = [cls.of(each, places, (*at, n), line) for n, each in enumerate(value)]
        return cls(value, line)

    @property
    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: each.plain for key, each in self.value.items()}
        return [each.plain for each in self.value] if isinstance(self.value, list) else self.value

    @property
    def is_template(self) -> bool:
        return isinstance(self.value, str) and ("{{" in self.value or "{%" in self.value)

    def walk(self) -> Iterator["Node"]:
        yield self
        if isinstance(self.value, dict | list):
            for each in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from each.walk()


@dataclass(frozen=True)
class Renderer:
    names: Collection[str]
    look_up: Callable[[str], Any]
    error: Callable[[int, str], InputError]
    allowance: WorkAllowance = field(default_factory=WorkAllowance)
    # The line of each value that `render` has made, by its path.
    lines: dict[At, int] = field(default_factory=dict)
    # By the `for` of the items around this one.
    bound: dict[str, Any] = field(default_factory=dict)

    def render(self, node: Node, at: At = ()) -> Any:
        """As JSON."""
        self.lines[at], value = node.line, node.value
        if self.bound:
            self._guarded(node, self.allowance.spend, 50 + len(value if type(value) is str else ""))
        if isinstance(value, dict):
            return {key: self.render(each, (*at, key)) for key, each in value.items()}
        if isinstance(value, list):
            items: list[Any] = []
            for renderer, each in (pair for item in value for pair in self._repeated(item)):
                item = renderer.render(each, (*at, len(items)))
                if not (at in _TEXT_LISTS and each.is_template and not str(item or "").strip()):
                    items.append(item)
            return items
        if not node.is_template:
            return value
        if at[:1] == ("checks",) and at[-1] == "sql":
            return self._guarded(node, lambda: as_sql(*self._pieces(value)))
        return self._guarded(node, to_json, self.evaluate(node))

    def evaluate(self, node: Node) -> Any:
        """As an expression would see it."""
        if not node.is_template:
            return self._guarded(node, from_json, self.render(node, ("vary",)))
        return self._guarded(node, self._value, node.value)

    def _repeated(self, item: Node) -> Iterator[tuple["Renderer", Node]]:
        """An item of a list, as often as its `for` and `if` say."""
        keys = item.value if isinstance(item.value, dict) else {}
        loop, condition = keys.get("for"), keys.get("if")
        if loop and isinstance(loop.value, dict) and len(loop.value) == 1:
            ((name, source),) = loop.value.items()
            if not isinstance(values := self.evaluate(source), list | tuple):
                raise self.error(loop.line, 'for takes a list, as in {n: "{{ range(3) }}"}')
            for value in values:
                self._guarded(source, self.allowance.spend, 50)
                inner = replace(self, bound=self.bound | {name: value})
                yield from inner._repeated(_without(item, "for"))
        elif not (condition and condition.is_template):
            yield self, item
        elif self._guarded(condition, bool, self.evaluate(condition)):
            yield self, _without(item, "if")

    def _guarded(self, node: Node, step: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return step(*arguments)
        except (InputError, SandboxError):
            raise
        except Exception as error:
            # An expression can fail in any way that Python can.
            cause = str(error)
            if isinstance(error, ArithmeticError) and cause.startswith("[<class"):
                cause = "this is no number, or too large a one"
            where = f"in {shorten(node.value.strip(), 100)!r}, " if node.is_template else ""
            raise self.error(node.line, where + shorten(cause)) from None

    def _value(self, source: str) -> Any:
        literals, values = self._pieces(source)
        if len(values) == 1 and not "".join(literals).strip():
            if type(values[0]).__name__.endswith("Undefined"):
                return to_json(values[0])
            return values[0]
        return self.allowance.weigh(as_text(literals, values))

    def _pieces(self, source: str) -> tuple[list[str], list[Any]]:
        if (split := _split(source)) is None:
            return self._run(source)
        # Compiling is slow, and most expressions are a bare name or recur in other texts.
        literals, expressions = split
        return literals, [
            self.allowance.weigh(self._named(name))
            if name in self.names or name in self.bound
            else self._run(each)[1][0]
            for each, name in expressions
        ]

    def _named(self, name: str) -> Any:
        return self.bound[name] if name in self.bound else self.look_up(name)

    def _run(self, source: str) -> tuple[list[str], list[Any]]:
        from sandbox.formats.native.varying.jinja_sandbox import compiled

        program, given = compiled(source), {}
        for name in program.names:
            if name in self.names or name in self.bound:
                given[name] = self._named(name)
            elif name in program.required:
                raise ValueError(unknown("name", name, [*self.names, *self.bound]))
        literals, values = program.run(given, self.allowance)
        require_small(sum(map(len, literals)))
        return literals, values

    def verify(self, node: Node) -> None:
        """Find bad syntax and unknown names, also where few draws would meet them."""
        from sandbox.formats.native.varying.jinja_sandbox import compiled

        nodes = list(node.walk())
        loops = (each.value.get("for") for each in nodes if isinstance(each.value, dict))
        known = [*self.names, *(n for e in loops if e and type(e.value) is dict for n in e.value)]

        def check(source: str) -> None:
            split = _split(source)
            for each in [e for e, name in split[1] if name not in known] if split else [source]:
                for name in sorted(compiled(each).required.difference(known)):
                    raise ValueError(unknown("name", name, known))

        for each in (each for each in nodes if each.is_template):
            self._guarded(each, check, each.value)


def _without(item: Node, key: str) -> Node:
    return Node({name: each for name, each in item.value.items() if name != key}, item.line)


@functools.lru_cache(maxsize=16384)
def _split(source: str) -> tuple[list[str], list[tuple[str, str]]] | None:
    """The literals and the expressions, each with its name if it is only that. None if unsure."""
    if len(source) > _MAX_SOURCE:
        raise ValueError(f"a text with expressions may have {_MAX_SOURCE:,} characters")
    parts = _EXPRESSION.split(source)
    literals, inner = parts[::2], parts[1::2]
    unsure = any("{{" in each or "{%" in each or each.endswith("{") for each in literals)
    if unsure or any(each[:1] in "+-" or each[-1:] in "+-" for each in inner):
        return None
    return literals, [(f"{{{{ {each.strip()} }}}}", each.strip()) for each in inner]
