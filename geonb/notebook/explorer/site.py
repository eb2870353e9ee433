"""A geological model as a map, on which a click gives a virtual borehole."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geonb.boreholes.model import GeologicalModel
from geonb.boreholes.plots.maps import geology_figure, surfaces_figure
from geonb.boreholes.plots.siting import gain_figure
from geonb.boreholes.siting import HoleRanking, rank_holes
from geonb.boreholes.views.plan import outcrop
from geonb.errors import GeonbError, suggest
from geonb.notebook.explorer.base import Explorer
from geonb.notebook.explorer.code import name_of, written
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult

GEOLOGY, NEXT_HOLE = "geology", "next hole"


class SiteExplorer(Explorer):
    """Places are eastings and northings in m, on the collars' grid."""

    def __init__(self, result: AgentResult, layer: str | None = None) -> None:
        super().__init__(result)
        self.model: GeologicalModel = result["model"]
        self.layer = self._checked(self._telling_layer() if layer is None else layer)
        self.place: tuple[float, float] | None = None  # of the log that is the `answer`

    @property
    def layers(self) -> dict[str, str]:
        """What the map can show, each with its title. A unit's name stands for its top."""
        tops = {unit: f"Depth to the top of {unit}" for unit in self.model.units[1:]}
        return tops | {GEOLOGY: "Geology at the ground", NEXT_HOLE: "Where to drill next"}

    @cached_property
    def ranking(self) -> HoleRanking:
        """The map of `result.next_hole()`, without its run."""
        return rank_holes(self.model)

    @property
    def figure(self) -> ResultFigure:
        return ResultFigure(self._plot, {}, self.layers[self.layer])

    def log_at(self, x: float, y: float) -> pd.DataFrame:
        """The log that a vertical hole here is expected to have, as `model.log_at` gives it."""
        log = self.model.log_at(x, y)
        self.place = place = (np.asarray(x, float).item(), np.asarray(y, float).item())
        self._done(lambda: written(f'{name_of(self.result)}["model"].log_at', *place), log)
        return log

    def show(self, layer: str) -> None:
        """Map "geology", "next hole", or the depth to the top of the unit of this name."""
        self.layer = self._checked(layer)
        self._done(lambda: self._layer_code(layer), self.answer)

    def _telling_layer(self) -> str:
        """Where one unit covers the site, a geological map says nothing."""
        units = outcrop(self.model, 0.0)[2]
        return GEOLOGY if np.ptp(units) or len(self.model.units) < 2 else self.model.units[-1]

    def _checked(self, layer: str) -> str:
        if layer not in self.layers:
            raise GeonbError(f"The map has no layer {layer!r}", suggest(str(layer), self.layers))
        if layer == NEXT_HOLE:
            _ = self.ranking  # it may be refused
        return layer

    def _layer_code(self, layer: str) -> str:
        if layer == NEXT_HOLE:
            return f"{name_of(self.result)}.next_hole()"
        shown = () if layer == GEOLOGY else (layer, "top_depth")
        return written(f'{name_of(self.result)}["model"].plot_map', *shown)

    def _plot(self, figure: Figure) -> None:
        if self.layer == NEXT_HOLE:
            gain_figure(self.ranking, figure=figure)
        elif self.layer == GEOLOGY:
            geology_figure(self.model, figure=figure)
        else:
            surfaces_figure(self.model, [self.layer], "top_depth", figure=figure)

    def _new_panel(self) -> Any:
        from geonb.notebook.explorer.site_panel import SitePanel

        return SitePanel(self)
