"""Counts, lists and numbers as they stand in findings."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """For example "1 station" or "1,484 tensors"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """For example "A, B and C", or "A, B and 7 more"."""
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def rounded(value: float) -> str:
    """Three significant digits, with no exponent between 0.0001 and a million."""
    short = float(f"{value:.3g}")
    return f"{short:,.0f}" if 1e3 <= abs(short) < 1e6 else f"{short:g}"
