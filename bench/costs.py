#!/usr/bin/env python3
"""Times each command, kind of request and start-up once, and prints a table with a column a size.

Usage: costs.py [SCALE...]

A scale is the size of a synthetic sample, against 6,400 restaurants with 340,000 reviews. By
default they are 0.05 and 10. A cell holds wall time, which for a request is a median. In brackets
is the processor time of the server, its workers and PostgreSQL, and of `maitre` if it ran.
Progress goes to standard error.
"""

import csv
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

from comparison import rounded
from harness import BIN, Record, Server, read_records, running_server
from load_client import load

SIZES = {"restaurants": 6_400, "users": 100_000, "reviews": 340_000}
BATCH = 5_000
RECORD_PLACES = 300

Cost = tuple[str, str]


def spell(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{rounded(seconds * 1e6)} µs"
    return f"{rounded(seconds * 1e3)} ms" if seconds < 1 else f"{rounded(seconds)} s"


def processor_seconds(pid: int) -> float:
    """Of a process and all its descendants, living or reaped."""
    with suppress(OSError):
        reaped = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
        own = time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid gives.
        ticks = sum(map(int, reaped))
        return own + ticks / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
    return 0


class Bench:
    """A server, a sample, and the ids in it that requests use."""

    def __init__(self, server: Server, sample: Path) -> None:
        self.server = server
        self.sample = sample
        self.places = list(islice(read_records(sample, "business"), 1000))
        self.reviews = list(islice(read_records(sample, "review"), 4 * BATCH))
        self.users = list(dict.fromkeys(review["user_id"] for review in self.reviews))[:BATCH]
        self.output = ""

    def spent(self) -> float:
        clients = resource.getrusage(resource.RUSAGE_CHILDREN)
        return clients.ru_utime + clients.ru_stime + processor_seconds(self.server.pid)

    def command(self, line: str, *more: object, label: str = "") -> Cost:
        """Runs `maitre` with the words of `line` and more. Keeps the start of its output."""
        command = [BIN / "maitre", "--server", self.server.address, *line.split(), *more]
        with tempfile.TemporaryFile("w+") as output:
            before, start = self.spent(), time.perf_counter()
            subprocess.run(list(map(str, command)), stdout=output, check=True)
            cost = f"{spell(time.perf_counter() - start)} ({spell(max(self.spent() - before, 0))})"
            output.seek(0)
            self.output = output.read(1 << 20)
        return f"`{line}`{label}", cost

    def loading(self, line: str, *more: object) -> Cost:
        self.server.forget_peak()
        work, cost = self.command(line, *more, label=", which loads the model")
        return work, f"{cost}, {self.server.peak_bytes() / 1e6:,.0f} MB"

    def median(self, work: str, method: str, requests: list[Record]) -> Cost:
        before = processor_seconds(self.server.pid)
        figures = load("serial", 0.5, method, requests, self.server.address)
        each = (processor_seconds(self.server.pid) - before) / figures["calls"]
        return f"`{method}`{work}", f"{spell(figures['p50'] / 1e6)} ({spell(each)})"

    def over_http(self, work: str, method: str, requests: list[Record], pause: float = 0) -> Cost:
        connection, times = HTTPConnection(self.server.http_address), []
        for request in requests:
            time.sleep(pause)
            body, start = json.dumps(request).encode(), time.perf_counter()
            path = f"/maitre.v1.PredictionService/{method}"
            connection.request("POST", path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            text = response.read()
            times.append(time.perf_counter() - start)
            assert response.status == 200, text
        return f"`{method}` as JSON over HTTP, from Python{work}", spell(statistics.median(times))

    def file(self, text: str) -> Path:
        path = self.server.scratch / "input"
        path.write_text(text)
        return path


def hours_costs(bench: Bench) -> Iterator[Cost]:
    ids = [place["business_id"] for place in bench.places]
    yield bench.loading("hours", ids[0])
    yield bench.median(", stored, asked first", "PredictHours", [{"businessId": i} for i in ids])
    quoted = [{"businessId": each, "options": {"evidence": True}} for each in ids]
    yield bench.median(", the same with evidence", "PredictHours", quoted)
    yield bench.command("hours --missing")
    place = set(ids[:RECORD_PLACES])
    lines = (each for each in read_records(bench.sample, "review") if each["business_id"] in place)
    records = bench.file("".join(json.dumps(each) + "\n" for each in lines))
    places = bench.server.scratch / "places"
    places.write_text("".join(json.dumps(each) + "\n" for each in bench.places[:RECORD_PLACES]))
    files = (places, "--records", records)
    yield bench.command("hours --records", *files, label=f", of {RECORD_PLACES} restaurants")
    yield bench.command("audit --csv --limit 200")
    rows = list(csv.DictReader(io.StringIO(bench.output.removeprefix("\ufeff"))))
    writer = csv.DictWriter(sheet := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(row | {"verdict": "confirmed"} for row in rows)
    yield bench.command("audit import data", bench.file(sheet.getvalue()))


def taste_costs(bench: Bench) -> Iterator[Cost]:
    yield bench.loading("recommend", bench.users[0])
    place, users = bench.places[0], [{"userId": user} for user in bench.users]
    circle = {"latitude": place["latitude"], "longitude": place["longitude"], "radiusKm": 3}
    friday = {"openAtLocalTime": {"day": "FRIDAY", "clock": "19:30"}}
    rated = [{"businessId": each["business_id"], "stars": 5} for each in bench.places[:3]]
    kinds: dict[str, Record] = {
        "": {},
        ", a stranger": {"userId": ""},
        ", a stranger with three ratings": {"userId": "", "reviews": rated},
        ", 100 candidates": {"candidateIds": [each["business_id"] for each in bench.places[:100]]},
        ", top 100": {"limit": 100},
        ", least chance 0.7": {"minLikeProbability": 0.7},
        ", in a city": {"filter": {"city": place["city"]}},
        ", within 3 km": {"filter": {"near": circle}},
        ", open by listed hours": {"filter": friday | {"listedHoursOnly": True}},
        ", open, with inferred hours": {"filter": friday},
        ", with reasons": {"reasons": True},
    }
    for work, fields in kinds.items():
        yield bench.median(work, "Recommend", [user | fields for user in users[:1000]])
    heaviest = [{"userId": each["userId"]} for each in bench.server.run("users", "data")]
    yield bench.median(", the 20 heaviest users", "Recommend", heaviest)
    yield bench.over_http("", "Recommend", users[:300])
    batch = "".join(json.dumps(users[i % len(users)]) + "\n" for i in range(BATCH))
    yield bench.command("--json recommend --requests", bench.file(batch), label=f", {BATCH:,}")


def change_costs(bench: Bench) -> Iterator[Cost]:
    """With both models loaded, so each includes bringing them up to date."""
    place = bench.places[0]["business_id"]
    yield bench.command("review data", bench.users[0], place, "up")
    yield bench.command("update data", place, "--closed")
    lines = "".join(json.dumps(each | {"stars": 3}) + "\n" for each in bench.reviews[:100])
    yield bench.command("import data", bench.file(lines), label=", 100 changed reviews")
    yield bench.command("erase data", bench.users[1])


def backup_costs(scratch: Path) -> Iterator[Cost]:
    for flag, folder in (("--backup", "data"), ("--restore", "restored")):
        command = [BIN / "maitre-server", "--data-dir", scratch / folder, flag, scratch / "dump"]
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), stdout=sys.stderr, check=True)
        yield f"`maitre-server {flag}`", spell(time.perf_counter() - start)


def costs(bench: Bench) -> Iterator[Cost]:
    yield bench.command("--version")
    yield bench.command("import data", bench.sample)
    for task in ("hours", "taste"):
        work, cost = bench.command(f"train {task} --dataset data")
        yield work, f"{cost}, {bench.server.last_worker_bytes() / 1e6:,.0f} MB"
    yield bench.median("", "Ping", [{}])
    yield bench.over_http(", after a quiet second", "Ping", [{}] * 5, pause=1.02)
    yield from hours_costs(bench)
    yield from taste_costs(bench)
    yield from change_costs(bench)
    yield from backup_costs(bench.server.scratch)
    for line in (
        "export data",
        "businesses data grill",
        "users data",
        "evaluate taste --dataset data --keep-predictions",
        "evaluate hours --dataset data",
        "evaluations show 1",
        "evaluations export 1",
        "evaluations html 1",
        "evaluations delete 1",
        "datasets",
        "models",
        "operations",
        "plugins",
        "presets",
        "studies",
        "train hours --dataset data --pipeline chain|group_mean",
        "models promote hours@1",
        "models promote hours@2",
        "models rollback hours",
        "models unalias hours@live",
        "models prune hours --keep 1",
        "models delete hours",
        "datasets delete data --force",
    ):
        yield bench.command(line)


@contextmanager
def timed_server(folder: Path, work: str, table: dict[str, str]) -> Iterator[Server]:
    start = time.perf_counter()
    with running_server(folder) as server:
        table[f"The server's {work}"] = spell(time.perf_counter() - start)
        yield server
        start = time.perf_counter()
    table["The server's stop"] = spell(time.perf_counter() - start)


def measure(scale: float) -> dict[str, str]:
    table: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, sample = Path(scratch), Path(scratch, "sample")
        sizes = [f"--{name}={round(scale * count)}" for name, count in SIZES.items()]
        sizes.append("--events-per-review=0")
        subprocess.run([BIN / "maitre-sample", sample, *sizes], stdout=sys.stderr, check=True)
        with timed_server(folder, "first start", table):
            pass
        with timed_server(folder, "later start", table) as server:
            for work, cost in costs(Bench(server, sample)):
                table[work] = cost
                print(f"{work}: {cost}", file=sys.stderr)
    return table


def main() -> None:
    scales = [float(word) for word in sys.argv[1:]] or [0.05, 10]
    tables = [measure(scale) for scale in scales]
    print("| Work |", *(f"{scale * SIZES['reviews']:,.0f} reviews |" for scale in scales))
    print("| --- |", *("--- |" for _ in scales))
    for work in tables[0]:
        print("|", work.replace("|", r"\|"), "|", *(f"{table[work]} |" for table in tables))


if __name__ == "__main__":
    main()
