"""Imports generated reviews at the size of Yelp's whole dataset, then trains both tasks on them.

Usage: python3 bench/large_import.py [--share 0.05] [--no-training]

Everything runs at a quarter of the size too, to show how its cost grows. At full size the scratch
folder (see TMPDIR) needs 25 GB. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict, deque
from pathlib import Path

from harness import BIN, Server, scratch_server

# Yelp's release of 2022, with every business counted as a restaurant.
FULL_SIZE = {"reviews": 7_000_000, "restaurants": 150_000, "users": 2_000_000}
# A generated text is a quarter as long as a real one, so each takes in earlier ones of its place.
TEXTS_PER_REVIEW = 4

MOST_SERVER_BYTES = 500e6
MOST_TRAINING_BYTES = 12e9
# Of the time for each review, from a quarter of the size. Indexes grow a little faster than rows.
MOST_SLOWDOWN = 1.5


def generate(folder: Path, share: float) -> None:
    sizes = [f"--{name}={round(share * count)}" for name, count in FULL_SIZE.items()]
    sizes.append("--events-per-review=0")
    subprocess.run([BIN / "maitre-sample", folder, *sizes], check=True, stdout=subprocess.DEVNULL)
    short = (folder / "review.json").rename(folder / "short.json")
    recent: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=TEXTS_PER_REVIEW))
    with short.open() as lines, (folder / "review.json").open("w") as lengthened:
        for review in map(json.loads, lines):
            texts = recent[review["business_id"]]
            texts.appendleft(review["text"])
            print(json.dumps(review | {"text": " ".join(texts)}), file=lengthened)
    short.unlink()


def time_import(server: Server, dataset: str, folder: Path, label: str) -> float:
    """Prints an import's figures, and gives its seconds for each review."""
    (summary,), seconds = server.timed("import", dataset, folder)
    reviews: int = summary["reviewCount"]
    size = sum(int(file["sizeBytes"]) for file in summary["files"])
    print(
        f"{label}: {reviews:,} reviews, {size / 1e6:,.0f} MB, {seconds:.1f} s, "
        f"{reviews / seconds:,.0f} reviews/s, server's peak {server.peak_bytes() / 1e6:,.0f} MB"
    )
    return seconds / reviews


def train(server: Server, task: str, dataset: str) -> int:
    """Prints a training's figures, and gives its peak memory."""
    seconds = server.timed("train", task, "--dataset", dataset)[1]
    peak = server.last_worker_bytes()
    print(f"Training {task} on the {dataset}: {seconds:.0f} s, peak {peak / 1e6:,.0f} MB")
    return peak


def main() -> int:
    parser = argparse.ArgumentParser(description="Import and train at the size of Yelp's dataset.")
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    parser.add_argument("--no-training", action="store_true")
    options = parser.parse_args()

    with scratch_server() as server:
        few, files = server.scratch / "few", server.scratch / "files"
        generate(few, options.share / 4)
        generate(files, options.share)
        quarter = time_import(server, "quarter", few, "A quarter")
        whole = time_import(server, "whole", files, "The whole")
        time_import(server, "whole", files, "The whole again")
        met = {
            "time in proportion": whole <= MOST_SLOWDOWN * quarter,
            "server's memory": server.peak_bytes() <= MOST_SERVER_BYTES,
        }
        for task in () if options.no_training else ("hours", "taste"):
            train(server, task, "quarter")
            met[f"memory to train {task}"] = train(server, task, "whole") <= MOST_TRAINING_BYTES

    for target, held in met.items():
        print(f"{'Met' if held else 'MISSED'} at {options.share:.0%} of the full size: {target}")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
