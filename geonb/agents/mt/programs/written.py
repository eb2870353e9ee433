"""What the card, and the note among the files, say of an input set."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geonb.display.words import count, length, listing, number, percent
from geonb.earth.edits import Edits
from geonb.files.tables import csv_text
from geonb.mt.programs.inputs import Controls, InputSet
from geonb.mt.programs.plots import mesh_figure
from geonb.mt.programs.stations import TABLE_FILE
from geonb.workflow.figures import ResultFigure
from geonb.workflow.products import FileSet
from geonb.workflow.result import AgentResult, KeyNumber, Notice

NOTE = "README.txt"
_LEAST_KEPT = 0.5


@dataclass
class Written:
    input: InputSet
    what: str  # the modes or components
    data: pd.DataFrame  # a row per datum written, with station, period and floored
    available: int
    left_out: dict[str, str]
    strike: float | None
    frame: str  # the axes, in words
    controls: Controls
    doubts: list[str]  # these need review
    remarks: list[str]
    map_axes: tuple[str, str] | None = None  # the names of y and x, if the outlines are a map


def outcome(
    program: str, written: Written, edits: Edits, edits_told: str, settings: Any
) -> AgentResult:
    made, data, key = written.input, written.data, program.lower()
    stations, share = made.stations, len(data) / written.available
    doubts = [*written.doubts, *(Notice(*doubt) for doubt in made.doubts)]
    if share < _LEAST_KEPT:
        told = f"Only {percent(share)} of the data are written"
        doubts.append(Notice(told, "See the edits for the reasons"))
    remarks = list(written.remarks)
    if renamed := [f"{n} is {c}" for c, n in stations[["code", "station"]].to_numpy() if c != n]:
        remarks.append(Notice(f"In the files, {listing(renamed, 3)}", f"{TABLE_FILE} lists them"))
    facts = _facts(written, edits_told, settings)
    note = _note(program, made.command, facts, [*doubts, *remarks])
    files = FileSet(made.files | {TABLE_FILE: csv_text(stations), NOTE: note})
    summary = (
        f"Wrote {program}'s input: {written.what} at {count(len(stations), 'station')}, with "
        f"{percent(share)} of the data"
        + ("." if written.strike is None else f", on a strike of {written.strike:g}°.")
        + " It starts from the quasi-3D model." * bool(getattr(settings, "start_volume", None))
        + f" Left out: {listing(list(written.left_out), 3)}." * bool(written.left_out)
        + f" In the folder {key}, run: {made.command}"
    )
    band = f"{number(data['period'].min())} to {number(data['period'].max())} s"
    return AgentResult(
        "needs_review" if doubts else "success",
        summary,
        {
            key: files,
            "program": key,
            "command": made.command,
            "setup": pd.DataFrame(facts.items(), columns=["item", "as written"]),
            "stations": stations,
            "edits": edits,
            "strike": written.strike,
        },
        [*doubts, *remarks],
        figures={"mesh": _figure(written)},
        key_numbers=[
            KeyNumber("Data kept", percent(share), f"{len(data):,} of {written.available:,}"),
            KeyNumber("Stations", f"{len(stations):,}"),
            KeyNumber("Periods", f"{made.periods:,}", band),
            KeyNumber("Parameters", f"{made.parameters:,}"),
        ],
    )


def _facts(written: Written, edits_told: str, settings: Any) -> dict[str, str]:
    made, data, floors, controls = written.input, written.data, settings.floors, written.controls
    relief, start = float(np.ptp(made.stations["z"])), number(controls.start_resistivity)
    ground = f"The stations span {length(relief)} of relief." if relief else "The ground is flat."
    least = [f"{number(100 * floors.resistivity)}% in resistivity"]
    least += [f"{number(floors.phase)}° in phase", f"{number(floors.tipper)} in any tipper"]
    shifts = {"solve": "The program solves for it.", "filter": "Removed by a spatial filter."}
    if written.map_axes:
        shifts["solve"] = "Left in the data, for the shallow cells to take up."
    start = f"{'Your model, in ' * bool(controls.start_model)}{start} Ω·m"
    if rows := getattr(settings, "start_volume", None):
        stations = count(len({row["station"] for row in rows}), "station")
        start = f"The quasi-3D model of {stations}, and beyond them its mean layers"
    facts = {
        "Data": f"{written.what}: {len(data):,} of {written.available:,} data.",
        "Axes": f"{written.frame} z is down, and is minus the elevation.",
        "Edits": edits_told,
        "Left out": "\n".join(f"{name}: {why}" for name, why in written.left_out.items()),
        "Errors": f"The larger of the file's and {listing(least)}. The floors set "
        f"{data['floored'].sum():,} of {len(data):,}.",
        "Static shift": shifts.get(settings.static_shift, ""),
        "Mesh": f"{made.mesh}. {ground}",
        "Start": f"{start}, aiming at RMS "
        f"{controls.target_rms:g} in at most {count(controls.max_iterations, 'iteration')}.",
    }
    return {name: text for name, text in facts.items() if text}


def _note(program: str, command: str, facts: dict[str, str], warnings: list[str]) -> str:
    paragraphs = [f"{name}: {text}" for name, text in facts.items()]
    paragraphs += [f"Warning: {warning}" for warning in warnings]
    return "\n\n".join(
        [
            f"Input for {program}, written by geonb. Copy this folder, and in the copy run",
            f"    {command}",
            "Then, to see the model and its fit:",
            "    geonb run read_results .",
            f"Keep {TABLE_FILE} there. It leads from each code to its station and its position.",
            *("\n".join(textwrap.fill(line, 90) for line in p.splitlines()) for p in paragraphs),
        ]
    ) + "\n"  # fmt: skip


def _figure(written: Written) -> ResultFigure:
    x, y, z = written.input.stations[["x", "y", "z"]].to_numpy(float).T
    along = "Distance" if written.strike is None else "Distance across strike"
    names, up = (written.map_axes, x) if written.map_axes else ((along, "Elevation"), -z)
    return ResultFigure(
        mesh_figure,
        {
            "outlines": written.input.outlines,
            "stations": np.column_stack([y, up]),
            "labels": tuple(f"{name} (m)" for name in names),
        },
        "Mesh",
        "The outlines of the model's parameters, and the stations.",
    )
