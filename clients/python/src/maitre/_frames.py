"""Reads the frames of pandas, Polars and Arrow in batches. None of them has to be installed."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from maitre._json_lines import Batch, Column

# About 2 MB of reviews. Larger batches take more memory, and are no faster.
BATCH_ROWS = 2048


class _HasColumns(Protocol):
    @property
    def columns(self) -> Any: ...


class _HasSchema(Protocol):
    @property
    def schema(self) -> Any: ...


Frame = _HasColumns | _HasSchema


def read_frame(frame: Any) -> Iterator[Batch]:
    """The batches of a frame. Anything else raises TypeError at once."""
    if _is_from(frame, "pandas", "DataFrame"):
        return _read_pandas(frame)
    if _is_from(frame, "polars", "DataFrame"):
        return _read_polars([frame])
    if _is_from(frame, "polars", "LazyFrame"):
        return _read_polars(frame.collect_batches())
    if _is_from(frame, "pyarrow.dataset", "Dataset"):
        return read_arrow(frame.schema, frame.to_batches(), None)
    is_table = hasattr(frame, "schema") or hasattr(frame, "columns")  # A series has neither.
    if is_table and hasattr(frame, "__arrow_c_stream__"):
        import pyarrow

        reader = pyarrow.RecordBatchReader.from_stream(frame)
        return read_arrow(reader.schema, reader, getattr(frame, "num_rows", None))
    raise TypeError(
        f"expected a path, or a table from pandas, Polars or Arrow, not {type(frame).__name__}"
    )


def _is_from(frame: object, module: str, name: str) -> bool:
    # A library that has not been imported cannot have made the frame.
    return isinstance(frame, getattr(sys.modules.get(module), name, ()))


def _read_pandas(frame: Any) -> Iterator[Batch]:
    # An index with no name only counts the rows.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    for start in range(0, len(frame), BATCH_ROWS):
        rows = frame.iloc[start : start + BATCH_ROWS]
        named = [(name, rows.index.get_level_values(name)) for name in levels]
        yield [_pandas_column(name, values) for name, values in [*named, *rows.items()]]


def _pandas_column(name: object, values: Any) -> Column:
    parts = name if isinstance(name, tuple) else (name,)
    return Column(
        ".".join(str(part) for part in parts if part != ""),
        [None if gap else value for value, gap in zip(values.tolist(), values.isna(), strict=True)],
        single_precision=str(values.dtype) in ("float32", "Float32", "float[pyarrow]"),
    )


def _read_polars(frames: Iterable[Any]) -> Iterator[Batch]:
    for frame in frames:
        for rows in frame.iter_slices(BATCH_ROWS):
            yield [Column(each.name, each.to_list(), str(each.dtype) == "Float32") for each in rows]


def read_arrow(schema: Any, batches: Iterable[Any], row_count: int | None) -> Iterator[Batch]:
    """The batches of an Arrow table, with the named index of the pandas frame that it was."""
    import pyarrow

    # pandas stores an index that counts in even steps as its start and step, and not as a column.
    # That no longer fits a table that has since lost or gained rows.
    counters = {
        index["name"]: counted
        for index in (schema.pandas_metadata or {}).get("index_columns", [])
        if isinstance(index, dict) and index["name"] not in (None, *schema.names)
        if len(counted := range(index["start"], index["stop"], index["step"])) == row_count
    }
    done = 0
    for batch in batches:
        for start in range(0, batch.num_rows, BATCH_ROWS):
            rows = batch.slice(start, BATCH_ROWS)
            columns = [
                Column(
                    name,
                    _arrow_values(values),
                    single_precision=values.type == pyarrow.float32(),
                )
                for name, values in zip(schema.names, rows.columns, strict=True)
                if not name.startswith("__index_level_")
            ]
            for name, counted in counters.items():
                columns.append(Column(str(name), counted[done : done + rows.num_rows]))
            done += rows.num_rows
            yield columns


def _arrow_values(values: Any) -> list[Any]:
    import pyarrow

    values = values.cast(_readable_type(values.type), safe=False)
    # As text, a date past the year 9999, such as PostgreSQL's infinity, is at most a bad row.
    if pyarrow.types.is_timestamp(values.type) or pyarrow.types.is_date(values.type):
        values = values.cast(pyarrow.string())
    return list(values.to_pylist())


def _readable_type(kind: Any) -> Any:
    """The same Arrow type, with times in UTC and to the microsecond, which is all Python holds."""
    import pyarrow

    if pyarrow.types.is_timestamp(kind):
        return pyarrow.timestamp("us")
    if pyarrow.types.is_time64(kind):
        return pyarrow.time64("us")
    if pyarrow.types.is_duration(kind):
        return pyarrow.duration("us")
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([each.with_type(_readable_type(each.type)) for each in kind])
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        return pyarrow.large_list(_readable_type(kind.value_type))
    return kind
