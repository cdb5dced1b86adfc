#!/usr/bin/env python3
"""Time and peak memory of import, training and one prediction, through the command line.

Usage: costs.py DATA_DIR...

Each folder gets a fresh server, and both tasks as far as its data supports them.
"""

import statistics
import sys
from itertools import islice
from pathlib import Path

from harness import Server, read_records, scratch_server

REPEATS = 30


def report(work: str, seconds: float, peak_bytes: int, process: str) -> None:
    print(f"  {work:34} {seconds:9.3f} s {peak_bytes / 1e6:7.0f} MB in the {process}", flush=True)


def measure_task(server: Server, task: str, command: str, ids: list[str]) -> None:
    models, seconds = server.timed("train", task, "--dataset", "data", check=False)
    if not models:
        return
    report(f"train {task}", seconds, server.last_worker_bytes(), "worker")
    server.forget_peak()
    first, *later = (server.timed(command, each)[1] for each in ids)
    peak = server.peak_bytes()
    report(f"{command}, first (loads the model)", first, peak, "server")
    report(f"{command}, median of the next", statistics.median(later), peak, "server")


def main() -> None:
    for folder in map(Path, sys.argv[1:]):
        businesses = [each["business_id"] for each in read_records(folder, "business")]
        reviews = islice(read_records(folder, "review"), REPEATS)
        users = [review.get("user_id", "") for review in reviews]
        with scratch_server() as server:
            (summary,), seconds = server.timed("import", "data", folder)
            print(f"{folder}: {len(businesses)} businesses, {summary['reviewCount']} reviews")
            report("import", seconds, server.peak_bytes(), "server")
            measure_task(server, "hours", "hours", businesses[:REPEATS])
            measure_task(server, "taste", "recommend", users)


if __name__ == "__main__":
    main()
