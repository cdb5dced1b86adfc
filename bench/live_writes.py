"""Times thumbs on a dataset while an import into it is paused, and while a large one streams in.

Usage: python3 bench/live_writes.py [--share 0.05] [--files DIR]

The large import has the size of Yelp's whole dataset, and nearly all of its records are new. One
client sends a thumb every 50 ms throughout. The import's own turn lies between those of two thumbs,
so the time from the start of the one to the end of the other bounds its length. At full size the
scratch folder (see TMPDIR) needs 25 GB. Exits with 1 if an earlier thumb takes over two seconds.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, Server, scratch_server
from large_import import generate

PERIOD_SECONDS = 0.05
PAUSE_SECONDS = 10
MOST_SECONDS = 2


@dataclass
class Thumb:
    end: float
    seconds: float
    review_count: int  # The dataset's, with this thumb.


def send_thumbs(server: Server, while_true: Callable[[], bool]) -> list[Thumb]:
    thumbs: list[Thumb] = []
    while while_true():
        (summary,), seconds = server.timed("review", "d", f"user{time.time_ns()}", "nook", "up")
        thumbs.append(Thumb(time.monotonic(), seconds, summary["reviewCount"]))
        time.sleep(PERIOD_SECONDS)
    return thumbs


def report(label: str, thumbs: list[Thumb]) -> float:
    """Prints the thumbs' times, and gives the longest."""
    seconds = [thumb.seconds for thumb in thumbs]
    median, longest = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{label}: {len(seconds)} thumbs, median {median:.0f} ms, longest {longest:.0f} ms")
    return max(seconds)


def start_import(server: Server, path: Path | str) -> subprocess.Popen[str]:
    command = [str(BIN / "maitre"), "--server", server.address, "--json", "import", "d", str(path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def beside_paused_import(server: Server) -> float:
    with start_import(server, "-") as importer:
        for number in range(3000):
            review = {"business_id": "nook", "text": f"{number} " * 300}
            print(json.dumps(review), file=importer.stdin, flush=True)
        end = time.monotonic() + PAUSE_SECONDS
        thumbs = send_thumbs(server, lambda: time.monotonic() < end)
        importer.communicate()
    return report("Beside a paused import", thumbs)


def beside_large_import(server: Server, files: Path) -> float:
    start = time.monotonic()
    with start_import(server, files) as importer:
        thumbs = send_thumbs(server, lambda: importer.poll() is None)
        summary = json.loads(importer.communicate()[0])
    print(f"Imported {summary['reviewsWritten']:,} reviews in {time.monotonic() - start:.0f} s")
    end = time.monotonic()
    before = [thumb for thumb in thumbs if thumb.review_count < summary["reviewCount"]]
    turn_end = thumbs[len(before)].end if len(before) < len(thumbs) else end
    turn_start = before[-1].end - before[-1].seconds
    print(f"Its turn took at most {1000 * (turn_end - turn_start):.0f} ms")
    return report("Before it was published", before)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time thumbs beside imports.")
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    parser.add_argument("--files", type=Path, help="import these, and generate none")
    options = parser.parse_args()

    with scratch_server() as server:
        files = options.files or server.scratch / "files"
        if not options.files:
            generate(files, options.share)
        server.load("d", [{"business_id": "nook", "name": "Nook"}])
        longest = max(beside_paused_import(server), beside_large_import(server, files))
    return 0 if longest <= MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
