"""Guesses from an HTTP service's files how to start it, and what it must be told."""

import ast
import contextlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from sandbox.errors import InputError
from sandbox.formats.native.contents import Contents
from sandbox.text import parse_json
from sandbox.textfile import read_text

_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".prisma")
_MANIFESTS = ("requirements.txt", "pyproject.toml", "Pipfile", "package.json")
_MAX_FILE_BYTES = 2**20
_OF_TESTS = re.compile(r"(^|/)(tests?|__tests__|spec)/|(^|/)(test_|conftest)|\.(test|spec)\.")
_OF_AN_AGENT = re.compile(r"(agents?|evals?)[/.]")
_USES_AN_AGENT = re.compile(r"""(\b(from|import) +\.*|["']\.\.?/)(agents?|evals?)\b""")
_READ = re.compile(
    r"""(?x) (?: (?P<needed>\benviron\[) | (?:\benviron\.get|\bgetenv|\benv(?:\.\w+)?|\bconfig)\(
    | process\.env\[ ) \s*["'](?P<name>[A-Z][A-Z\d_]*)["'] | process\.env\.(?P<plain>\w+)"""
)
_UNPACKED = re.compile(r"\{([^{}]*)\}\s*=\s*process\.env\b")
_READS_THE_USUAL = re.compile(r"dj_database_url\.config\(|\benv\.db(_url)?\(\s*(\)|default)")
_DATABASE = re.compile(r"(^|_)(DB|DATABASE|DSN|SQLITE|SQLALCHEMY|POSTGRES(QL)?|PG)(_|$)")
_WHOLE = re.compile(r"(DB|DATABASE|DSN|UR[LI]|PATH|FILE|STRING)$")
_ADDRESS = re.compile(r"(_(API|BASE|SERVICE))*_(UR[LI]|ENDPOINT|BASE)$")
# Addresses that are not those of another HTTP service.
_NO_SERVICE = re.compile(
    r"(^|_)(REDIS|CACHE|BROKER|CELERY|AMQP|MONGO\w*|SMTP|SENTRY|REDIRECT|CALLBACK)(_|$)"
    r"|^(APP|BASE|PUBLIC|SITE|FRONTEND|STATIC|MEDIA|OPENAPI|DOCS)_(BASE_)?UR[LI]$"
)
_SECRET = re.compile(r"KEY|SECRET|TOKEN|PASSWORD")
_POSTGRESQL = re.compile(r"""psycopg|asyncpg|pg8000|["'](pg|postgres)["']|postgres(ql)?[:+"']""")
# In a file of variables, a comment begins only after a space.
_SAMPLE_VALUE = r"""(?:(["'])(?P<quoted>(?:(?!\1).)+)\1|(?P<bare>[^\s"'#]\S*(?: +[^\s#]\S*)*))"""
_ON_PORT = ["--port", "{port}"]


