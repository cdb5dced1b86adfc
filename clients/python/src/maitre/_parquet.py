"""Reads Parquet files, and the folders of them that Spark, DuckDB and pandas write."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from maitre._frames import BATCH_ROWS, read_arrow
from maitre._json_lines import Batch, Column

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_BOOKKEEPING = re.compile(r"_(SUCCESS|temporary|(common_|spark_)?metadata|(started|committed)_.*)")


def is_parquet(path: Path) -> bool:
    if not path.is_file():  # Looking into a pipe would use up its first bytes.
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def data_files(folder: Path, files: list[Path]) -> list[Path]:
    """The files of a folder, less those such as `_SUCCESS` that writers of Parquet add."""
    names = {file: file.relative_to(folder).parts for file in files}
    if any("_delta_log" in parts for parts in names.values()):
        raise ValueError(
            f"{folder} holds a Delta table, whose files include rows that were deleted; "
            "read it with a library for Delta Lake, and import that frame"
        )
    if not any(map(is_parquet, files)):
        return files
    return [file for file in files if not any(map(_BOOKKEEPING.fullmatch, names[file]))]


def read_parquet(path: Path, root: Path) -> Iterator[Batch]:
    """The batches of a file. Each folder such as `city=Leeds` from `root` down adds a column."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise ImportError(f"reading {path} needs pyarrow: pip install pyarrow") from None
    folders = (name.partition("=") for name in path.relative_to(root.parent).parent.parts)
    partitions = {
        unquote(key): None if value == _NULL_PARTITION else unquote(value)
        for key, equals, value in folders
        if equals
    }
    return _read(pyarrow, path, partitions)


def _read(pyarrow: Any, path: Path, partitions: dict[str, str | None]) -> Iterator[Batch]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            schema = file.schema_arrow
            added = {key: value for key, value in partitions.items() if key not in schema.names}
            for batch in read_arrow(schema, file.iter_batches(BATCH_ROWS), file.metadata.num_rows):
                rows = len(batch[0].values)
                yield [*batch, *(Column(key, [value] * rows) for key, value in added.items())]
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from error
