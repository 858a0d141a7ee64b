"""A task's file with `vary` or `cases`, which makes a task of each variant."""

import copy
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sandbox.errors import BrokenDraw, InputError
from sandbox.formats.native.schema import TaskFile, moment_of
from sandbox.formats.native.varying.cases import Case, cases_of, is_template
from sandbox.formats.native.varying.drawing import Drawing, Redrawing, Shape
from sandbox.formats.native.varying.rendering import Node, Renderer
from sandbox.formats.native.varying.values import from_json, to_json, to_text
from sandbox.suites.content import spelt
from sandbox.suites.task import TaskSpec
from sandbox.suites.variant import Variant
from sandbox.suites.yaml_file import SourceLines, unknown, validate
from sandbox.text import canonical, parse_json, shorten

MAX_EXPRESSIONS = 5000
# Of a variant as JSON, which is stored with every trial.
MAX_VARIANT = 20_000
# Of a value that is worked out, if it is to be shown with those that are drawn.
_MAX_SHOWN = 80


class TaskTemplate:
    def __init__(
        self,
        id: str,
        file: dict[str, Any],
        places: SourceLines,
        build: Callable[[TaskFile, SourceLines], TaskSpec],
        seed_sql: Callable[[], str],
    ) -> None:
        self._id, self._places, self._build = id, places, build
        self._cases, self._has_expressions = cases_of(file, places), is_template(file)
        self.cases = tuple(self._cases)
        # Of every case, so that what an id avoids says nothing of its own.
        text = spelt(file)
        if text.count("{{") + text.count("{%") > MAX_EXPRESSIONS:
            raise places.error((), f"a task may have at most {MAX_EXPRESSIONS:,} expressions")
        self._written = lambda: (text, seed_sql())
        first, *others = (keys["vary"].value for keys in self._cases.values())
        self._shared = frozenset(
            name for name in first if others and all(o.get(name) is first[name] for o in others)
        )
        self._samples: dict[str, TaskSpec] = {}
        self._seeded = Drawing.seeded

    def avoiding(self, seeded: Callable[[str, Shape], bool]) -> "TaskTemplate":
        """A copy that also avoids these values. It draws the same wherever it meets none."""
        other = copy.copy(self)
        other._seeded, other._samples = seeded, {}
        return other

    def draw(self, case: str, seed: str, place: int, among: int) -> Variant:
        # Under one seed the cases share their ids, and can be compared. A run gives each its own.
        drawing = Drawing((seed, self._id), place, among, self._written, shared=self._shared)
        return self._draw(case, drawing)

    def drawn(self, variant: Variant) -> TaskSpec:
        file, places = self.filled_in(variant)
        task = self._build(validate(file, TaskFile, places), places)
        # A copy of its own, since what a pool works out for the task lasts as long as this does.
        return replace(task, template=self, variant=variant.model_copy())

    def filled_in(self, variant: Variant) -> tuple[dict[str, Any], SourceLines]:
        """The file of a fixed task, and where each of its values comes from."""
        keys = dict(self._case(variant.case))
        renderer = _Values(keys, self._places, variant).renderer
        del keys["vary"]
        wordings = _wordings(keys)
        if not 0 <= variant.wording < len(wordings):
            raise renderer.error(keys["request"].line, f"there is no wording {variant.wording + 1}")
        keys["request"] = wordings[variant.wording]
        if not self._has_expressions:
            return Node(keys, 1).plain, replace(self._places, drawn=variant)
        return renderer.render(Node(keys, 1)), SourceLines(
            self._places.file, renderer.lines, variant
        )

    def sample(self, case: str) -> TaskSpec:
        if case not in self._samples:
            variant = self._draw(case, Drawing(("sample",), 0, 1, self._written, False))
            self._samples[case] = self.drawn(variant.model_copy(update={"wording": 0}))
        return self._samples[case]

    def require_drawable(self, variant: Variant) -> None:
        again = self._draw(variant.case, Redrawing((), 0, 1, self._written, claimed=variant))
        for name in sorted(variant.values.keys() | again.values.keys()):
            if variant.values.get(name, ...) != again.values.get(name, ...):
                raise InputError(f"{self._id}: the task does not give that {shorten(name, 100)}")

    def verify(self) -> None:
        """Raise if a text cannot be read, or a case cannot be drawn at an end of a range."""
        for case, keys in self._cases.items():
            if self._has_expressions:
                _Values(keys, self._places, Variant(case=case)).renderer.verify(Node(keys, 1))
            among = max(len(_wordings(keys)), 2)
            for place in range(among):
                drawing = Drawing(("sample",), place, among, self._written, False)
                self.drawn(self._draw(case, drawing))

    def as_written(self, case: str) -> dict[str, Any]:
        """The case's keys and the task's together, with their expressions."""
        return dict(Node(self._case(case), 1).plain)

    def _case(self, name: str) -> Case:
        if name not in self._cases:
            raise InputError(f"{self._id}: {unknown('case', name, list(self._cases))}")
        return self._cases[name]

    def _draw(self, case: str, drawing: Drawing) -> Variant:
        keys, drawing = self._case(case), replace(drawing, seeded=self._seeded)
        values = _Values(keys, self._places, Variant(case=case), drawing)
        for name in (names := keys["vary"].value):
            values.look_up(name)
        text = spelt([[name, values.shown[name]] for name in names if name in values.shown])
        if len(text) > MAX_VARIANT:
            cause = f"the drawn values take more than {MAX_VARIANT:,} characters"
            raise values.renderer.error(keys["vary"].line, cause)
        return Variant(
            case=case,
            values=dict(parse_json(text)),
            wording=drawing.choice("the request", len(_wordings(keys))),
            ends=drawing.ends,
        )


