"""Imports the same generated reviews from CSV and from workbooks, and prints the times.

Usage: /usr/bin/python3 bench/workbook_import.py [--reviews 200000]

It needs the Debian packages python3-xlsxwriter and time.
"""

import argparse
import csv
import json
import subprocess
from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter
from harness import BIN, scratch_server
from large_import import FULL_SIZE, generate

COLUMNS = ["review_id", "business_id", "user_id", "stars", "date", "text"]


def read_rows(reviews: Path) -> list[list[Any]]:
    with reviews.open() as lines:
        dated = (r | {"date": datetime.fromisoformat(r["date"])} for r in map(json.loads, lines))
        return [COLUMNS, *([review[column] for column in COLUMNS] for review in dated)]


def write_workbook(file: Path, rows: list[list[Any]], inline: bool) -> None:
    options = {"constant_memory": inline, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def converter_costs(file: Path) -> str:
    """What the process that parses the workbook takes, when it is run alone."""
    # GNU time starts it, because a child of this process would inherit its peak of memory.
    command = ["/usr/bin/time", "--format=%U %S %M", BIN.parent / "lib/maitre/maitre-xlsx"]
    with file.open("rb") as book:
        timed = subprocess.run(
            [*map(str, command), str(2**62)],
            stdin=book,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
    timed.check_returncode()
    user, system, kilobytes = map(float, timed.stderr.split())
    return f"; parsing takes {user + system:.1f} s of a core and {kilobytes / 1e3:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the import of a workbook against CSV.")
    parser.add_argument("--reviews", type=int, default=200_000)
    with scratch_server() as server:
        generate(server.scratch / "sample", parser.parse_args().reviews / FULL_SIZE["reviews"])
        rows = read_rows(server.scratch / "sample/review.json")
        files = [server.scratch / name for name in ("plain.csv", "shared.xlsx", "inline.xlsx")]
        with files[0].open("w", newline="") as text:
            csv.writer(text).writerows(rows)
        write_workbook(files[1], rows, inline=False)
        write_workbook(files[2], rows, inline=True)
        for file in files:
            (summary,), seconds = server.timed("import", file.stem, file)
            print(
                f"{file.name}: {summary['reviewCount']:,} reviews, "
                f"{file.stat().st_size / 1e6:.0f} MB, {seconds:.1f} s"
                + (converter_costs(file) if file.suffix == ".xlsx" else "")
            )


if __name__ == "__main__":
    main()
