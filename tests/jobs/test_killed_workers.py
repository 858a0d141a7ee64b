"""Every kind of job loses its worker, and still finishes once and within its budget."""

import contextlib
import json
import signal

import pytest
from django.conf import settings

from tests.forked import run_forked
from tests.installation import model_options, wait_until
from tests.stand_in import Say, StandIn

# It dies as it is about to record its third payment, or its first result.
DOOMED = """
import itertools, os, signal, sys
from benchmark.jobs import budget, claims
from twentyfold.cli import main
payments, pay = itertools.count(1), budget.charge
claims.complete = die = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
budget.charge = lambda job, bills: die() if bills and next(payments) == 3 else pay(job, bills)
main()
"""
JOBS = """
import json
from benchmark.models import *
counts = {each.__name__: each.objects.count() for each in (Campaign, Trial, Verdict, Claim)}
jobs = Job.objects.filter(kind={kind!r}).values("status", "spent_usd", "budget_usd")
print(json.dumps([list(jobs), counts]))
"""
SEARCH = """
from benchmark.diagnosis.branches import begin
from benchmark.models import Trial
begin(Trial.objects.get(), 0.05, attended=False)
"""
EXPLANATION = """
from benchmark.diagnosis.explanation import ask_for_explanation
from benchmark.models import Campaign
ask_for_explanation(Campaign.objects.get())
"""
UPLOAD = """
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from leaderboard.submissions import entry, forms
file = SimpleUploadedFile("a.csv", b"task,trial,passed\\na,1,1\\n")
form = forms.UploadForm({"name": "Egret"}, {"file": file}, too_large=False)
assert form.is_valid()
entry.enter_file(User.objects.create_user("lab"), form)
"""
ONE = ("--tasks", "refund", "--name", "x")


class Scene:
    def __init__(self, twentyfold, stack, model, folder):
        self.twentyfold, self.stack, self.model, self.folder = twentyfold, stack, model, folder
        self.priced = model_options(model, price="1,2")

    def python(self, code):
        return self.twentyfold("shell", "-v", "0", "-c", code).stdout

    def jobs(self, kind):
        return json.loads(self.python(JOBS.replace("{kind!r}", repr(kind))))

    def kill(self, *command):
        code = f"import sys; sys.argv[1:] = {[*map(str, command)]}{DOOMED}"
        done = run_forked(["shell", "-c", code], self.twentyfold.env, seconds=180)
        assert done.returncode == -signal.SIGKILL, done.stderr
        if self.stack:
            self.stack.end_leases()

    @contextlib.contextmanager
    def workers(self):
        worker = self.stack and self.stack.worker()
        yield
        if worker:
            worker.kill()

    def cut_command(self, command, again=None, on_workers=False, status=0):
        """In production, some commands only watch their job, and need not be given again."""
        if self.stack and on_workers:
            watching = self.twentyfold.start(*command)
            self.kill("worker")
            self.stack.worker()
            assert watching.wait(180) == status, watching.stderr.read()
        else:
            self.kill(*command)
            self.twentyfold(*again or command, status=status)

    def cut_host(self, kind, on_site=False):
        host = ["serve", "--port", 0] if on_site else ["worker"]
        self.kill(*(host if self.stack else ["up", "--no-demo", "--port", 0]))
        if self.stack and not on_site:
            self.stack.worker()
        else:
            self.twentyfold.start_site("--no-demo")
        ended = f"SELECT 1 FROM benchmark_job WHERE kind = '{kind}' AND status != 'running'"
        wait_until(lambda: (self.stack or self.twentyfold).sql(ended), 180)

    def run(self):
        command = ("run", "shop", *self.priced, *ONE, "--trials", 2, "--budget", 1)
        self.cut_command(command, ("resume", "x"), on_workers=True)
        return {"Trial": 2, "Verdict": 2}

    def race(self):
        agent = f"- {{model: 'openai-chat:%s', base_url: '{self.model.url}', price: '1,2'}}\n"
        plan = "suite: shop\ntasks: refund\ntrials: 1\nbudget: 1\nagents:\n" + agent * 2 % (
            "a",
            "b",
        )
        (self.folder / "plan.yaml").write_text(plan)
        self.cut_command(("choose", self.folder / "plan.yaml"), on_workers=True, status=1)
        return {"Trial": 2, "Verdict": 2}

    def regrade(self):
        with self.workers():
            options = ("--tasks", "refuse", "--trials", 1, "--judge-passes", 4, "--name", "x")
            self.twentyfold("run", "shop", "--model", "baseline:reference", *options)
        judge = ("--judge-model", *self.priced[1:])
        self.cut_command(("regrade", "x", *judge, "--budget", 1, "--json"))
        # Only the answers that were in flight are asked for again.
        assert 4 < len(self.model.requests) <= 6
        return {"Verdict": 2}

    def import_(self):
        (file := self.folder / "a.csv").write_text("task,trial,passed\na,1,1\n")
        self.cut_command(("results", "import", file))
        return {"Campaign": 1, "Trial": 1, "Verdict": 1}

    def verification(self):
        with self.workers():
            self.twentyfold("run", "shop", "--model", "baseline:reference", *ONE, "--trials", 1)
        (file := self.folder / "x.jsonl").write_text(
            self.twentyfold("results", "export", "x").stdout
        )
        self.twentyfold("results", "import", file, "--name", "copy")
        # It replays as recorded, and leaves out the other task.
        self.cut_command(
            ("results", "verify", "copy", "--suite", "shop"), on_workers=True, status=1
        )
        return {"Verdict": 2}

    def search(self):
        self.model.respond = lambda request: Say("<DONE>")
        with self.workers():
            self.twentyfold("run", "shop", *self.priced, *ONE, "--trials", 1)
        self.python(SEARCH)
        self.cut_host("search")
        return {"Verdict": 1}

    def explanation(self):
        (file := self.folder / "a.csv").write_text("task,trial,passed\na,1,0\n")
        self.twentyfold("results", "import", file)
        self.python(EXPLANATION)
        self.cut_host("explanation")
        return {}

    def upload(self):
        self.python(UPLOAD)
        self.cut_host("upload", on_site=True)
        assert self.twentyfold.json("submission", "list")[0]["status"] == "submitted"
        return {"Trial": 1, "Verdict": 1}


@pytest.mark.parametrize("kind", settings.JOB_KINDS)
def test_a_job_whose_worker_is_killed_finishes_once_within_its_budget(
    twentyfold, stack_or_none, perfect, tmp_path, kind
):
    with StandIn(perfect, record=kind == "regrade") as model:
        scene = Scene(twentyfold, stack_or_none, model, tmp_path)
        expected = getattr(scene, "import_" if kind == "import" else kind)()
    jobs, counts = scene.jobs(kind)
    assert expected.items() <= counts.items()
    assert [job["status"] for job in jobs] == ["finished"] * (kind != "import")
    assert counts["Claim"] == 0
    assert all(job["spent_usd"] <= (job["budget_usd"] or 0) for job in jobs)
