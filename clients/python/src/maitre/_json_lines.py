"""Writes the rows of a frame as JSON Lines, so that the server's rules for files apply to them."""

import datetime
import decimal
import json
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

# From these on, a float no longer holds every whole number.
_FIRST_ROUNDED_DOUBLE = 2**53
_FIRST_ROUNDED_SINGLE = 2**24

_UTC = datetime.timezone.utc  # noqa: UP017 - datetime.UTC needs Python 3.11

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Column(NamedTuple):
    """Some rows of one column, as Python's values."""

    name: str
    values: Sequence[Any]
    single_precision: bool = False  # Whether its floats had 32 bits before Python widened them.


Batch = list[Column]


def json_lines(name: str, batches: Iterable[Batch]) -> Iterator[bytes]:
    """A line for each row. It is all ASCII, so an `encoding` meant for other files does no harm."""
    for batch in batches:
        names = [column.name for column in batch]
        for repeated, count in Counter(names).items():
            if count > 1:
                raise ValueError(
                    f"{name} has {count} columns named {repeated!r}; rename or drop one"
                )
        columns = [map(_single if each.single_precision else _plain, each.values) for each in batch]
        rows = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
        yield "".join([_encode(row) + "\n" for row in rows]).encode()


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**64 else str(value)
    if isinstance(value, float):
        return _float(value, _FIRST_ROUNDED_DOUBLE)
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return _collection(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.datetime):
        in_utc = value.astimezone(_UTC) if value.tzinfo else value
        return in_utc.isoformat()
    if isinstance(value, datetime.time):
        return _clock(3600 * value.hour + 60 * value.minute + value.second)
    if isinstance(value, datetime.timedelta):
        return _clock(int(value.total_seconds()))
    if isinstance(value, decimal.Decimal):
        return _decimal(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return _bytes(bytes(value))
    if type(value).__module__ == "numpy":
        return _numpy(value)
    return str(value)  # Such as a date or a UUID.


def _float(number: float, first_rounded: int) -> float | str | None:
    if math.isnan(number):
        return None
    if abs(number) >= first_rounded:
        return f"{number:.15E}"  # The server refuses this as an id, as it may have lost digits.
    return int(number) if number.is_integer() else number


def _single(number: float | None) -> float | str | None:
    """A float of 32 bits by its shortest digits: 4.1, and not 4.099999904632568."""
    if number is None:
        return None
    if abs(number) < _FIRST_ROUNDED_SINGLE:
        bits = struct.pack("f", number)
        rounded = (float(f"{number:.{digits}g}") for digits in range(6, 10))
        number = next(each for each in rounded if struct.pack("f", each) == bits)
    return _float(number, _FIRST_ROUNDED_SINGLE)


def _decimal(number: decimal.Decimal) -> Any:
    if number.is_finite() and number == int(number):
        return _plain(int(number))
    return _plain(float(number))


def _clock(seconds: int) -> str:
    """A time of day. A duration of a whole day is 24:00."""
    minutes, second = divmod(abs(seconds), 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}" + (f":{second:02}" if second else "")


def _collection(items: Any) -> Any:
    """A list, or a map, which Arrow gives as tuples and Polars as structs of a key and a value."""
    if items and all(isinstance(each, tuple) and len(each) == 2 for each in items):
        pairs = list(items)
    elif items and all(isinstance(each, dict) and list(each) == ["key", "value"] for each in items):
        pairs = [(each["key"], each["value"]) for each in items]
    else:
        pairs = []
    mapping = {str(_plain(key)): value for key, value in pairs}
    # With a key that repeats, as a day with two shifts does, it can only be a list.
    if pairs and len(mapping) == len(pairs):
        return _plain(mapping)
    ordered = sorted(items, key=str) if isinstance(items, set | frozenset) else items
    return [_plain(each) for each in ordered]


def _bytes(content: bytes) -> Any:
    try:
        return content.decode()
    except UnicodeDecodeError:
        # The server refuses this in a field that it reads, and passes over it in any other, such as
        # a geometry.
        return [{"bytes that are not UTF-8": len(content)}]


def _numpy(value: Any) -> Any:
    """An array or a scalar, as pandas has them within cells."""
    if value.dtype.kind in "mM":  # tolist gives nanoseconds as a bare count.
        value = value.astype(f"{value.dtype.kind}8[us]")
    elif value.dtype.kind == "f":  # Text has the shortest digits for a float of any width.
        value = value.astype(str).astype(float)
    return _plain(value.tolist())
