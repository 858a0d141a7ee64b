"""Lays a dump over what migrations have made, since a dump of the same service repeats that."""

import contextlib
import re
from collections.abc import Iterable, Iterator

from psycopg import sql

from sandbox.guest.state_report import MIGRATION_LEDGERS
from sandbox.isolation.postgres.contents import Session, tables
from sandbox.isolation.postgres.sql_text import NAME, unquoted

# A dump names each table with its schema.
_QUALIFIED = rf"\s+({NAME})\.({NAME})"
_FILLS = re.compile(rf"(?i)(?:COPY|INSERT\s+INTO){_QUALIFIED}")
_CREATES = re.compile(rf"(?i)CREATE\s+(?:UNLOGGED\s+)?TABLE{_QUALIFIED}")
_DEFINES = re.compile(r"(?i)(CREATE|ALTER|DROP|COMMENT)\b")


class Overlap:
    def __init__(self, session: Session, dumped: list[str]) -> None:
        """`dumped` are the dump's statements, of which none has run yet."""
        self._session, found = session, tables(session) if dumped else {}
        self._has_schema = any(_table(_CREATES, text) in found for text in dumped)
        some = sql.SQL("SELECT FROM {} LIMIT 1")
        self._filled = {
            name: found[name]
            for name in found.keys() & {_table(_FILLS, text) for text in dumped}
            if session.execute(some.format(found[name].name)).rowcount
        }

    def repeats(self, text: str) -> bool:
        """The schema is that of the migrations, which may be newer, and so is their ledger."""
        if _DEFINES.match(text):
            return self._has_schema
        name = _table(_FILLS, text)
        return name in self._filled and name.rpartition(".")[2] in MIGRATION_LEDGERS

    @contextlib.contextmanager
    def making_way_for(self, texts: Iterable[str]) -> Iterator[None]:
        """An earlier row stays unless these bring its key. Needs foreign keys to be set aside."""
        back: list[sql.Composed] = []
        for name in sorted({_table(_FILLS, text) for text in texts} & self._filled.keys()):
            table, aside = self._filled[name], sql.Identifier("pg_temp", f"aside_{len(back)}")
            given = (sql.Identifier(n) for n, each in table.columns.items() if not each.computed)
            parts = table.name, aside, sql.SQL(",").join(given)
            away = sql.SQL("CREATE TABLE {1} AS SELECT {2} FROM ONLY {0}; DELETE FROM ONLY {0}")
            self._session.execute(away.format(*parts))
            back.append(
                sql.SQL(
                    "INSERT INTO {0} ({2}) OVERRIDING SYSTEM VALUE TABLE {1}"
                    " ON CONFLICT DO NOTHING; DROP TABLE {1}"
                ).format(*parts)
            )
        yield
        for each in back:
            self._session.execute(each)


def _table(verb: re.Pattern[str], text: str) -> str:
    found = verb.match(text)
    return ".".join(map(unquoted, found.groups())).removeprefix("public.") if found else ""
