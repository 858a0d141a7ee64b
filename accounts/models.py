import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

LINK_LIFE = timedelta(hours=24)


def digest_of(secret: str) -> str:
    # The secrets are random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credential(models.Model):
    """A user's one secret of some kind. Only its hash is stored."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, user: Any) -> str:
        """A new secret, which replaces the user's old one."""
        secret = secrets.token_hex(24)
        fresh = {"digest": digest_of(secret), "created_at": timezone.now()}
        cls._default_manager.update_or_create(user=user, defaults=fresh)
        return secret


class ApiToken(Credential):
    def __str__(self) -> str:
        return f"{self.user}'s token"


class SignInLink(Credential):
    def __str__(self) -> str:
        return f"{self.user}'s sign-in link"

    @classmethod
    def path_for(cls, user: Any) -> str:
        return reverse("sign-in-link", args=[cls.issue(user)])

    @classmethod
    def redeem(cls, secret: str) -> Any:
        """The user, once. Of two requests at the same moment, only one deletes the row."""
        valid = cls.objects.filter(
            digest=digest_of(secret), created_at__gt=timezone.now() - LINK_LIFE
        )
        link = valid.filter(user__is_active=True).select_related("user").first()
        return link.user if link and valid.delete()[0] else None
