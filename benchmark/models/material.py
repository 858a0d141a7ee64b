from django.db import models

from benchmark.models.suite import Task
from benchmark.models.trial import Blob


class TaskMaterial(models.Model):
    """What people read of a task. `benchmark.suites.material` reads and writes it."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="material")
    policy = models.ForeignKey(Blob, models.PROTECT, related_name="+", db_index=False)
    notes = models.TextField(blank=True)
    handbook = models.ForeignKey(Blob, models.PROTECT, related_name="+", db_index=False)
    run = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+", db_index=False)
    tables = models.JSONField(default=dict, help_text="The blob of each table's starting rows.")

    def __str__(self) -> str:
        return f"Material of {self.task}"
