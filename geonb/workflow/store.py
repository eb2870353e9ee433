"""Values to JSON and `.npz`, and back. Nothing is pickled."""

import math
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.errors import FormatError
from geonb.files.atomic import replacing
from geonb.files.digests import digest_bytes, digest_json
from geonb.files.documents import Json, read_document, write_document
from geonb.workflow.registry import stored_name, stored_thing
from geonb.workflow.result import Notice

Arrays = dict[str, NDArray[Any]]


class UnstorableError(TypeError):
    """A value of a type that no catalogue lists."""


def digest_value(value: Any) -> str:
    return digest_json(_pack(value, {}))


def save_value(value: Any, path: Path) -> list[Path]:
    """Write `path` (JSON) and its `.npz` of arrays, and return both."""
    arrays: dict[str, Any] = {}
    tree = _pack(value, arrays)
    with replacing(path.with_suffix(".npz")) as scratch:
        np.savez(scratch, **arrays)
    write_document(path, "values", {"value": tree})
    return [path, path.with_suffix(".npz")]


def load_value(path: Path) -> Any:
    """A survey, a table or another value from a JSON file of geonb's and its `.npz`."""
    document = read_document(path, "values")
    try:
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as arrays:
            return _unpack(document["value"], arrays)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise FormatError(
            path, None, f"the stored values are damaged ({error})", "Run the workflow again"
        ) from error


def _pack(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Notice):
        return {"is": "notice", "of": [value.message, value.remedy]}
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"is": "float", "of": str(value)}
    if isinstance(value, list):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"is": "tuple", "of": [_pack(item, arrays) for item in value]}
    if isinstance(value, Path):
        return {"is": "path", "of": value.as_posix()}
    if type(value) is np.ndarray and value.dtype.kind in "biufcU":
        key = digest_bytes(f"{value.dtype.str}{value.shape}".encode() + value.tobytes())[:24]
        arrays[key] = value
        return {"is": "array", "of": key}
    if isinstance(value, pd.DataFrame):
        return {"is": "table", "of": _pack_table(value, arrays)}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"is": "dict", "of": {key: _pack(item, arrays) for key, item in value.items()}}
    if is_dataclass(value) and (name := stored_name(type(value))):
        members = {f.name: _pack(getattr(value, f.name), arrays) for f in fields(value) if f.init}
        return {"is": "object", "name": name, "of": members}
    if callable(value) and (name := stored_name(value)):
        return {"is": "plot", "of": name}
    raise UnstorableError(type(value).__name__)


def _unpack(tree: Any, arrays: Mapping[str, Any]) -> Any:
    if isinstance(tree, list):
        return [_unpack(item, arrays) for item in tree]
    if not isinstance(tree, dict):
        return tree
    content = tree["of"]
    match tree["is"]:
        case "notice":
            return Notice(*content)
        case "float":
            return float(content)
        case "tuple":
            return tuple(_unpack(content, arrays))
        case "path":
            return Path(content)
        case "array":
            return arrays[content]  # equal arrays are stored once, and read afresh each time
        case "table":
            return _unpack_table(content, arrays)
        case "plot":
            return stored_thing(content)
        case "dict" | "object":
            members = {key: _unpack(item, arrays) for key, item in content.items()}
            return stored_thing(tree["name"])(**members) if "name" in tree else members
    raise ValueError(f"unknown kind {tree['is']!r}")


def _pack_table(table: pd.DataFrame, arrays: Arrays) -> Json:
    if table.columns.has_duplicates or table.columns.nlevels + table.index.nlevels > 2:
        raise UnstorableError("DataFrame with repeated or nested labels")
    plain_index = table.index.equals(pd.RangeIndex(len(table))) and table.index.name is None
    return {
        "columns": [_pack_column(table[name], arrays) for name in table.columns],
        "index": None if plain_index else _pack_column(table.index.to_series(), arrays),
    }


def _pack_column(column: "pd.Series[Any]", arrays: Arrays) -> Json:
    packed = {"name": _pack(column.name, arrays), "dtype": str(column.dtype)}
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return packed | {"values": _pack(column.to_numpy(), arrays)}
    try:
        codes, labels = pd.factorize(column)
    except TypeError:
        raise UnstorableError("column of lists") from None
    return packed | {"values": _pack(codes, arrays), "labels": _pack(list(labels), arrays)}


def _unpack_table(content: Json, arrays: Mapping[str, Any]) -> pd.DataFrame:
    def column(packed: Json) -> "pd.Series[Any]":
        values = _unpack(packed["values"], arrays)
        if "labels" in packed:  # code -1, for a missing value, picks the appended None
            labels = [*_unpack(packed["labels"], arrays), None]
            values = [labels[code] for code in values]
        name = _unpack(packed["name"], arrays)
        series: pd.Series[Any] = pd.Series(values, dtype=packed["dtype"], name=name)
        return series

    table = pd.DataFrame({each.name: each for each in map(column, content["columns"])})
    return table.set_index(pd.Index(column(content["index"]))) if content["index"] else table