class ServiceSurvey:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        sizes = Contents.of(folder).sizes
        # The shallowest first, since that is where a service starts.
        self._names = sorted(sizes, key=lambda name: (name.count("/"), name))
        self._code = {
            name: (folder / name).read_text("utf-8-sig", "replace")
            for name in self._names
            if name.endswith(_CODE) and sizes[name] < _MAX_FILE_BYTES and not _OF_TESTS.search(name)
        }
        # An agent may live in its service's repository, with variables and a server of its own.
        others = {name: code for name, code in self._code.items() if not _OF_AN_AGENT.match(name)}
        if others and not _USES_AN_AGENT.search("\n".join(others.values())):
            self._code = others
        self._text = "\n".join(self._code.values())
        self._package: dict[str, Any] = {}
        if "package.json" in sizes:
            with contextlib.suppress(ValueError, TypeError):
                self._package = dict(parse_json(read_text(folder / "package.json")))

    def file(self, *endings: str) -> str:
        return next((n for n in self._names if PurePosixPath(n).name in endings), "")

    def python(self) -> str:
        found = (self.folder / each / "bin/python" for each in (".venv", "venv", "env"))
        return next((str(each) for each in found if each.exists()), "")

    def command(self) -> list[str]:
        if "manage.py" in self._code and "django" in self._code["manage.py"]:
            return ["{python}", "manage.py", "runserver", "{port}", "--noreload"]
        if app := self._app("FastAPI|Starlette"):
            factory = ["--factory"] * app.endswith("()")
            return ["{python}", "-m", "uvicorn", app.removesuffix("()"), *factory, *_ON_PORT]
        if app := self._app("Flask"):
            return ["{python}", "-m", "flask", "--app", app, "run", *_ON_PORT]
        if words := self._script("start"):
            return words
        for name, code in self._code.items():
            if re.search(r"serve_forever\(|\.listen\(", code) and not name.endswith("ts"):
                port = ["{port}"] * ("argv" in code and "PORT" not in code)
                return ["{python}" if name.endswith(".py") else "node", name, *port]
        raise InputError(
            f"found no FastAPI, Flask, Django or Node server in {self.folder}; "
            "say how it starts, as in --command './server --port {port}'"
        )

    def _app(self, classes: str) -> str:
        """As `module:name`, which ends in `()` for a function that makes it."""
        made = rf"(?:\w+\.)?(?:{classes})\("
        makers = re.findall(rf"(?m)^def (\w+)\(.*\n(?:[ \t)].*\n|\n)*?[ \t].*\b{made}", self._text)
        called = "|".join([made, *(rf"{each}\(" for each in makers)])
        ways = [(rf"^(\w+)(?::[^=\n]+)? *= *(?:{called})", "")]
        for pattern, ending in ways + [(rf"^def ({each})\(", "()") for each in makers]:
            for name, code in self._code.items():
                if name.endswith(".py") and (found := re.search(pattern, code, re.MULTILINE)):
                    path = name.removeprefix("src/" * self._imports_from_src).removesuffix(".py")
                    return f"{path.removesuffix('/__init__').replace('/', '.')}:{found[1]}{ending}"
        return ""

    @property
    def _imports_from_src(self) -> bool:
        there = any(name.startswith("src/") and name.endswith(".py") for name in self._code)
        return there and not re.search(r"(?m)^\s*(from|import) src\b", self._text)

    def _script(self, *names: str) -> list[str]:
        """One of package.json's. A plain one runs without npm, which is slow to start."""
        scripts = self._package.get("scripts") or {}
        for name in (each for each in names if each in scripts):
            if re.fullmatch(r"[a-z][\w-]*( [\w./:-]+)*", scripts[name]):
                return shlex.split(scripts[name])
            return ["npm", "run", name]
        return []

    def migration(self, command: list[str]) -> list[str]:
        if "manage.py" in command:
            return ["{python}", "manage.py", "migrate"]
        if "flask_migrate" in self._text and "run" in command:
            return [*command[: command.index("run")], "db", "upgrade"]
        if settings := self.file("alembic.ini"):
            where = ["-c", settings] * ("/" in settings)
            return ["{python}", "-m", "alembic", *where, "upgrade", "head"]
        if words := self._script("migrate", "db:migrate", "migrate:up", "migrate:latest"):
            return words
        if self.file("knexfile.js", "knexfile.cjs", "knexfile.mjs"):
            return ["knex", "migrate:latest"]
        if self.file("schema.prisma"):
            return ["prisma", "migrate", "deploy"]
        script = self.file("migrate.py", "migrate.js", "migrate.mjs", "migrate.cjs")
        return ["{python}" if script.endswith(".py") else "node", script] if script else []

    def openapi(self) -> str:
        if "FastAPI(" in self._text:
            given = re.search(r"""openapi_url\s*=\s*(?:["'](/[^"']*)|None)""", self._text)
            return (given[1] or "") if given else "/openapi.json"
        if route := re.search(r"""path\(\s*["']([^"']*)["'],\s*SpectacularAPIView""", self._text):
            return f"/{route[1]}"
        served = '"/openapi.json"' in self._text.replace("'", '"')
        return self.file("openapi.json", "openapi.yaml", "openapi.yml") or "/openapi.json" * served

    def database(self) -> str:
        """SQLite, which needs nothing installed, where the service has code for both."""
        if "dialects.postgresql" in self._text or "contrib.postgres" in self._text:
            return "postgresql"
        manifests = (read_text(self.folder / each) for each in _MANIFESTS if each in self._names)
        named = _POSTGRESQL.search("\n".join([self._text, *manifests]))
        return "postgresql" if named and "sqlite" not in self._text.lower() else "sqlite"

    def environment(
        self, database: str, command: list[str], given: dict[str, str]
    ) -> dict[str, str]:
        # Sorted, a variable counts as needed if any one place needs it.
        read = dict(sorted(self._variables()))
        found = {"PYTHONPATH": "src"} if self._imports_from_src else {}
        told = " ".join([*command, *given.values()])
        if "{database}" not in told:
            found[self._database_variable(read.keys() - given.keys())] = self._spelling(database)
        if "{port}" not in told:
            ports = [name for name in read if name.endswith("_PORT") and not _DATABASE.search(name)]
            found["PORT" if "PORT" in read or not ports else ports[0]] = "{port}"
        for name in (each for each in read if each not in found):
            if _ADDRESS.search(name) and not (_NO_SERVICE.search(name) or _DATABASE.search(name)):
                found[name] = f"{{outside.{_ADDRESS.sub('', name).lower()}}}"
            elif name.endswith(("ALLOWED_HOSTS", "TRUSTED_HOSTS")):
                found[name] = "localhost"
            elif _SECRET.search(name) and (read[name] or "KEY" in name or "SECRET" in name):
                found[name] = "test"
            elif read[name]:
                found[name] = self._sample(name)
        return found | given

    def _sample(self, variable: str) -> str:
        for name in (".env.example", ".env.sample"):
            text = read_text(self.folder / name) if (self.folder / name).is_file() else ""
            if found := re.search(rf"(?m)^(?:export )?{variable} *= *{_SAMPLE_VALUE}", text):
                return found["quoted"] or found["bare"]
        return "test"

    def _database_variable(self, read: set[str]) -> str:
        named = sorted(n for n in read if _DATABASE.search(n) and not re.search("TEST|SENTRY", n))
        whole = list(filter(_WHOLE.search, named))
        if "DATABASE_URL" in whole or len(whole) == 1:
            return "DATABASE_URL" if "DATABASE_URL" in whole else whole[0]
        seen = f" (it reads {', '.join(named)})" if named else ""
        raise InputError(
            f"say which variable tells the service where its database is{seen}, "
            "as in --env 'DATABASE_URL={database}'"
        )

    def _spelling(self, database: str) -> str:
        if database == "sqlite" and self.file("schema.prisma"):
            return "file:{database}"
        if "create_async_engine" not in self._text:
            return "{database}"
        if database == "sqlite":
            return "sqlite+aiosqlite:///{database}"
        driver = "psycopg" if "postgresql+psycopg:" in self._text else "asyncpg"
        return f"postgresql+{driver}://{{database}}"

    def _variables(self) -> Iterator[tuple[str, bool]]:
        """Each that it reads, and whether it cannot start without it."""
        for found in _READ.finditer(self._text):
            yield found["name"] or found["plain"], bool(found["needed"])
        for names in _UNPACKED.findall(self._text):
            yield from ((each, False) for each in re.findall(r"(?:^|,)\s*([A-Z]\w*)", names))
        if _READS_THE_USUAL.search(self._text):
            yield "DATABASE_URL", False
        for code in (each for each in self._code.values() if "BaseSettings" in each):
            prefix = re.search(r"""env_prefix\s*=\s*["'](\w*)|\Z""", code)
            for name, needed in _settings(code):
                yield f"{prefix and prefix[1] or ''}{name}".upper(), needed

    def headers(self) -> dict[str, str]:
        """Django answers only under the names that its settings list."""
        listed = re.search(r"(?m)^ALLOWED_HOSTS *= *\[([^]]*)]", self._text)
        names = re.findall(r"""["']\.?([^"']+)["']""", listed[1]) if listed else []
        return {"Host": names[0]} if names and not {"*", "localhost"} & {*names} else {}

    def requests_to(self, service: str) -> list[tuple[str, str]]:
        """The methods and paths that the code seems to ask of it."""
        address = rf"""{re.escape(service)}\w*(?:["']\])?(?:\}}|\s*\+\s*f?["'`])(/[^"'`?\s]*)"""
        found = []
        for each in re.finditer(address, self._text, re.IGNORECASE):
            before, after = self._text[: each.start()][-60:], self._text[each.end() :][:120]
            verb = re.search(r"\.(get|post|put|patch|delete)\([^()]*\Z", before)
            verb = verb or re.search(r"""method["']?\s*[:=]\s*["'](\w+)""", after)
            method = verb[1].upper() if verb else "POST" if "data=" in after else "GET"
            found.append((method, re.sub(r"\$?\{[^{}]*\}?", "{id}", each[1])))
        return list(dict.fromkeys(found))


def _settings(code: str) -> Iterator[tuple[str, bool]]:
    """The fields of pydantic's settings, and whether each lacks a default."""
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ClassDef) and "BaseSettings" in str(
                list(map(ast.unparse, node.bases))
            ):
                for each in node.body:
                    if isinstance(each, ast.AnnAssign):
                        yield ast.unparse(each.target), each.value is None
