"""Synthetic surveys with a known truth, a real one to download, and the tutorials."""

from geonb.examples.boreholes import borehole_faulty, borehole_site, borehole_truth
from geonb.examples.ert import ert_series, ert_truth
from geonb.examples.gabbs_valley import mt_survey
from geonb.examples.joint import mt_with_tem, mt_with_tem_truth
from geonb.examples.mixed import mixed_folder
from geonb.examples.mt import mt_profile, mt_truth
from geonb.examples.mt_2d import mt_section, mt_section_truth
from geonb.examples.mt_grid import mt_area, mt_area_truth
from geonb.examples.seismic import refraction_line, refraction_truth
from geonb.examples.tutorials import tutorial
from geonb.examples.whole_site import site, site_truth

__all__ = [
    "borehole_faulty",
    "borehole_site",
    "borehole_truth",
    "ert_series",
    "ert_truth",
    "mixed_folder",
    "mt_area",
    "mt_area_truth",
    "mt_profile",
    "mt_section",
    "mt_section_truth",
    "mt_survey",
    "mt_truth",
    "mt_with_tem",
    "mt_with_tem_truth",
    "refraction_line",
    "refraction_truth",
    "site",
    "site_truth",
    "tutorial",
]
