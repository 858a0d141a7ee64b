import contextlib
import gc
import shutil

import pytest

from sandbox.formats import load_suite
from tests.installation import SHOP, Installation
from tests.postgres import postgres_server
from tests.production.stack import production_stack
from tests.stand_in import replay_reference

# Each starts an installation, a server or sandboxes.
SLOW_FIXTURES = {"prepared_home", "transactional_db", "shop", "library", "pool", "stage"}
SLOW_FILES = (
    "tests/stored/",
    "tests/benchmark/test_authoring",
    "tests/benchmark/test_conversation_options",
    "tests/sandbox/test_isolation",
    "tests/sandbox/test_remedies",
    "tests/sandbox/test_soundness",
    "tests/sandbox/test_suite_code",
    "tests/sandbox/test_thinkingbox",
    "tests/twentyfold/test_routes",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses the database that TEST_DATABASE chooses")
    config.addinivalue_line("markers", "slow: left out of `make quick`")


def pytest_itemcollected(item):
    if item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}:
        item.add_marker("database")
    if SLOW_FIXTURES & {*item.fixturenames} or item.nodeid.startswith(SLOW_FILES):
        item.add_marker("slow")


def pytest_collection_finish():
    """What the console script does: the collector need not look at what was imported."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that the others run beside it."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/production/test_compose"))


@pytest.fixture(scope="session")
def prepared_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    Installation(home)("suite", "add", SHOP, "--name", "shop")
    return home


@pytest.fixture
def twentyfold(prepared_home, tmp_path):
    """An embedded installation that holds the suite `shop`."""
    home = shutil.copytree(prepared_home, tmp_path / "home")
    with contextlib.closing(Installation(home)) as installation:
        yield installation


@pytest.fixture(params=["sqlite", "postgresql"])
def on_each_database(request, twentyfold):
    with contextlib.ExitStack() as stack:
        if request.param == "postgresql":
            twentyfold.env["DATABASE_URL"] = stack.enter_context(postgres_server())
            twentyfold("suite", "add", SHOP, "--name", "shop")
        yield twentyfold


@pytest.fixture(params=["embedded", "production"])
def stack_or_none(request, twentyfold):
    """Makes `twentyfold` embedded or production, and gives the stack of the latter."""
    if request.param == "embedded":
        yield None
        return
    with production_stack(twentyfold) as stack:
        twentyfold("suite", "add", SHOP, "--name", "shop")
        twentyfold("suite", "mark", "shop", "public")
        yield stack
        assert "Traceback" not in stack.logs, stack.logs


@pytest.fixture(scope="session")
def perfect():
    """A stand-in's responder that solves every task of `shop`."""
    return replay_reference(load_suite(SHOP))
