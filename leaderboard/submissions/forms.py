"""What a submitter fills in. The API validates through the same forms."""

import dataclasses
import re
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator, URLValidator

from accounts.roles import Viewer, is_admin
from benchmark.models import Board, Campaign, Source
from benchmark.runs.endpoints import address_policy
from benchmark.runs.naming import MAX_NAME
from benchmark.scoring.wording import counted
from sandbox.errors import EndpointRefused, InputError
from sandbox.providers.config import (
    EFFORTS,
    SERVICE_PROTOCOLS,
    ModelConfig,
    clean_url,
    service_config,
)
from sandbox.providers.pricing import MAX_PRICE, Rates
from sandbox.providers.table import PROVIDERS
from sandbox.text import printable

BUCKETS = ("input", "output", "cache_read", "cache_write")
_LOOPBACK = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])([:/]|$)", re.IGNORECASE)


def with_scheme(url: str) -> str:
    if re.match(r"\w+://", url):
        return url
    return f"http://{url}" if _LOOPBACK.match(f"http://{url}") else f"https://{url}"


def open_boards() -> Any:
    boards = Board.objects.filter(is_open=True, source=Source.MEASURED)
    return boards.select_related("suite").order_by("-featured", "-id")


def provider_choices() -> list[tuple[str, str]]:
    return [(name, provider.label) for name, provider in PROVIDERS.items()]


class LineField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return printable(" ".join((super().to_python(value) or "").split()))


class Amount(forms.DecimalField):
    widget = forms.TextInput({"inputmode": "decimal"})
    default_error_messages = {"invalid": "Enter a number such as 2.50, with a point and no comma."}

    def to_python(self, value: Any) -> Any:
        return super().to_python(value.strip().lstrip("$") if isinstance(value, str) else value)


def price(label: str) -> Amount:
    return Amount(label=label, required=False, min_value=0, max_value=MAX_PRICE, decimal_places=12)


class KeyForm(forms.Form):
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=4000,
        validators=[
            RegexValidator(r"^[!-~]*\Z", "A key has no spaces, and only ASCII characters.")
        ],
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="Encrypted, never shown again, and erased when the run ends.",
    )


class BudgetForm(forms.Form):
    budget_usd = Amount(
        label="Budget in US dollars",
        min_value=Decimal("0.000001"),
        max_value=10**6,
        help_text="The run pauses here until you raise it. Our user and judge count too.",
    )


class DeclineForm(forms.Form):
    reason = LineField(max_length=2000)


class EndingForm(forms.Form):
    reason = LineField(max_length=2000, required=False)


class AboutForm(forms.Form):
    name = LineField(
        label="Name on the board",
        max_length=MAX_NAME,
        help_text="Your user name is shown beside it.",
    )
    organisation = LineField(max_length=100, required=False)
    link = LineField(max_length=300, required=False, validators=[URLValidator(["https", "http"])])
    weights = forms.ChoiceField(
        choices=[("", "Not stated"), *Campaign.Weights.choices], required=False
    )
    harness_version = LineField(max_length=60, required=False)
    ticket = LineField(max_length=64, required=False, widget=forms.HiddenInput)

    def details(self) -> dict[str, str]:
        names = ("organisation", "link", "harness_version")
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data[name]}


def may_name_loopback(viewer: Viewer) -> bool:
    """An embedded site is on its admin's own machine."""
    return bool(viewer and is_admin(viewer) and not settings.PRODUCTION)


