import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmark", "0008_heartbeats"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="pause_cause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("requested", "Requested"),
                    ("ended", "Ended"),
                    ("budget", "Budget"),
                    ("unmetered", "Unmetered"),
                    ("stored_key", "Stored Key"),
                    ("agent_refused", "Agent Refused"),
                    ("agent_outage", "Agent Outage"),
                    ("refused", "Refused"),
                    ("outage", "Outage"),
                    ("setup", "Setup"),
                    ("storage", "Storage"),
                ],
                db_default="",
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="restarts",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                help_text="Attempts that were discarded and started afresh.",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="continuable",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It ended in an error that its journal can go on from.",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="outages",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="How often it went on after one."
            ),
        ),
        migrations.AlterField(
            model_name="trial",
            name="claims",
            field=models.PositiveIntegerField(default=0, help_text="How often a worker took it."),
        ),
        migrations.CreateModel(
            name="JournalRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "trial",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="journal",
                        to="benchmark.trial",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("trial", "position"), name="journal_order")
                ],
            },
        ),
    ]
