from typing import Any

from django.db import migrations

from benchmark.models.privacy import spread_privacy


def hide_imports_of_private_suites(apps: Any, schema_editor: Any) -> None:
    suites = apps.get_model("benchmark", "Suite").objects.all()
    for name in set(suites.filter(private=True).values_list("name", flat=True)):
        spread_privacy(suites, name)


class Migration(migrations.Migration):
    dependencies = [("benchmark", "0015_reply_counts")]

    operations = [migrations.RunPython(hide_imports_of_private_suites, migrations.RunPython.noop)]
