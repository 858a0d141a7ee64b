"""The example services, whose model is a stand-in that follows each task's reference."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from tests.installation import ROOT, SHOP, model_options, wait_until
from tests.parts import require
from tests.production.stack import production_stack
from tests.stand_in import StandIn

TYPESCRIPT = ROOT / "twentyfold/examples/typescript"


@contextlib.contextmanager
def running(command, model, folder=ROOT):
    """The URL that the example prints."""
    env = {"MODEL": "test", "PORT": "0", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | env, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture
def typescript(tmp_path):
    """A copy of the example, with packages that are installed once for each package.json."""
    require(shutil.which("node") and shutil.which("npm"), "node and npm are not installed")
    digest = hashlib.sha256((TYPESCRIPT / "package.json").read_bytes()).hexdigest()[:12]
    cache = platformdirs.user_cache_path("twentyfold-tests") / f"npm-{digest}"
    if not (cache / "installed").exists():
        cache.mkdir(parents=True, exist_ok=True)
        shutil.copy(TYPESCRIPT / "package.json", cache)
        options = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
        subprocess.run(["npm", "install", *options], cwd=cache, check=True, timeout=200)
        (cache / "installed").touch()
    (folder := tmp_path / "typescript").mkdir()
    for name in ("package.json", "agent.ts"):
        shutil.copy(TYPESCRIPT / name, folder)
    (folder / "node_modules").symlink_to(cache / "node_modules")
    return folder


def test_the_typescript_example_completes_a_campaign_on_two_workers(
    twentyfold, typescript, perfect
):
    with (
        StandIn(perfect) as model,
        production_stack(twentyfold) as stack,
        running(["node", "--import", "tsx", "agent.ts"], model, typescript) as url,
    ):
        twentyfold("suite", "add", SHOP, "--name", "shop")
        twentyfold.env["TWENTYFOLD_MCP_URL"] = "http://127.0.0.1:{port}"
        workers = [stack.worker("--concurrency", 2) for _ in range(2)]
        del twentyfold.env["TWENTYFOLD_MCP_URL"]
        wait_until(lambda: len(stack.sql("SELECT 1 FROM benchmark_presence")) == 2)
        report = twentyfold.json("run", "shop", "--agent-url", url, *model_options(model))
        logs = [Path(each.log).read_text() for each in workers]
    assert report["outcomes"]["pass"] == 40, json.dumps(report)
    # Each task makes one reply more than it makes calls.
    assert report["cost_usd"]["agent"] == pytest.approx(20 * (3 + 2) * 0.12)
    assert all("A trial ended" in log and "Traceback" not in log for log in logs), logs


def test_the_example_on_the_openai_agents_sdk_completes_a_campaign(twentyfold, perfect):
    command = [sys.executable, "-m", "twentyfold.examples.openai_agents_service"]
    with StandIn(perfect) as model, running(command, model) as url:
        options = ("--agent-url", url, "--trials", 2, *model_options(model))
        report = twentyfold.json("run", "shop", *options)
    assert report["outcomes"]["pass"] == 4
    assert report["cost_usd"]["agent"] == pytest.approx(2 * (3 + 2) * 0.12)
