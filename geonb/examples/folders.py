"""Putting an example's files in a folder, without harm to what is there."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from geonb.errors import GeonbError
from geonb.files.atomic import write_bytes
from geonb.files.digests import digest_file


def lacking(folder: Path, names: Iterable[str]) -> list[str]:
    with _in(folder):
        return [name for name in names if not (folder / name).exists()]


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write those of `files` that `folder` lacks."""
    with _in(folder):
        for name in lacking(folder, files):
            write_bytes(folder / name, files[name])


def warn_of_changes(folder: Path, digests: Mapping[str, str]) -> None:
    """Tell the example's caller which files do not have their SHA-256."""
    with _in(folder):
        changed = [name for name, digest in digests.items() if digest_file(folder / name) != digest]
    if changed:
        warnings.warn(
            f"{folder} already holds {', '.join(changed)} with other content, which is left as it "
            "is. Delete the files, or name another folder, to get the example afresh.",
            stacklevel=3,
        )


@contextmanager
def _in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GeonbError(
            f"The example cannot be written to {folder} ({error.strerror})", "Name another folder"
        ) from error