def _wordings(keys: Case) -> list[Node]:
    request = keys["request"]
    return request.value if isinstance(request.value, list) else [request]


class _Values:
    """What the names stand for. Each is found when first needed, so their order is free."""

    def __init__(
        self, keys: Case, places: SourceLines, variant: Variant, drawing: Drawing | None = None
    ) -> None:
        self._rules: dict[str, Node] = keys["vary"].value
        self._date, self._file = keys["date"], places.file
        self._case, self._drawing = variant.case, drawing
        self._found: dict[str, Any] = {}
        self._finding: list[str] = []
        self.shown = dict(variant.values)
        names = dict.fromkeys([*self._rules, "date", "now"])
        self.renderer = Renderer(names, self.look_up, self._error)

    def look_up(self, name: str) -> Any:
        if name not in self._found:
            node = self._rules.get(name, self._date)
            if name in self._finding:
                circle = " needs ".join([*self._finding[self._finding.index(name) :], name])
                raise self._error(node.line, f"these values need each other: {circle}")
            self._finding.append(name)
            try:
                self._found[name] = self._find(name, node)
            except (ValueError, TypeError, ArithmeticError) as error:
                raise self._error(node.line, f"{name}: {shorten(str(error), 1000)}") from None
            self._finding.pop()
        return self._found[name]

    def _find(self, name: str, node: Node) -> Any:
        if name not in self._rules:
            now = datetime.fromisoformat(moment_of(to_text(self.renderer.evaluate(node))))
            return now if name == "now" else now.date()
        rule = node.value
        if not isinstance(rule, dict) or "value" in rule:
            value = self.renderer.evaluate(rule["value"] if isinstance(rule, dict) else node)
            simple = isinstance(value, str | int | Decimal | date)
            if self._drawing and simple and len(to_text(value)) <= _MAX_SHOWN:
                self.shown[name] = to_json(value)
            return value
        if self._drawing:
            given = {key: self.renderer.evaluate(each) for key, each in rule.items()}
            self.shown[name] = to_json(self._drawing.value(name, given))
        elif name not in self.shown:
            raise ValueError("the stored variant lacks it, so it is of another version of the task")
        # From its JSON even when just drawn, and in one order of keys, as a database may sort them.
        return from_json(parse_json(canonical(self.shown[name])))

    def _error(self, line: int, message: str) -> BrokenDraw:
        so_far = Variant(case=self._case, values=self.shown)
        return BrokenDraw(f"{self._file}:{line}: {message} ({so_far})")
