"""The former name of `review.assignments`."""

from review.assignments import claim_next

__all__ = ["claim_next"]
