"""Strip logs side by side, with water and standard penetration tests."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from geonb.boreholes.palette import unit_colours
from geonb.boreholes.plots import model_parts as parts
from geonb.boreholes.qc.positions import placed
from geonb.boreholes.subsets import named_holes
from geonb.boreholes.survey import Boreholes
from geonb.display.axes import short_name
from geonb.display.project_style import styled_units
from geonb.display.style import INK, LABELS, MUTED
from geonb.display.words import count
from geonb.earth.line import Floats
from geonb.errors import GeonbError, SettingsError

# The x of each row's strip, and the height on the axis of a depth column.
Placing = Callable[[pd.DataFrame, str], tuple[Floats, Floats]]
_PAGE, _PAGE_WITH_TESTS = 36, 18  # holes
_WIDEST, _HEIGHT = 10.0, 5.0  # inches
_MOST_UNITS = 40  # in the legend
_ON_ITS_TIP = [(0, 0), (-0.6, 1), (0.6, 1), (0, 0)]  # a triangle that points at the reading
_FULL_N = 50  # blows, at which a test is stopped


def strip_logs(
    boreholes: Boreholes,
    holes: Sequence[Any] = (),
    axis: str = "auto",
    page: int | None = None,
    colours: Mapping[str, str] | None = None,
    *,
    figure: Figure | None = None,
) -> Figure:
    """The logs of `holes`, or of all in order along the site, on one depth or elevation axis.

    Of more than fit, `page` picks a page, from 1. Without it, a spread of the longest is drawn.
    """
    if axis not in ("auto", "depth", "elevation"):
        raise SettingsError(f"axis cannot be {axis!r}", "Give depth, elevation or auto")
    logs = boreholes.intervals.dropna(subset=["top", "base"])
    shown, title = _chosen(boreholes, logs, holes, page)
    logs, slots = logs[logs["hole"].isin(shown)], pd.Index(shown)
    levels = boreholes.locate(shown, 0.0)[:, 2]
    by_level = axis == "elevation" or (axis == "auto" and _suits_elevation(levels, logs))

    def place(rows: pd.DataFrame, column: str) -> tuple[Floats, Floats]:
        depths = rows[column].to_numpy(float)
        heights = boreholes.locate(rows["hole"], depths)[:, 2] if by_level else depths
        return slots.get_indexer(pd.Index(rows["hole"])).astype(float), heights

    tests = boreholes.spt[boreholes.spt["hole"].isin(shown)].dropna(subset="depth")
    width = float(np.clip(len(shown) * (1.0 if len(tests) else 0.7), 2.4, _WIDEST))
    ax = parts.new_axes(figure, (width, _HEIGHT))
    half = min(0.17 if len(tests) else 0.3, 0.22 * len(shown) / width)
    palette = styled_units(unit_colours(boreholes.units) | dict(colours or {}))
    handles = _draw_units(ax, logs, place, half, palette)
    handles += _draw_overlaps(ax, logs, place, half)
    handles += _draw_water(ax, boreholes.water[boreholes.water["hole"].isin(shown)], place, half)
    ax.autoscale_view()
    handles += _draw_tests(ax, tests, place, half)
    names = [short_name(hole, 22) for hole in shown]
    names = [
        f"{n} (not placed)" if by_level and np.isnan(z) else n
        for n, z in zip(names, levels, strict=True)
    ]
    _frame(ax, names, by_level, width, title)
    if not by_level and boreholes.survey.query("hole in @shown")["dip"].lt(89).any():
        ax.set_ylabel("Depth along the hole (m)")
    parts.legend_under(ax, handles, max(width, 5.0))
    return parts.fit_figure(ax)


def _chosen(
    boreholes: Boreholes, logs: pd.DataFrame, patterns: Sequence[Any], page: int | None
) -> tuple[list[str], str]:
    """The holes to draw, and a title that says which they are."""
    ends = logs.groupby("hole", sort=False)["base"].max()
    holes = (
        named_holes(boreholes, patterns)
        if len(patterns)
        else _along_site(boreholes, list(ends.index))
    )
    most = _PAGE_WITH_TESTS if len(boreholes.spt) else _PAGE
    pages = max(-(-len(holes) // most), 1)
    if page is not None and page not in range(1, pages + 1):
        raise GeonbError(f"There is no page {page!r}", f"Give a number from 1 to {pages}")
    if pages == 1:
        return holes, f"Logs of {count(len(holes), 'hole')}"
    if page is not None:
        title = f"Logs of {len(holes):,} holes, page {page} of {pages}"
        return holes[(page - 1) * most : page * most], title
    lengths = ends.reindex(holes).fillna(0).to_numpy()
    stretches = np.array_split(np.arange(len(holes)), most)
    title = f"{most} of {len(holes):,} logs: the longest in each stretch of the site"
    return [holes[each[np.argmax(lengths[each])]] for each in stretches], title


def _along_site(boreholes: Boreholes, holes: list[str]) -> list[str]:
    """From west to east, or from south to north if the site is longer that way."""
    places = placed(boreholes).set_index("hole").reindex(holes)[["x", "y"]]
    spread = places.quantile(0.9) - places.quantile(0.1)
    return list(places.sort_values("y" if spread["y"] > spread["x"] else "x", kind="stable").index)


def _suits_elevation(levels: Floats, logs: pd.DataFrame) -> bool:
    """Not if a hole would be missing, or if the relief would squeeze the logs."""
    return bool(
        len(logs) and np.isfinite(levels).all() and np.ptp(levels) <= 1.5 * logs["base"].max()
    )


def _draw_units(
    ax: Axes, logs: pd.DataFrame, place: Placing, half: float, colours: Mapping[str, str]
) -> list[Artist]:
    # Thousands of assay rows of one unit would be drawn as a black bar.
    logs = logs.sort_values(["hole", "top"], kind="stable")
    last = logs.shift()
    goes_on = (logs[["hole", "unit"]] == last[["hole", "unit"]]).all(axis=1) & (
        logs["top"] == last["base"]
    )
    beds = logs.groupby((~goes_on).cumsum()).agg(
        {"hole": "first", "unit": "first", "top": "first", "base": "last"}
    )
    (x, top), (_, base) = place(beds, "top"), place(beds, "base")
    corners = np.array([[x - half, top], [x + half, top], [x + half, base], [x - half, base]])
    drawn = np.isfinite(top + base)
    faces = [colours[unit] for unit in beds["unit"][drawn]]
    edge = 0.3 if len(beds) < 25 * beds["hole"].nunique() else 0.05
    strips = PolyCollection(list(corners.transpose(2, 0, 1)[drawn]), fc=faces, ec=INK, lw=edge)
    ax.add_collection(strips)
    units = beds.assign(long=(beds["base"] - beds["top"]).abs())[drawn].groupby("unit")
    named = units["top"].median()[units["long"].sum().nlargest(_MOST_UNITS).index]
    handles: list[Artist] = [
        Patch(fc=colours[unit], ec=INK, lw=0.3, label=short_name(unit, 40) or "No unit")
        for unit in named.sort_values(kind="stable").index
    ]
    if more := units.ngroups - len(named):
        handles.append(Patch(visible=False, label=f"and {count(more, 'rarer unit')}"))
    return handles


def _draw_overlaps(ax: Axes, logs: pd.DataFrame, place: Placing, half: float) -> list[Artist]:
    """One interval hides the other there."""
    logs = logs.sort_values(["hole", "top"], kind="stable")
    reached = logs.groupby("hole")["base"].cummax().groupby(logs["hole"]).shift()
    twice = logs.assign(base=np.minimum(logs["base"], reached))
    twice = twice[twice["base"] - twice["top"] > 0.001]
    if twice.empty:
        return []
    (x, top), (_, base) = place(twice, "top"), place(twice, "base")
    ax.vlines(x + half, top, base, color=parts.FAULT, lw=2.2, capstyle="projecting", zorder=3)
    return [Line2D([], [], color=parts.FAULT, ls="", marker="|", mew=2.2, ms=8, label="Overlap")]


def _draw_water(ax: Axes, water: pd.DataFrame, place: Placing, half: float) -> list[Artist]:
    handles: list[Artist] = []
    for label, face, rows in (
        ("Water strike", "white", water[water["kind"] == "strike"]),
        ("Water level", parts.WATER, water[water["kind"] != "strike"]),
    ):
        if len(rows := rows.dropna(subset="depth")):
            x, y = place(rows, "depth")
            style: dict[str, Any] = {"mfc": face, "mec": parts.WATER, "ls": ""}
            ax.plot(x - half, y, marker=_ON_ITS_TIP, ms=12, **style)
            handles.append(Line2D([], [], marker="v", ms=6, label=label, **style))
    return handles


def _draw_tests(ax: Axes, tests: pd.DataFrame, place: Placing, half: float) -> list[Artist]:
    """Bars as long as N, with as many numbers as there is room for."""
    if tests.empty:
        return []
    tests = tests.sort_values(["hole", "depth"], kind="stable")
    (x, y), n = place(tests, "depth"), tests["n"].to_numpy(float)
    tips = x + half + 0.3 * np.nan_to_num(np.minimum(n / _FULL_N, 1), nan=1.0)
    ax.hlines(y, x + half, tips, color=np.where(np.isnan(n), MUTED, INK).tolist(), lw=1.3)
    room, last = np.ptp(ax.get_ylim()) / (_HEIGHT * 11), (np.nan, np.nan)
    for slot, tip, height, blows in zip(x, tips, y, n, strict=True):
        if np.isfinite(height + blows) and (slot != last[0] or abs(height - last[1]) > room):
            ax.text(tip + 0.02, height, f"{blows:g}", size=6, va="center_baseline")
            last = slot, height
    handles: list[Artist] = [
        Line2D([], [], color=INK, lw=1.3, label=f"SPT N (bars end at {_FULL_N})")
    ]
    return handles + [
        Line2D([], [], color=MUTED, lw=1.3, label="SPT without N, as at a refusal")
    ] * bool(np.isnan(n).any())


def _frame(ax: Axes, names: list[str], by_level: bool, width: float, title: str) -> None:
    ax.margins(y=0.02)
    ax.set(xlim=(-0.5, max(len(names), 1) - 0.25), axisbelow=True)
    ax.set_ylabel("Elevation (m)" if by_level else LABELS["depth"])
    ax.yaxis.set_inverted(not by_level)
    ax.ticklabel_format(axis="y", useOffset=False, style="plain")
    ax.grid(axis="y")
    fits = max(map(len, names), default=0) * 0.07 < width / max(len(names), 1)
    turn: dict[str, Any] = {} if fits else {"rotation": 55, "ha": "left", "rotation_mode": "anchor"}
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(names)), names, size=7.5, **turn)
    ax.tick_params(axis="x", length=0)
    ax.set_title(title, pad=8)
