"""Asks git, or else the build's variables, which commit a command is run on, and its target."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from benchmark.models import Suite
from benchmark.models.checkout import Checkout
from benchmark.suites.registry import BUILT_IN
from sandbox.errors import InputError
from sandbox.formats.native.sources import Sources

_SECONDS = 20


def current_checkout(suite: Suite) -> Checkout | None:
    """Of the working folder's repository, or else of the suite's. Never Twentyfold's own."""
    own_suite = suite.tree and suite.name not in BUILT_IN
    found = None
    with contextlib.suppress(OSError):
        found = _of_folder(Path.cwd(), suite)
    return found or (_of_folder(Path(suite.folder), suite) if own_suite else None)


def before_the_change(path: Path, spare: Path) -> Path:
    """The file as a pull request's target has it, which if it differs is put in `spare`.

    One that neither has committed, such as a download, is the build's own doing.
    """
    env, place = os.environ.get, path.resolve()
    branch = env("GITHUB_BASE_REF") or env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    top = next((each for each in place.parents if (each / ".git").exists()), None)
    if not (branch and top and _of_build(top)):
        return path
    name, head = place.relative_to(top).as_posix(), _git(top, "rev-parse", "HEAD")
    # GitHub checks out a merge, whose first parent is the target.
    merged = head == env("GITHUB_SHA") and "/merge" in env("GITHUB_REF", "")
    known = [*["HEAD^1"] * merged, f"refs/remotes/origin/{branch}", f"refs/heads/{branch}"]
    base = next((each for each in known if _git(top, "rev-parse", "--verify", "-q", each)), None)
    if base and _git(top, "rev-parse", "--verify", "-q", f"{base}:{name}"):
        if _git(top, "diff", "--quiet", base, "--", name) is not None:
            return path
        if _git(top, f"--work-tree={spare}", "restore", f"--source={base}", "--", name) is not None:
            return spare / name
    elif _git(top, "ls-files", "--", name) == "":
        return path
    elif base:
        raise InputError(f"a pull request cannot bring its own {name}; commit it to {branch} first")
    raise InputError(
        f"a pull request could replace {name}, and git cannot read it from {branch} here. Fetch "
        f"origin/{branch}, or on GitHub check out with fetch-depth: 2"
    )


def _of_folder(folder: Path, suite: Suite) -> Checkout | None:
    facts, top = _of_build(folder), _git(folder, "rev-parse", "--show-toplevel")
    if (Path(top) if top else folder).resolve() == settings.ASSETS:
        return None
    if top and (head := _git(folder, "log", "-1", "--no-show-signature", "--format=%H %cI")):
        commit, _, date = head.partition(" ")
        # A repository inside a build's folder is not the one that its variables describe.
        named = _of_build(Path(top), exactly=True).get("branch", "")
        facts = {
            "commit": commit,
            "committed_at": date or None,
            "branch": _git(folder, "branch", "--show-current") or named,
            "uncommitted": _has_changes(Path(top), suite),
        }
    try:
        return Checkout(**facts, run_at=timezone.now())
    except ValidationError:
        return None


def _of_build(folder: Path, exactly: bool = False) -> dict[str, Any]:
    """Builds check out a detached head, and their images may lack git."""
    env = os.environ.get
    if env("GITHUB_ACTIONS"):
        on_branch = env("GITHUB_REF", "refs/heads/").startswith("refs/heads/")
        pushed = env("GITHUB_REF_NAME") or env("GITHUB_REF", "").removeprefix("refs/heads/")
        workspace, branch = env("GITHUB_WORKSPACE"), env("GITHUB_HEAD_REF") or pushed * on_branch
        facts = {"commit": env("GITHUB_SHA"), "branch": branch}
    elif env("GITLAB_CI"):
        pushed = "" if env("CI_COMMIT_TAG") else env("CI_COMMIT_REF_NAME", "")
        branch = env("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") or env("CI_COMMIT_BRANCH") or pushed
        workspace, date = env("CI_PROJECT_DIR"), env("CI_COMMIT_TIMESTAMP") or None
        facts = {"commit": env("CI_COMMIT_SHA"), "branch": branch, "committed_at": date}
    else:
        return {}
    here, root = folder.resolve(), Path(workspace or folder).resolve()
    return facts if (here == root if exactly else here.is_relative_to(root)) else {}


def _has_changes(top: Path, suite: Suite) -> bool | None:
    """An untracked file counts if it is Python or the suite's, since builds leave other files."""
    status = _git(top, "status", "--porcelain", "-z", "--untracked-files=normal")
    if status is None:
        return None
    entries = list(filter(None, status.split("\0")))
    if any(not each.startswith("?? ") or each.endswith(".py") for each in entries):
        return True
    return bool(entries) and not {top / each[3:] for each in entries}.isdisjoint(_paths(suite))


def _paths(suite: Suite) -> Iterator[Path]:
    """The suite's files and their folders, since git names a new folder without its files."""
    if suite.tree and suite.name not in BUILT_IN:
        for path in map(Sources.of(Path(suite.folder)).path, suite.files):
            yield from (path, *path.parents)


def _git(folder: Path, *arguments: str) -> str | None:
    """None if git is missing, slow or refuses. No run fails for that."""
    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).removesuffix("\n")
