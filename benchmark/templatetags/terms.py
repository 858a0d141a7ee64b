"""A term's meaning, where it stands on a page."""

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from benchmark.scoring import terms
from benchmark.scoring.breakdown import MEANINGS
from benchmark.scoring.gaps import Gap
from benchmark.scoring.terms import HEADINGS, RATES, TERMS

register = template.Library()


@register.simple_tag
def meaning(term: str) -> str:
    return TERMS[term]


@register.simple_tag
def caption(figure: str) -> str:
    return RATES[figure].caption


@register.simple_tag
def heading(figure: str) -> str:
    return HEADINGS[figure]


@register.simple_tag
def explain(*names: str) -> str:
    """A line of small print that says what each term means."""
    pairs = ((capfirst(name), TERMS[name]) for name in names)
    return format_html(
        '<p class="quiet reading">{}</p>', format_html_join(" ", "<dfn>{}</dfn>: {}.", pairs)
    )


@register.filter
def gloss(label: str) -> str:
    """The meaning of a label that comes from data. Empty where it needs none."""
    return TERMS.get(str(label).lower(), "")


@register.filter
def failure_meaning(name: str) -> str:
    return MEANINGS.get(name, "")


@register.filter
def gap_meaning(gap: Gap) -> str:
    if gap.less_is_better or gap.k == 1:
        return TERMS["harm_rate" if gap.less_is_better else "pass_at_1"]
    return f"the {terms.in_a_row(gap.k) if '^' in gap.label else terms.at_least(1, gap.k)}"
