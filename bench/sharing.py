#!/usr/bin/python3
"""How training shares the processor with other programs, and with serving.

Usage: sharing.py DATA_DIR [ROUNDS]

Each round measures both sides of each pair in turn, and the table has the medians. The goals are
that training takes at most 4 times as long beside one busy program for each core, and that it at
most doubles the p99 of Recommend. Run it on a quiet machine.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from harness import BIN, Record, Server, read_records, scratch_server
from load_client import load

sys.path.append(str(BIN.parent / "lib/python3/dist-packages"))
import maitre  # noqa: E402

CORES = len(os.sched_getaffinity(0))
LOAD_SECONDS = 3
LIGHT_PAUSE_SECONDS = 0.005
TRAIN = ("train", "hours", "--dataset", "data")


@contextlib.contextmanager
def busy_programs() -> Iterator[None]:
    programs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(CORES)]
    try:
        yield
    finally:
        for program in programs:
            program.kill()
            program.wait()


@contextlib.contextmanager
def training(server: Server, count: int) -> Iterator[None]:
    """Keeps the worker at work, with more trainings than can end meanwhile."""
    ids = [server.run(*TRAIN, "--no-wait")[0]["id"] for _ in range(count)]
    yield
    if server.run("operations", "show", ids[-1])[0]["done"]:
        sys.exit("The trainings ended before the load did; use more data.")
    for each in reversed(ids):
        server.run("operations", "cancel", each)
    time.sleep(1)  # The server kills a cancelled worker within this time.


def python_p99(client: maitre.Client, users: list[Record], pause: float) -> float:
    """In microseconds, of one call at a time from the Python package."""
    times = []
    end = time.perf_counter() + LOAD_SECONDS
    for user in cycle(users):
        if (start := time.perf_counter()) > end:
            break
        client.recommend(user_id=user["userId"])
        times.append(time.perf_counter() - start)
        if pause:
            time.sleep(pause)
    return 1e6 * statistics.quantiles(times, n=100)[-1]


def main() -> None:
    folder = Path(sys.argv[1])
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    users = [{"userId": each["user_id"]} for each in islice(read_records(folder, "review"), 5000)]
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with scratch_server() as server, maitre.connect(server.address) as client:
        server.run("import", "data", folder)
        server.run("train", "taste", "--dataset", "data")
        client.recommend()
        loads: dict[str, Callable[[], float]] = {
            "C++ calls without pause": lambda: load(
                "serial", LOAD_SECONDS, "Recommend", users, server.address
            )["p99"],
            "Python calls without pause": lambda: python_p99(client, users, 0),
            "Python calls 5 ms apart": lambda: python_p99(client, users, LIGHT_PAUSE_SECONDS),
        }
        for _ in range(rounds):
            time.sleep(1)  # A worker gives way for this long after a prediction.
            alone = server.timed(*TRAIN)[1]
            with busy_programs():
                beside = server.timed(*TRAIN)[1]
            pairs[f"Training beside {CORES} busy programs, seconds"].append((alone, beside))
            idle = [measure() for measure in loads.values()]
            with training(server, int(len(loads) * LOAD_SECONDS / alone) + 3):
                busy = [measure() for measure in loads.values()]
            for name, *pair in zip(loads, idle, busy, strict=True):
                pairs[f"p99 of Recommend during training, {name}, µs"].append((pair[0], pair[1]))

    print("| Measure | Alone | Sharing | Ratio | Ratio's range |\n| --- | --- | --- | --- | --- |")
    for name, measured in pairs.items():
        alone, sharing = (statistics.median(side) for side in zip(*measured, strict=True))
        ratios = [second / first for first, second in measured]
        spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
        print(f"| {name} | {alone:.4g} | {sharing:.4g} | {sharing / alone:.1f} | {spread} |")


if __name__ == "__main__":
    main()
