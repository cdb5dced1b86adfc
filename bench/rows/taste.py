"""Training the default model of tastes on two cores. next_visits.py compares it with its peer."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from statistics import median

from comparison import Comparison, Inputs
from contest import on_cores
from harness import Record, Server, read_records, scratch_server

ROUNDS = 7
COMPARED_USERS = 300


def train(server: Server, cores: int) -> float:
    with on_cores(cores):
        return server.timed("train", "taste", "--dataset", "data")[1]


def answers(server: Server, inputs: Inputs) -> list[Record]:
    reviews = islice(read_records(inputs.taste, "review"), COMPARED_USERS)
    requests = server.scratch / "requests.json"
    requests.write_text("".join(json.dumps({"userId": each["user_id"]}) + "\n" for each in reviews))
    return server.run("recommend", "--requests", requests)


def measure(inputs: Inputs) -> Iterator[Comparison]:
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
