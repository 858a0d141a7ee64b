"""The operator's keys, which are in the environment or were typed on the site."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import connection

from benchmark.campaigns.database_threads import in_database
from benchmark.models.stored_key import StoredKey
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig


def cipher() -> MultiFernet:
    """The first secret encrypts, and any of them decrypts."""
    secrets = [*settings.ENCRYPTION_KEYS, settings.SECRET_KEY]
    digests = (hashlib.sha256(f"submitted keys {each}".encode()).digest() for each in secrets)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


def operator_key(config: ModelConfig) -> str:
    if not (id := config.stored_key):
        return config.key_from_environment()
    read = StoredKey.objects.filter(pk=id).values_list("sealed", flat=True).first
    sealed = read() if connection.in_atomic_block else in_database(read)
    try:
        return cipher().decrypt(sealed or "").decode()
    except InvalidToken:
        raise InputError(
            f"the stored key for {config.spec} can no longer be read; "
            "enter it again in the board's settings"
        ) from None


def store(key: str, replacing: int | None = None) -> int:
    """A key is replaced in place, so that every campaign that names it gets the new one."""
    stored = StoredKey(pk=replacing, sealed=cipher().encrypt(key.encode()).decode())
    stored.save()
    return stored.pk


def rotate() -> int:
    stored = list(StoredKey.objects.select_for_update())
    for each in stored:
        try:
            each.sealed = cipher().rotate(each.sealed).decode()
        except InvalidToken:
            raise InputError(
                "no secret opens the key of a board, so nothing was changed; "
                "keep the old secret in TWENTYFOLD_ENCRYPTION_KEYS, after the new one"
            ) from None
        each.save()
    return len(stored)
