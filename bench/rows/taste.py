"""The default model of tastes, from stored reviews to a stored model."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from statistics import median

from comparison import Comparison, Inputs
from contest import on_cores, run_peer
from harness import Record, Server, read_records, scratch_server

ROUNDS = 7
COMPARED_USERS = 300
# Whether more is better.
METRICS = {"auc": True, "log_loss": False, "recall_at_20": True, "ndcg_at_20": True}


def train(server: Server, cores: int) -> float:
    with on_cores(cores):
        return server.timed("train", "taste", "--dataset", "data")[1]


def answers(server: Server, inputs: Inputs) -> list[Record]:
    reviews = islice(read_records(inputs.taste, "review"), COMPARED_USERS)
    requests = server.scratch / "requests.json"
    requests.write_text("".join(json.dumps({"userId": each["user_id"]}) + "\n" for each in reviews))
    return server.run("recommend", "--requests", requests)


def evaluate(server: Server) -> dict[str, float]:
    (evaluation,) = server.run("evaluate", "taste", "--dataset", "data", "--at-random")
    return {
        each["metric"]: each.get("value", 0)
        for each in evaluation["measurements"]
        if (each["candidate"], each["slice"]) == ("default", "all")
    }


def measure(inputs: Inputs) -> Iterator[Comparison]:
    with on_cores(1):
        peer = run_peer(inputs, "taste_default", inputs.taste)
    with ExitStack() as stack:
        servers = {}
        for cores in (1, 2):
            with on_cores(cores):
                servers[cores] = stack.enter_context(scratch_server())
            servers[cores].run("import", "data", inputs.taste)
        # They take turns, as the machine's speed drifts.
        rounds = [[train(each, cores) for cores, each in servers.items()] for _ in range(ROUNDS)]
        on_one, on_two = map(median, zip(*rounds, strict=True))
        answers_on_one, answers_on_two = (answers(each, inputs) for each in servers.values())
        ours = evaluate(servers[2])

    yield Comparison(
        "Taste, default model",
        "`taste_best.py`",
        on_one,
        peer["seconds"],
        "s",
        "times less",
        5,
        "; ".join(f"{name} {ours[name]:.3f} against {peer[name]:.3f}" for name in METRICS),
        all((ours[name] > peer[name]) == more for name, more in METRICS.items()),
    )
    same = answers_on_one == answers_on_two
    yield Comparison(
        "Taste, default model, on two cores",
        "one core",
        on_two,
        on_one,
        "s",
        "times less",
        1.7,
        f"{'the same' if same else 'different'} answers to {len(answers_on_one)} requests",
        same,
    )
