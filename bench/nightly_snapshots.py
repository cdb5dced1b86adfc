"""Imports nightly snapshots with edits and deletions, and follows the database's size.

Usage: python3 bench/nightly_snapshots.py [--share 0.05] [--nights 20] [--no-ids] [--no-retention]

Each night edits, deletes and adds 1% of the reviews each. Autovacuum keeps its thresholds, but
looks every second, as a night here is far shorter than a real one. Exits with 1 if the last export
differs from the source, or if the database is still growing.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness import BIN, Record, Server, scratch_server
from large_import import generate

CHANGED_SHARE = 0.01
# Of the growth in the first quarter of the nights, over the last quarter.
MOST_GROWTH = 0.1


def psql(server: Server, *statements: str) -> str:
    database = f"host={server.scratch}/data/postgres user=maitre dbname=postgres"
    commands = [f"--command={statement}" for statement in statements]
    return subprocess.check_output(["psql", "-XqAt", *commands, database], text=True)


def change(reviews: list[Record], night: int, chance: random.Random) -> None:
    count = round(CHANGED_SHARE * len(reviews))
    chosen = chance.sample(range(len(reviews)), 2 * count)
    for i in chosen[:count]:
        reviews[i] = reviews[i] | {"text": reviews[i]["text"][::-1], "stars": chance.randint(1, 5)}
    for i in chosen[count:]:
        new_id = f"{chance.getrandbits(88):022x}"
        reviews[i] = reviews[i] | {"review_id": new_id, "user_id": f"user {night} {i}"}


def write(reviews: list[Record], file: Path, with_ids: bool) -> None:
    with file.open("w") as lines:
        for review in reviews:
            kept = review if with_ids else {k: v for k, v in review.items() if k != "review_id"}
            print(json.dumps(kept), file=lines)


def export_is_source(server: Server, reviews: list[Record], with_ids: bool) -> bool:
    def digest(review: Record, names: tuple[str, ...]) -> int:
        return hash(tuple(review[name] for name in names[not with_ids :]))

    source = Counter(
        digest(each, ("review_id", "business_id", "user_id", "stars", "text")) for each in reviews
    )
    command = [str(BIN / "maitre"), "--server", server.address, "export", "d"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        return source == Counter(
            digest(each, ("reviewId", "businessId", "userId", "stars", "text"))
            for each in map(json.loads, export.stdout or ())
            if "reviewId" in each
        )


def main() -> int:
    parser = argparse.ArgumentParser(description="Import nightly snapshots, and prune.")
    parser.add_argument("--share", type=float, default=0.05, help="of Yelp's whole dataset")
    parser.add_argument("--nights", type=int, default=20)
    parser.add_argument("--no-ids", action="store_true")
    parser.add_argument("--no-retention", action="store_true")
    options = parser.parse_args()

    with scratch_server() as server:
        psql(server, "ALTER SYSTEM SET autovacuum_naptime = 1", "SELECT pg_reload_conf()")
        files = server.scratch / "files"
        generate(files, options.share)
        with (files / "review.json").open() as lines:
            reviews = list(map(json.loads, lines))
        chance = random.Random(0)
        sizes, imports, prunings = [], [], []
        for night in range(options.nights + 1):
            if night > 0:
                change(reviews, night, chance)
            write(reviews, files / "review.json", not options.no_ids)
            imports.append(server.timed("import", "d", files, "--snapshot")[1])
            policy = () if options.no_retention else ("--revisions", 3, "--keep-for", 0)
            prunings.append(server.timed("retention", "prune", *policy)[1])
            sizes.append(int(psql(server, "SELECT pg_database_size(current_database())")))
            print(
                f"Night {night}: import {imports[-1]:.1f} s, pruning {prunings[-1]:.1f} s, "
                f"database {sizes[-1] / 1e6:,.0f} MB",
                flush=True,
            )
        unchanged = server.timed("import", "d", files, "--snapshot")[1]
        print(
            f"{len(reviews):,} reviews: first import {imports[0]:.1f} s, median night "
            f"{statistics.median(imports[1:]):.1f} s, median pruning "
            f"{statistics.median(prunings[1:]):.1f} s, unchanged snapshot {unchanged:.1f} s"
        )
        quarter = max(options.nights // 4, 1)
        early, late = sizes[quarter] - sizes[0], sizes[-1] - sizes[-1 - quarter]
        met = {
            "the export equals the source": export_is_source(server, reviews, not options.no_ids),
            "the database has stopped growing": late <= MOST_GROWTH * early,
        }

    for target, held in met.items():
        print(f"{'Met' if held else 'MISSED'}: {target}")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
