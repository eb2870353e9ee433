"""What was understood of a request and what was not, in words."""

import os
from typing import Any

from geonb.agents.readings import wordings
from geonb.agents.requests import Reading
from geonb.display.words import cell, listing, number
from geonb.earth.questioning.equivalent_places import place_text
from geonb.files.documents import Json
from geonb.files.paths import absolute, shown_path
from geonb.workflow.declaration import trait
from geonb.workflow.options import declared_settings
from geonb.workflow.result import AgentResult, Notice


def understood(title: str, reading: Reading, data: str | None = None) -> str:
    """One line. `data` says what the job is of, if the request does not."""
    data = listing([reading.data_path, *reading.more_paths]) if reading.data_path else data
    said = [f"{title} of {data}" if data else title]
    said += [_band(*reading.period_range)] if reading.period_range else []
    said += [_setting(name, value) for name, value in reading.settings.items()]
    said += [f"no {wordings()[step].title}" for step in reading.exclude_steps]
    said += [f"{_spaced(listing(reading.cleared))} reset"] if reading.cleared else []
    said += [f"results to {reading.output_dir}"] if reading.output_dir else []
    said += [f"“{typed}” read as “{meant}”" for typed, meant in reading.mended]
    return "; ".join(said)


def understood_place(settings: Json, unit: str) -> list[str]:
    """The parts of that line, for a question to a section whose values are in `unit`."""
    said = [place_text(settings.get("distance"), settings.get("depth"))]
    said += ["along the whole line"] * ("depth" in settings and "distance" not in settings)
    said += ["the same outline"] * ("polygon" in settings)
    leads = {"value": "forced to", "above": "above", "below": "below", "depth_to": "depth to"}
    said += [
        f"{lead} {number(settings[n], 6)} {unit}" for n, lead in leads.items() if n in settings
    ]
    said += [
        _setting(name, settings[name]) for name in ("realisations", "seed") if name in settings
    ]
    return list(filter(None, said))


def data_in_words(source: Any) -> str | None:
    if isinstance(source, AgentResult):
        if source.plan and source.plan.on_disk and not source.plan.declared.makes_data:
            return f"{source.plan.label}, following up “{source.title}”"
        return f"the data of “{source.title}”"
    paths = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return None
    return listing([shown_path(absolute(path)) for path in paths], 3)


def ignored_words(reading: Reading) -> tuple[Notice, ...]:
    if not (quoted := ", ".join(f"“{fragment}”" for fragment in reading.ignored)):
        return ()
    return (Notice(f"Not used from the request: {quoted}", "Reword it, or give it as an option"),)


def _band(shortest: float | None, longest: float | None) -> str:
    if shortest and longest:
        return f"periods {number(shortest)} to {number(longest)} s"
    return f"periods {'from' if shortest else 'up to'} {number(shortest or longest or 0)} s"


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _setting(name: str, value: object) -> str:
    values = value if isinstance(value, list | tuple) else [value]
    if name.startswith("exclude_"):
        return f"without {_spaced(name.removeprefix('exclude_'))} {listing(list(map(str, values)))}"
    if isinstance(value, bool):
        return f"{'' if value else 'do not '}{_spaced(name)}"
    member = declared_settings().get(name)
    unit = trait(member, "unit") if member else None
    spelt = ", ".join(cell(each) or "open" for each in values)
    return f"{_spaced(name)} {spelt}{f' {unit}' if unit else ''}"
