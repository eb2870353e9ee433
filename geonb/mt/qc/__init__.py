"""Quality control of MT surveys: a physical reason for each doubtful datum, and edits."""

from geonb.mt.qc.report import QualityReport
from geonb.mt.qc.survey import check_survey

__all__ = ["QualityReport", "check_survey"]
