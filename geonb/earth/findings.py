"""What quality control has to say."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Literal

import pandas as pd

Severity = Literal["error", "warning", "info"]
_RANK = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True)
class Finding:
    """One observation about the data, with what to do about it.

    An error would corrupt a model if it were left alone. A warning needs a person's
    judgement. Info needs no action.
    """

    severity: Severity
    code: str  # stable, such as "out_of_quadrant"
    where: str  # a station, a file or "survey"
    message: str
    remedy: str


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """One row per finding, the most severe first."""
    ordered = sorted(findings, key=lambda finding: _RANK[finding.severity])
    return pd.DataFrame(map(asdict, ordered), columns=[field.name for field in fields(Finding)])
