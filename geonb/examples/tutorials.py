"""The tutorial notebooks."""

from pathlib import Path

from geonb.errors import GeonbError, suggest
from geonb.files.atomic import write_bytes


def tutorial(name: str = "mt_1d", folder: Path | str = ".") -> Path:
    """Copy a tutorial notebook into `folder`, unless it is there, and return its path."""
    here = Path(__file__).parent
    # A wheel holds them in the package, and a checkout at its top level.
    shelf = here / "notebooks" if (here / "notebooks").is_dir() else here.parents[1] / "notebooks"
    known = {path.stem: path for path in sorted(shelf.glob("*.ipynb"))}
    if name not in known:
        raise GeonbError(f"There is no tutorial {name!r}", suggest(name, known))
    copy = Path(folder) / known[name].name
    if not copy.exists():
        write_bytes(copy, known[name].read_bytes())
    return copy
