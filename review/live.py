from typing import Any

from django.db.models import Max
from django.urls import path

from accounts.roles import is_reviewer
from benchmark.live import Watcher
from review.models import Item
from review.queue import counts


class QueueWatcher(Watcher):
    def look(self, viewer: Any, **route: Any) -> Any:
        return (counts(), Item.objects.aggregate(Max("id"))) if is_reviewer(viewer) else None


urlpatterns = [path("live/review/", QueueWatcher.as_asgi(), name="review-queue-live")]
