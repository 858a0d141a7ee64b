"""The admin of a site on one's own machine, who starts with no password."""

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from accounts.models import SignInLink

NAME = "admin"


def first_sign_in_path() -> str | None:
    """A fresh one-time link, until some admin has signed in."""
    if User.objects.filter(is_superuser=True, last_login__isnull=False).exists():
        return None
    user = User.objects.filter(username=NAME).first() or User.objects.create_superuser(NAME)
    return SignInLink.path_for(user) if user.is_superuser else None


def how_to_sign_in() -> str:
    """One line for whoever started the site. An admin with no password gets a fresh link."""
    path, admins = first_sign_in_path(), User.objects.filter(is_superuser=True, is_active=True)
    admin = admins.filter(username=NAME).first() or admins.order_by("pk").first()
    if admin is None:
        return "There is no admin. Add one with: twentyfold user add NAME --role admin"
    if path or not admin.has_usable_password():
        link = f"{settings.SITE_URL}{path or SignInLink.path_for(admin)}"
        return f"Sign in as the admin, once: {link}"
    return (
        f"Sign in as {admin} with your password at {settings.SITE_URL}{reverse('account_login')} "
        f"or get a link with: twentyfold user link {admin}"
    )
