"""What an agent would do that had learnt each task's first trial by heart."""

from dataclasses import replace
from typing import Any

from sandbox.errors import BrokenDraw
from sandbox.suites.lineup import case_of
from sandbox.suites.task import TaskSpec
from sandbox.text import map_leaves


def remembered(task: TaskSpec) -> TaskSpec:
    """The case of trial 1, told with this trial's ids and values.

    It needs nothing that another trial left, so it is the same at any concurrency.
    """
    if not (task.template and task.variant):
        return task
    if (case := case_of(task.cases, 1)) == task.variant.case:
        return task
    first, now = task.sample(case), task.variant.values
    assert first.variant
    then = first.variant.values
    old, new = (task.template.as_written(each) for each in (case, task.variant.case))
    shared = {name: now[name] for name in then if name in now}
    alike = {
        name: value
        for name, value in shared.items()
        if old["vary"][name] == new["vary"][name] or _names_something(old["vary"][name])
    }
    # Where cases share a reference, the values that set them apart would make its decision anew.
    for values in ([shared] if old["reference"] != new["reference"] else []) + [alike]:
        try:
            told = task.drawn(first.variant.model_copy(update={"values": then | values}))
        except BrokenDraw:
            continue
        numbers = {
            then[name]: shared[name]
            for name in shared.keys() - values.keys()
            if isinstance(old["vary"][name], dict) and "min" in old["vary"][name]
        }
        calls = (replace(c, arguments=_put_in(c.arguments, numbers)) for c in told.reference or ())
        return replace(told, reference=tuple(calls))
    return first


def _names_something(rule: Any) -> bool:
    return isinstance(rule, dict) and ("like" in rule or "fake" in rule)


def _put_in(value: Any, new: dict[Any, Any]) -> Any:
    return map_leaves(value, lambda each: each if isinstance(each, bool) else new.get(each, each))
