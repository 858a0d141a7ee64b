"""How often a visitor who is not signed in may ask for what is costly to make."""

import ipaddress
import math
import time
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from limits import RateLimitItemPerMinute
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter
from rest_framework.exceptions import AuthenticationFailed

from accounts.guards import TokenAuthentication

_FILES = ("trials-jsonl", "trials-csv", "standings-csv", "standings-json", "audit-export")
_COMPUTED = ("gate", "compare", "beside", "agreement", "api-schema", "api-boards")
_BROWSED = ("front", "board", "campaign", "task", "api-board", "api-campaign")
_OF_MODELS = ("models", "model", "side-by-side", "api-model")
# Each route's limit, in multiples of the setting.
ALLOWANCES = dict.fromkeys(_FILES + _COMPUTED, 1) | dict.fromkeys(
    (*_BROWSED, *_OF_MODELS, "api-trials"), 10
)
_STORAGE = settings.REDIS_URL.replace("unix://", "redis+unix://") if settings.PRODUCTION else None
# DRF's throttles count in two steps, and let several times the limit through when threads race.
limiter = FixedWindowRateLimiter(storage_from_string(_STORAGE or "memory://"))


class RateLimits(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        route = request.resolver_match.view_name if request.resolver_match else ""
        if not (limit := settings.HEAVY_PER_MINUTE * ALLOWANCES.get(route, 0)):
            return None
        allowance = RateLimitItemPerMinute(limit), route, _visitor(request)
        try:
            if limiter.hit(*allowance) or _known(request):
                return None
            wait = max(math.ceil(limiter.get_window_stats(*allowance).reset_time - time.time()), 1)
        except limiter.storage.base_exceptions:
            # Redis may be lost at any time, and the pages do not depend on it.
            return None
        reason = (
            f"Your address has asked for this more than {limit:,} times in a minute. "
            f"Try again in {wait} s, or sign in."
        )
        response: HttpResponse = (
            render(request, "429.html", {"reason": reason}, status=429)
            if "text/html" in request.headers.get("Accept", "")
            else JsonResponse({"detail": reason}, status=429)
        )
        response["Retry-After"] = wait
        return response


def _visitor(request: HttpRequest) -> str:
    """The server has put the forwarded address here, if the proxy is one that it trusts."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        # One household has a whole /64.
        return str(address.ipv4_mapped or address.packed[:8].hex())
    return str(address)


def _known(request: Any) -> bool:
    try:
        return bool(request.user.is_authenticated or TokenAuthentication().authenticate(request))
    except AuthenticationFailed:
        return False
