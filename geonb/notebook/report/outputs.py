"""What a person's own code displayed: pictures, tables and text."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from geonb.display.report.document import Code, Figure, Prose, Table
from geonb.notebook.report.parts import Gap, Part, picture
from geonb.notebook.report.text import text_parts
from geonb.workflow.record import PROGRESS_MIME_TYPE

_MOST_ROWS, _MOST_COLUMNS = 500, 40
_NUMBER = re.compile(r"[-+−]?[\d,]*\.?\d+(e[-+]?\d+)?%?|NaN|\.\.\.|")
_ESCAPES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROLS = (PROGRESS_MIME_TYPE, "application/vnd.jupyter.widget-view+json")


def output_parts(output: Any, folder: Path, caption: str, *, code: bool) -> Iterator[Part]:
    """Printed text and bare values belong with the code, and are shown only with it."""
    data: Mapping[str, Any] = output.get("data", {})
    if output.output_type == "error":
        yield Gap(
            "A step of the notebook ended in an error here, so what it makes is missing.",
            f"{output.ename}: mend the cell and run it, or give it the tag remove-cell.",
        )
    elif kind := next((kind for kind in ("image/png", "image/jpeg") if kind in data), None):
        own = re.fullmatch(r"<(?:Figure|Explorer): (.*)>", data.get("text/plain", ""))
        yield _decoded(data[kind], caption or (own[1] if own else ""))
    elif any(kind in data for kind in _CONTROLS):
        return
    elif any(kind.startswith(("image/", "application/vnd.")) for kind in data):
        yield _not_a_picture()
    elif "text/markdown" in data:
        yield from text_parts(data["text/markdown"], folder, {})
    elif "text/html" in data:
        yield from _html_parts(data["text/html"], caption)
    elif "text/latex" in data:
        yield Prose(data["text/latex"])
    elif code and output.get("name") != "stderr":
        text = _ESCAPES.sub("", output.get("text") or data.get("text/plain", "")).rstrip()
        yield from [Code(text)] * bool(text)


def _decoded(content: str, title: str) -> Figure | Gap:
    try:
        return picture(base64.b64decode(content), title, "A figure")
    except ValueError:
        return Gap("A figure is not included.", "It is damaged. Run its cell again.")


def _not_a_picture() -> Gap:
    return Gap(
        "An interactive or vector figure of the notebook is not included.",
        "Display it as a PNG, or give its cell the tag remove-output.",
    )


def _html_parts(html: str, caption: str) -> Iterator[Part]:
    """Its tables and embedded pictures, or else its words."""
    page = BeautifulSoup(html, "html.parser")
    shown: list[Any] = [
        *(table for table in page.find_all("table") if not table.find("table")),
        *page.find_all("img", src=re.compile("^data:image/(png|jpeg);base64,")),
    ]
    for tag in sorted(shown, key=lambda tag: (tag.sourceline, tag.sourcepos)):
        if tag.name == "img":
            yield _decoded(tag["src"].partition(",")[2], caption or tag.get("alt", ""))
        elif tag.find("tr"):
            table = _table(tag)
            yield replace(table, title=caption or table.title)
    if shown:
        return
    if page.find(["script", "iframe", "svg", "canvas", "video", "img"]):
        yield _not_a_picture()
    elif words := page.get_text(" ", strip=True):
        yield Prose(words)


def _table(tag: Any) -> Table:
    rows = tag.find_all("tr")
    heads = len(tag.thead.find_all("tr")) if tag.thead else int(not rows[0].find("td"))
    grid = _grid(rows[: heads + _MOST_ROWS], heads)
    columns = [
        " ".join(dict.fromkeys(filter(None, (row[n] for row in grid[:heads]))))
        for n in range(len(grid[0]))
    ]
    body, total = grid[heads:], len(rows) - heads
    counted = [row[0] for row in body if row and row[0] != "..."]
    is_indexed = "dataframe" in tag.get("class", ()) and columns[:1] == [""]
    if is_indexed and len(columns) > 1 and all(map(str.isdigit, counted)):  # pandas' row numbers
        columns, body = columns[1:], [row[1:] for row in body]
    notes = [f"The first {len(body):,} of {total:,} rows."] * (len(body) < total)
    notes += [f"The first {_MOST_COLUMNS} columns."] * (len(grid[0]) == _MOST_COLUMNS)
    if size := re.fullmatch(r"\d+ rows × \d+ columns", (tag.find_next_sibling("p") or tag).text):
        notes.append(f"Part of a table of {size[0]}.")
    right = [n for n in range(len(columns)) if all(_NUMBER.fullmatch(row[n]) for row in body)]
    title = tag.caption.get_text(" ", strip=True) if tag.caption else ""
    return Table(columns, body, title, note=" ".join(notes), right=right)


def _grid(rows: list[Any], heads: int) -> list[list[str]]:
    """A merged cell's text stands in its first place, or in each if it heads columns."""
    cells: dict[tuple[int, int], str] = {}
    for y, row in enumerate(rows):
        x = 0
        for cell in row.find_all(["td", "th"]):
            while (y, x) in cells:
                x += 1
            text = " ".join(cell.get_text(" ").split())
            down, across = (_span(cell, name) for name in ("rowspan", "colspan"))
            for below in range(y, min(y + down, len(rows))):
                for beside in range(x, min(x + across, _MOST_COLUMNS)):
                    cells[below, beside] = text * ((below, beside) == (y, x) or y < heads)
            x += across
    width = max((x + 1 for _, x in cells), default=0)
    return [[cells.get((y, x), "") for x in range(width)] for y in range(len(rows))]


def _span(cell: Any, name: str) -> int:
    given = cell.get(name, "1")
    return max(int(given), 1) if re.fullmatch("[0-9]{1,6}", given) else 1
