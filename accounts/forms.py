from typing import Any

from django import forms

from accounts.models import ApiToken

MAX_TOKENS = 20


class AddressForm(forms.Form):
    email = forms.EmailField(max_length=254)


class TokenForm(forms.Form):
    """A name is used once, which is what keeps a reload from making a second token."""

    name = forms.CharField(max_length=60, required=False, label="Name of a new token")

    def __init__(self, user: Any, data: Any = None) -> None:
        self._taken = list(ApiToken.objects.filter(user=user).values_list("name", flat=True))
        names = (f"Token {number}" for number in range(1, len(self._taken) + 2))
        free = next(name for name in names if name not in self._taken)
        super().__init__(data, initial={"name": free})

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"] or self.initial["name"]
        if name in self._taken:
            raise forms.ValidationError(
                f"You have a token named “{name}”, and it still works. It cannot be shown again: "
                "if you did not copy it, revoke it and make another."
            )
        if len(self._taken) >= MAX_TOKENS:
            raise forms.ValidationError(f"You may have {MAX_TOKENS} tokens. Revoke one first.")
        return name
