"""What pictures of sections share: options, colours, contours, stations and labels."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, Normalize
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from geonb.display.axes import log_ticks, plain, short_name
from geonb.display.feet import axis_in_feet
from geonb.display.lengths import shown_unit
from geonb.display.style import DOUBTFUL, INK, LABELS, MUTED
from geonb.earth.line import Floats, Line
from geonb.earth.quantities import RESISTIVITY, Quantity
from geonb.errors import GeonbError, suggest

REACH = "Depth of investigation"
FADED = f"{REACH} (faded below)"
ELEVATION = "Elevation (m)"
SECTION_SIZE = (10.5, 5.6)
_KILOMETRES_FROM = 5000.0  # m
_NARROW = 5.5  # inches
_LEGEND_ROW = 6
_ROUND_RISES = np.append(0, np.outer(10.0 ** np.arange(-1, 6), (1, 1.5, 2, 3, 4, 5, 7.5)))
_ROUND_FALLS = np.append(_ROUND_RISES[_ROUND_RISES <= 50], (60, 70, 80, 90, 95, 99))


def check_options(
    limits: tuple[float, float] | None,
    cmap: str | Colormap | None,
    exaggeration: float | None,
    max_depth: float | None = None,
    quantity: Quantity = RESISTIVITY,
) -> None:
    if limits is not None:
        quantity.check(limits)
    if isinstance(cmap, str) and cmap not in mpl.colormaps:
        raise GeonbError(f"There is no colour map {cmap!r}", suggest(cmap, mpl.colormaps))
    if exaggeration is not None and not 0 < exaggeration < np.inf:
        raise GeonbError(f"The exaggeration cannot be {exaggeration}", "Give a positive number")
    if max_depth is not None and not 0 < max_depth < np.inf:
        raise GeonbError(f"The greatest depth cannot be {max_depth}", "Give a positive number")


def depth_to_show(length: float, reach: float, exaggeration: float | None) -> float:
    """A little more than the `reach` of the data (0 if unknown), if that fits in at this scale."""
    wanted = 1.15 * reach or 0.35 * length
    return float(min(wanted, 0.6 * length / (exaggeration or 1)))


def colour_limits(values: Floats) -> tuple[float, float]:
    """The range of these resistivities, less its extremes, and at least a decade."""
    return RESISTIVITY.limits(values)


def label_bar(bar: Colorbar, most_ticks: int = 9, quantity: Quantity = RESISTIVITY) -> None:
    axis = bar.ax.yaxis
    if quantity.about_one:
        top = min(float(bar.norm.vmax or 1), 1 / float(bar.norm.vmin or 1))
        ups = {1 + _round_change(100 * (top**power - 1)) / 100 for power in (0.48, 0.96)}
        factors = sorted({round(up) if up > 2.6 else up for up in ups} - {1})
        names = [*(f"÷ {plain(up)}" for up in factors), "1", *(f"× {plain(up)}" for up in factors)]
        bar.set_ticks([*(1 / up for up in factors), 1, *factors], labels=names)
        axis.set_minor_locator(NullLocator())
    elif quantity.scale == "log":
        log_ticks(axis, most_ticks)
    elif quantity.scale == "ratio":
        spaced = bar.norm.inverse(np.linspace(0.04, 0.96, 7 if most_ticks > 6 else 5))
        ticks = np.unique([_round_change(change) for change in np.asarray(spaced)])
        ticks = ticks[(ticks >= bar.norm.vmin) & (ticks <= bar.norm.vmax)]
        bar.set_ticks(ticks.tolist(), labels=["+" * int(tick > 0) + plain(tick) for tick in ticks])
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(MaxNLocator(most_ticks - 2, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: plain(round(value, 12))))
    bar.set_label(axis_in_feet(axis, quantity.label))


def _round_change(change: float) -> float:
    """A round percentage near this one, towards zero."""
    sizes = _ROUND_FALLS if change < 0 else _ROUND_RISES
    return float(np.sign(change) * sizes[sizes <= 1.04 * abs(change)].max()) + 0.0


def is_narrow(ax: Axes) -> bool:
    """Whether the axes are one panel among several, with no room for names and notes."""
    return _inches(ax)[0] < _NARROW


def side_bar(ax: Axes, colours: ScalarMappable, quantity: Quantity = RESISTIVITY) -> None:
    """A colour bar that keeps the height of axes whose aspect is fixed."""
    place = ax.inset_axes((1.015, 0, 0.16 / max(_inches(ax)[0], _NARROW), 1))
    bar = ax.figure.colorbar(colours, cax=place, extend="neither" if quantity.ends else "both")
    label_bar(bar, 5 if is_narrow(ax) else 9, quantity)


def scale_and_title(ax: Axes, title: str, rms: float, exaggeration: float | None) -> None:
    """Fix and state the exaggeration: by default a round one that fills the axes.

    Sections are not expected to be squashed, so it falls below 1 only for a very deep view.
    """
    if exaggeration is None:
        width, height = _inches(ax)
        fills = 0.95 * height / width * np.ptp(ax.get_xlim()) / np.ptp(ax.get_ylim())
        rounded = np.outer(10.0 ** np.arange(-4, 4), (1, 1.5, 2, 2.5, 3, 4, 5, 7.5)).ravel()
        exaggeration = float(rounded[np.abs(np.log(rounded / fills)).argmin()])
        exaggeration = 1.0 if 0.25 < fills < 1.4 else exaggeration
    ax.set_aspect(exaggeration)
    fit = f": RMS {rms:.2f}" if np.isfinite(rms) else ""
    scale = f"{'V.E.' if is_narrow(ax) else 'vertical exaggeration'} {exaggeration:g}×"
    ax.set_title(f"{title}{fit} ({scale})", loc="left", parse_math=False, pad=10)


def as_caption(notes: Sequence[str]) -> list[str]:
    """Notes as sentences, on lines that fit below a section."""
    return textwrap.wrap(". ".join(note for note in notes if note), 125)


def _inches(ax: Axes) -> tuple[float, float]:
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def in_units(axis: Any, label: str, extent: float) -> str:
    """Number a long axis in km, or in feet. Its data stay in m, so that callers can draw on it."""
    if (converted := axis_in_feet(axis, label)) != label:
        return converted
    unit = 1000.0 if extent >= _KILOMETRES_FROM else 1.0
    axis.set_major_formatter(FuncFormatter(lambda value, _: _in_full(value / unit)))
    return label.replace("(m)", "(km)") if unit > 1 else label


def _in_full(value: float) -> str:
    """A short line on a mountain has ticks such as 2412.5, which must not be rounded."""
    return f"{value:.7g}".replace("-", "−") if 10 < abs(value) < 9_999.5 else plain(value)


def draw_contours(
    ax: Axes,
    x: Floats,
    y: Floats,
    even: Floats,
    norm: Normalize,
    contours: int | Sequence[float],
    quantity: Quantity = RESISTIVITY,
) -> None:
    """Contour `even` (for resistivity, log10) at these values, or at this many in the colours."""
    factor = shown_unit(quantity.unit)[1]
    if isinstance(contours, int):
        spaced = np.asarray(norm.inverse(np.linspace(0, 1, contours + 2)[1:-1]))
        contours = [float(f"{level * factor:.2g}") / factor for level in spaced]
    if not all(quantity.least < level < np.inf for level in contours):
        wanted = "positive resistivities" if quantity == RESISTIVITY else "values that can occur"
        raise GeonbError(f"There cannot be contours at {contours}", f"Give {wanted}")
    if not len(contours) or np.isnan(even).all() or min(even.shape) < 2:
        return
    levels = quantity.even(np.unique(contours))
    colour = INK if quantity.scale == "ratio" else "white"
    lines = ax.contour(x, y, even, levels, colors=colour, linewidths=0.7, linestyles="solid")
    ax.clabel(lines, fmt=lambda level: plain(factor * float(quantity.uneven(level))), fontsize=7)


def veil(ax: Axes, along: Floats, reach: Floats, bottom: float) -> Artist:
    """Fade what lies between `reach` and `bottom`, and return the line that marks it."""
    ax.fill_between(along, reach, bottom, color="white", alpha=0.8, lw=0)
    return ax.plot(along, reach, color=INK, lw=0.8, dashes=(4, 2), label=FADED)[0]


def mark_stations(
    ax: Axes,
    along: Floats,
    ground: Floats | None,
    fitted: NDArray[np.bool_] | None,
    has_model: NDArray[np.bool_] | None = None,
    largest: float = 6.5,
) -> list[Artist]:
    """Stand markers on the `ground`, or on top of the axes. `fitted` is None if there is no fit."""
    modelled = np.ones(along.size, dtype=bool) if has_model is None else has_model
    good = modelled if fitted is None else fitted
    rim = INK if ground is None else "white"  # a marker on the sea floor stands among dark colours
    kinds = (
        ("Station" if fitted is None else "Fitted", good, "v", rim, INK),
        ("Not fitted", modelled & ~good, "v", DOUBTFUL, "white"),
        ("No model", ~modelled, "x", MUTED, MUTED),
    )
    size = float(np.clip(400 / max(along.size, 1), 3, largest))
    base = ax.get_xaxis_transform() if ground is None else ax.transData
    height = np.ones(along.size) if ground is None else ground
    handles: list[Artist] = []
    for label, which, marker, edge, face in kinds:
        if which.any():
            handles += ax.plot(
                along[which], height[which], marker, ms=size, mec=edge, mfc=face, label=label,
                mew=0.5 if edge == "white" else 1.1,
                transform=base + _raised(ax, size / 2 + 1), clip_on=False,
            )  # fmt: skip
    return handles


def mark_electrodes(
    ax: Axes, along: Floats, height: Floats, fitted: NDArray[np.bool_], name: str = "electrode"
) -> list[Artist]:
    """A dot on each electrode. Those that are not fitted stand out, unless none is."""
    size = float(np.clip(36 * _inches(ax)[0] / max(np.unique(along).size, 1), 1.5, 3.5))
    good = fitted | ~fitted.any()
    handles: list[Artist] = []
    for label, which, face in ((name.capitalize(), good, INK), ("Not fitted", ~good, DOUBTFUL)):
        if which.any():
            handles += ax.plot(
                along[which], height[which], "o", ms=size, mec="white", mew=size / 10, mfc=face,
                label=label, clip_on=False, zorder=3,
            )  # fmt: skip
    return handles


def name_stations(ax: Axes, names: Sequence[str], along: Floats, most: int = 60) -> None:
    """Write as many names above the axes as have room. Set the axes' limits first."""
    room, named = float(np.ptp(ax.get_xlim())) / most, list[int]()
    for index in np.argsort(along, kind="stable"):
        if not named or along[index] - along[named[-1]] >= room:
            named.append(int(index))
    top = ax.secondary_xaxis("top")
    labels = [short_name(names[index], 14) for index in named]
    top.set_xticks(along[named], labels, rotation=90, fontsize=7, parse_math=False)
    top.tick_params(length=0, pad=11)


