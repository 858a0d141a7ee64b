"""Our changes to allauth's sign-in, and how a mistyped address is put right."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter, get_adapter
from allauth.account.models import EmailAddress
from allauth.core import context
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import redirect

logger = logging.getLogger(__name__)
# In the session of someone who has just signed up, or given the right password, and is not let in.
UNCONFIRMED = "unconfirmed"


class AccountAdapter(DefaultAccountAdapter):
    def get_login_stages(self) -> list[str]:
        ours = "accounts.stages.ConfirmationStage"
        stages = super().get_login_stages()
        return [ours if each.endswith(".EmailVerificationStage") else each for each in stages]

    def send_mail(self, template_prefix: str, email: str, fields: dict[str, Any]) -> None:
        """Not through `accounts.mail`, which would store a link that signs someone in."""
        try:
            super().send_mail(template_prefix, email, fields)
        except OSError as error:
            logger.warning("Mail to %s was not sent: %s", email, error)
            messages.error(
                context.request,
                "The mail server did not take the mail. In a few minutes, sign in to get a new "
                "confirmation link, or ask again to reset your password.",
            )
            raise ImmediateHttpResponse(redirect("account_login")) from None
        if settings.EMAIL_BACKEND.endswith(".console.EmailBackend"):
            messages.warning(
                context.request,
                "This site has no mail server, so the mail is printed where the site was started. "
                "Its operator can give you the link.",
            )


def correct_address(request: HttpRequest, email: str) -> None:
    """Replace the address of this session's unconfirmed account, and send a new link."""
    waiting = request.session[UNCONFIRMED]
    request.session[UNCONFIRMED] = waiting | {"email": email}
    confirmed = EmailAddress.objects.filter(verified=True)
    user = User.objects.filter(pk=waiting["user"]).exclude(pk__in=confirmed.values("user")).first()
    if user is None:
        return
    if confirmed.filter(email__iexact=email).exists():
        get_adapter(request).send_account_already_exists_mail(email)
        return
    with transaction.atomic():
        # A link names its row, so the link that went to a stranger ends only with that row.
        EmailAddress.objects.filter(user=user).delete()
        address = EmailAddress.objects.create(user=user, email=email, primary=True)
        user.email = email
        user.save(update_fields=["email"])
    address.send_confirmation(request, signup=True)
