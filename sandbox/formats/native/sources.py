"""Finds the folders of a suite's back ends, which may lie outside the suite."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from sandbox.errors import InputError
from sandbox.suites.yaml_file import read_yaml

# In a domain's folder, the name under which a source from outside the suite is stored.
STORED = "@source"


@dataclass(frozen=True)
class BackendSource:
    folder: Path
    # The words of its commands, as paths from its folder.
    named: tuple[Path, ...]


@dataclass(frozen=True)
class Sources:
    suite: Path
    # By the name that its folder has among the suite's files.
    by_name: dict[str, BackendSource]

    @classmethod
    def of(cls, suite: Path) -> "Sources":
        """A mistake in a domain.yaml is left for the loader to name."""
        found: dict[str, BackendSource] = {}
        for file in sorted(suite.glob("*/domain.yaml")):
            with contextlib.suppress(InputError, LookupError, TypeError, AttributeError):
                section = read_yaml(file)[0]["backend"]
                folder = source_folder(file.parent, str(section.get("source", ".")))
                words = [*section["command"], *(section.get("migrate") or ())]
                named = tuple(folder / each for each in words if isinstance(each, str))
                inside = folder.is_relative_to(suite)
                name = os.path.relpath(folder if inside else file.parent / STORED, suite)
                if folder.is_dir():
                    earlier = found[name].named if name in found else ()
                    found[name] = BackendSource(folder, earlier + named)
        return cls(suite, found)

    @property
    def outside(self) -> dict[str, Path]:
        folders = {name: each.folder for name, each in self.by_name.items()}
        return {name: each for name, each in folders.items() if each != self.suite / name}

    def path(self, name: str) -> Path:
        """Where one of the suite's files lies on this machine."""
        stored, mark, rest = name.partition(f"/{STORED}/")
        source = self.by_name.get(f"{stored}/{STORED}") if mark else None
        return source.folder / rest if source else self.suite / name


def source_folder(domain: Path, written: str) -> Path:
    """An unpacked copy of the suite holds the source itself."""
    if (domain / STORED).is_dir():
        return domain / STORED
    folder = Path(os.path.normpath(domain / os.path.expanduser(written)))
    return folder if folder.is_relative_to(domain.parent) else folder.resolve()
