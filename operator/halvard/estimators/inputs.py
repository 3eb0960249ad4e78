"""Arrays, lists and data frames, as the table that a study reads."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from halvard_tasks.tables.categories import Categories


def table(estimator: Any, data: Any, *, reset: bool) -> Any:
    """Columns that lack names of their own go by their places, as `x0` and `x1`."""
    if not isinstance(data, pd.DataFrame) and hasattr(data, "to_pandas"):  # polars and pyarrow
        data = data.to_pandas()
    if isinstance(data, pd.DataFrame):
        if not all(data.shape):
            raise ValueError(f"X has {data.shape[0]} rows and {data.shape[1]} columns, and needs at least one of each.")
        named = data.columns.is_unique and all(type(name) is str and name for name in data.columns.tolist())
        frame = data if named else data.set_axis(range(data.shape[1]), axis=1)
    else:
        kind = object if isinstance(data, list | tuple) else None  # or one word would turn all numbers into words
        frame = pd.DataFrame(check_array(data, dtype=kind, ensure_all_finite=False, estimator=estimator))
    validate_data(estimator, frame, reset=reset, skip_check_array=True)
    names = getattr(estimator, "feature_names_in_", [f"x{place}" for place in range(frame.shape[1])])
    return frame.set_axis(list(names), axis=1).infer_objects()


def target(estimator: Any, y: Any) -> Any:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    mixed = isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1
    values = column_or_1d(np.asarray(y, dtype=object if mixed else None), warn=True)
    if pd.isna(values).any() or (values.dtype.kind == "f" and np.isinf(values).any()):
        raise ValueError("y contains NaN or infinity. Leave those rows out.")
    return values


def storable(frame: Any) -> Any:
    """As a pyarrow table. A column that mixes types becomes text."""
    return pa.table({name: _storable(column) for name, column in frame.items()})


def _storable(column: Any) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):  # Parquet keeps categories only if they are text
        labels = pd.Series(Categories(column).of(column))  # as the model will spell them when it predicts
        return pa.array(labels.astype("string"), pa.string()).dictionary_encode()
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    try:
        array = pa.array(column)
        if not (isinstance(array, pa.ExtensionArray) or pa.types.is_struct(array.type) or pa.types.is_time(array.type)):
            return array
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    return pa.array(column.astype("string"), pa.string())
