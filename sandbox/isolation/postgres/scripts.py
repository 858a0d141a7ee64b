"""Runs a domain's SQL files, which may be dumps of another server, as a role with few rights."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import psycopg
from psycopg import errors

from sandbox.errors import InputError
from sandbox.isolation.postgres.contents import Session, cause
from sandbox.isolation.postgres.overlap import Overlap
from sandbox.isolation.postgres.roles import DumpRoles
from sandbox.isolation.postgres.sql_text import NAME, Statement, repeatable, statements, unquoted
from sandbox.textfile import MAX_SQL_BYTES, read_text

# A dump names the database and the users of the server that it came from, and its version's limits.
_OF_ANOTHER_SERVER = re.compile(
    r"(?is)(CREATE|ALTER|DROP|COMMENT\s+ON)\s+(DATABASE|ROLE|USER(?!\s+MAPPING))\b"
    r"|COMMENT\s+ON\s+(EXTENSION|SCHEMA)\b|(RE)?SET\s+(\w+_timeout|SESSION\s+AUTHORIZATION)\b"
)
_NEW_DATABASE = re.compile(r"(?i)CREATE\s+DATABASE\b")
_SETTING = re.compile(
    rf"(?is)ALTER\s+(?:DATABASE\s+{NAME}|(?:ROLE|USER)\s+(?P<role>{NAME})"
    rf"(?:\s+IN\s+DATABASE\s+{NAME})?)\s+SET\s+(?P<name>[\w.\"]+)\s*(?:TO\b|=)(?P<value>.*)"
)
# Only a superuser may run these two. Turning the triggers off for the rows does what they ask.
_ALL_TRIGGERS = re.compile(r"(?is)(ALTER\s+TABLE\s.*\s(?:DIS|EN)ABLE\s+TRIGGER\s+)ALL\s*$")
_REPLICATION = re.compile(r"(?is)(RE)?SET\s+(SESSION\s+|LOCAL\s+)?session_replication_role\b(.*)")
_DUMP_MARK = re.compile(
    r"(?m)^(-- PostgreSQL database dump( complete)?\s*$"
    r"|SELECT pg_catalog.set_config\('search_path', '')"
)
_WRITE = re.compile(r"(?i)(COPY|INSERT|UPDATE|DELETE)\b")
# For each trigger, rule and foreign key: how to set it aside, and how to bring it back.
_REACTIONS = """
WITH reaction(owner, name, state) AS (
  SELECT tgrelid, format('TRIGGER %I', tgname), tgenabled FROM pg_trigger WHERE NOT tgisinternal
  UNION ALL SELECT ev_class, format('RULE %I', rulename), ev_enabled FROM pg_rewrite
)
SELECT format('ALTER TABLE %s DISABLE %s', owner::regclass, name),
  format('ALTER TABLE %s ENABLE %s %s', owner::regclass,
    CASE state WHEN 'A' THEN 'ALWAYS' END, name)
FROM reaction JOIN pg_class c ON c.oid = owner
WHERE state IN ('O', 'A') AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
  format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
    pg_get_constraintdef(oid))
FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
"""


@dataclass(frozen=True)
class Script:
    path: Path
    statements: list[Statement]
    # The lines where a dump begins (True) or ends (False).
    dump_marks: dict[int, bool]

    @classmethod
    def read(cls, path: Path) -> "Script":
        text = read_text(path, MAX_SQL_BYTES)
        marks = {text.count("\n", 0, m.start()) + 1: not m[2] for m in _DUMP_MARK.finditer(text)}
        found = list(statements(text))
        for second in [each for each in found if _NEW_DATABASE.match(each.text)][1:]:
            raise InputError(f"{path}:{second.line}: a domain has one database; dump only that one")
        return cls(path, found, marks)

    def run(self, session: Session, roles: DumpRoles) -> None:
        with self._blaming(session, Statement(1, "")):
            overlap = Overlap(session, [e.text for e in self.statements if self._dumped(e)])
        to_run = self._to_run(roles, overlap)
        for restoring, group in itertools.groupby(to_run, lambda pair: pair[1]):
            batch = [statement for statement, _ in group]
            aside = _without_reactions(session) if restoring else contextlib.nullcontext()
            way = overlap.making_way_for(e.text for e in batch if restoring and self._dumped(e))
            with self._blaming(session, replace(batch[0], text="")), aside, way:
                for statement in batch:
                    with self._blaming(session, statement):
                        _execute(session, statement)
        if session.info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
            raise InputError(f"{self.path}: a transaction is left open; end it with COMMIT")
        # A dump empties the search path.
        session.execute("RESET ALL")

    def settings(self, session: Session, role: str | None) -> dict[str, str]:
        """What the script sets for each session of its database, or of this role."""
        found = {}
        wanted = [(each, m) for each in self.statements if (m := _SETTING.match(each.text))]
        # A role's setting beats the database's.
        for statement, asked in sorted(wanted, key=lambda pair: bool(pair[1]["role"])):
            if asked["role"] and unquoted(asked["role"]) != role:
                continue
            name = asked["name"].replace('"', "").lower()
            with (
                self._blaming(session, statement),
                contextlib.suppress(errors.InsufficientPrivilege, errors.UndefinedObject),
                session.transaction(force_rollback=True),
            ):
                session.execute(f"SET {asked['name']} = {asked['value']}".encode())
                [(found[name],)] = session.execute("SELECT current_setting(%s)", [name])
        return found

    def _dumped(self, statement: Statement) -> bool:
        marks = [begins for line, begins in self.dump_marks.items() if line <= statement.line]
        return marks[-1:] == [True]

    def _to_run(self, roles: DumpRoles, overlap: Overlap) -> Iterator[tuple[Statement, bool]]:
        """Each statement, and whether it restores rows whose triggers have fired already."""
        replica = False
        for statement in self.statements:
            dumped, text = self._dumped(statement), roles.translate(statement.text)
            if asked := _REPLICATION.match(text):
                replica = "replica" in asked[3].lower()
                continue
            if switch := _ALL_TRIGGERS.match(text):
                text = "" if dumped else f"{switch[1]}USER"
            if text and not (_OF_ANOTHER_SERVER.match(text) or (dumped and overlap.repeats(text))):
                restores = dumped or replica or statement.rows is not None
                yield (
                    replace(statement, text=repeatable(text)),
                    restores and bool(_WRITE.match(text)),
                )

    @contextlib.contextmanager
    def _blaming(self, session: Session, statement: Statement) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if session.broken:
                raise
            within = statement.text.count("\n", 0, int(error.diag.statement_position or 0))
            raise InputError(f"{self.path}:{statement.line + within}: {cause(error)}") from None


def _execute(session: Session, statement: Statement) -> None:
    if statement.rows is None:
        session.execute(statement.text.encode())
    else:
        with session.cursor().copy(statement.text.encode()) as copy:
            copy.write(statement.rows)


@contextlib.contextmanager
def _without_reactions(session: Session) -> Iterator[None]:
    """Foreign keys are checked at the end, so the tables may come in any order."""
    reactions = session.execute(_REACTIONS).fetchall()
    for aside, _ in reactions:
        session.execute(aside.encode())
    yield
    for _, back in reactions:
        session.execute(back.encode())
