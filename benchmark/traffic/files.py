"""A draft's file: its text, where it goes, and accepting it."""

import hashlib
import json
import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

from benchmark.traffic.rehearsal import Document
from sandbox.errors import InputError
from sandbox.text import printable
from sandbox.textfile import read_text

# A task that does not replay would keep the whole suite from running, so it waits in the second.
TASKS, DRAFTS = "tasks", "drafts"
_HEADING = """\
# Its calls are what the logged agent did, which may have been wrong. Check them against the
# policy, and look for personal details that remain. Then run `twentyfold suite accept` on it.
"""
_PATH = re.compile(r"(?m)^# Path: (.*)$")
_CHECKSUM = re.compile(r"# Checksum: (\w+)\n\Z")
_UNCHECKED = re.compile(r"(?m)^unchecked *:.*\n?")
_FOR_THE_CHECK = re.compile(r"(?m)^# (Check|Fails|Checksum): .*\n(#   .*\n)*")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML would read these two as plain line breaks.
        style = '"' if re.search("[\x85\u2028\u2029]", data) else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        """A row, or a call's arguments, fits on a line."""
        flat = not any(isinstance(each, dict | list) for each in data.values())
        short = flat and len(json.dumps(data)) < 130
        return self.represent_mapping("tag:yaml.org,2002:map", data, short)

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        words = all(isinstance(each, str) and " " not in each for each in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, words)


_Dumper.add_representer(list, _Dumper.represent_list)
_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)


def body_of(task: Document) -> str:
    # By way of JSON, so that equal parts do not become anchors.
    plain = json.loads(json.dumps({"unchecked": True} | task))
    return yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def heading_of(path: str, origin: str, doubts: list[str], failures: list[str]) -> str:
    lines = textwrap.TextWrapper(100, "# ", "#   ", break_on_hyphens=False)

    def comment(text: str) -> str:
        shown = "".join(each if each.isprintable() else " " for each in printable(text))
        return lines.fill(shown) + "\n"

    remarks = [*(f"Fails: {each}" for each in failures), *(f"Check: {each}" for each in doubts)]
    return (
        comment(origin)
        + f"# Path: {path}\n" * bool(path)
        + _HEADING
        + "".join(map(comment, remarks))
    )


def with_checksum(text: str) -> str:
    return f"{text}# Checksum: {hashlib.sha256(text.encode()).hexdigest()[:12]}\n"


def is_unedited(file: Path) -> bool:
    """Whether it is a draft that did not replay, and that nobody has worked on since."""
    text = read_text(file)
    return file.parent.name == DRAFTS and text == with_checksum(_CHECKSUM.sub("", text))


def task_files(domain: Path) -> list[Path]:
    found = (file for folder in (DRAFTS, TASKS) for file in sorted(domain.glob(f"{folder}/*")))
    return [file for file in found if file.suffix.lower() in (".yaml", ".yml")]


def drafted_paths(domain: Path) -> dict[str, Path]:
    """By the comment that each draft keeps, even when it is renamed, edited or accepted."""
    return {path: file for file in task_files(domain) for path in _PATH.findall(read_text(file))}


def write_new(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise InputError(f"{file} exists; choose another --name") from None
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None


def write_over(file: Path, text: str) -> None:
    write_new(spare := file.with_name(f".{file.name}~"), text)
    spare.replace(file)


def accepted(text: str) -> str:
    """A draft's text without its mark, or the advice for whoever checks it."""
    return _FOR_THE_CHECK.sub("", _UNCHECKED.sub("", text).replace(_HEADING, ""))
