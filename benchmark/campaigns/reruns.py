"""Picks the tasks that an earlier campaign left undependable, to run only those."""

from benchmark.models import Campaign, Suite
from benchmark.models.conditions import Conditions
from benchmark.scoring.tallies import results_of
from sandbox.errors import InputError


def only_failed_in(earlier: Campaign, suite: Suite, conditions: Conditions) -> Conditions:
    """Tasks go by name, so the suite may have been mended since. `--tasks` narrows them further."""
    if earlier.reported:
        raise InputError(f"{earlier.slug} has published totals, which name no task")
    tasks = results_of(earlier).tasks
    if not (failed := {task.name for task in tasks if task.ran.consistency != "always"}):
        raise InputError(f"every task of {earlier.slug} was dependable, so none is left to run")
    names = set(suite.tasks.values_list("name", flat=True))
    if not (chosen := failed & set(conditions.tasks or names)):
        where = "among those that --tasks selects" if conditions.tasks else f"in {suite.name}"
        raise InputError(
            f"no task that failed in {earlier.slug}, such as {min(failed)}, is {where}"
        )
    picked = None if chosen == names else tuple(sorted(chosen))
    return conditions.model_copy(update={"tasks": picked})
