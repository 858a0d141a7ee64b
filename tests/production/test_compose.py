"""The quick start of docs/operator/production.md. It takes a few minutes."""

import json
import secrets
import shutil
import subprocess
import time

import pytest

from tests.docker_engine import docker_engine, own_network
from tests.installation import ROOT, SHOP, wait_until
from tests.parts import require
from tests.production.base_images import load_images, make_root
from tests.sandbox.playing import append

PROXY = ["Host: bench.example.com", "X-Forwarded-Proto: https"]
ENDED = """SELECT count(*) FROM benchmark_trial t JOIN benchmark_campaign c ON c.id = t.campaign_id
WHERE c.slug = 'long' AND t.outcome != ''"""
# What a container's own code can reach: the home, the keys, and this stack's Redis.
REACH = """
def reached(redis):
    import socket
    found = []
    for name, attempt in dict(
        home=lambda: open("/data/migrate.lock"),
        keys=lambda: open("/proc/1/environ").read(),
        redis=lambda: socket.create_connection((redis, 6379), 5),
    ).items():
        try:
            attempt()
            found.append(name)
        except OSError:
            pass
    return found
"""
# Added to a suite's tools. No trial passes if anything is in reach, and each takes a moment.
WATCHFUL = """
import time
_insert = Store.insert

def insert(*arguments, **values):
    time.sleep(1)
    return _insert(*arguments, **values)

Store.insert = insert
assert not reached({redis!r})
"""


def output(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.slow
def test_the_quick_start_gives_a_site_whose_trials_are_confined_and_survive_a_restart(
    tmp_path, monkeypatch
):
    for program in ("mmdebstrap", "dpkg-scanpackages", "docker-compose", "curl"):
        require(shutil.which(program), f"{program} is not installed")
    clone = tmp_path / "clone"
    litter = (".git", ".venv", ".env", ".*_cache", ".hypothesis", "__pycache__")
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(*litter))
    password = secrets.token_hex(24)
    (clone / ".env").write_text(
        f"POSTGRES_PASSWORD={password}\n"
        f"TWENTYFOLD_SECRET_KEY={secrets.token_hex(32)}\n"
        "TWENTYFOLD_SITE_URL=https://bench.example.com\nTWENTYFOLD_HEAVY_PER_MINUTE=1\n"
    )
    root = make_root(tmp_path)
    monkeypatch.chdir(clone)
    with own_network() as within, docker_engine(within) as client:
        monkeypatch.setenv("DOCKER_BUILDKIT", "0")
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
        load_images(client, root)

        def get(path, *headers):
            options = [f"-H{header}" for header in (*PROXY, *headers)]
            url = f"http://127.0.0.1:8000{path}"
            text = output(
                *within, "sh", "-c", 'curl -sw "%{http_code}" "$@" || :', "-", *options, url
            )
            return int(text[-3:]), text[:-3]

        def twentyfold(*arguments):
            return output("docker-compose", "exec", "-T", "site", "twentyfold", *arguments)

        try:
            output("docker-compose", "up", "--detach", "--build")
            wait_until(lambda: get("/readyz")[0] == 200, 300)
            assert "https://bench.example.com/" in twentyfold(
                "user", "add", "chief", "--role", "admin"
            )
            run = ["run", "starter", "--model", "baseline:reference", "--trials", "1", "--json"]
            run += ["--tasks", "price-drop"]
            report = json.loads(twentyfold(*run))
            assert report["outcomes"]["pass"] + report["outcomes"]["pending"] == 1
            for path in ("/", "/static/site.css", f"/campaigns/{report['campaign']}/"):
                assert get(path)[0] == 200, path
            # The proxy's visitors are told apart.
            wait_until(lambda: get("/compare/", "X-Forwarded-For: 192.0.2.1")[0] == 429)
            assert get("/compare/", "X-Forwarded-For: 192.0.2.2")[0] == 200
            assert [each.attrs["RestartCount"] for each in client.containers.list()] == [0] * 5

            containers = {each.name: each for each in client.containers.list()}
            [network] = containers["clone_redis_1"].attrs["NetworkSettings"]["Networks"].values()
            redis, worker = network["IPAddress"], containers["clone_worker_1"]
            unconfined = worker.exec_run(["python", "-c", f"{REACH}\nprint(*reached({redis!r}))"])
            assert unconfined.output.split() == [b"home", b"keys", b"redis"]
            suite = shutil.copytree(SHOP, tmp_path / "shop")
            append(suite / "shop/tools.py", REACH + WATCHFUL.format(redis=redis))
            for name in ("site_1", "worker_1", "worker_2"):
                output("docker", "cp", suite, f"clone_{name}:/shop")
            twentyfold("suite", "add", "/shop")

            def progress():
                command = ["docker", "exec", "clone_site_1", "twentyfold", "report", "long"]
                done = subprocess.run([*command, "--json"], capture_output=True, check=False)
                return json.loads(done.stdout or "{}")

            def ended():
                """Asks the database, since a command takes seconds to start in this image."""
                time.sleep(0.5)
                url = f"postgres://twentyfold:{password}@127.0.0.1/twentyfold"
                return int(output("docker", "exec", "clone_postgres_1", "psql", url, "-tc", ENDED))

            run = ["run", "shop", "--model", "baseline:reference", "--tasks", "refund"]
            run += ["--trials", "20", "--concurrency", "1", "--name", "long"]
            output("docker-compose", "exec", "--detach", "site", "twentyfold", *run)
            wait_until(ended, 300)
            output("docker-compose", "kill")
            output("docker-compose", "start", "postgres", "redis", "site")
            assert not wait_until(progress, 300)["complete"]
            output("docker-compose", "start")
            wait_until(lambda: ended() == 20, 600)
            report = wait_until(lambda: (latest := progress()).get("complete") and latest)
            assert (report["pass_at_1"], report["isolation"]) == (1, "landlock")
            assert get("/")[0] == 200
        finally:
            print(output("docker-compose", "logs", "--tail", "30"))
            output("docker-compose", "down", "--volumes", "--timeout", "5")
