"""A result's numbers in a form small enough for a notebook, and their comparison."""

import base64
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.files.documents import Json
from geonb.workflow.result import PART, AgentResult

RELATIVE_TOLERANCE = 1e-4
ZERO_TOLERANCE = 1e-6  # of an array's median size, for values that should be zero
_ROUNDING = 1e-12  # for an array that should be zero throughout
MAX_VALUES = 20_000  # a longer array is kept as this many means of neighbouring values
_NOT_PRODUCTS = (
    "steps",
    "step_results",
    "sites",
    "config",
    "zoo",  # what this machine has
)  # timings, and inputs that have digests


def numbers_of(data: Mapping[str, Any]) -> Json:
    """Every number in `data` by dotted name: scalars as they are, arrays packed."""
    products = {key: value for key, value in data.items() if key not in _NOT_PRODUCTS}
    return {name: _pack(value) for name, value in _walk("", products)}


def _walk(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    members: Mapping[Any, Any] = {}
    if hasattr(type(value), "replay_numbers"):  # a large product chooses what stands for it
        value = value.replay_numbers()
    if hasattr(type(value), "to_frame") and not isinstance(value, pd.Series | pd.Index):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        members = {column: value[column].to_numpy() for column in value.columns.unique()}
    elif isinstance(value, Mapping):
        members = value
    elif isinstance(value, AgentResult) and PART in value:
        members = {key: item for key, item in value.data.items() if key not in _NOT_PRODUCTS}
    elif is_dataclass(value) and not isinstance(value, AgentResult):
        members = {member.name: getattr(value, member.name) for member in fields(value)}
    elif isinstance(value, list | tuple) and not all(isinstance(x, int | float) for x in value):
        members = dict(enumerate(value))
    elif isinstance(value, int | float | complex | list | tuple | np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype.kind == "c":
            members = {"real": array.real, "imag": array.imag}
        elif array.dtype.kind in "biuf":
            yield name, array
    for key, member in members.items():
        yield from _walk(f"{name}.{key}" if name else str(key), member)


def _pack(array: NDArray[Any]) -> Any:
    if array.ndim == 0 and np.isfinite(array):
        return array.item()
    values = array.astype(float).ravel()
    if values.size > MAX_VALUES:
        starts = np.arange(MAX_VALUES) * values.size // MAX_VALUES
        values = np.add.reduceat(np.nan_to_num(values, posinf=0, neginf=0), starts)
        values /= np.diff(starts, append=array.size)
    with np.errstate(over="ignore"):
        content = zlib.compress(values.astype("<f4").tobytes())
    return {"shape": list(array.shape), "float32": base64.b64encode(content).decode()}


def unpack(packed: Any) -> tuple[list[int], NDArray[np.float64]]:
    if not isinstance(packed, dict):
        return [], np.array([packed], dtype=float)
    content = zlib.decompressobj().decompress(base64.b64decode(packed["float32"]), 4 * MAX_VALUES)
    return packed["shape"], np.frombuffer(content, "<f4").astype(float)


@dataclass(frozen=True)
class Comparison:
    compared: int  # how many numbers
    largest: float  # relative difference among those within tolerance
    drift: list[str]


def compare_numbers(saved: Json, new: Json, tolerance: float = RELATIVE_TOLERANCE) -> Comparison:
    """Name each saved number that `new` lacks or misses by more than the tolerances."""
    compared, largest, drift = 0, 0.0, []
    for name, packed in saved.items():
        if name not in new:
            drift.append(f"{name} is no longer produced")
            continue
        (shape, before), (new_shape, after) = unpack(packed), unpack(new[name])
        if shape != new_shape:
            drift.append(f"{name} had {np.prod(shape):.0f} values and has {np.prod(new_shape):.0f}")
            continue
        compared += before.size
        finite = np.isfinite(before) & np.isfinite(after)
        floor = ZERO_TOLERANCE * float(np.median(np.abs(before[finite]))) if finite.any() else 0.0
        floor = max(floor, _ROUNDING)
        exact = isinstance(packed, int)
        close = np.isclose(after, before, 0 if exact else tolerance, 0 if exact else floor, True)
        judged = close & finite & (np.abs(before) > floor / tolerance if tolerance else False)
        if judged.any():
            largest = max(largest, float(np.max(np.abs(after[judged] / before[judged] - 1))))
        if not close.all():
            first = int(np.argmin(close))
            change = f"was {before[first]:.6g} and is {after[first]:.6g}"
            where = f": {np.sum(~close)} of {close.size} values differ; number {first + 1}"
            drift.append(f"{name}{where if shape else ''} {change}")
    return Comparison(compared, largest, drift)
