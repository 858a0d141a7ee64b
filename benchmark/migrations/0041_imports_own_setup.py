from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("benchmark", "0040_claimed_totals")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="has_own_setup",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its submission states no set-up that another can share.",
            ),
        ),
    ]
