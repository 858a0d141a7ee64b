import json
from typing import Any

from django import template

from benchmark.scoring import wording
from benchmark.scoring.figures import Basis, Figure
from sandbox.suites.variant import Variant
from sandbox.text import parse_json, printable, shorten

register = template.Library()
MAX_SHOWN = 20_000


# A missing attribute reaches a filter as "".
@register.filter
def percent(rate: Any) -> str:
    return wording.percent(None if rate == "" else rate)


@register.filter
def dollars(amount: Any) -> str:
    return wording.dollars(None if amount == "" else amount)


register.filter("board_title", wording.board_title)
register.filter("exact_dollars", wording.exact_dollars)
register.filter("counted", wording.counted)
register.filter("task_title", wording.task_title)
register.filter("duration", wording.duration)
register.filter("restart_warning", wording.restart_warning)
register.filter("copies_warning", wording.copies_warning)
register.simple_tag(lambda: wording.LISTED_APART, name="listed_apart")


@register.filter
def unit_cost(amount: float | None, total: float | None) -> str:
    """A cost per success or per task, which is missing either for want of a price or of a pass."""
    return str(
        wording.show(Figure(Basis.UNKNOWN if total is None else Basis.EXACT, amount, money=True))
    )


@register.filter
def text(value: Any) -> str:
    """Words from a model or a tool, with control characters made visible."""
    return printable(shorten(str(value), MAX_SHOWN))


@register.filter
def literal(value: Any) -> str:
    """A stored value as JSON, so that "33", 33 and null can be told apart."""
    return text(json.dumps(value, ensure_ascii=False))


@register.filter
def pretty(raw: str) -> str:
    try:
        return text(json.dumps(parse_json(raw), ensure_ascii=False, indent=2))
    except (ValueError, RecursionError):
        return text(raw)


@register.filter
def words(name: str) -> str:
    return str(name).replace("_", " ")


@register.filter
def drawn_values(variant: Variant) -> list[tuple[str, str, str]]:
    """Each name, its value, and "top" or "bottom" where that is an end of its range."""
    ends = {name: "top" if end == "max" else "bottom" for name, end in variant.ends.items()}
    return [
        (name, value if isinstance(value, str) else literal(value), ends.get(name, ""))
        for name, value in variant.values.items()
    ]
