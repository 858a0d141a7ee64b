"""Keeps a file, which any pull request can change, from easing the gate that judges it."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmark.scoring.stopping import SAMPLE
from leaderboard.gate.checks import DEFAULT_MARGIN
from sandbox.episode.limits import Limits
from sandbox.errors import InputError
from twentyfold.cli import options as shared
from twentyfold.cli.config.command import keys_of
from twentyfold.cli.config.file import OWN_NAME, ConfigEntry

HOW_TO_ACCEPT = "give --accept-task-changes, or make a new baseline with --save"
# For each key that bears on the answer: what holds without it, and how strict a value is.
_TERMS: dict[str, tuple[Any, Callable[[Any], float] | None]] = {
    "min_success": (0, float),
    "min_dependable": (0, float),
    "pass_count": (math.inf, float),
    "every_domain": (False, float),
    **{name: (1, lambda most: -most) for name in ("max_error_rate", "max_harm")},
    "margin": (DEFAULT_MARGIN, lambda most: -most),
    **{name: (getattr(Limits(), key), lambda most: -most) for name, key in shared.LIMITS.items()},
    # Past its first look, fewer trials only make a gate harder to meet.
    "trials": (shared.DEFAULT_TRIALS, lambda trials: min(trials, SAMPLE)),
    "seed": (None, lambda seed: seed is None),
    # What makes a yes harder to show makes a fall so too, so no value is plainly stricter.
    "confidence": (0.95, None),
    "scope": ("these", None),
}


def in_file(options: shared.Options) -> dict[str, Any]:
    """What the file says of the gate, whatever the flags."""
    return {name: value for name, value in options["in_file"].items() if name in _TERMS}


def hold(options: shared.Options, saved: dict[str, Any], source: Path) -> list[str]:
    """Puts back in `options` each of the `saved` terms that the file has eased, and says so."""
    if options["accept_task_changes"] or options.get("save") or options["no_config"]:
        return []
    actions, now, eased = keys_of("ci"), in_file(options), []
    for name, (usual, strictness) in _TERMS.items():
        if name not in options or {name, f"no_{name}"} & options["flags"]:
            continue
        old, new = saved.get(name), now.get(name)
        if old is not None:
            old = ConfigEntry(source, "gate", name, old).read_as(actions[name])
        before, after = (usual if each is None else each for each in (old, new))
        if before == after:
            continue
        change = f"{name.replace('_', '-')} from {_said(old)} to {_said(new)}"
        if not strictness or (name == "trials" and options["min_dependable"] is not None):
            raise InputError(
                f"{OWN_NAME} now changes {change}, which could let through what the gate would "
                f"have stopped. If you mean that, {HOW_TO_ACCEPT}"
            )
        if strictness(after) < strictness(before) or (name == "seed" and new):
            options[name] = actions[name].default if old is None else old
            eased.append(change)
    said = f"{OWN_NAME} now eases {', '.join(eased)}, so the earlier terms were used."
    return [f"{said} If you mean that change, {HOW_TO_ACCEPT}."] * bool(eased)


def _said(value: object) -> str:
    return "the default" if value is None else str(value)
