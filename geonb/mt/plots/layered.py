"""Figures of a 1D inversion: the section, each station's fit, and the misfit of the survey."""

from geonb.earth.section_plot import section_figure
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.misfit import misfit_figure

__all__ = ["STATIONS_PER_PAGE", "fit_curves", "misfit_figure", "section_figure"]
