"""The tools that no agent gets, by which a server is set up and reports its state."""

from typing import Any

from sandbox.errors import InputError, SandboxError
from sandbox.suites.task import TaskSpec
from sandbox.text import shorten

RESERVED = "__reserved__"
MAX_STATE_BYTES = 128 * 2**20


def setup_fault(task: TaskSpec, server: str, result: Any) -> Exception:
    report = result if isinstance(result, dict) else {"error": result}
    cause = shorten(str(report.get("message") or report.get("error")), 600)
    if "at" in report:
        # Our own server says where in the suite's files the mistake is.
        at = tuple(report["at"])
        return task.places.error(at, cause) if at else InputError(cause)
    return SandboxError(f"{task.places.of()}: {server} could not set up the task: {cause}")
