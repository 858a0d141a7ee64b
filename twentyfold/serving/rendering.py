"""Django's templates, letting go of a page's data as soon as the page is written.

A context refers to itself, so otherwise that data waits for the garbage collector. With a large
board, every tenth request then stalls while the last ten are swept away.
"""

from typing import Any

from django.http import HttpRequest
from django.template.backends import django
from django.template.context import make_context
from django.utils.safestring import SafeString


class _Template(django.Template):
    def render(self, context: Any = None, request: HttpRequest | None = None) -> SafeString:
        made = make_context(context, request)
        try:
            return self.template.render(made)
        finally:
            made.dicts.clear()


class Templates(django.DjangoTemplates):
    def get_template(self, template_name: str) -> _Template:
        return _Template(super().get_template(template_name).template, self)
