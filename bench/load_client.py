"""Runs the load client, bench/load.cc."""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from typing import Literal

from harness import BIN, Record


def load(
    mode: Literal["latency", "sized-latency", "serial", "throughput"],
    seconds: float,
    method: str,
    requests: Iterable[Record],
    *addresses: str,
) -> dict[str, float]:
    """Its figures. Latencies are in microseconds."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(json.dumps(request) + "\n" for request in requests)
        file.flush()
        command = [str(BIN.parent / "bench/load"), mode, str(seconds), method, file.name]
        output = subprocess.run([*command, *addresses], stdout=subprocess.PIPE, check=True).stdout
    figures: dict[str, float] = json.loads(output)
    return figures
