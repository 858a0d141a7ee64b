"""How far judges and reviewers agree, as pure functions."""

from collections import Counter
from collections.abc import Iterable, Sequence


def cohen_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None where chance alone would give full agreement."""
    first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    size, agreed = len(pairs), sum(a == b for a, b in pairs)
    by_chance = sum(first[label] * second[label] for label in first)
    return None if by_chance == size**2 else (size * agreed - by_chance) / (size**2 - by_chance)


def krippendorff_alpha(units: Iterable[Sequence[str]]) -> float | None:
    """For nominal labels. A unit holds the labels that one item got; lone labels do not count."""

    def unequal_pairs(labels: Counter[str]) -> int:
        return labels.total() ** 2 - sum(count**2 for count in labels.values())

    counted = [Counter(unit) for unit in units if len(unit) > 1]
    everything: Counter[str] = sum(counted, Counter())
    if not (expected := unequal_pairs(everything)):
        return None
    observed = sum(unequal_pairs(unit) / (unit.total() - 1) for unit in counted)
    return 1 - (everything.total() - 1) * observed / expected
