"""The project's style: one file in the project folder, which figures and reports follow."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from geonb.display.style_model import STYLE_VERSION, TABLES
from geonb.display.style_model import ProjectStyle as ProjectStyle
from geonb.errors import FormatError
from geonb.files.paths import absolute, located, shown_path
from geonb.files.text import read_bytes

STYLE_FILE = "geonb_style.toml"
MAX_LOGO_BYTES, _MAX_LOGO_PIXELS, _MAX_STYLE_BYTES = 5_000_000, 25_000_000, 1_000_000
_PLAIN = ProjectStyle()
_chosen: ContextVar[ProjectStyle | None] = ContextVar("style", default=None)
unsaved: dict[Path, str] = {}  # by file: what `set_style` would have written, but for a replay


def project_style(folder: Path | str | None = None) -> ProjectStyle:
    """The style in `geonb_style.toml` of the working folder, or of `folder`.

    Without such a file it is geonb's own. The file is read afresh, so an edit counts at once.
    """
    if folder is None and (style := _chosen.get()):
        return style
    path = absolute(folder or ".") / STYLE_FILE
    return _PLAIN if (text := style_text(path)) is None else parse_style(text, path)


def styled_units(colours: Mapping[str, str]) -> dict[str, str]:
    """For pictures: with the project's own colours, matched by name in any letter case."""
    chosen = project_style().unit_colours
    folded = {name.casefold(): colour for name, colour in chosen.items()}
    return {
        name: chosen.get(name) or folded.get(name.casefold(), own) for name, own in colours.items()
    }


@contextmanager
def using_style(style: ProjectStyle) -> Iterator[None]:
    """Draw and report in this style inside the block, whatever the working folder holds."""
    token = _chosen.set(style)
    try:
        yield
    finally:
        _chosen.reset(token)


def style_files(folder: Path | str | None = None) -> dict[str, Path]:
    """The files that another folder needs for the same style, by their place in it."""
    folder = absolute(folder or ".")
    paths = [folder / STYLE_FILE, project_style(folder).logo]
    return {p.relative_to(folder).as_posix(): p for p in paths if p and p.is_file()}


def style_text(path: Path) -> str | None:
    if path in unsaved or not path.exists():
        return unsaved.get(path)
    try:
        return read_bytes(path, _MAX_STYLE_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FormatError(shown_path(path), None, "this is not UTF-8", "Save it so") from None


def parse_style(text: str, path: Path) -> ProjectStyle:
    """The style that `text` would set, as the file `path`. Raises FormatError with the line."""
    style = _parsed(text, path)
    if style.logo and (fault := logo_fault(style.logo)):
        remedy = "Name a PNG or JPEG file in the project folder, or remove the line"
        raise FormatError(shown_path(path), _line_of("logo", text), fault, remedy)
    return style


def logo_fault(logo: Path) -> str | None:
    """Why this file cannot be a logo in every format of report, if it cannot."""
    from PIL import Image

    if not logo.is_file():
        return f"there is no file {logo.name!r} for the logo"
    try:
        with Image.open(logo, formats=("PNG", "JPEG")) as image:
            pixels = image.width * image.height
            image.verify()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return f"the logo {logo.name!r} is not a PNG or JPEG picture"
    if logo.stat().st_size > MAX_LOGO_BYTES or pixels > _MAX_LOGO_PIXELS:
        return f"the logo {logo.name!r} is past the limit of 5 MB or 25 million pixels"
    return None


@lru_cache(maxsize=8)
def _parsed(text: str, path: Path) -> ProjectStyle:
    def refusal(key: str, cause: str, remedy: str = "") -> FormatError:
        return FormatError(shown_path(path), _line_of(key, text), cause, remedy)

    try:
        content: dict[str, Any] = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        cause = f"this is not TOML: {str(error).partition(' (at ')[0].lower()}"
        remedy = "Put text in quotes, write paths with /, and give each setting once"
        raise FormatError(shown_path(path), line and int(line[1]), cause, remedy) from None
    if (version := content.get("version", STYLE_VERSION)) not in range(1, STYLE_VERSION + 1):
        raise refusal("version", f"this style has format version {version!r}", "Upgrade geonb")
    if isinstance(content.get("logo"), str):
        content["logo"] = logo = located(content["logo"], path.parent)
        if not logo.resolve().is_relative_to(path.parent.resolve()):
            cause = "the logo lies outside the project folder, so it would not travel with it"
            raise refusal("logo", cause, "Copy it beside this file")
    try:
        return ProjectStyle(**content)
    except ValidationError as error:
        raise refusal(*_complaint(error)) from None


def _complaint(error: ValidationError) -> tuple[str, str]:
    """The key at fault, and what is wrong with it."""
    # Of the ways in which a union can fail, our own check says the most.
    first = min(error.errors(), key=lambda each: each["type"] != "value_error")
    place = [part for part in first["loc"][:2] if isinstance(part, str)]
    told = first["msg"].removeprefix("Value error, ")
    if first["type"] != "value_error":
        told = told.replace("Input should", f"{first['input']!r} should")
        is_range = first["type"] in ("tuple_type", "missing", "too_long")
        told = "give two numbers, such as [10, 1000]" if is_range else told
    names_its_key = first["type"] == "value_error" and all(part in TABLES for part in place)
    key = told.split()[0] if names_its_key else place[-1]
    return ".".join([*place[:1], key]), f"{'.'.join(place)}: {told}" if place else told


def _line_of(key: str, text: str) -> int | None:
    """The line that sets `key`, which may be "table.key"."""
    table, _, name = key.rpartition(".")
    heading = re.search(rf"^\s*\[{re.escape(table)}\]", text, re.MULTILINE)
    pattern = re.compile(rf"^[ \t]*[\[\"']?{re.escape(name)}[\]\"']?[ \t]*(=|$)", re.MULTILINE)
    found = pattern.search(text, heading.start() if heading else 0)
    return text.count("\n", 0, found.start()) + 1 if found else None
