#!/usr/bin/python3
"""The server's resident memory before and after 200 promotions under load.

Usage: swap_memory.py hours|taste DATA_DIR

Version 2 is the default model and version 1 a simpler one, so that their answers differ.
"""

import functools
import sys
import time
from itertools import islice
from pathlib import Path

from harness import BIN, read_records, scratch_server
from swaps import resident_bytes, swap_under_load

sys.path.append(str(BIN.parent / "lib/python3/dist-packages"))
import maitre  # noqa: E402

SWAPS = 200
SIMPLER = {"hours": "metadata | ridge", "taste": "bias"}
# Longer than the server's poll, which frees what the last requests held.
SETTLING_SECONDS = 3


def main() -> None:
    task, folder = sys.argv[1], Path(sys.argv[2])
    reviews = list(islice(read_records(folder, "review"), 0, 1000, 500))
    with scratch_server() as server, maitre.connect(server.address, retries=False) as client:
        server.run("import", "data", folder)
        server.run("train", task, "--dataset", "data", "--pipeline", SIMPLER[task])
        [model] = server.run("train", task, "--dataset", "data")
        questions = [
            functools.partial(client.predict_hours, business_id=review["business_id"])
            if task == "hours"
            else functools.partial(client.recommend, user_id=review["user_id"])
            for review in reviews
        ]
        print(f"empty: {resident_bytes(server.pid) / 1e6:.0f} MB")
        print(f"the default model's artifact: {int(model['sizeBytes']) / 1e6:.0f} MB")
        for swaps in (0, SWAPS):
            answers = swap_under_load(
                lambda version: client.promote_model(name=f"{task}@{version}"), questions, swaps
            )
            time.sleep(SETTLING_SECONDS)
            megabytes = resident_bytes(server.pid) / 1e6
            print(f"after {swaps} swaps: {megabytes:.0f} MB, {answers.total()} answers", flush=True)


if __name__ == "__main__":
    main()
