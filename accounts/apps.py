from typing import Any

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_reset

        password_reset.connect(_end_credentials)


def _end_credentials(user: Any, **_: Any) -> None:
    """Whoever had the lost password may have made a token with it."""
    from accounts.models import ApiToken, SignInLink

    for model in (ApiToken, SignInLink):
        model.objects.filter(user=user).delete()