class AgentForm(forms.Form):
    """What a model and a service share: prices, and the guard on an address."""

    price_input = price("Input")
    price_output = price("Output")
    price_cache_read = price("Cache read")
    price_cache_write = price("Cache write")

    agent: ModelConfig | None = None

    def __init__(self, *args: Any, viewer: Viewer = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self.loopback = may_name_loopback(viewer)

    def _guard(self, url: str) -> None:
        dataclasses.replace(address_policy(), loopback=self.loopback).check_url(url)

    def _on_loopback(self, url: str) -> bool | None:
        return (self.loopback and bool(_LOOPBACK.match(url))) or None

    def _rates(self, agent: ModelConfig) -> Rates | None:
        typed = {bucket: self.cleaned_data.get(f"price_{bucket}") for bucket in BUCKETS}
        typed = {bucket: rate for bucket, rate in typed.items() if rate is not None}
        listed = agent.rates
        if not typed or (listed and all(getattr(listed, b) == rate for b, rate in typed.items())):
            # At an address of their own, we have only the submitter's word for the model.
            return listed and listed.model_copy(update={"declared": bool(agent.base_url)})
        for bucket in ("input", "output"):
            if bucket not in typed:
                if f"price_{bucket}" not in self.errors:
                    self.add_error(f"price_{bucket}", "Give both the input and the output price.")
                return None
        return Rates.model_validate(
            dict.fromkeys(BUCKETS, typed["input"]) | typed | {"declared": True}
        )


class PricesForm(AgentForm):
    provider = forms.ChoiceField(choices=provider_choices, required=False)
    model = LineField(
        label="Model", max_length=200, help_text="As the API names it, such as gpt-5.4."
    )
    base_url = LineField(
        label="Base URL",
        max_length=500,
        required=False,
        help_text="Public and HTTPS. Leave it empty for the provider's own.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.loopback:
            self.fields["base_url"].help_text = (
                "Public and HTTPS, or on this machine, such as http://127.0.0.1:11434/v1. "
                "Leave it empty for the provider's own."
            )

    def clean(self) -> None:
        given = self.cleaned_data
        if "model" not in given or "base_url" not in given:
            return
        provider, _, name = given["model"].partition(":")
        if provider not in PROVIDERS:
            provider, name = given.get("provider", ""), given["model"]
        if not provider or not name or name.startswith("baseline:"):
            self.add_error("model", f"Write PROVIDER:NAME, with one of {', '.join(PROVIDERS)}.")
            return
        try:
            url = self._url(given["base_url"], provider)
        except (InputError, EndpointRefused) as problem:
            self.add_error("base_url", sentence(str(problem)))
            return
        loopback = self._on_loopback(url or PROVIDERS[provider].url)
        spec = f"{provider}:{name}"
        agent = ModelConfig(spec=spec, base_url=url, submitted=True, loopback=loopback).priced()
        self.agent = agent.model_copy(update={"rates": self._rates(agent)})

    def _url(self, typed: str, provider: str) -> str | None:
        url = clean_url(with_scheme(typed), provider) if typed else PROVIDERS[provider].url
        if not url:
            raise InputError("this provider needs a base URL")
        self._guard(url)
        return None if url == PROVIDERS[provider].url else url


class EndpointForm(PricesForm, KeyForm):
    temperature = forms.FloatField(min_value=0, max_value=2, required=False)
    reasoning_effort = forms.ChoiceField(
        choices=[("", "The model's default"), *((each, each) for each in EFFORTS)], required=False
    )
    max_output_tokens = forms.IntegerField(
        label="Output limit in tokens", min_value=1, max_value=10**6, required=False
    )

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if self.agent:
            names = ("temperature", "reasoning_effort", "max_output_tokens")
            chosen = {name: given[name] for name in names if given.get(name) not in ("", None)}
            self.agent = self.agent.model_copy(update=chosen)
            needs_key = PROVIDERS[self.agent.provider].needs_key and not self.agent.base_url
            if needs_key and given.get("api_key") == "":
                self.add_error("api_key", "This provider needs a key.")


def takes_services(viewer: Viewer) -> bool:
    """A service elsewhere can call our tools only once the operator has said where they are."""
    return bool(settings.MCP_URL) or may_name_loopback(viewer)


class ServiceForm(AgentForm, KeyForm):
    agent_url = LineField(
        label="Service URL", max_length=500, help_text="Public and HTTPS. It is never published."
    )
    agent_protocol = forms.ChoiceField(
        label="Protocol", choices=list(SERVICE_PROTOCOLS.items()), required=False
    )
    model = LineField(
        label="Its model",
        max_length=200,
        required=False,
        help_text="Optional. A known one, such as openai:gpt-5.4, brings its list prices.",
    )

    def __init__(self, *args: Any, viewer: Viewer = None, **options: Any) -> None:
        super().__init__(*args, viewer=viewer, **options)
        self._taken = takes_services(viewer)

    def clean(self) -> None:
        given = self.cleaned_data
        if not {"agent_url", "agent_protocol", "model"} <= given.keys():
            return
        provider, _, name = given["model"].partition(":")
        known = ModelConfig(spec=given["model"]).priced() if provider in PROVIDERS else None
        url = with_scheme(given["agent_url"])
        try:
            if not self._taken:
                raise InputError("this site takes no agent services; ask its operator")
            agent = service_config(
                url,
                given["agent_protocol"] or "http",
                name if known else given["model"],
                submitted=True,
                loopback=self._on_loopback(url),
                rates=known and known.rates,
            )
            self._guard(url)
        except (InputError, EndpointRefused) as problem:
            self.add_error("agent_url", sentence(str(problem)))
            return
        self.agent = agent.model_copy(update={"rates": self._rates(agent)})


class BoardField(forms.ModelChoiceField):
    def label_from_instance(self, board: Any) -> str:
        user, judge = board.conditions.user, board.conditions.judge
        size = f"{counted(board.task_count, 'task')} × {board.trials_per_task}"
        name = board.name or board.suite.name
        own = ", ranks own endpoints" * board.suite.ranks_own_endpoints
        return f"{name}: {size}{own}, user {user and user.spec}, judge {judge and judge.spec}"

    def to_python(self, value: Any) -> Any:
        return super().to_python(LineField(required=False).to_python(value))


class EntryForm(AboutForm, AgentForm, BudgetForm):
    """What starts a run, whatever its agent."""

    pilot = forms.BooleanField(required=False)
    unlimited = forms.BooleanField(
        label="Run it with no limit on my model's spend",
        required=False,
        help_text="Needed for a model that has no price.",
    )


class RunForm(EntryForm, EndpointForm):
    pass


class BoardEntryForm(EntryForm):
    board = BoardField(
        open_boards(),
        to_field_name="slug",
        empty_label=None,
        error_messages={"invalid_choice": "No board by this name is open for submissions."},
    )


class SubmissionForm(BoardEntryForm, RunForm):
    pass


class ServiceSubmissionForm(BoardEntryForm, ServiceForm):
    pass


class UploadForm(AboutForm):
    file = forms.FileField(
        label="Results file",
        help_text="CSV, or from tb infer, tau-bench, tau2-bench or our export; gzip is fine.",
        error_messages={"required": "No whole file arrived. Choose it again."},
    )

    def __init__(self, *args: Any, too_large: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        field, limit = self.fields["file"], f"{settings.UPLOAD_BYTES / 2**20:,g} MB"
        field.help_text = f"{field.help_text} Up to {limit}."
        if too_large:
            field.error_messages["required"] = f"The file is over the limit of {limit}. Gzip it."


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
