"""Turns files and folders into the messages of an import."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from maitre import v1

CHUNK_BYTES = 1 << 20

StrPath = str | os.PathLike[str]


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _visible_files(entry)


def find_files(paths: Iterable[StrPath]) -> list[Path]:
    """The files at these paths and in these folders, in the order of `maitre import`."""
    files = []
    for path in map(Path, paths):
        if not path.exists():
            raise FileNotFoundError(f"there is no file or folder {path}")
        found = sorted(_visible_files(path), key=os.fsencode) if path.is_dir() else [path]
        if not found:
            raise FileNotFoundError(f"there are no files in {path}")
        files += found
    return files


def import_requests(
    start: v1.ImportDatasetRequest.Start, files: Iterable[Path]
) -> Iterator[v1.ImportDatasetRequest]:
    yield v1.ImportDatasetRequest(start=start)
    finish = v1.ImportDatasetRequest.Finish()
    for path in files:
        name = os.fsencode(path).decode(errors="replace")
        yield v1.ImportDatasetRequest(file=name)
        size, digest = 0, hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                size += len(chunk)
                digest.update(chunk)
                yield v1.ImportDatasetRequest(chunk=chunk)
        finish.files.add(name=name, size_bytes=size, sha256=digest.hexdigest())
    yield v1.ImportDatasetRequest(finish=finish)
