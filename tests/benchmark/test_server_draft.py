"""`suite new --from-mcp`."""

import json

import pytest
import yaml

from benchmark.suites.draft_folder import ServerOrigin
from benchmark.suites.server_draft import draft_suite
from sandbox.errors import InputError
from sandbox.formats import load_suite

pytestmark = pytest.mark.slow

LISTING = [{"name": "get_note"}, {"name": "add_note", "inputSchema": {"properties": {"body": {}}}}]
SERVER = f"""
import sys, app.settings
for line in sys.stdin:
    if '"id": ' in line:
        number = line.split('"id": ')[1].split(",")[0]
        print('{{"jsonrpc": "2.0", "id": %s, "result": {json.dumps({"tools": LISTING})}}}' % number)
        sys.stdout.flush()
"""


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/settings.py").write_text("import os\nFILE = os.environ['NOTES_DB']\n")
    (tmp_path / "server.py").write_text(SERVER)
    (tmp_path / "unrelated.py").write_text("KEY = 'secret'")
    (tmp_path / "notes.sql").write_text("CREATE TABLE notes (id TEXT PRIMARY KEY, body TEXT);")

    def draft(**changes):
        origin = ServerOrigin("python server.py", tmp_path / "notes.sql", **changes)
        return draft_suite(tmp_path / "notes", origin)

    return draft


def test_a_draft_holds_the_server_and_what_it_imports_and_loads(draft, tmp_path):
    assert draft().tables == ["notes"]
    files = load_suite(tmp_path / "notes").manifest.files
    assert [name for name in files if name.endswith(".py")] == [
        "main/app/settings.py",
        "main/server.py",
    ]
    text = (tmp_path / "notes/main/domain.yaml").read_text()
    assert yaml.safe_load(text) == {
        "server": {"command": ["{python}", "server.py"], "env": {"NOTES_DB": "{database}"}},
        "database": "sqlite",
        "tools": {"get_note": {"read_only": True}, "add_note": {"read_only": False}},
    }
    assert "#   notes: {generated_id: true, free_text: [body]}" in text
    assert "add_note(body)" in (tmp_path / "notes/main/tasks/first.yaml").read_text()


def test_a_server_that_does_not_start_leaves_no_draft_and_says_why(draft, tmp_path):
    with pytest.raises(InputError, match=" app/settings.py:2: KeyError: 'NOTES_DB'"):
        draft(variables=("OTHER={database}",))
    assert not (tmp_path / "notes").exists()


@pytest.mark.parametrize(("variable", "unread"), [("NOTES_DB", []), ("NOTE_DB", ["NOTE_DB"])])
def test_a_variable_that_the_server_never_names_is_pointed_out(draft, tmp_path, variable, unread):
    (tmp_path / "app/settings.py").write_text("import os\nFILE = os.getenv('NOTES_DB', 'my.db')\n")
    assert draft(variables=(f"{variable}={{database}}", "TZ=UTC")).unread_variables == unread
