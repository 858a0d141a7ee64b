import atexit
import contextlib
import os
import shutil
import tempfile

from tests.postgres import postgres_server

for name in [
    name for name in os.environ if name.startswith(("TWENTYFOLD_", "OPENAI_", "ANTHROPIC_"))
]:
    del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)
os.environ["TWENTYFOLD_HOME"] = tempfile.mkdtemp(prefix="twentyfold-tests-")
os.environ["TWENTYFOLD_RETRY_SECONDS"] = "0.01"
atexit.register(shutil.rmtree, os.environ["TWENTYFOLD_HOME"], ignore_errors=True)

_database = os.environ.get("TEST_DATABASE") or "sqlite"
assert _database in ("sqlite", "postgresql"), "TEST_DATABASE must be sqlite or postgresql"
if _database == "postgresql":
    _server = contextlib.ExitStack()
    os.environ["DATABASE_URL"] = _server.enter_context(postgres_server())
    # Registered last, so that it runs before the server's folder is removed.
    atexit.register(_server.close)

from twentyfold.settings import *  # noqa: E402, F403
from twentyfold.settings import DATABASES, HOME  # noqa: E402

# The installations that tests start choose their own database.
os.environ.pop("DATABASE_URL", None)
# Its tables come straight from the models, which a test holds equal to the migrations.
DATABASES["default"]["TEST"] = {"MIGRATE": False}
if _database == "sqlite":
    # A file, because threads share it.
    DATABASES["default"]["TEST"]["NAME"] = str(HOME / "test.sqlite3")
# All tests in a process would count as one visitor.
HEAVY_PER_MINUTE = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
