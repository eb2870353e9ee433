"""The workflows that join the methods of one site, and the stored names of their products."""

from geonb.workflow.registry import Catalogue

CATALOGUE = Catalogue()
