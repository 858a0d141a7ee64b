"""Opening and correcting a board. Its user and judge are tested before anything is stored."""

from typing import Any

from django import forms
from django.db import transaction

from benchmark.jobs import secrets
from benchmark.models import Board, Source
from benchmark.models.conditions import Conditions
from benchmark.runs import boards
from benchmark.suites import registry
from leaderboard.submissions.forms import KeyForm, LineField, sentence, with_scheme
from sandbox.errors import InputError, ProviderError
from sandbox.providers.config import ModelConfig, check_key_variable
from sandbox.providers.pricing import parse_rates
from sandbox.providers.table import PROVIDERS
from sandbox.text import printable, shorten
from twentyfold.cli.options import model_from
from twentyfold.operations.conditions import SizeForm

_KEPT_KEY_SECONDS = 3600


def failure_of(config: ModelConfig, key: str | None = None) -> str:
    """Why this model cannot be called, if it cannot."""
    try:
        boards.try_model(config, key)
    except ProviderError as error:
        details = printable(shorten(error.message))
        return sentence(f"the test of {config.spec} ended in {error.cause.label}: {details}")
    except InputError as problem:
        return sentence(str(problem))
    return ""


class AccessForm(KeyForm):
    """What can change about a board's user or judge without moving a score."""

    kept_key = forms.CharField(required=False, widget=forms.HiddenInput)
    variable = LineField(
        label="Or the variable that holds it",
        required=False,
        help_text="In the environment of the site and its workers.",
    )
    price = LineField(
        required=False,
        max_length=100,
        help_text="Input and output in dollars per million tokens, such as 2.50,10. "
        "Known models need none.",
    )

    def __init__(self, *args: Any, admin: Any, config: Any = None, **options: Any) -> None:
        super().__init__(*args, **{**options, "use_required_attribute": False})
        self.admin, self.config = admin, config
        self.fields["api_key"].help_text = "Stored encrypted, and never shown again."
        if config:
            self.initial["variable"] = config.api_key_env
            self.fields["price"].help_text = "A new price, such as 2.50,10. Empty keeps it."
            if config.stored_key:
                self.fields["api_key"].help_text = "A key is stored. Type here only to replace it."

    def model(self) -> ModelConfig:
        return self.config

    def clean(self) -> None:
        given = self.cleaned_data
        self._keep_key()
        if self.errors:
            return
        try:
            config = self.model()
            if given["price"]:
                config = config.model_copy(update={"rates": parse_rates(given["price"])})
            variable = None if given["api_key"] else given["variable"] or None
            stored = None if variable else config.stored_key
            access = {
                "api_key_env": variable and check_key_variable(variable),
                "stored_key": stored,
            }
        except InputError as problem:
            raise forms.ValidationError(sentence(str(problem))) from None
        config = config.model_copy(update=access)
        if failure := failure_of(config, given["api_key"] or None):
            raise forms.ValidationError(failure)
        self.tested = config

    def _keep_key(self) -> None:
        """So that an error elsewhere on the page does not cost the key."""
        given = self.cleaned_data
        if given.get("api_key") == "" and given.get("kept_key") and not given.get("variable"):
            try:
                given["api_key"] = secrets.unseal(
                    given["kept_key"], self.admin.pk, _KEPT_KEY_SECONDS
                )
            except InputError as problem:
                self.add_error("api_key", str(problem))
        if key := given.get("api_key"):
            self.data = {
                **dict(self.data.items()),
                self.add_prefix("kept_key"): secrets.seal(key, self.admin.pk),
            }
            self["api_key"].help_text = "The key that you typed is kept. Type to replace it."

    def save(self, replacing: ModelConfig | None) -> ModelConfig:
        if not (key := self.cleaned_data["api_key"]):
            return self.tested
        stored = secrets.store(key, replacing.stored_key if replacing else None)
        return self.tested.model_copy(update={"stored_key": stored})


class RoleForm(AccessForm):
    """A new board's user or judge."""

    spec = LineField(label="Model", max_length=200)
    base_url = LineField(
        label="Base URL", max_length=500, required=False, help_text="Empty for the provider's own."
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["spec"].help_text = f"PROVIDER:NAME. The providers: {', '.join(PROVIDERS)}."

    def model(self) -> ModelConfig:
        url = self.cleaned_data["base_url"]
        config = model_from(
            self.cleaned_data["spec"], with_scheme(url) if url else None, None, None
        )
        if config.scripted:
            raise InputError("a baseline cannot be the user or the judge; name a real model")
        return config


class NameForm(forms.Form):
    name = LineField(
        max_length=100, required=False, help_text="Without one, its conditions name it."
    )


class NewBoardForm(NameForm, SizeForm):
    suite = forms.ChoiceField()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        field: Any = self.fields["suite"]
        field.choices = [(name, name) for name in registry.names()]

    def clean(self) -> None:
        if not self.errors:
            try:
                self.version = registry.current(self.cleaned_data["suite"])
                boards.require_sound(self.version)
            except InputError as problem:
                raise forms.ValidationError({"suite": sentence(str(problem))}) from None
            self.conditions = self.conditions_on(self.version)

    @transaction.atomic
    def save(self, roles: dict[str, AccessForm]) -> tuple[Board, bool]:
        """The board with these conditions, and whether it is new. An old one is left as it is."""
        tested = {role: form.tested for role, form in roles.items()}
        conditions = self.conditions.model_copy(update=tested)
        if board := Board.objects.measured(self.version, conditions):
            return board, False
        board = Board.objects.for_conditions(self.version, Source.MEASURED, conditions)
        board = boards.open_board(self.version, with_access(board, roles))
        board.name = self.cleaned_data["name"]
        board.save(update_fields=["name"])
        return board, True


def with_access(board: Board, roles: dict[str, AccessForm]) -> Conditions:
    """The board's conditions with the forms' keys, which are stored, and their prices."""
    before = board.conditions.supporting
    saved = {role: form.save(before.get(role)) for role, form in roles.items()}
    return board.conditions.model_copy(update=saved)
