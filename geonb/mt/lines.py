"""The lines of an MT survey, and the choice of one."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.earth.line import locate_line
from geonb.earth.lines import choose_line, split_lines
from geonb.mt.sites import Sites


def survey_lines(sites: Sites) -> dict[str, list[str]]:
    """The names of the stations on each line. One line holds every station.

    Each AVG file of several stations is a line. Other surveys are split as `split_lines` says.
    """
    files = Counter(site.file for site in sites)
    if len(files) > 1 and min(files.values()) > 1 and all(site.pegged for site in sites):
        names = line_names([Path(file) for file in files])
        return {n: [s.name for s in sites if s.file == str(file)] for n, file in names.items()}
    found = split_lines(
        [site.stated_name or site.name for site in sites],
        [site.latitude for site in sites],
        [site.longitude for site in sites],
    )
    return {name: [sites[index].name for index in rows] for name, rows in found.items()}


def line_names(files: list[Path]) -> dict[str, Path]:
    """Files that each hold a line, by the shortest names that tell them apart."""
    by_stem = {file.stem: file for file in files}
    return by_stem if len(by_stem) == len(files) else {str(file): file for file in files}


def on_line(sites: Sites, line: str | int | None) -> Sites:
    """The stations of the line with that name or number; all of them if it is None."""
    if line is None:
        return sites
    lines = survey_lines(sites)
    earlier = [finding.where for finding in sites.findings if finding.code == "line_chosen"]
    if len(lines) == 1 and earlier:  # the survey is one line of another, and keeps that name
        lines = {earlier[-1].removeprefix("line "): sites.names}
    name = choose_line(line, list(lines))
    chosen = sites.select(lines[name])
    if len(lines) == 1:
        return chosen
    note = line_chosen(name, [other for other in lines if other != name])
    return replace(chosen, findings=(*chosen.findings, note, *_on_no_line(sites, lines)))


def line_chosen(name: str, others: list[str]) -> Finding:
    message = f"Only line {name} is used, and not {words.listing(others)}."
    return Finding("info", "line_chosen", f"line {name}", message, "Give another as line.")


def lines_findings(sites: Sites, lines: dict[str, list[str]]) -> list[Finding]:
    """What to say of a survey that is taken whole."""
    if len(lines) == 1:
        return []
    each = [f"{name} ({names[0]} to {names[-1]})" for name, names in lines.items()]
    message = f"The stations lie on {len(lines)} lines: {words.listing(each, most=8)}."
    remedy = "A section needs one of them: give its name or number as line."
    return [Finding("info", "several_lines", "survey", message, remedy), *_on_no_line(sites, lines)]


def lines_table(sites: Sites, lines: dict[str, list[str]]) -> pd.DataFrame:
    """One row per line, with its length in m and azimuth in degrees; empty for a single line."""
    rows = []
    for name, names in lines.items() if len(lines) > 1 else ():
        members = sites.select(names)
        line = locate_line([s.latitude for s in members], [s.longitude for s in members])
        first, last = (members.names[index] for index in line.order[[0, -1]])
        length = np.nanmax(line.distance) if line.located else np.nan
        rows.append((name, len(names), first, last, length, line.azimuth))
    return pd.DataFrame(rows, columns=["line", "stations", "first", "last", "length", "azimuth"])


def _on_no_line(sites: Sites, lines: dict[str, list[str]]) -> list[Finding]:
    held = {name for names in lines.values() for name in names}
    if not (rest := [name for name in sites.names if name not in held]):
        return []
    message = f"On none of the lines: {words.listing(rest)}."
    remedy = "To make a line of your own, name its stations as stations."
    return [Finding("warning", "on_no_line", "survey", message, remedy)]
