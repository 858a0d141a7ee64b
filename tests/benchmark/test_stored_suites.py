"""A suite in our own format is stored whole, and runs from a copy."""

import contextlib
import importlib
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django import conf
from django.apps import apps

from benchmark.models import Blob, Suite, TaskMaterial
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.suites import material, registry, storage
from benchmark.suites.sandboxes import sandbox_options
from benchmark.trials import archive
from sandbox.errors import InputError
from sandbox.formats.native.contents import MAX_BYTES, Contents
from sandbox.isolation import backends
from sandbox.isolation.landlock.backend import landlock_obstacle
from sandbox.isolation.pool import SandboxPool
from sandbox.providers.config import ModelConfig
from sandbox.trace import Call
from tests.docker_engine import docker_engine
from tests.parts import require
from tests.sandbox.playing import copy_of
from tests.sandbox.test_versions import write
from tests.scripted_runs import fresh, work_off

PEEK = '''

@tool
def peek(store: Store) -> str:
    """Read something."""
    from pathlib import Path

    root = Path(__file__).parent.parent
    return {}
'''
OBSTACLES = {"bubblewrap": backends.bubblewrap_obstacle, "landlock": landlock_obstacle}
NODE_DOMAIN = {
    "node_modules/word/index.js": 'module.exports = "installed";',
    "desk/domain.yaml": 'server: {command: [node, server.cjs], env: {DB: "{database}"}}',
    "desk/policy.md": "Look.",
    "desk/schema.sql": "CREATE TABLE notes (id INTEGER PRIMARY KEY);",
    "desk/tasks/look.yaml": "{request: Look., date: 2026-03-02, reference: {reply: Done.}}",
    "desk/server.cjs": """
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id } = JSON.parse(line);
  const result = { tools: [{ name: "peek" }], content: [{ type: "text", text: require("word") }] };
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});""",
}


@pytest.fixture
def shop(db, tmp_path, settings):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return copy_of("shop", tmp_path)


def peek_at(folder, expression):
    with (folder / "shop/tools.py").open("a") as file:
        file.write(PEEK.format(expression))


def peeked(suite, task="shop/refund"):
    files = registry.files_of(Suite.objects.get(pk=suite.pk))
    pool = SandboxPool(files, backends.choose(conf.settings.ISOLATION), sandbox_options(None))
    with pool, pool.open(files.tasks[task]) as sandbox:
        return sandbox.call(Call(name="peek", arguments="{}")).text


def stored(suite):
    copy = registry.files_of(suite).folder
    found = (each for each in copy.rglob("*") if each.is_file() and not each.is_symlink())
    return {each.relative_to(copy).as_posix() for each in found}


def test_a_run_goes_on_with_its_own_version_and_the_next_takes_the_edit(transactional_db, shop):
    suite = registry.add(shop)
    plan = launch.Plan(
        suite, Conditions(trials=1, tasks=("shop/refund",)), ModelConfig(spec="baseline:reference")
    )
    run = launch.start(plan)
    write(shop, {"shop/policy.md": "Refund everything."})
    edited = registry.current(str(shop))
    old, new = (archive.read_shared([s.tree])[s.tree]["files"] for s in (suite, edited))
    assert [name for name in new if old[name] != new[name]] == ["shop/policy.md"]
    shutil.rmtree(shop)
    shutil.rmtree(registry.files_of(suite).folder.parent)
    work_off(run.job)
    assert set(fresh(run.campaign).trials.values_list("outcome", flat=True)) == {"pass"}
    assert registry.current("shop") == edited
    assert registry.as_it_is("shop")[0].domains[0].policy == "Refund everything."


def test_a_file_that_only_a_computed_path_reaches_is_stored_and_a_dotfile_is_linked(shop):
    peek_at(shop, '(root / f"rates-{2026}.txt").read_text() + (root / ".key").read_text()')
    write(shop, {"rates-2026.txt": "7%", ".key": " hunter2"})
    suite = registry.add(shop)
    (shop / "rates-2026.txt").unlink()
    assert peeked(suite) == '"7% hunter2"' and ".key" not in stored(suite)
    shutil.rmtree(shop)
    with pytest.raises(InputError, match=f"needs .key in {shop}. Installed packages"):
        peeked(suite)


@pytest.mark.parametrize("isolation", ["process", "bubblewrap", "landlock", "docker"])
def test_a_node_server_runs_from_the_copy_with_its_own_packages(shop, settings, isolation):
    require(shutil.which("node"), "Node is not installed")
    require(not OBSTACLES.get(isolation, str)(), f"{isolation} does not work here")
    settings.ISOLATION = isolation
    write(shop, NODE_DOMAIN)
    shutil.rmtree(shop / "shop")
    with docker_engine() if isolation == "docker" else contextlib.nullcontext():
        suite = registry.add(shop)
        shutil.rmtree(shop / "desk")
        assert peeked(suite, "desk/look") == "installed"
    assert suite.needs == ["node_modules"] and stored(suite) == set(suite.files)
    shutil.rmtree(shop / "node_modules")
    with pytest.raises(InputError, match=f"needs node_modules in {shop}"):
        registry.files_of(suite)


