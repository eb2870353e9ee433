"""Synthetic surveys with a known truth, in real file formats."""

from geonb.examples.mt import mt_profile, mt_truth
from geonb.examples.tutorials import tutorial

__all__ = ["mt_profile", "mt_truth", "tutorial"]
