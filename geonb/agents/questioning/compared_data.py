"""The data that two runs used, and how well each fits those that they share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.earth.misfit import chi2_of

# What names a datum in a table of fit, and what such data are called.
_NAMED_BY = {
    ("station", "period", "component", "quantity"): "data",
    ("a", "b", "m", "n"): "readings",
    ("shot_x", "receiver_x"): "picks",
}
_FIT = ["observed", "predicted", "error", "used"]
_SAME = 1e-3  # of a datum's error


@dataclass(frozen=True, eq=False)
class Pairing:
    """`rows` has each datum once, with `observed_a`, `used_b` and the like."""

    rows: pd.DataFrame
    names: list[str]
    plural: str

    @property
    def shared(self) -> pd.DataFrame:
        return self.rows[self.rows["used_a"] & self.rows["used_b"]]

    @property
    def changed(self) -> int:
        """How many of the shared data have another value in B."""
        rows = self.shared
        return int(
            ((rows["measured_a"] - rows["measured_b"]).abs() > _SAME * rows["error_a"]).sum()
        )

    @property
    def error_ratio(self) -> "pd.Series[float]":
        """B's over A's, of the shared data."""
        return self.shared["error_b"] / self.shared["error_a"]

    @property
    def used_by_one(self) -> pd.DataFrame:
        """With the reason, where the other run gives one for leaving a datum out."""
        rows = self.rows[self.rows["used_a"] != self.rows["used_b"]]
        reason = rows["reason_b"].where(rows["used_a"], rows["reason_a"])
        table = rows[self.names].assign(used_by=np.where(rows["used_a"], "A", "B"), reason=reason)
        return table.reset_index(drop=True)

    def counts(self) -> pd.DataFrame:
        a, b = self.rows["used_a"], self.rows["used_b"]
        kinds = {"both": a & b, "A only": a & ~b, "B only": ~a & b, "neither": ~a & ~b}
        return pd.DataFrame({"used_by": list(kinds), "count": [k.sum() for k in kinds.values()]})

    def chi2(self, side: str, errors: str) -> float:
        """Of one side's own residuals on the shared data, over the errors of either side."""
        rows = self.shared
        residual = rows[f"observed_{side}"] - rows[f"predicted_{side}"]
        return float(((residual / rows[f"error_{errors}"]) ** 2).mean())


def is_fit(table: object) -> bool:
    return isinstance(table, pd.DataFrame) and set(_FIT) <= set(table)


def pairing_of(first: pd.DataFrame, second: pd.DataFrame) -> Pairing | None:
    """None if they are of different methods."""
    names = next((list(n) for n in _NAMED_BY if set(n) <= set(first) & set(second)), None)
    if names is None:
        return None
    ours, theirs = (_keyed(each, names) for each in (first, second))
    rows = ours.merge(theirs, "outer", on=[*names, "repeat"], suffixes=("_a", "_b"))
    for side in "ab":
        rows[f"used_{side}"] = rows[f"used_{side}"].eq(True)
        rows[f"reason_{side}"] = rows[f"reason_{side}"].fillna("not among its data")
    return Pairing(rows, names, _NAMED_BY[tuple(names)])


def _keyed(fit: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = fit[[*names, *_FIT]].assign(reason=fit.get("reason", "rejected"))
    table["used"] &= table["predicted"].notna()
    # A reading is compared as a resistance, since on a slope its k depends on the mesh.
    table["measured"] = fit["observed"] - (np.log(fit["k"].abs()) if "k" in fit else 0.0)
    for name in table[names].select_dtypes(float):  # such as periods, from two kinds of file
        table[name] = [float(f"{value:.6g}") for value in table[name]]
    return table.assign(repeat=table.groupby(names, dropna=False).cumcount())


def misfits(first: pd.DataFrame, second: pd.DataFrame, pairing: Pairing | None) -> pd.DataFrame:
    """χ² of A and of B, on their own terms and on common ones."""
    rows = [("its own data, with its own errors", chi2_of(first), chi2_of(second))]
    if pairing and len(pairing.shared):
        same = np.allclose(pairing.error_ratio, 1)
        for side, whose in {"a": "their"}.items() if same else (("a", "A's"), ("b", "B's")):
            said = f"the data that both used, with {whose} errors"
            rows.append((said, pairing.chi2("a", side), pairing.chi2("b", side)))
    return pd.DataFrame(rows, columns=["measured_on", "chi2_a", "chi2_b"])
