from typing import Any

from django.db import migrations


def name_agents(apps: Any, schema_editor: Any) -> None:
    """Earlier exports did not say whether a harness ran. Only a bare model's had its name."""
    imports = apps.get_model("benchmark", "Import").objects.select_related("campaign")
    older = imports.filter(format="Twentyfold export", states_conditions=False, stated_agent="")
    for each in older.exclude(stated_model=""):
        each.stated_agent = each.campaign.name
        each.save(update_fields=["stated_agent"])


class Migration(migrations.Migration):
    dependencies = [("benchmark", "0043_imports_earlier_trials")]

    operations = [migrations.RunPython(name_agents, migrations.RunPython.noop)]
