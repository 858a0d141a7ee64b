"""The mistakes of a first hour get one line that says what to do."""

import shutil

import pytest

from benchmark.runs.endpoints import explained
from sandbox.errors import Cause, InputError, ProviderError
from sandbox.formats import load_suite
from sandbox.providers.config import ModelConfig
from tests.installation import SHOP, model_options
from tests.stand_in import Say, StandIn
from twentyfold import cli

ONE_TRIAL = ("--model", "baseline:idle", "--trials", 1)


def test_a_folder_runs_without_being_added(twentyfold, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    twentyfold("suite", "new", "library")
    done = twentyfold("run", "library", *ONE_TRIAL, "--name", "first")
    assert "first on library: 1 task × 1" in done.stdout
    assert "twentyfold explain first" in done.stderr


def test_a_second_folder_is_not_taken_for_the_suite_of_its_name(twentyfold, tmp_path, monkeypatch):
    shutil.copytree(SHOP, tmp_path / "shop")
    monkeypatch.chdir(tmp_path)
    said = twentyfold.refusal("run", "./shop", *ONE_TRIAL)
    assert f"the suite shop is in {SHOP}." in said and "suite add ./shop" in said
    assert "The one here is ./shop" in twentyfold.refusal("try", "shop", "no-such-task")


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("run shop --trails 2", "--trails 2. Did you mean --trials? See twentyfold run --help."),
        ("suite add x --privat", "Did you mean --private? See twentyfold suite --help."),
        ("suite mark", "required: NAME, visibility. See twentyfold suite mark --help."),
    ],
)
def test_bad_usage_is_one_line(twentyfold, command, ending):
    (line,) = twentyfold.refusal(*command.split()).splitlines()
    assert line.endswith(ending)


def test_a_class_is_told_what_it_lacks(twentyfold, tmp_path):
    (file := tmp_path / "mine.py").write_text("import not_installed_here\n")
    command = ("run", "shop", "--harness", f"{file}:Mine")
    assert "a class needs --model" in twentyfold.refusal(*command)
    with StandIn(lambda request: Say("Hello")) as model:
        process = twentyfold.start(*command, *model_options(model))
        assert "add --agent-python EXE" in process.communicate()[1]


def test_a_folder_inside_a_suite_leads_to_the_suite():
    domain = next(SHOP.glob("*/tasks")).parent
    with pytest.raises(InputError, match=f"inside the suite {SHOP}$"):
        load_suite(domain)


@pytest.mark.parametrize(
    ("spec", "url", "ending"),
    [
        ("openai-chat:heron", "http://127.0.0.1:8080", "end in /v1"),
        ("openai:heron", "http://127.0.0.1:8080/v1", "write openai-chat:heron"),
        ("openai:heron", "", "Not Found"),
    ],
)
def test_a_404_from_ones_own_server_names_the_likely_slip(spec, url, ending):
    error = ProviderError("Not Found", Cause.UNKNOWN_MODEL, status=404)
    assert explained(ModelConfig(spec=spec, base_url=url), error).rstrip(")").endswith(ending)


def test_ctrl_c_while_a_command_starts_shows_no_traceback(monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, "_allow_any_text", interrupted)
    with pytest.raises(SystemExit, match="130"):
        cli.main()


def test_signing_up_says_so_if_no_mail_leaves_the_site(client, db, settings, capsys):
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    who = {"username": "sam", "email": "sam@example.com", "password1": "heron-crane-77"}
    page = client.post("/accounts/signup/", who, follow=True).content.decode()
    assert "has no mail server" in page and "/confirm-email/" in capsys.readouterr().out
