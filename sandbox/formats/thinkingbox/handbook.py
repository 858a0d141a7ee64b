"""The policy documents that a ThinkingBox task gives its servers to index."""

import re
from collections.abc import Iterator
from typing import Any

from sandbox.formats.material import Passage
from sandbox.suites.task import TaskSpec

_HEADING = re.compile(r"\s*#+ (.*)\n")


def passages_of(task: TaskSpec) -> tuple[Passage, ...]:
    return tuple(each for config in task.setup.values() for each in _passages(config))


def _passages(config: dict[str, Any]) -> Iterator[Passage]:
    sources = config.get("sources")
    for source in sources if isinstance(sources, list) else ():
        snippets = source.get("snippets") if isinstance(source, dict) else None
        for snippet in map(str, snippets if isinstance(snippets, list) else ()):
            # One published domain writes its line ends in single quotes, where YAML keeps `\n`.
            text = snippet if "\n" in snippet else snippet.replace("\\n", "\n")
            name, heading = str(source.get("name", "")), _HEADING.match(text)
            title, text = (heading[1], text[heading.end() :]) if heading else (name, text)
            yield Passage(source=name, title=title.strip(), text=text.strip())
