"""The guide, the workflows and the pytest example, as a team runs them. The model is a script."""

import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests import support_team
from tests.installation import ROOT, SHOP, commands_in
from tests.parts import require
from tests.stand_in import StandIn
from tests.support_team import BROKEN_PROMPT, edit

EXAMPLE = ROOT / "twentyfold/examples/support"
GITHUB = EXAMPLE / ".github/workflows/gate.yml"
GIT = "git -c user.name=test -c user.email=test@example.test"
COMMIT = f"git add -A; {GIT} commit -qm next"
HEAD = "export GITHUB_SHA=$(git rev-parse HEAD)"


def blocks(page, kinds):
    return re.findall(rf"```(?:{kinds})\n(.*?)```", page.read_text(), re.S)


@pytest.fixture
def folder(twentyfold, tmp_path):
    require(shutil.which("git"), "git is not installed")
    with StandIn(support_team.respond, record=False) as model:
        twentyfold.env.pop("OPENAI_BASE_URL", None)
        folder = support_team.repository(tmp_path)
        # Few trials and a wide margin, to keep it quick.
        more = f'base-url = "{model.url}"\ntrials = 8\nmargin = 0.5\nbudget'
        edit(folder, "twentyfold.toml", "budget", more)
        yield folder


def test_the_manual_quotes_the_example_truly():
    texts = {path.read_text() for path in EXAMPLE.glob("*.*") if path.is_file()}
    for page in ("ci.md", "answer.md"):
        assert set() < set(blocks(ROOT / "docs/team" / page, "python|toml")) <= texts


def test_the_github_workflow_passes_actionlint(twentyfold):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed, and Debian has no package of it")
    assert twentyfold.shell(f"actionlint {GITHUB}", EXAMPLE) == ""


def test_the_guide_leads_from_a_service_and_logs_to_a_broken_task(twentyfold, folder):
    shutil.rmtree(folder / "suite")
    first, rest = commands_in("team/ci.md").split("\n\n", 1)
    *middle, last = rest.strip().splitlines()
    twentyfold.shell(first, folder)
    domain, (ending,) = folder / "suite/main/domain.yaml", blocks(ROOT / "docs/team/ci.md", "yaml")
    domain.write_text(domain.read_text().partition("outside:")[0] + ending)
    (folder / "suite/main/policy.md").unlink()
    edit(folder, "twentyfold.toml", "budget", 'tasks = "refund-order"\nbudget')
    assert "PASS" in twentyfold.shell("\n".join(middle), folder)
    edit(folder, "agent/support.py", "at most 30 days", "at most 3 days")
    twentyfold.shell(f"{last} || test $? = 1", folder)
    assert "### Broken: 1 task\n\n**main/refund-order" in (folder / "answer.md").read_text()


def test_a_pull_request_cannot_replace_the_baseline_and_its_failure_can_be_repeated(
    twentyfold, folder, tmp_path
):
    edit(folder, "twentyfold.toml", "trials = 8", 'tasks = "return"\ntrials = 12')
    twentyfold.shell(f"git init -qb main; twentyfold ci --save baseline.jsonl.gz; {COMMIT}", folder)
    edit(folder, *BROKEN_PROMPT)
    (folder / "baseline.jsonl.gz").write_text("replaced")
    twentyfold.env |= {"RUNNER_TEMP": str(tmp_path), "ACCEPT": "false", "GITHUB_ACTIONS": "true"}
    twentyfold.env |= {"GITHUB_BASE_REF": "trunk", "GITHUB_REF": "refs/pull/7/merge"}
    twentyfold.env["GITHUB_WORKSPACE"] = str(folder)
    steps = yaml.safe_load(GITHUB.read_text())["jobs"]["gate"]["steps"]
    (script,) = (each["run"] for each in steps if "twentyfold ci" in each.get("run", ""))
    twentyfold.shell(f"{COMMIT}\n{HEAD}\n{script.strip()} || test $? = 1", folder)

    summary = tmp_path / "answer/summary.md"
    said = summary.read_text()
    assert said.index("orders/return") < said.index("### Checks")
    assert "Cause in the case in-time: A missing effect in" in said
    cases = ElementTree.parse(tmp_path / "answer/junit.xml").getroot()
    assert cases.find("testcase[@name='orders/return']/failure") is not None
    (command,) = blocks(summary, "sh")
    assert re.fullmatch(r"twentyfold try orders/return --case in-time --seed \S+\n", command)
    twentyfold.env["TWENTYFOLD_HOME"] = str(shutil.copytree(twentyfold.home, tmp_path / "other"))
    again = twentyfold.shell(f"{command.strip()} 2>&1 || test $? = 1", folder)
    drawn = re.search(r"drawn: (.*)", said)[1]
    assert "FAIL" in again and set(drawn.split(", ")) <= set(re.split(r"Drawn: |, |\. ", again))


def test_gitlabs_job_and_the_pytest_example_gate_against_the_baseline(twentyfold, tmp_path):
    main, options = tmp_path / "main", Path("twentyfold.toml")
    shutil.copytree(SHOP, main / "suite")
    shutil.copy(EXAMPLE / "test_gate.py", main)
    text = 'suite = "suite"\nmodel = "baseline:reference"\ntasks = "refund"\ntrials = 8\n'
    (main / options).write_text(text + 'margin = 0.5\nbaseline = "baseline.jsonl.gz"')
    twentyfold.shell(f"git init -qb main; twentyfold ci --save baseline.jsonl.gz; {COMMIT}", main)
    twentyfold.shell("git clone -q main branch", tmp_path)
    edit(branch := tmp_path / "branch", options, "reference", "idle")

    test = f"{sys.executable} -m pytest -q -p no:django test_gate.py || test $? = 1"
    assert "broken: shop/refund" in twentyfold.shell(test, branch)
    (branch / "baseline.jsonl.gz").unlink()
    build = {"GITLAB_CI": "true", "CI_PROJECT_DIR": str(branch), "GITHUB_ACTIONS": ""}
    twentyfold.env |= build | {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "GITHUB_BASE_REF": ""}
    (script,) = yaml.safe_load((EXAMPLE / ".gitlab-ci.yml").read_text())["gate"]["script"]
    twentyfold.shell(f"{script.strip()} || test $? = 1", branch)
    assert "**shop/refund: 8 of 8, then 0 of" in (branch / "answer/summary.md").read_text()

    del twentyfold.env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"]
    twentyfold.shell("twentyfold ci --summary s.md --junit j.xml || test $? = 2", branch)
    assert "no baseline yet" in (branch / "s.md").read_text()
    assert ElementTree.parse(branch / "j.xml").getroot().get("errors") == "1"


def test_the_command_repeats_every_option_and_no_secret(twentyfold, tmp_path, monkeypatch, perfect):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(
        "import os\nclass A:\n    def __init__(self, session): pass\n"
        "    def reply(self, message): return os.environ['MODE'] + ' <DONE>'"
    )
    with StandIn(perfect) as model:
        agent = f"--model openai-chat:m --base-url {model.url} --harness a.py:A"
        agent += " --agent-env MODE=terse --agent-env SHOP_TOKEN=opensesame --max-tool-calls 7"
        twentyfold("run", "shop", *agent.split(), "--tasks", "refund", "--trials", 1, "--name", "x")
        (found,) = twentyfold.json("gate", "x", "--min-success", 0.99, status=1)["details"]
        command = found["command"]
        assert "opensesame" not in command and "--max-tool-calls 7" in command
        assert "terse" in twentyfold.shell(f"SHOP_TOKEN=x; {command} || test $? = 1", tmp_path)
