from typing import Any

from django.urls import path

from benchmark import access
from benchmark.live import Watcher


class SubmissionWatcher(Watcher):
    def look(self, viewer: Any, **route: Any) -> Any:
        columns = ("status", "revision", "agent_cost", "user_cost", "delay", "budget_usd")
        visible = access.submissions(viewer).filter(pk=route["id"])
        return visible.values_list("state", *(f"campaign__{name}" for name in columns)).first()


urlpatterns = [
    path("live/submissions/<int:id>/", SubmissionWatcher.as_asgi(), name="submission-live")
]
