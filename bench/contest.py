"""Runs Maitre's drivers and the Python peers under the same conditions."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from comparison import Inputs
from harness import BIN

REPEATS = 5


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confines the processes started inside, which size their thread pools to match."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < count:
        raise SystemExit(f"this comparison takes {count} cores")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_driver(name: str, *arguments: object) -> list[list[float]]:
    """The numbers on each line that a C++ program of this folder prints."""
    command = [str(BIN.parent / "bench" / name), *map(str, arguments)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [[*map(float, line.split())] for line in output.splitlines()]


def typical_run(name: str, *arguments: object) -> list[list[float]]:
    """The median of a few runs, by the seconds that start each line. One is too short to trust."""
    runs = [run_driver(name, *arguments) for _ in range(REPEATS)]
    return sorted(runs, key=lambda lines: sum(line[0] for line in lines))[REPEATS // 2]


def run_peer(inputs: Inputs, name: str, *arguments: object) -> Any:
    """The JSON that peers/NAME.py prints. Its BLAS picks its own kernels, as any user's would."""
    script = Path(__file__).with_name("peers") / f"{name}.py"
    command = [sys.executable, "-B", str(script), *map(str, arguments)]
    variables = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    variables["PYTHONPATH"] = str(inputs.reference)
    return json.loads(
        subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout
    )
