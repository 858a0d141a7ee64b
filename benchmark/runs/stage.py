"""What plays a run's trials within a worker: its warm sandboxes, and its lines to the models."""

import contextlib
import functools

from benchmark.jobs import secrets
from benchmark.models import Job, Run
from benchmark.runs import isolation
from benchmark.runs.trial_setup import Endpoints, agent_spec, trial_setup
from benchmark.suites import registry
from benchmark.suites.sandboxes import sandbox_options
from sandbox.isolation.pool import SandboxPool


class Stage(contextlib.ExitStack):
    def __init__(self, run: Run, job: Job) -> None:
        """`job` is the one whose key is used: the run's own, or a search in one of its trials."""
        super().__init__()
        board, self._roles = run.campaign.board, run.roles
        files, backend = registry.files_of(board.suite), isolation.for_trials(run, job)
        self._endpoints = self.enter_context(Endpoints(functools.partial(secrets.key_for, job)))
        conditions = board.conditions
        self.setup = trial_setup(run.roles, agent_spec(run).harness, conditions, self._endpoints)
        options = sandbox_options(
            conditions.search, self.setup.limits.tool_seconds, conditions.clock or ""
        )
        self.pool = self.enter_context(SandboxPool(files, backend, options))

    @property
    def delay(self) -> str:
        """Why calls are being tried again, if they are."""
        for role, config in self._roles.items():
            if (endpoint := self._endpoints.opened.get(config)) and (trouble := endpoint.trouble):
                return f"Calls to the {role}'s model are being tried again ({trouble.cause.label})."
        return ""
