"""Who must confirm an e-mail address to sign in.

Only allauth imports this, by name: its stages fail if they are imported before its other modules.
"""

from typing import Any

from allauth.account.stages import EmailVerificationStage

from accounts.adapter import UNCONFIRMED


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
