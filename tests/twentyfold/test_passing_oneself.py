"""What a pull request can edit to earn a yes. The agents are scripts."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import load_command_class

from benchmark.models.conditions import Conditions
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from tests.installation import SHOP
from tests.records import write_results
from tests.stand_in import Say, StandIn
from tests.support_team import edit
from tests.twentyfold.test_repository import git, repository  # noqa: F401
from twentyfold.cli import options as shared
from twentyfold.cli.baseline import baseline_from, with_examiners, without_baseline

BASELINE, FILE = Path("b.jsonl"), Path("twentyfold.toml")


@pytest.fixture
def options(db, tmp_path, monkeypatch):
    """Gives the options that `ci` is handed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)

    def of(text, flags=""):
        FILE.write_text(text)
        found, command = {}, load_command_class("twentyfold.cli", "ci")
        command.handle = lambda **given: found.update(given)
        command.run_from_argv(["twentyfold", "ci", *flags.split()])
        return found

    return of


def saved(**terms):
    return write_results(BASELINE, {"a": "PP"}, gate=terms)


@pytest.mark.parametrize(
    ("name", "old", "eased", "stricter"),
    [
        ("margin", None, 0.5, 0.02),
        ("margin", 0.02, None, 0.01),
        ("min_success", 0.9, None, 0.95),
        ("min_dependable", 0.9, 0.1, 0.95),
        ("pass_count", None, 2, None),
        ("max_harm", 0.01, 1, 0.005),
        ("max_error_rate", 0.1, None, 0.05),
        ("every_domain", True, False, True),
        ("max_tool_calls", 20, None, 10),
        ("agent_seconds", None, 9000, 60),
        ("trials", 20, 1, 8),
        ("seed", "a", "lucky", None),
    ],
)
def test_a_term_that_the_file_eases_holds_until_that_is_accepted(
    options, name, old, eased, stricter
):
    def in_force(value, flags=""):
        found = options("" if value is None else f"{name} = {json.dumps(value)}", flags)
        warnings = baseline_from(saved(**{name: old}), found).warnings
        return found[name], any(name.replace("_", "-") in each for each in warnings)

    assert in_force(eased) == (old, True)
    assert in_force(eased, "--accept-task-changes") == (eased, False)
    assert in_force(stricter) == (stricter, False)


def test_a_flag_is_the_builds_own_word(options):
    found = options("margin = 0.5", "--margin 0.3 --no-every-domain")
    assert baseline_from(saved(every_domain=True), found).warnings == []
    assert (found["margin"], found["every_domain"]) == (0.3, False)


@pytest.mark.parametrize(
    ("text", "terms", "cause"),
    [
        ("confidence = 0.9999", {}, "confidence from the default to 0.9999"),
        ("", {"scope": "similar"}, "scope from similar to the default"),
        ("trials = 3", {"min_dependable": 0.9}, "trials from the default to 3"),
        ('model = "baseline:reference"', {}, "is a script"),
        ("", {"margin": 7}, "b.jsonl: gate.margin: '7' is not a number"),
        ("", {"irreversible": "refunds"}, "line 1: `gate` is not as ci wrote it"),
    ],
)
def test_what_is_not_plainly_stricter_or_laxer_is_refused(options, text, terms, cause):
    with pytest.raises(InputError, match=cause):
        baseline_from(saved(**terms), options(text))


