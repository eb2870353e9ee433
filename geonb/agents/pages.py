"""A long run of panels, cut into figures of even size."""

import math
from collections.abc import Iterator, Sequence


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
