import os

import httpx

PAYMENTS_URL = os.environ["PAYMENTS_URL"]


def refund(charge: str, cents: int) -> str:
    """Returns the provider's id for the refund."""
    response = httpx.post(
        f"{PAYMENTS_URL}/refunds", json={"charge": charge, "amount": cents}, timeout=60
    )
    return response.raise_for_status().json()["id"]
