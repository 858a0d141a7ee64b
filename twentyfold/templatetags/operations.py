from django import template

from twentyfold.operations import waiting

register = template.Library()
register.simple_tag(waiting.count, name="waiting_count")
