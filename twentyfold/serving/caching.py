"""Lets browsers and proxies keep a page, as long as they ask before each use.

A page's ETag is a digest of its content, made after the view has decided what this viewer may see.
So a 304 never confirms another viewer's page, nor one that was withdrawn since.
"""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control, patch_vary_headers

View = Callable[[HttpRequest], HttpResponse]


def revalidate(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not response.has_header("Cache-Control"):
            patch_cache_control(response, no_cache=True)
        if request.COOKIES or response.cookies or "Authorization" in request.headers:
            patch_cache_control(response, private=True)
        patch_vary_headers(response, ["Cookie", "Authorization", "HX-Request"])
        return response

    return middleware
