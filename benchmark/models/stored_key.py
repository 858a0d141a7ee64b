from django.db import models


class StoredKey(models.Model):
    """The operator's key for a board's user or judge, typed on the site and encrypted."""

    sealed = models.TextField(editable=False)

    def __str__(self) -> str:
        return f"stored key {self.pk}"
