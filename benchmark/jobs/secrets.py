"""Keys that were typed on the site, encrypted at rest: labs' own, and the operator's."""

import base64
import hashlib
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from benchmark.jobs.database_threads import in_database
from benchmark.models import Job, Run, Secret
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig


class UnreadableKey(InputError):
    """No secret of this site opens it, or it belongs to someone else."""


def _cipher() -> Any:
    """The first secret encrypts, and any of them decrypts."""
    # It takes 6 MB, and most processes never meet a key.
    from cryptography.fernet import Fernet, MultiFernet

    secrets = [*settings.ENCRYPTION_KEYS, settings.SECRET_KEY]
    digests = (hashlib.sha256(f"submitted keys {each}".encode()).digest() for each in secrets)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


def _encrypted(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def _decrypted(sealed: str, max_age: int | None = None) -> str | None:
    """None if no secret opens it, or it is too old."""
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(sealed.encode(), max_age).decode()
    except InvalidToken:
        return None


def seal(key: str, owner_id: int | None) -> str:
    return _encrypted(f"{owner_id}:{key}")


def unseal(sealed: str, owner_id: int | None, max_age: int | None = None) -> str:
    owner, _, key = (_decrypted(sealed, max_age) or "").partition(":")
    if owner != str(owner_id):
        raise UnreadableKey("The stored key can no longer be read. Enter it again.")
    return key


def keep_for(job: Job, key: str) -> None:
    """Its owner's key, until the job finishes or `erase` is called."""
    Secret.objects.update_or_create(job=job, defaults={"sealed": seal(key, job.owner_id)})


def erase(job: Job) -> None:
    Secret.objects.filter(job=job).delete()


def store(key: str, replacing: int | None = None) -> int:
    """The operator's. It is replaced in place, so every run that names it gets the new one."""
    stored = Secret(pk=replacing, sealed=_encrypted(key))
    stored.save()
    return stored.pk


def operator_key(config: ModelConfig) -> str:
    if not config.stored_key:
        return config.key_from_environment()
    if (key := _decrypted(_sealed(pk=config.stored_key, job=None))) is None:
        raise InputError(
            f"the stored key for {config.spec} can no longer be read; "
            "enter it again in the board's settings"
        )
    return key


def key_for(job: Job, config: ModelConfig) -> str:
    """A submitted model is only ever called with the key of the job's owner."""
    return unseal(_sealed(job=job.pk), job.owner_id) if config.submitted else operator_key(config)


def _sealed(**which: int | None) -> str:
    read = Secret.objects.filter(**which).values_list("sealed", flat=True).first
    return (read() if connection.in_atomic_block else in_database(read)) or ""


@transaction.atomic
def rotate() -> int:
    """Encrypt every stored key with the first secret, after which the others can be dropped."""
    stored = list(Secret.objects.select_for_update())
    for each in stored:
        if (key := _decrypted(each.sealed)) is None:
            whose = each.job.campaign if each.job else "a board"
            raise InputError(
                f"no secret opens the key of {whose}, so nothing was changed; "
                "keep the old secret in TWENTYFOLD_ENCRYPTION_KEYS, after the new one"
            )
        each.sealed = _encrypted(key)
        each.save()
    for run in Run.objects.filter(harness__has_key=Run.SEALED_ENV):
        assert run.harness
        # Variables that are lost can be given again.
        if (variables := _decrypted(run.harness[Run.SEALED_ENV])) is not None:
            run.harness[Run.SEALED_ENV] = _encrypted(variables)
            run.save(update_fields=["harness"])
    return len(stored)
