"""The workflows of this folder, and the names under which their types and plots are stored."""

from geonb.workflow.registry import Catalogue

CATALOGUE = Catalogue(
    stored={
        "file_set": "geonb.workflow.products:FileSet",
        "mt.strike": "geonb.mt.strike:Strike",
    },
)
