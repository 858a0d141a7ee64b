"""What `suite new --from-service` reads from a service's folder."""

import shutil

import pytest

from benchmark.suites.draft_folder import ServerOrigin
from benchmark.suites.service_draft import draft_from_service
from benchmark.suites.service_survey import ServiceSurvey
from sandbox.errors import InputError
from tests.sandbox.playing import EXAMPLES, replace
from tests.sandbox.test_http_backends import write

DJANGO = {
    "manage.py": "from django.core.management import execute_from_command_line",
    "shop/settings.py": """
        SECRET_KEY = os.environ["SECRET_KEY"]
        ALLOWED_HOSTS = [".shop.example"]
        DATABASES = {"default": dj_database_url.config()}
    """,
    "shop/urls.py": 'urlpatterns = [path("api/schema/", SpectacularAPIView.as_view())]',
    "requirements.txt": "django\npsycopg",
}
FLASK = {
    "shop/__init__.py": """
        from flask_migrate import Migrate
        def create_app():
            app = Flask(__name__)
            app.config["SQLALCHEMY_DATABASE_URI"] = os.getenv("SHOP_DB_URL", "sqlite:///dev.db")
    """,
    "migrations/alembic.ini": "",
}
FASTAPI = {
    "src/shop/main.py": """
        api: FastAPI = FastAPI(openapi_url="/v1/api.json")
        engine = create_async_engine(settings.database_url)
        class Settings(BaseSettings):
            database_url: str
            payments_api_url: str
            redis_url: str = ""
    """,
    "tests/test_main.py": "app = FastAPI()",
    "alembic.ini": "",
}
NODE = {
    "package.json": '{"scripts": {"start": "tsx src/a.ts"}, "dependencies": {"pg": "8"}}',
    "src/a.ts": "app.listen(process.env.HTTP_PORT); new Pool(process.env.DATABASE_URL)",
    "knexfile.js": "",
}
FLASK_COMMAND = "{python} -m flask --app shop:create_app()"


@pytest.mark.parametrize(
    ("files", "command", "migration", "database", "variables", "openapi"),
    [
        (DJANGO, "{python} manage.py runserver {port} --noreload", "{python} manage.py migrate",
         "postgresql", {"DATABASE_URL": "{database}", "SECRET_KEY": "test"}, "/api/schema/"),
        (FLASK, f"{FLASK_COMMAND} run --port {{port}}", f"{FLASK_COMMAND} db upgrade",
         "sqlite", {"SHOP_DB_URL": "{database}"}, ""),
        (FASTAPI, "{python} -m uvicorn shop.main:api --port {port}",
         "{python} -m alembic upgrade head", "sqlite",
         {"PYTHONPATH": "src", "DATABASE_URL": "sqlite+aiosqlite:///{database}",
          "PAYMENTS_API_URL": "{outside.payments}"}, "/v1/api.json"),
        (NODE, "tsx src/a.ts", "knex migrate:latest", "postgresql",
         {"DATABASE_URL": "{database}", "HTTP_PORT": "{port}"}, ""),
    ],
    ids=["django", "flask", "fastapi", "node"],
)  # fmt: skip
def test_the_usual_stacks_are_known(
    tmp_path, files, command, migration, database, variables, openapi
):
    survey = ServiceSurvey(write(tmp_path, files))
    words = survey.command()
    assert (" ".join(words), " ".join(survey.migration(words))) == (command, migration)
    assert (survey.database(), survey.openapi()) == (database, openapi)
    assert survey.environment(database, words, {}) == variables
    assert survey.headers() == ({"Host": "shop.example"} if files is DJANGO else {})


def test_what_cannot_be_guessed_is_asked_for(tmp_path):
    survey = ServiceSurvey(write(tmp_path, {"main.go": "package main"}))
    with pytest.raises(InputError, match="--command"):
        survey.command()
    with pytest.raises(InputError, match="--env 'DATABASE_URL="):
        survey.environment("sqlite", ["./server", "{port}"], {})


@pytest.mark.slow
def test_a_service_that_does_not_start_leaves_its_draft_to_correct(tmp_path):
    desk = shutil.copytree(EXAMPLES / "services/desk", tmp_path / "desk")
    replace(desk / "app/main.py", 'Table("tickets"', 'Table("tikets"')
    origin = ServerOrigin("", None)
    with pytest.raises(InputError) as raised:
        draft_from_service(tmp_path / "help", desk, origin)
    said = str(raised.value)
    assert " app/main.py:12: NoSuchTableError: tikets" in said
    assert said.endswith(f"domain.yaml. Then: twentyfold suite add {tmp_path / 'help'}")
    assert "source: ../../desk" in (tmp_path / "help/main/domain.yaml").read_text()


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('="Corner Shop"', "Corner Shop"),
        (" = Corner Shop #1", "Corner Shop"),
        ('="Joe\'s" # its sign', "Joe's"),
        ("= # fill this in", "test"),
    ],
)
def test_a_sample_value_is_taken_whole(tmp_path, written, value):
    files = {"app.py": 'os.environ["SHOP_NAME"]', ".env.example": f"SHOP_NAME{written}\nOTHER=1"}
    found = ServiceSurvey(write(tmp_path, files)).environment("sqlite", ["{database}"], {})
    assert found["SHOP_NAME"] == value
