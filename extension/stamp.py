"""Records which sources the committed bundle was built from. A rebuild may differ in its bytes."""

import hashlib
import json
from pathlib import Path

EXTENSION = Path(__file__).parent
_SOURCES = ("package.json", "package-lock.json", "tsconfig.json", "schema", "src", "style")


def bundle_of(extension: Path) -> Path:
    return extension.parent / "geonb" / "labextension"


def stamp(extension: Path = EXTENSION) -> dict[str, str]:
    return {
        "sources": _digest(extension, _SOURCES),
        "bundle": _digest(bundle_of(extension), ("package.json", "schemas", "static")),
    }


def is_current(extension: Path = EXTENSION) -> bool:
    return bool(json.loads((bundle_of(extension) / "stamp.json").read_bytes()) == stamp(extension))


def _digest(root: Path, names: tuple[str, ...]) -> str:
    paths = [path for name in names for path in (root / name, *(root / name).rglob("[!.]*"))]
    listed = sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())
    digest = hashlib.sha256()
    for name in listed:
        content = (root / name).read_bytes().replace(b"\r\n", b"\n")  # git may convert line ends
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


if __name__ == "__main__":
    (bundle_of(EXTENSION) / "stamp.json").write_text(json.dumps(stamp(), indent=1) + "\n")
