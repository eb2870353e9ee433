"""Any program's fit in the terms of geonb's plots: log10 apparent resistivity, phase and Tzy."""

import numpy as np
import pandas as pd

from geonb.mt.invert1d.soundings import PHASE, RHO, as_data
from geonb.mt.invert2d.profile import IMAGINARY, REAL

LINEAR_RHO = "apparent_resistivity"
_SIGNS = {"te": 1, "tm": -1, "xy": 1, "yx": -1}  # these fold each phase into the first quadrant
_KEYS = ["station", "period", "component"]


def as_curves(fit: pd.DataFrame) -> pd.DataFrame:
    """The rows that can be drawn. The diagonal, Tzx, and a tipper's modulus and phase cannot."""
    fit = fit.assign(component=fit["component"].replace({"zy": "tipper"}))
    is_part, is_mode = fit["quantity"].isin([REAL, IMAGINARY]), fit["component"].isin(list(_SIGNS))
    linear = fit[is_mode & (fit["quantity"] == LINEAR_RHO)]
    values = linear[["observed", "predicted"]].where(linear[["observed", "predicted"]] > 0)
    tables = [
        fit[is_mode & fit["quantity"].isin([RHO, PHASE])],
        linear.assign(
            quantity=RHO,
            observed=np.log10(values["observed"]),
            predicted=np.log10(values["predicted"]),
            error=linear["error"] / values["observed"] / np.log(10),
        ),
        *_from_impedances(fit[is_mode & is_part]),
        fit[(fit["component"] == "tipper") & is_part],
    ]
    curves = pd.concat([table for table in tables if len(table)] or [fit[:0]])
    curves["used"] &= curves["observed"].notna()
    curves["order"] = curves["component"].map([*_SIGNS, "tipper"].index)
    curves["second"] = curves["quantity"].isin([PHASE, IMAGINARY])
    curves = curves.sort_values(["period", "order", "second"], ignore_index=True)
    return curves.drop(columns=["order", "second"])


def _from_impedances(rows: pd.DataFrame) -> list[pd.DataFrame]:
    real, imaginary = (
        rows[rows["quantity"] == part].drop_duplicates(_KEYS) for part in (REAL, IMAGINARY)
    )
    both = real.merge(imaginary, on=_KEYS, suffixes=("", "_imaginary"))
    sign, period = both["component"].map(_SIGNS).to_numpy(float), both["period"].to_numpy(float)
    observed, predicted = (
        sign * (both[name] + 1j * both[f"{name}_imaginary"]).to_numpy(complex)
        for name in ("observed", "predicted")
    )
    observed, predicted = (np.where(z == 0, np.nan, z) for z in (observed, predicted))
    share = both["error"] / np.abs(observed)
    errors = (2 / np.log(10) * share, np.degrees(share))
    columns = zip(as_data(period, observed), as_data(period, predicted), errors, strict=True)
    return [
        both[rows.columns].assign(quantity=quantity, observed=seen, predicted=made, error=error)
        for quantity, (seen, made, error) in zip((RHO, PHASE), columns, strict=True)
    ]