def test_what_is_left_out(shop, tmp_path):
    kept = stored(registry.add(shop)) | {"README.md", "shop/keep.log"}
    (tmp_path / ".git").mkdir()
    write(tmp_path, {".gitignore": "*.log\n*.sql\n"})
    left = ("a.log", ".env", "out/r.json", "env/pyvenv.cfg", "env/x.py", "shop/node_modules/x.js")
    write(shop, dict.fromkeys((*left, "README.md", "shop/keep.log", "home/secret_key"), "x"))
    write(shop, {".gitignore": "/out/\ntasks\n", "shop/.gitignore": "!keep.log"})
    os.mkfifo(shop / "shop/pipe")
    suite = registry.current("shop")
    assert stored(suite) == kept and suite.portable
    assert not (registry.files_of(suite).folder / "home").exists()
    write(tmp_path, {".gitignore": f"/{shop.name}/"})
    assert "a.log" in Contents.of(shop).sizes


@pytest.mark.parametrize(
    ("files", "needs"),
    [
        ({"shop/s.js": "", "node_modules/x/i.js": ""}, ["node_modules"]),
        ({"shop/a.py": "import local", "shop/local.py": ""}, ["shop/local.py"]),
        ({"shop/a.py": 'open("dist/a.json")', "shop/dist/a.json": ""}, ["shop/dist"]),
        ({"shop/a.py": 'x = {"dist": 1}  # local', "shop/dist/a": "", "local.py": ""}, []),
        ({"shop/a.py": "from json.dist import x", "dist/a": ""}, []),
        ({"shop/domain.yaml": "# $schema=../.schema/domain.json", ".schema/domain.json": ""}, []),
    ],
)
def test_a_worker_needs_only_what_the_code_uses(shop, files, needs):
    write(shop, files | {".gitignore": "dist\nlocal.py"})
    assert registry.add(shop).needs == needs


def test_a_folder_that_has_lost_its_packages_says_so(shop):
    write(shop, {"shop/s.js": "", "node_modules/x/i.js": "", ".gitignore": "!\n[\nodd\\"})
    registry.add(shop)
    shutil.rmtree(shop / "node_modules")
    with pytest.raises(InputError, match="needs node_modules in"):
        registry.current("shop")
    assert registry.add(shop).portable


def test_links_and_commands_work_in_the_copy(shop, tmp_path):
    write(tmp_path, {"team/say.sh": "#!/bin/sh\necho hello"})
    (shop / "shop/bin").symlink_to(tmp_path / "team")
    write(shop, {"shop/src/name.txt": ""})
    (shop / "shop/alias").symlink_to("src/name.txt")
    said = '__import__("subprocess").check_output(root / "shop/bin/say.sh", text=True)'
    peek_at(shop, f'{said} + (root / "shop/alias").resolve().parent.name')
    suite = registry.add(shop)
    shutil.rmtree(tmp_path / "team")
    assert peeked(suite) == '"hello\\nsrc"'
    (shop / "shop/loop").symlink_to(shop)
    with pytest.raises(InputError, match="loop: this link leads back"):
        registry.add(shop)


def test_errors_name_the_authors_file(shop):
    peek_at(shop, '(root / "absent").read_text()')
    assert f"{shop}/absent" in peeked(registry.add(shop))
    write(shop, {"shop/tools.py": "import json\n1 / 0"})
    with pytest.raises(InputError, match=f"{shop}/shop/tools.py:2: ZeroDivisionError"):
        registry.current("shop")


def test_a_suite_past_the_limit_is_refused_unread(shop):
    with (shop / "dump.bin").open("wb") as file:
        file.truncate(10_000 * MAX_BYTES)
    with pytest.raises(InputError, match="at most 400 MB.* at dump.bin"):
        registry.add(shop)
    write(shop, {".gitignore": "*.bin"})
    assert registry.add(shop).portable


def test_many_may_unpack_at_once_and_a_damaged_copy_is_mended(shop, settings):
    suite = registry.add(shop)
    packed, start = storage.pack(shop, suite.files), threading.Barrier(8)
    shutil.rmtree(cache := settings.HOME / "unpacked")

    def unpack(_):
        start.wait()
        return (
            storage.unpack(packed.tree, shop, packed.blobs).folder / "shop/policy.md"
        ).read_text()

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(unpack, range(8))) == {(shop / "shop/policy.md").read_text()}
    [copy] = cache.iterdir()
    (copy / "shop/tools.py").chmod(0o600)
    (copy / "shop/tools.py").write_text("")
    registry.files_of(suite)
    assert (copy / "shop/tools.py").read_bytes() == (shop / "shop/tools.py").read_bytes()
    assert cache.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("changed", [False, True])
def test_an_earlier_version_is_stored_once_its_folder_is_found_unchanged(shop, changed):
    suite, policy = registry.add(shop), (shop / "shop/policy.md").read_text()
    TaskMaterial.objects.all().delete()
    Blob.objects.all().delete()
    Suite.objects.update(tree="")
    # A package that its version did not cover, and a domain that came later.
    write(shop, {"shared/rates.py": "", "shop/policy.md": policy + "More." * changed})
    shutil.copytree(shop / "shop", shop / "later")
    importlib.import_module("benchmark.migrations.0030_store_suites").store_suites(apps, None)
    suite.refresh_from_db()
    assert bool(suite.tree) == bool(material.of(suite.tasks.first()).policy) == (not changed)
    if changed:
        with pytest.raises(InputError, match="shop/policy.md was changed"):
            registry.files_of(suite)
        write(shop, {"shop/policy.md": policy})
        registry.files_of(suite)
    shutil.rmtree(shop)
    assert stored(Suite.objects.get()) == {*suite.files, "shared/rates.py"}
