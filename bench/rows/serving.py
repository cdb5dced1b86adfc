"""Recommend and PredictHours, beside an empty call and beside a Python server."""

import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from comparison import Comparison, Inputs
from harness import Record, Server, read_records, scratch_server
from load_client import load

CORES = len(os.sched_getaffinity(0))
SECONDS = 4
THROUGHPUT_ROUNDS = 5
REVIEWS_IN_REQUEST = 50
HEAVY_USER_REVIEWS = 20


def user_requests(folder: Path) -> tuple[list[Record], list[Record]]:
    """A request for every user, in random order; and for just the heavy ones."""
    counts = Counter(review["user_id"] for review in read_records(folder, "review"))
    users = random.Random(0).sample(sorted(counts), len(counts))
    heavy = [user for user in users if counts[user] >= HEAVY_USER_REVIEWS]
    return [{"userId": user} for user in users], [{"userId": user} for user in heavy]


def hours_requests(folder: Path) -> tuple[list[Record], list[Record]]:
    """For 500 restaurants with enough reviews: requests by id, and requests with the reviews."""
    texts: dict[str, list[Record]] = defaultdict(list)
    for review in read_records(folder, "review"):
        if len(own := texts[review["business_id"]]) < REVIEWS_IN_REQUEST:
            own.append({"text": review["text"]})
    ids = [each for each in sorted(texts) if len(texts[each]) == REVIEWS_IN_REQUEST][:500]
    return [{"businessId": each} for each in ids], [{"reviews": texts[each]} for each in ids]


def beside_empty(
    work: str, figures: dict[str, float], percentile: str, target: float, note: str = ""
) -> Comparison:
    ours, empty = figures[percentile], figures[f"empty_{percentile}"]
    peer = "an empty call"
    return Comparison(
        f"{work}, {percentile}", peer, ours, empty, "µs", "at most times", target, note
    )


def recommend_latency(
    server: Server, users: list[Record], heavy: list[Record]
) -> Iterator[Comparison]:
    idle = load("latency", SECONDS, "Recommend", users, server.address)
    worst = load("latency", 1, "Recommend", heavy, server.address)
    for percentile, target in (("p50", 3), ("p99", 5)):
        note = f"{worst[percentile]:.0f} µs for users with {HEAVY_USER_REVIEWS} or more reviews"
        yield beside_empty("`Recommend`, top 10", idle, percentile, target, note)

    # More trainings are queued than can end during the load.
    train = ("train", "hours", "--dataset", "hours", "--name", "busy", "--no-wait")
    ids = [server.run(*train)[0]["id"] for _ in range(2 * SECONDS)]
    busy = load("latency", SECONDS, "Recommend", users, server.address)
    overlapped = server.run("operations", "show", ids[-1])[0]["state"] in ("QUEUED", "RUNNING")
    for each in reversed(ids):
        server.run("operations", "cancel", each, check=False)
    yield Comparison(
        "`Recommend` during training, p99",
        "the idle server",
        busy["p99"],
        idle["p99"],
        "µs",
        "at most times",
        2,
        f"training {'ran throughout' if overlapped else 'ended too soon'}",
        overlapped,
    )


def hours_latency(
    server: Server, stored: list[Record], given: list[Record]
) -> Iterator[Comparison]:
    asked = 0.0
    while asked < len(stored):
        asked += load("latency", 1, "PredictHours", stored[int(asked) :], server.address)["calls"]
    figures = load("latency", SECONDS, "PredictHours", stored, server.address)
    yield beside_empty("`PredictHours`, stored, asked before", figures, "p50", 1.5)
    figures = load("sized-latency", SECONDS, "PredictHours", given, server.address)
    work = f"`PredictHours`, {REVIEWS_IN_REQUEST} reviews in the request"
    yield beside_empty(work, figures, "p50", 12, "the empty call has the same size")


@contextmanager
def python_server(inputs: Inputs) -> Iterator[list[str]]:
    """The address of each of its processes."""
    program = Path(__file__).parents[1] / "peers/python_server.py"
    with subprocess.Popen(
        [sys.executable, program, inputs.taste, inputs.hours, str(CORES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(inputs.reference), "PYTHONDONTWRITEBYTECODE": "1"},
    ) as process:
        assert process.stdout is not None
        yield [process.stdout.readline().strip() for _ in range(CORES)]


def throughputs(method: str, requests: list[Record], *servers: list[str]) -> list[float]:
    """Each one's median. They take turns, as the machine's speed drifts."""
    rounds = [
        [load("throughput", SECONDS / 2, method, requests, *each)["per_second"] for each in servers]
        for _ in range(THROUGHPUT_ROUNDS)
    ]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def measure(inputs: Inputs) -> Iterator[Comparison]:
    users, heavy = user_requests(inputs.taste)
    stored, given = hours_requests(inputs.hours)
    with scratch_server() as server:
        for task, folder in (("taste", inputs.taste), ("hours", inputs.hours)):
            server.run("import", task, folder)
            server.run("train", task, "--dataset", task)
        server.run("recommend", users[0]["userId"])
        yield from recommend_latency(server, users, heavy)
        yield from hours_latency(server, stored, given)

        with python_server(inputs) as peers:
            for method, what, requests in (
                ("Recommend", "top 10", users),
                ("PredictHours", f"{REVIEWS_IN_REQUEST} reviews in the request", given),
            ):
                ours, theirs = throughputs(method, requests, [server.address] * CORES, peers)
                work = f"`{method}`, {what}, throughput"
                yield Comparison(work, "a Python gRPC server", ours, theirs, "/s", "times more", 20)
