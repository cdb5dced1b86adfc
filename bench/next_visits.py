"""The default model of tastes on the split by time, beside libraries and taste_next.py.

DATA_DIR holds Yelp's reviews up to late 2016. Each library is tuned at an earlier cut and tested
once, on the same users and metrics. Prints Markdown tables.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from contest import REPEATS, on_cores
from harness import Record, Server, read_records, scratch_server

CUT = "2016-06-01"
OTHER_CUTS = ("2015-12-01", "2015-06-01")
SLICES = ("history 1-2", "history 3-19", "history 20+")
NEARBY = "popular lately nearby"

# By candidate, slice and metric.
Figures = dict[tuple[str, str, str], Record]


def run_python(reference: Path, script: Path, *arguments: object) -> Any:
    """The JSON that a peer prints, on one core."""
    command = [sys.executable, "-B", str(script), *map(str, arguments)]
    variables = os.environ | {"PYTHONPATH": str(reference), "OPENBLAS_NUM_THREADS": "1"}
    with on_cores(1):
        output = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output)


def evaluate(server: Server, dataset: str, cut: str) -> Figures:
    (evaluation,) = server.run("evaluate", "taste", "--dataset", dataset, "--test-since", cut)
    return {
        (row["candidate"], row["slice"], row["metric"]): row for row in evaluation["measurements"]
    }


def print_table(rows: Iterable[Iterable[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(lines[0]))
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def print_methods(ours: Figures, libraries: Record, reference: Record) -> None:
    metrics = ("recall_at_20", "ndcg_at_20", "auc")
    methods: dict[str, Record] = {}
    for (name, part, metric), row in ours.items():
        if part == "all" and metric in metrics:
            methods.setdefault(name, {})[metric] = row.get("value", 0)
    users = ours["default", "all", "recall_at_20"]["n"]
    if not users == libraries["users"] == reference["users"]:
        raise SystemExit("the programs tested different numbers of users")
    methods |= libraries["models"]
    methods["taste_next.py"] = reference["lists"]["best"] | reference["liking"]["best"]
    ranked = sorted(methods, key=lambda name: [-methods[name].get(each, 0) for each in metrics])
    cells = [
        [name, *(f"{methods[name][each]:.3f}" if each in methods[name] else "" for each in metrics)]
        for name in ranked
    ]
    print_table([[f"Cut at {CUT}; {users:,} users", "Recall@20", "NDCG@20", "AUC"], *cells])
    best = max(each["recall_at_20"] for each in libraries["models"].values())
    print(f"Recall is {methods['default']['recall_at_20'] / best:.2f} times the best library's.\n")


def gain_row(title: str, figures: Figures, part: str = "all") -> list[str]:
    own, nearby = (figures[name, part, "recall_at_20"] for name in ("default", NEARBY))
    gain = figures["default", part, "recall_at_20_over_nearby"]
    return [
        title,
        f"{own['n']:,}",
        *(f"{row['value']:.3f}" for row in (own, nearby)),
        f"{gain['value']:+.3f} ({gain['low']:+.3f} to {gain['high']:+.3f})",
    ]


def print_gains(server: Server, data: Path, main: Figures) -> None:
    visits = (
        {key: review[key] for key in ("user_id", "business_id", "date")} | {"kind": "visit"}
        for review in read_records(data, "review")
    )
    server.load("visits", read_records(data, "business"))
    server.load("visits", visits)
    print_table(
        [
            ["Recall@20", "Users", "Default", NEARBY.capitalize(), "Gain (95% interval)"],
            gain_row(f"Cut at {CUT}", main),
            *(gain_row(f"Its slice `{part}`", main, part) for part in SLICES),
            *(gain_row(f"Cut at {cut}", evaluate(server, "data", cut)) for cut in OTHER_CUTS),
            gain_row("Every review as a bare visit", evaluate(server, "visits", CUT)),
        ]
    )


def worker_seconds(server: Server) -> float:
    """The CPU time of the server's finished workers, without PostgreSQL's."""
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def print_training_time(data: Path, reference: Record) -> None:
    """Both read the data and learn from all before the cut. Only Maitre also stores its model."""
    with on_cores(1), scratch_server() as server:
        server.load("data", read_records(data, "business"))
        server.load("data", (each for each in read_records(data, "review") if each["date"] < CUT))
        before = worker_seconds(server)
        ours = median(
            server.timed("train", "taste", "--dataset", "data")[1] for _ in range(REPEATS)
        )
        server.run("operations")
        worker = (worker_seconds(server) - before) / REPEATS
    theirs = reference["cpu_seconds"]["read"] + reference["cpu_seconds"]["train"]
    print(
        f"On one core, training takes {ours:.2f} s ({worker:.2f} s of the worker's CPU), and "
        f"taste_next.py {theirs:.2f} s of CPU: {theirs / ours:.1f} times as long."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("reference", type=Path, metavar="REFERENCE_DIR", help="has taste_next.py")
    parser.add_argument("--libraries", type=Path, help="keeps their results for the next run")
    arguments = parser.parse_args()
    data, folder, kept = arguments.data, arguments.reference, arguments.libraries

    if kept and kept.exists():
        libraries = json.loads(kept.read_text())
    else:
        script = Path(__file__).with_name("peers") / "taste_libraries.py"
        libraries = run_python(folder, script, data, CUT)
        if kept:
            kept.write_text(json.dumps(libraries, indent=1))
    reference = run_python(folder, folder / "taste_next.py", data, "--cut", CUT)
    with scratch_server() as server:
        server.run("import", "data", data)
        figures = evaluate(server, "data", CUT)
        print_methods(figures, libraries, reference)
        print_gains(server, data, figures)
    print_training_time(data, reference)


if __name__ == "__main__":
    main()
