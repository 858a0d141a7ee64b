"""The quick start of docs/operator/production.md. It takes minutes: set TEST_COMPOSE=1."""

import json
import os
import secrets
import shutil
import subprocess

import pytest

from tests.docker_engine import docker_engine, own_network
from tests.installation import ROOT, wait_until
from tests.parts import require
from tests.production.base_images import load_images, make_root

PROXY = ["Host: bench.example.com", "X-Forwarded-Proto: https"]


def output(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("TEST_COMPOSE"), reason="set TEST_COMPOSE=1 to run it")
def test_the_quick_start_gives_a_site_whose_workers_run_a_campaign(tmp_path, monkeypatch):
    for program in ("mmdebstrap", "dpkg-scanpackages", "docker-compose", "curl"):
        require(shutil.which(program), f"{program} is not installed")
    clone = tmp_path / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".git", ".venv", ".env", ".*_cache"))
    (clone / ".env").write_text(
        f"POSTGRES_PASSWORD={secrets.token_hex(24)}\n"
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
            assert (report["complete"], report["pass_at_1"]) == (True, 1)
            for path in ("/", "/static/site.css", f"/campaigns/{report['campaign']}/"):
                assert get(path)[0] == 200, path
            # The proxy's visitors are told apart.
            wait_until(lambda: get("/compare/", "X-Forwarded-For: 192.0.2.1")[0] == 429)
            assert get("/compare/", "X-Forwarded-For: 192.0.2.2")[0] == 200
            assert [each.attrs["RestartCount"] for each in client.containers.list()] == [0] * 5
        finally:
            print(output("docker-compose", "logs", "--tail", "30"))
            output("docker-compose", "down", "--volumes", "--timeout", "5")
