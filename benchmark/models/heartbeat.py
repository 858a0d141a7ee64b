from datetime import timedelta

from django.db import models
from django.utils import timezone

from benchmark.models.suite import Suite

SILENCE = timedelta(seconds=20)


class HeartbeatManager(models.Manager["WorkerHeartbeat"]):
    def alive(self) -> models.QuerySet["WorkerHeartbeat"]:
        return self.filter(seen_at__gt=timezone.now() - SILENCE)

    def held(self) -> set[str]:
        """The digests of the suites whose files some live worker has."""
        return {each for own in self.alive().values_list("digests", flat=True) for each in own}

    def hold(self, suite: Suite) -> bool:
        return suite.portable or suite.digest in self.held()


class WorkerHeartbeat(models.Model):
    """What a production worker last said of itself."""

    name = models.CharField(max_length=300, unique=True)
    version = models.CharField(max_length=30)
    digests = models.JSONField(default=list, help_text="The suites whose files it holds.")
    capacity = models.PositiveIntegerField()
    in_flight = models.PositiveIntegerField()
    seen_at = models.DateTimeField()

    objects = HeartbeatManager()

    class Meta:
        db_table = "benchmark_presence"

    def __str__(self) -> str:
        return self.name
