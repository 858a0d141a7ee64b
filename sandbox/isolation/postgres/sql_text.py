"""Splits a PostgreSQL script, and points its clock and random draws at functions of ours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.guest.clock import moment_in

SCHEMA = "twentyfold"
CLOCK_READS = f"{SCHEMA}.clock_reads"
NAME = r'(?:"(?:[^"]|"")+"|[\w$]+)'
# Each ends with the text if it is left open, so that no input takes more than one pass.
_OPAQUE = r"""
    (?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) )
  | (?<!\w)E'(?:[^'\\]|\\.|'')*+'? | '[^']*+'? | "[^"]*+"?
  | (?<![\w$])(?P<tag>\$(?:[A-Z_]\w*)?\$)(?P<body>.*?)(?:(?P=tag)|\Z)
"""
_FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL
_TOKEN = re.compile(_OPAQUE + r"| (?P<psql>\\[^\n]*) | [\w$]+ | \S", _FLAGS)
_MOMENTS = ("now", "transaction_timestamp", "statement_timestamp", "clock_timestamp")
_KEYWORDS = {
    "current_timestamp": "timestamptz",
    "localtimestamp": "timestamp",
    "current_date": "date",
    "current_time": "timetz",
    "localtime": "time",
}
_UUIDS = ("gen_random_uuid", "uuid_generate_v4", "uuidv4")
_VARYING = re.compile(
    rf"""{_OPAQUE}
  | \bAS\s+(?:{"|".join(_KEYWORDS)})\b | \bFUNCTION\s+[\w.]+
  | (?<![\w.$])(?:
        (?P<keyword>{"|".join(_KEYWORDS)})\b(?:\s*\(\s*\d\s*\))?
      | (?:(?:pg_catalog|public|extensions)\.)?
        (?P<function>{"|".join((*_MOMENTS, *_UUIDS, "random"))})\s*\(\s*\)
    )""",
    _FLAGS,
)
_ROUTINE = re.compile(r"(?i)\s*(CREATE\s+(OR\s+REPLACE\s+)?(FUNCTION|PROCEDURE)|DO)\b")
_COPY = re.compile(r"(?is)COPY\b.*\bFROM\s+stdin\b")
_END_OF_ROWS = re.compile(r"(?m)^\\\.[ \t\r]*$|\Z")


@dataclass(frozen=True)
class Statement:
    line: int
    text: str
    # What follows a `COPY … FROM stdin`.
    rows: str | None = None


def unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name.lower()


def statements(script: str) -> Iterator[Statement]:
    """As psql reads them, but for its own commands, which are left out."""
    at, line, counted = 0, 1, 0
    while found := _next_statement(script, at):
        start, at = found
        line, counted = line + script.count("\n", counted, start), start
        text, rows = script[start:at].removesuffix(";"), None
        if _COPY.match(text):
            end = _END_OF_ROWS.search(script, at)
            assert end
            rows, at = script[at : end.start()].partition("\n")[2], end.end()
        yield Statement(line, text, rows)


def _next_statement(script: str, at: int) -> tuple[int, int] | None:
    start, depth = None, 0
    previous = ""
    for token in _TOKEN.finditer(script, at):
        word = token[0].upper()
        if token["comment"] or (start is None and (token["psql"] or word == ";")):
            continue
        start = token.start() if start is None else start
        # A rule's actions and a function's `BEGIN ATOMIC … END` hold semicolons of their own.
        depth += word in ("(", "CASE") or (previous, word) == ("BEGIN", "ATOMIC")
        depth -= word in (")", "END")
        if word == ";" and depth <= 0:
            return start, token.end()
        previous = word
    return None if start is None else (start, len(script))


def repeatable(sql: str) -> str:
    """PostgreSQL has no setting for its clock, and CURRENT_DATE cannot be overridden."""
    is_routine = bool(_ROUTINE.match(sql))

    def replace(found: re.Match[str]) -> str:
        if name := found["keyword"] or found["function"]:
            return f'{SCHEMA}."{name.lower()}"()'
        if found["body"] and is_routine:
            return found[0].replace(found["body"], repeatable(found["body"]), 1)
        return found[0]

    return _VARYING.sub(replace, sql)


def functions(date: str, noting: bool = False) -> str:
    """Defines what `repeatable` calls. A result's column keeps its name, since they keep theirs.

    With `noting`, each reading of the clock advances the sequence `CLOCK_READS`.
    """
    now = f"'{moment_in(date)}'::timestamptz"
    if noting:
        now = f"SELECT {now} FROM nextval('{CLOCK_READS}')"
    # A sequence is copied with the template, so the same calls draw the same values.
    draw = f"""md5(CASE current_setting('transaction_read_only')
        WHEN 'on' THEN random()::text ELSE nextval('{SCHEMA}.draws')::text END)"""
    uuid = f"overlay(overlay({draw} PLACING '4' FROM 13) PLACING '8' FROM 17)"
    fraction = f"('x' || left({draw}, 12))::bit(48)::bigint / 2 ^ 48"
    clocks = dict.fromkeys(_MOMENTS, "timestamptz") | _KEYWORDS
    bodies = [(name, kind, "STABLE", now) for name, kind in clocks.items()]
    bodies += [(name, "uuid", "VOLATILE", uuid) for name in _UUIDS]
    bodies += [("random", "float8", "VOLATILE", fraction)]
    home = f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}; CREATE SEQUENCE IF NOT EXISTS {SCHEMA}.draws;"
    home += f"CREATE SEQUENCE {CLOCK_READS};" * noting
    return home + "".join(
        f'CREATE OR REPLACE FUNCTION {SCHEMA}."{name}"() RETURNS {kind} LANGUAGE sql {volatility}'
        f" AS $$SELECT ({value})::{kind}$$;"
        for name, kind, volatility, value in bodies
    )
