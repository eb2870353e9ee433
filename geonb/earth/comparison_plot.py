"""Several models of one line on one sheet."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import INK, LABELS, figure_or_new
from geonb.earth import section_parts as parts
from geonb.earth.grid_plot import View, colour_limits, framing_of, paint, view_of
from geonb.earth.quantities import QUANTITIES

if TYPE_CHECKING:
    from geonb.earth.grid_section import GridSection

Window = tuple[float, float, float]  # from and to along the line, and how deep, in m
_PANEL = (6.4, 3.9)  # inches
_WIDTH, _TALLEST = 8.8, 2.5  # inches, of a panel among those in one frame


def comparison_sheet(
    models: dict[str, Any],
    table: pd.DataFrame | None = None,
    ratio: "GridSection | None" = None,
    *,
    figure: Figure | None = None,
) -> Figure:
    """The models on shared colours, then misfit against roughness if `table` has it.

    With their `ratio`, they stand above it in one frame.
    """
    if ratio is not None:
        return stacked_sheet(models | {ratio.title: ratio}, figure=figure)
    curve = table is not None and bool((table["roughness"] > 0).all())
    rows = -(-(len(models) + curve) // 2)
    figure = figure_or_new(figure, (2 * _PANEL[0], rows * _PANEL[1]))
    limits = {model.shown: _shared_limits(models, model.shown) for model in models.values()}
    for place, (label, model) in enumerate(models.items(), 1):
        ax = model.plot(figure.add_subplot(rows, 2, place), limits=limits[model.shown])
        ax.set_title(f"{short_name(label, 64)}: RMS {model.rms:.2f}", loc="left", pad=10)
    if curve and table is not None:
        _trade_off(figure.add_subplot(rows, 2, len(models) + 1), table)
    return figure


def _shared_limits(models: dict[str, Any], name: str) -> tuple[float, float]:
    alike = [model for model in models.values() if model.shown == name]
    seen = np.concatenate([model.to_frame()[name].dropna() for model in alike])
    return QUANTITIES[name].style_limits or QUANTITIES[name].limits(seen)


def stacked_sheet(
    models: dict[str, "GridSection"], window: Window | None = None, *, figure: Figure | None = None
) -> Figure:
    """Sections of one line above one another in one frame. Those of a quantity share a bar."""
    first, views = next(iter(models.values())), _one_frame(list(models.values()), window)
    tall = float(np.clip(_WIDTH * views[0].aspect, 0.9, _TALLEST))
    figure = figure_or_new(figure, (parts.SECTION_SIZE[0], len(models) * (tall + 0.5) + 0.7))
    figure.set_layout_engine("compressed")
    axes = [figure.add_subplot(len(models), 1, place + 1) for place in range(len(models))]
    panels = list(zip(axes, views, models, models.values(), strict=True))
    for name in dict.fromkeys(model.shown for model in models.values()):
        own, seen, titles, alike = zip(*(p for p in panels if p[3].shown == name), strict=True)
        limits = QUANTITIES[name].style_limits or colour_limits(*alike, views=seen)
        for ax, view, title, model in zip(own, seen, titles, alike, strict=True):
            mesh, _ = paint(ax, model, view, limits)
            ax.set_aspect(view.exaggeration or 1.0)
            ax.set_title(_with_fit(title, model), loc="left", pad=4 if model.near_surface else 12)
            parts.in_units(ax.xaxis, LABELS["distance"], float(np.ptp(view.span)))
        slender, ends = 6 * tall * len(own), "neither" if QUANTITIES[name].ends else "both"
        bar = figure.colorbar(
            mesh, ax=list(own), extend=ends, extendfrac=0.6 / slender, pad=0.015, aspect=slender
        )
        parts.label_bar(bar, 9 if len(own) > 1 else 6, QUANTITIES[name])
    notes = [f"Vertical exaggeration {views[0].exaggeration:g}×"]
    notes += [first.fading] * (first.coverage is not None)
    notes += ["Dashes mark the depth of investigation"]
    parts.label_line(axes[-1], first.line, parts.as_caption(notes), "bottom")
    return figure


def _one_frame(models: list["GridSection"], window: Window | None) -> list[View]:
    """Each one's view, widened to take in all the others."""
    style, first = framing_of(models[0]), models[0]
    span = style.span_within(min(m.span[0] for m in models), max(m.span[1] for m in models))
    depth = style.max_depth or max(view_of(m, style.exaggeration).depth for m in models)
    span, depth = (window[:2], window[2]) if window else (span, depth)
    whole = view_of(first, style.exaggeration, depth, span)
    ground = np.interp(np.linspace(*span, 200), first.edges, first.ground)
    top = max(whole.top, ground.max()) if whole.hilly else 0.0
    bottom = ground.min() - depth if whole.hilly else depth
    fills = _TALLEST / _WIDTH * (span[1] - span[0]) / abs(top - bottom)
    rounded = (each for each in (20, 10, 5, 3, 2, 1, 0.5, 0.25) if each <= 1.25 * fills)
    shared: dict[str, Any] = {"span": span, "top": top, "bottom": bottom, "depth": depth}
    shared |= {"hilly": whole.hilly, "exaggeration": whole.exaggeration or next(rounded, 0.1)}
    own = (view_of(model, style.exaggeration, depth, span) for model in models)
    return [replace(view, **shared) for view in own]


def _with_fit(title: str, model: "GridSection") -> str:
    fit = f"χ² {model.rms**2:.2f}" if model.near_surface else f"RMS {model.rms:.2f}"
    return short_name(title, 110) + f" ({fit})" * bool(np.isfinite(model.rms))


def _trade_off(ax: Axes, table: pd.DataFrame) -> None:
    ax.plot(table["roughness"], table["rms"], "o", color=INK, ms=5)
    for label, roughness, rms in table[["settings", "roughness", "rms"]].to_numpy():
        ax.annotate(label, (roughness, rms), (5, 5), textcoords="offset points", size=8)
    ax.set(xscale="log", xlabel="Roughness", ylabel=LABELS["rms"])
    ax.margins(0.25)
    log_ticks(ax.xaxis)
    ax.grid(True)
    ax.set_title("Misfit against roughness", loc="left")