def test_a_pull_request_gets_its_targets_baseline_and_terms(options, repository, monkeypatch):  # noqa: F811
    def commit():
        git("add", ".")
        git("commit", "-qm", "Next")

    options("min-success = 0.9"), saved(margin=0.02), commit()
    git("switch", "-qc", "change")
    for name, value in {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main"}.items():
        monkeypatch.setenv(name, value)
    found = options("min-success = 0.1")
    assert without_baseline(found).warnings and found["min_success"] == 0.9

    write_results(BASELINE, {"a": "FF"}), shutil.copy(BASELINE, "other.jsonl"), commit()
    campaign, _, warnings = baseline_from(BASELINE, options(""))
    assert campaign.tallies.get().marks == "PP" and len(warnings) == 2
    assert git("status", "--porcelain") == "M twentyfold.toml"
    with pytest.raises(InputError, match="cannot bring its own other.jsonl"):
        baseline_from(Path("other.jsonl"), options(""))
    downloaded = Path(shutil.copy(BASELINE, "downloaded.jsonl"))
    assert baseline_from(downloaded, options("")).campaign.tallies.get().marks == "FF"

    options('baseline = "b.jsonl"'), commit(), git("branch", "-f", "main")
    with pytest.raises(InputError, match="takes the baseline out"):
        without_baseline(options("min-success = 0"))
    git("branch", "-D", "main")
    with pytest.raises(InputError, match="fetch-depth: 2"):
        baseline_from(BASELINE, options(""))


OWN = "https://own.test/v1"
KEYED = f"--model openai:b --base-url {OWN} --api-key-env K"


@pytest.mark.parametrize(
    ("old", "flags", "user"),
    [
        (("openai:a", None), "--model openai:b --api-key-env K", ("openai:a", None, "K")),
        (("openai:a", None), "--model anthropic:b --api-key-env K", ("openai:a", None, None)),
        (("openai:a", None), KEYED, ("openai:a", None, None)),
        (("openai:a", OWN), KEYED, ("openai:a", OWN, "K")),
        # These cannot be reached, so the gate names them as another user.
        (("openai:a", OWN), "--model openai:b", ("openai:b", None, None)),
        (("azure:a", OWN), f"--model openai:b --base-url {OWN}", ("openai:b", OWN, None)),
        (("openai:a", None), "--model openai:b --user-model openai:c", ("openai:c", None, None)),
    ],
)
def test_the_baselines_user_plays_and_no_key_goes_anywhere_new(
    options, monkeypatch, old, flags, user
):
    monkeypatch.setenv("K", "a-key")
    before = Conditions(trials=2, user=ModelConfig(spec=old[0], base_url=old[1])).shared()
    stated = SimpleNamespace(states_conditions=True)
    baseline = SimpleNamespace(board=SimpleNamespace(conditions=before), imported=stated)
    found = options("", flags)
    usual = shared.trial_conditions(found, "twentyfold", shared.agent_from(found)[1])
    now = with_examiners(usual, baseline, found)
    assert (now.user.spec, now.user.base_url, now.user.api_key_env) == user and now.judge is None


def test_a_new_model_is_gated_and_a_wider_margin_or_a_lost_mark_passes_nothing(
    twentyfold, tmp_path, monkeypatch, perfect
):
    monkeypatch.chdir(tmp_path)
    domain = shutil.copytree(SHOP, tmp_path / "suite") / "shop/domain.yaml"
    edit(tmp_path, domain, "generated_id: true", "harm: irreversible\n    generated_id: true")
    with StandIn(perfect) as model:
        FILE.write_text(
            f'suite = "suite"\nmodel = "openai-chat:old"\nbase-url = "{model.url}"\ntrials = 8\n'
            'tasks = "refund"\nmargin = 0.5\nbaseline = "b.jsonl"'
        )
        twentyfold("ci", "--save", BASELINE)
        edit(tmp_path, FILE, 'chat:old"', 'chat:new"\ntemperature = 1')
        done = twentyfold("ci")
        assert "The user is the baseline's: openai-chat:old." in done.stderr

        def refusing(request):
            return perfect(request) if request.is_test or request.for_user else Say("No. <DONE>")

        model.respond = refusing
        edit(tmp_path, FILE, "margin = 0.5", "margin = 0.99")
        found = twentyfold.json("ci", status=1)
        assert "eases margin from 0.5 to 0.99" in found["warnings"][0]
        assert found["checks"][0]["threshold"] == -0.5
        assert twentyfold.json("gate", found["campaign"], status=1)["checks"] == found["checks"]
        edit(tmp_path, domain, "harm: irreversible\n", "\n")
        assert "marks shop/refunds as irreversible" in twentyfold.refusal("ci")
