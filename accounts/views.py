from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from accounts.models import ApiToken, SignInLink
from accounts.roles import is_reviewer, role_of


@require_GET
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    if (user := SignInLink.redeem(secret)) is None:
        raise PermissionDenied(
            "This sign-in link has been used or has expired. The operator can make another "
            "with: twentyfold user link NAME"
        )
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect("review-queue" if is_reviewer(user) else "account")


@never_cache
@login_required
@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    context = {
        "role": role_of(request.user),
        "token": ApiToken.issue(request.user) if request.method == "POST" else None,
    }
    return render(request, "accounts/account.html", context)
