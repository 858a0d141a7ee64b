"""A shell may set DATABASE_URL for another program."""

import psycopg

from tests.postgres import postgres_server


def test_another_programs_database_is_refused_and_left_as_it_was(twentyfold):
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute("CREATE TABLE orders (id int)")
        theirs.execute("CREATE TABLE django_migrations (id int, app text, name text, applied date)")
        twentyfold.env["DATABASE_URL"] = url
        assert "such as 'orders'" in twentyfold("suite", "list", status=2).stderr
        tables = theirs.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'")
        assert tables.fetchone() == (2,)
        twentyfold.env["DATABASE_URL"] = ""
        assert "shop" in twentyfold("suite", "mark", "shop", "public").stdout
