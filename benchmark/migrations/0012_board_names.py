from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmark", "0011_open_formats"),
    ]

    operations = [
        migrations.AddField(
            model_name="board",
            name="name",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The operator's. Without one, its conditions name it.",
                max_length=100,
            ),
        ),
    ]
