from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmark", "0010_restarts_and_pause_causes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="suite",
            name="clock",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The time that its servers see, if it is pinned.",
                max_length=40,
            ),
        ),
        migrations.AlterField(
            model_name="suite",
            name="format",
            field=models.CharField(max_length=20),
        ),
    ]
