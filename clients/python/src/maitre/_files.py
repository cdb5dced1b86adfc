"""Turns files, folders and data frames into the messages of an import."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from maitre import v1
from maitre._frames import Frame, read_frame
from maitre._json_lines import json_lines
from maitre._parquet import data_files, is_parquet, read_parquet

CHUNK_BYTES = 1 << 20

StrPath = str | os.PathLike[str]


class Upload(NamedTuple):
    """What the server sees as one file. Its pieces are read only as they are sent."""

    name: str
    pieces: Iterator[bytes]


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _visible_files(entry)


def _read_file(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(CHUNK_BYTES):
            yield piece


def _uploads_at(path: Path) -> Iterator[Upload]:
    if not path.exists():
        raise FileNotFoundError(f"there is no file or folder {path}")
    files = [path]
    if path.is_dir():
        files = data_files(path, sorted(_visible_files(path), key=os.fsencode))
    if not files:
        raise FileNotFoundError(f"there are no files in {path}")
    for file in files:
        name = os.fsencode(file).decode(errors="replace")
        if is_parquet(file):
            yield Upload(name, json_lines(name, read_parquet(file, path)))
        else:
            yield Upload(name, _read_file(file))


def find_uploads(sources: Iterable[StrPath | Frame]) -> list[Upload]:
    """The frames, and the files at the paths, in the order of `maitre import`."""
    uploads: list[Upload] = []
    frames = 0
    for source in sources:
        if isinstance(source, str | os.PathLike):
            uploads += _uploads_at(Path(source))
        else:
            frames += 1
            name = f"frame {frames}"
            uploads.append(Upload(name, json_lines(name, read_frame(source))))
    return uploads


def import_requests(
    start: v1.ImportDatasetRequest.Start, uploads: Iterable[Upload]
) -> Iterator[v1.ImportDatasetRequest]:
    yield v1.ImportDatasetRequest(start=start)
    finish = v1.ImportDatasetRequest.Finish()
    for name, pieces in uploads:
        yield v1.ImportDatasetRequest(file=name)
        size, digest = 0, hashlib.sha256()
        for piece in pieces:
            size += len(piece)
            digest.update(piece)
            for at in range(0, len(piece), CHUNK_BYTES):
                yield v1.ImportDatasetRequest(chunk=piece[at : at + CHUNK_BYTES])
        finish.files.add(name=name, size_bytes=size, sha256=digest.hexdigest())
    yield v1.ImportDatasetRequest(finish=finish)