def label_line(ax: Axes, line: Line, notes: Sequence[str], corner: str = "top") -> None:
    """Label the distance axis, with `notes` below it, and the ends in the top or bottom corners."""
    if line.located:
        label = in_units(ax.xaxis, LABELS["distance"], float(np.ptp(ax.get_xlim())))
    else:
        label = "Station index (not a distance)"
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("\n".join([label, *notes]), parse_math=False)
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.85, "lw": 0}
    y = int(corner == "top")
    for end, x, side in zip(line.ends, (0, 1), ("left", "right"), strict=True):
        ax.annotate(
            end, (x, y), (6 - 12 * x, 6 - 12 * y), xycoords="axes fraction",
            textcoords="offset points", ha=side, va=corner, weight="bold", bbox=box,
        )  # fmt: skip


def legend_below(ax: Axes, handles: list[Artist]) -> None:
    drop = 21 + 12 * len(ax.get_xlabel().splitlines())
    ax.legend(
        handles=handles, loc="upper center", frameon=False, fontsize=8, bbox_to_anchor=(0.5, 0),
        ncols=math.ceil(len(handles) / max(math.ceil(len(handles) / _LEGEND_ROW), 1)),
        bbox_transform=ax.transAxes + _raised(ax, -drop),
    )  # fmt: skip


def _raised(ax: Axes, points: float) -> ScaledTranslation:
    return ScaledTranslation(0, points / 72, ax.figure.dpi_scale_trans)
