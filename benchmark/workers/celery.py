import os

from celery import Celery

# Django's checks import every view, which a worker has no use for.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("twentyfold")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
