"""Reads every route of the URLconf, so that a new route is covered without a change here."""

import itertools

from django.apps import apps
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from benchmark.models import Board, Campaign, Suite

# Of the addresses of a route with several parameters.
SAMPLE = 12
_NUMBERED = ("benchmark.Trial", "benchmark.Task", "benchmark.Submission", "review.Item")


def routes(patterns=None, prefix=""):
    """Each route's address as a format, with the names of its parameters and its converters."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        regex = prefix + each.pattern.regex.pattern.lstrip("^")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, regex)
        else:
            yield *normalize(regex)[0], each.pattern.converters


def addresses(chance):
    """For each route, its addresses with whatever the database holds, public or not."""
    numbers = {pk for name in _NUMBERED for pk in apps.get_model(name).objects.values_list("pk")}
    numbers = sorted({1, *(pk for (pk,) in numbers)})
    campaigns = list(Campaign.objects.order_by("id").values_list("slug", flat=True))
    slugs = [*campaigns, *Board.objects.values_list("slug", flat=True)]
    slugs += Suite.objects.values_list("name", flat=True)
    for address, names, converters in routes():
        whole = {name for name, each in converters.items() if each.regex == "[0-9]+"}
        values = list(itertools.product(*(numbers if name in whole else slugs for name in names)))
        if len(names) > 1:
            values = chance.sample(values, min(SAMPLE, len(values)))
        yield ["/" + address % dict(zip(names, each, strict=True)) for each in values]
    yield [f"/compare/?a={a}&b={b}" for a, b in itertools.pairwise(campaigns)]
    yield [f"/api/v1/trials/?campaign={slug}" for slug in campaigns]


def crawl(client, chance):
    """The headers and body at each address."""
    seen = {}
    for alike in addresses(chance):
        for address in alike:
            answer = client.get(address)
            assert answer.status_code < 500, address
            if "/login/" in answer.get("Location", "") or answer.status_code in (401, 403, 405):
                break
            text = f"{answer.headers}{answer.getvalue().decode()}".lower()
            # A refusal may repeat the address, and a form what was typed into it.
            if answer.status_code != 200 or "?" in address:
                for part in address.replace("&", "=").replace("=", "/").split("/"):
                    text = text.replace(part, "") if len(part) > 5 else text
            seen[address] = text
    return seen
