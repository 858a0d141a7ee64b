from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("benchmark", "0007_harnesses")]

    operations = [
        migrations.AlterModelTable(name="presence", table="benchmark_presence"),
        migrations.RenameModel(old_name="Presence", new_name="WorkerHeartbeat"),
    ]
