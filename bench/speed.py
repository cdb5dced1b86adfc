"""Runs Maitre beside each peer, on the same data and threads, and prints a table of ratios.

Start it with speed.sh, which installs the peers.
"""

import argparse
import importlib
from pathlib import Path

from comparison import HEADINGS, Inputs

# Each is a module in rows/, whose `measure(inputs)` yields comparisons.
GROUPS = sorted(file.stem for file in Path(__file__).with_name("rows").glob("[a-z]*.py"))


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="speed.sh", description=__doc__)
    parser.add_argument("data", type=Path, help="holds hours-2015, taste-2016 and opinion-lexicon")
    parser.add_argument("reference", type=Path, help="holds the Python peers")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    inputs = Inputs(
        hours=data / "hours-2015",
        taste=data / "taste-2016",
        lexicon=data / "opinion-lexicon",
        reference=arguments.reference.resolve(),
    )

    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    for group in arguments.only:
        for comparison in importlib.import_module(f"rows.{group}").measure(inputs):
            print_row(comparison.cells())


if __name__ == "__main__":
    main()
