"""Gives a database today's tables."""

import pkgutil

from django.apps import apps
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def is_current() -> bool:
    """Every command asks, so this goes by the names of the migrations and imports none."""
    applied = MigrationRecorder(connection).applied_migrations()
    return all(
        (app.label, module.name) in applied
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
    )


def migrate() -> None:
    if MigrationRecorder(connection).applied_migrations():
        call_command("migrate", verbosity=0)
    else:
        _create()


def _create() -> None:
    """Makes each table once, as the migrations leave it. Replaying them takes many seconds."""
    recorder, loader = MigrationRecorder(connection), MigrationLoader(None)
    names = {name for key, each in loader.disk_migrations.items() for name in (key, *each.replaces)}
    models = loader.project_state().apps.get_models()
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in sorted(names):
            recorder.record_applied(app, name)
        emit_post_migrate_signal(0, False, connection.alias, plan=[])
