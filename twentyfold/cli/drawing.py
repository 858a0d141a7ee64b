"""`suite draw`: one variant of a task, written as a task that does not vary."""

import json

from sandbox.errors import InputError
from sandbox.formats.native.varying.template import TaskTemplate
from sandbox.suites.yaml_file import as_yaml
from sandbox.text import printable
from twentyfold.cli.command import print_json
from twentyfold.cli.options import Options
from twentyfold.cli.single import one_task


def print_draw(options: Options) -> None:
    with one_task(options) as (_, task):
        variant = task.variant
    if not (variant and isinstance(task.template, TaskTemplate)):
        raise InputError(f"{task.id} does not vary; give it `vary` or `cases` first")
    file = json.loads(json.dumps(task.template.filled_in(variant)[0]))
    if options["json"]:
        print_json({"task": task.id, "seed": options["seed"], **variant.model_dump(), **file})
        return
    about = {"task": task.id, "case": variant.case, "seed": options["seed"]}
    heading = as_yaml(about | {"values": variant.values}).splitlines()
    print(printable("".join(f"# {line}\n" for line in heading) + as_yaml(file)), end="")
