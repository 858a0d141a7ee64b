"""What only Docker does. The contract that all backends share is in test_isolation.py."""

import io
import json
import os
import subprocess
import tarfile

import pytest

from sandbox.errors import InputError, SandboxError
from sandbox.isolation.backends import choose
from sandbox.isolation.engine import EMPTY_IMAGE, OWNER_LABEL, identity
from tests.docker_engine import docker_engine
from tests.sandbox.playing import EXAMPLES, FINISH, append, call, copy_of, open_pool, play
from tests.sandbox.test_isolation import RUN, run, sandbox

GREED = """
def fill_shared_memory():
    import mmap
    block = mmap.mmap(-1, 2**29)
    for page in range(0, len(block), 4096):
        block[page] = 1

def start_processes():
    import subprocess
    for count in range(100):
        try:
            subprocess.Popen(["sleep", "60"])
        except OSError:
            return count
"""


@pytest.fixture(scope="module")
def engine():
    with docker_engine() as client:
        yield client


@pytest.fixture(scope="module")
def small_pool(engine, tmp_path_factory):
    folder = copy_of("shop", tmp_path_factory.mktemp("docker"))
    append(folder / "shop/tools.py", RUN + GREED)
    import_image(engine, "notes")
    settings = {"IMAGE": "notes", "MEMORY_MB": "200", "PROCESSES": "24", "CPUS": "0.9"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(f"TWENTYFOLD_DOCKER_{name}", value)
        pool = open_pool(folder, "docker")
    with pool:
        yield pool


def import_image(engine, name, changes=None):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        folder = tarfile.TarInfo("opt")
        folder.type, folder.mode = tarfile.DIRTYPE, 0o755
        archive.addfile(folder)
        archive.addfile(tarfile.TarInfo("opt/note"))
    engine.api.import_image_from_data(content.getvalue(), name, changes=changes)


def test_policy_search_works_and_the_containers_go_with_the_pool(engine):
    before = engine.containers.list(all=True)
    with open_pool(EXAMPLES / "foreign", "docker") as pool:
        trial = play(pool, "desk.py:test_renew", [call("search_rules", query="lost"), FINISH])
    assert engine.containers.list(all=True) == before
    assert json.loads(trial.results[0].text)[0]["source"] == "lost books"
    assert trial.outcome == "fail"


def test_a_container_for_one_trial_ends_with_it(engine):
    before = len(engine.containers.list(all=True))
    with open_pool(EXAMPLES / "shop", "docker-per-trial") as pool:
        with sandbox(pool):
            assert len(engine.containers.list(all=True)) == before + 1
        assert len(engine.containers.list(all=True)) == before


def test_the_chosen_image_and_cpu_quota_apply(engine, small_pool):
    with sandbox(small_pool) as box:
        assert run(box, "os.path.exists('/opt/note')") is True
        (container,) = engine.containers.list()
    assert container.attrs["HostConfig"]["NanoCpus"] == 900_000_000


def test_a_trial_that_takes_the_containers_memory_is_the_only_one_killed(small_pool):
    with sandbox(small_pool) as beside, sandbox(small_pool) as greedy:
        with pytest.raises(SandboxError, match="exited during run"):
            run(greedy, "fill_shared_memory()")
        assert run(beside, "1 + 1") == 2


def test_a_trial_that_takes_every_process_does_not_end_the_others(small_pool):
    with sandbox(small_pool) as beside, sandbox(small_pool) as greedy:
        assert 0 < run(greedy, "start_processes()") < 24
        with pytest.raises(SandboxError, match="cannot fork"), sandbox(small_pool):
            pass
        assert run(beside, "1 + 1") == 2


def test_a_container_that_is_removed_is_replaced(engine, small_pool):
    with sandbox(small_pool):
        engine.containers.list()[0].remove(force=True)
    with sandbox(small_pool) as box:
        assert run(box, "1 + 1") == 2


def test_only_the_containers_of_dead_workers_are_removed_on_the_next_start(engine):
    choose("docker")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as worker:
        dead = identity(worker.pid)
    living = identity(os.getpid())
    boot, namespace, pid, started = living.split("/")
    owners = {
        "dead": dead,
        "id-reused": f"{boot}/{namespace}/{pid}/0",
        "before-reboot": f"earlier/{namespace}/{pid}/{started}",
        "living": living,
        "out-of-sight": f"{boot}/1/{pid}/0",
        "not-ours": "",
    }
    for name, owner in owners.items():
        labels = {OWNER_LABEL: owner} if owner else {}
        engine.containers.create(EMPTY_IMAGE, "true", name=name, labels=labels)
    choose("docker")
    left = {each.name for each in engine.containers.list(all=True)} & owners.keys()
    assert left == {"living", "out-of-sight", "not-ours"}


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("DOCKER_HOST", "unix://{folder}/none", "no Docker engine answers at unix://.*/none"),
        ("TWENTYFOLD_DOCKER_IMAGE", "absent", "has no image absent; pull it"),
        ("TWENTYFOLD_DOCKER_MEMORY_MB", "lots", "MEMORY_MB must be a number of at least 64"),
    ],
)
def test_a_wrong_setting_is_refused_with_advice(
    engine, monkeypatch, tmp_path, variable, value, advice
):
    monkeypatch.setenv(variable, value.format(folder=tmp_path))
    with pytest.raises(InputError, match=advice):
        choose("docker")


def test_an_image_with_a_writable_volume_is_refused(engine, monkeypatch):
    import_image(engine, "leaky", ["VOLUME /data"])
    monkeypatch.setenv("TWENTYFOLD_DOCKER_IMAGE", "leaky")
    with pytest.raises(InputError, match="declares volumes"):
        choose("docker")


def test_a_container_that_cannot_start_says_why_and_is_removed(engine):
    before = engine.containers.list(all=True)
    launch = choose("docker").launch((), ())
    with pytest.raises(SandboxError, match="exited as it started: .*option"):
        launch.start(["/bin/sh"], {}, 1, 1)
    assert engine.containers.list(all=True) == before
