from typing import Any

from django.db import migrations, models


def hide_unpublished(apps: Any, schema_editor: Any) -> None:
    """Django's admin could show or hide a submission's campaign behind its owner's back."""
    campaigns = apps.get_model("benchmark", "Campaign").objects.filter(submission__isnull=False)
    campaigns.exclude(submission__state="published").update(public=False)
    published = apps.get_model("benchmark", "Submission").objects.filter(state="published")
    published.filter(campaign__public=False).update(state="approved", notified="finished")


class Migration(migrations.Migration):
    dependencies = [
        ("benchmark", "0012_board_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sealed", models.TextField(editable=False)),
            ],
        ),
        migrations.AddField(
            model_name="submission",
            name="running_since",
            field=models.DateTimeField(
                blank=True,
                help_text="When it last began to run, after any wait or pause.",
                null=True,
            ),
        ),
        migrations.RunPython(hide_unpublished, migrations.RunPython.noop),
    ]
