"""`twentyfold.toml`. Commands are stopped once they have their options, so nothing is called."""

import codecs
from pathlib import Path

import pytest
from django.core.management import load_command_class

from tests.installation import SHOP
from tests.stand_in import StandIn

KEY = "sk-" + "a1B2" * 8
CLASS = 'model = "openai:m"\nharness = "a.py:A"\n'
OWN = 'model = "openai-chat:m"\nbase-url = "https://new.test/v1"\n'


@pytest.fixture
def options(tmp_path, monkeypatch, capsys):
    """Gives the options that a command is handed, or the message with which it refuses."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "TEAM_KEY"):
        monkeypatch.setenv(name, "set")
    for name in ("TWENTYFOLD_TRUSTED_HOSTS", "AZURE_OPENAI_ENDPOINT", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)

    def of(text, line="ci", file="twentyfold.toml"):
        (tmp_path / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        found, command = {}, load_command_class("twentyfold.cli", line.split()[0])
        command.handle = lambda **given: found.update(given)
        try:
            command.run_from_argv(["twentyfold", *line.split()])
        except SystemExit as stop:
            assert stop.code == 2
            return capsys.readouterr().err
        return found

    return of


def test_a_flag_beats_a_commands_table_which_beats_the_top(options, capsys):
    text = CLASS + 'trials = 5\nmin_success = 0.9\nevery-domain = true\ntasks = ["a", "b*"]\n'
    text += 'agent-env = {A = "{backend}", B = 2}\nconcurrency = 3\n[ci]\ntrials = 7\n'
    found = options(text)
    assert (found["trials"], found["min_success"], found["tasks"]) == (7, 0.9, "a,b*")
    assert found["agent_env"] == ["A={backend}", "B=2"] and found["every_domain"]
    assert "From twentyfold.toml: model, harness, trials" in capsys.readouterr().err
    assert options(text, "run")["trials"] == 5
    found = options(text, "ci --trials=20 --agent-env C=1 --no-every-domain")
    assert (found["trials"], found["agent_env"], found["every_domain"]) == (20, ["C=1"], False)
    assert options(text, "ci --no-config")["model"] is None


def test_what_belongs_with_a_replaced_option_goes_with_it(options):
    text = OWN + 'price = [1, 2]\nharness = "a.py:A"\nbaseline = "b.jsonl"'
    assert options(text, "ci --model openai-chat:n")["base_url"] == "https://new.test/v1"
    found = options(text, "ci --model anthropic:n")
    assert (found["base_url"], found["price"], found["harness"]) == (None, None, ["a.py:A"])
    assert options(text, "ci --model baseline:idle")["harness"] == []
    assert options(text, "ci --save b.jsonl")["baseline"] is None


def test_paths_start_from_the_file_which_is_found_from_below(options, tmp_path, monkeypatch):
    (tmp_path / "suite").mkdir()
    (tmp_path / "src").mkdir()
    monkeypatch.chdir("src")
    text = f'[tool.twentyfold]\n{CLASS}suite = "suite"\nbaseline = "b"\nagent-python = "env/py"'
    found = options(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), file="pyproject.toml")
    assert (found["suite"], found["baseline"]) == ("../suite", Path("../b"))
    assert (found["harness"], found["agent_python"]) == (["../a.py:A"], "../env/py")
    assert found["agent_folder"] == str(tmp_path)
    assert options(text, "try refund", "pyproject.toml")["task"] == "refund"
    assert options(text, "try starter refund", "pyproject.toml")["suite"] == "starter"
    assert "keep one" in options("")


def test_a_file_above_the_repository_or_without_our_table_is_not_ours(options, monkeypatch):
    assert options("[project\n", "ci", "pyproject.toml")["config_file"] is None
    Path("inner/.git").mkdir(parents=True)
    monkeypatch.chdir("inner")
    assert options("trials = 3")["trials"] is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("trails = 3", "trails: unknown key 'trails'; did you mean 'trials'?"),
        ("[gate]\ntrials = 3", "gate.trials: unknown key"),
        ("[cii]\ntrials = 3", "cii: unknown table 'cii'; did you mean 'ci'?"),
        ("trials = 2.5", "trials: '2.5' is not a whole number"),
        ("trials = true", "trials: should be one number"),
        ("model = 4", "model: should be text"),
        ('stop-early = "yes"', "stop-early: should be true or false"),
        ('scope = "all"', "scope: should be one of these, similar"),
        ("min-success = 0.9\nmin_success = 0.1", "min_success: is also given as min-success"),
        ('save = "b.jsonl"', "save: give this as a flag"),
        ("accept-task-changes = true", "accept-task-changes: give this as a flag"),
        ('trust-host = "new.test"', "trust-host: give this as a flag"),
        ("model = openai", "this is not valid TOML"),
        (f'api-key = "{KEY}"', "api-key: A key is never written here"),
        (f'api-key-env = "{KEY}"', "api-key-env: should be a variable's name"),
        (f'[try]\nagent-env = ["X={KEY}"]', "try.agent-env: X looks like a key"),
        ('agent-env = {SHOP_TOKEN = "opensesame"}', "agent-env: SHOP_TOKEN looks like a key"),
        ('base-url = "https://me:opensesame@new.test"', "base-url: this looks like a key"),
        (OWN + 'api-key-env = "UNSET"', "api-key-env: the environment variable UNSET is not set"),
        ('isolation = "process"', "isolation: with no isolation"),
        ('board = "b"\nuser-api-key-env = "TEAM_KEY"', "give both as flags"),
        (CLASS + 'agent-env = {A_URL = "{backend}@new.test"}', "not clear which host"),
    ],
)
def test_a_fault_names_the_file_and_the_key_and_repeats_no_secret(options, settings, text, said):
    settings.ISOLATION = "auto"
    message = options(text)
    assert "twentyfold.toml: " in message and said in message
    assert KEY not in message and "opensesame" not in message


@pytest.mark.parametrize(
    ("text", "flags", "host"),
    [
        (OWN + 'api-key-env = "OPENAI_API_KEY"', "", "new.test:443"),
        (OWN, "--api-key-env TEAM_KEY", "new.test:443"),
        ('model = "openrouter:m"\napi-key-env = "OPENAI_API_KEY"', "", "openrouter.ai:443"),
        ('model = "gemini:m"', "--api-key-env TEAM_KEY", "generativelanguage.googleapis.com:443"),
        (
            'model = "azure:m"\nbase-url = "https://x.openai.azure.com"',
            "",
            "x.openai.azure.com:443",
        ),
        (
            'user-base-url = "http://new.test"\nuser-api-key-env = "TEAM_KEY"',
            "--model openai:m",
            "new.test:80",
        ),
        (
            'judge-model = "openrouter:m"',
            "--model baseline:idle --api-key-env TEAM_KEY",
            "openrouter.ai:443",
        ),
        ('agent-url = "https://new.test/a"\nagent-key-env = "TEAM_KEY"', "", "new.test:443"),
        ('agent-url = "https://new.test/a"', "--agent-key-env TEAM_KEY", "new.test:443"),
        (CLASS + 'agent-allow = ["new.test"]', "", "new.test"),
        (CLASS + 'agent-allow = "*"', "--trust-host new.test", "*"),
        (CLASS + 'agent-env = {OPENAI_BASE_URL = "https://new.test/v1"}', "", "new.test:443"),
        (CLASS + 'agent-env = ["https_proxy=new.test:3128"]', "", "new.test:3128"),
        (OWN + 'harness = "a.py:A"\nagent-env = {SEARCH = "new.test"}', "", "new.test:443"),
    ],
)
def test_a_file_sends_no_key_to_a_host_until_that_is_confirmed(
    options, monkeypatch, text, flags, host
):
    for line in (f"ci {flags}", f"try a b {flags} --trust-host other.test"):
        assert f" {host}, and a file cannot decide that alone" in options(text, line)
    assert options(text, f"ci {flags} --trust-host {host}")["from_file"]
    monkeypatch.setenv("TWENTYFOLD_TRUSTED_HOSTS", f"other.test, {host}")
    assert options(text, f"ci {flags}")["from_file"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (OWN, ""),
        ('model = "openai:m"\napi-key-env = "OPENAI_API_KEY"\nuser-model = "anthropic:m"', ""),
        ('model = "openai-chat:m"\napi-key-env = "TEAM_KEY"', "--base-url https://new.test"),
        ('user-model = "openai:n"', "--model openai:m --api-key-env TEAM_KEY"),
        (CLASS + 'agent-env = {API_URL = "{backend}/v1", M = "claude-sonnet-4-5-20250929"}', ""),
    ],
)
def test_nothing_needs_confirming_where_the_file_moves_no_key(options, text, flags):
    assert options(text, f"ci {flags}")["from_file"]


def test_a_plain_command_runs_the_files_suite_and_a_refused_one_calls_nobody(
    twentyfold, tmp_path, monkeypatch, perfect
):
    monkeypatch.chdir(tmp_path)
    twentyfold.env["TEAM_KEY"] = "for-the-stand-in"
    with StandIn(perfect) as model:
        text = f'suite = "{SHOP}"\ntasks = "refund"\ntrials = 1\nmodel = "openai-chat:m"\n'
        text += f'base-url = "{model.url}"\napi-key-env = "TEAM_KEY"'
        Path("twentyfold.toml").write_text(text)
        assert "--trust-host 127.0.0.1:" in twentyfold.refusal("run") and not model.requests
        assert twentyfold.json("run", "--trust-host", "127.0.0.1")["outcomes"]["pass"] == 1
