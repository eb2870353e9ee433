"""A long run of panels, cut into figures of even size."""

import math
from collections.abc import Iterator, Sequence

MOST_DRAWN = 240  # stations; nobody reads more panels, and drawing them would be most of a job


def worst_few(
    names: Sequence[str], worst_first: Sequence[str], called: str, most: int = MOST_DRAWN
) -> tuple[list[str], str]:
    """Those of `names` that get a panel, in their order, and a caption's note of any cut."""
    chosen, total = set(worst_first[:most]), len(worst_first)
    note = f" These are the {most} {called} of {total:,}." * (total > most)
    return [name for name in names if name in chosen], note


def paged(
    key: str, title: str, names: Sequence[str], most: int
) -> Iterator[tuple[str, str, list[str]]]:
    """The key, title and names of each page. The first page keeps the plain key."""
    pages = math.ceil(len(names) / most)
    for page in range(pages):
        start, end = (len(names) * edge // pages for edge in (page, page + 1))
        yield (
            f"{key}_{page + 1}" if page else key,
            f"{title}, {page + 1} of {pages}" if pages > 1 else title,
            list(names[start:end]),
        )
