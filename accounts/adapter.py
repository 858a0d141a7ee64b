"""Who must confirm an e-mail address to sign in, and how a mistyped one is put right."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter, get_adapter
from allauth.account.models import EmailAddress
from allauth.account.stages import EmailVerificationStage
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

# In the session of someone who has just signed up, or given the right password, and is not let in.
UNCONFIRMED = "unconfirmed"


class AccountAdapter(DefaultAccountAdapter):
    def get_login_stages(self) -> list[str]:
        ours = f"{__name__}.{ConfirmationStage.__name__}"
        stages = super().get_login_stages()
        return [ours if each.endswith(".EmailVerificationStage") else each for each in stages]


class ConfirmationStage(EmailVerificationStage):
    def handle(self) -> Any:
        # There is no user when a sign-up gave another's address, which the page must not reveal.
        user = self.login.user
        # Sign-up takes an address, so the operator made any account that has none.
        if user and (user.is_superuser or not user.email):
            return None, True
        response, goes_on = super().handle()
        if response:
            address = user.email if user else self.login.email
            self.request.session[UNCONFIRMED] = {"user": user and user.pk, "email": address}
        return response, goes_on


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
