"""Submitters' API keys, encrypted at rest."""

from cryptography.fernet import InvalidToken
from django.db import transaction

from benchmark.campaigns import stored_keys
from benchmark.models import Submission
from sandbox.errors import InputError


class UnreadableKey(InputError):
    """No secret of this site opens it, or it belongs to someone else."""


def seal(key: str, owner_id: int) -> str:
    return stored_keys.cipher().encrypt(f"{owner_id}:{key}".encode()).decode()


def unseal(sealed: str, owner_id: int, max_age: int | None = None) -> str:
    try:
        owner, _, key = (
            stored_keys.cipher().decrypt(sealed.encode(), max_age).decode().partition(":")
        )
    except InvalidToken:
        owner = key = ""
    if owner != str(owner_id):
        raise UnreadableKey("The stored key can no longer be read. Enter it again.")
    return key


@transaction.atomic
def rotate() -> int:
    """Encrypt every stored key with the first secret, after which the others can be dropped."""
    stored = list(Submission.objects.select_for_update().exclude(sealed_key=""))
    for each in stored:
        try:
            each.sealed_key = seal(unseal(each.sealed_key, each.owner_id), each.owner_id)
        except InputError:
            raise InputError(
                f"no secret opens the key of submission {each.pk}, so nothing was changed; "
                "keep the old secret in TWENTYFOLD_ENCRYPTION_KEYS, after the new one"
            ) from None
        each.save(update_fields=["sealed_key"])
    return len(stored) + stored_keys.rotate()
