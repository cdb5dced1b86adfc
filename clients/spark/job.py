"""Asks Maitre's servers for hours or recommendations from every partition of a Spark job.

    spark-submit job.py hours --businesses PATH... --reviews PATH... --output FOLDER
    spark-submit job.py recommend --users PATH... --output FOLDER

Both read and write JSON Lines. Spark only groups lines by their ids: the server reads the rest, as
an import would. docs/cluster.md has the details.
"""

import argparse
import functools
import itertools
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import grpc
import maitre
from google.protobuf import json_format
from google.protobuf.message import Message
from maitre import v1
from pyspark.sql import DataFrame, SparkSession, functions

# A failed call is repeated whole, so these limit each to about a second of a server's time.
BYTES_PER_CALL = 8 << 20
RESTAURANTS_PER_CALL = 1000
USERS_PER_CALL = 500
BYTES_PER_MESSAGE = 1 << 20

CALL_SECONDS = 300
TRANSIENT_ERRORS = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
)

Answer = TypeVar("Answer")


class Line(NamedTuple):
    """One record, and its place in the input."""

    id: str
    file: str
    order: tuple[int, int]
    text: str


@dataclass(frozen=True)
class Servers:
    """How to reach Maitre. The driver sends this to the executors."""

    address: str | None
    patience_seconds: float
    tls: bool | None
    # PEM text and not a path, as the executors may not have the driver's files.
    certificates: bytes
    token: str | None = field(repr=False)

    def connect(self) -> maitre.Client:
        with tempfile.NamedTemporaryFile(buffering=0) as pem:
            pem.write(self.certificates)
            ca_file = pem.name if self.certificates else ""
            return maitre.connect(
                self.address, token=self.token, ca_file=ca_file, tls=self.tls, retries=False
            )

    def ask(self, call: Callable[[maitre.Client], Iterable[Answer]]) -> list[Answer]:
        """All the answers of a call, which starts afresh if its server is lost or busy.

        gRPC itself cannot repeat a stream that has begun to answer. Each try has a connection of
        its own, so that a load balancer can spread them.
        """
        deadline = None
        pause = 0.1
        while True:
            try:
                with self.connect() as client:
                    return list(call(client))
            except maitre.Error as error:
                deadline = deadline or time.monotonic() + self.patience_seconds
                if error.code not in TRANSIENT_ERRORS or time.monotonic() > deadline:
                    raise
                print(f"Trying again after {error}", file=sys.stderr)
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, 5)


def json_line(message: Message) -> str:
    """A message as `maitre --json` prints it."""
    fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def version_of(provenance: v1.Provenance) -> str:
    return f"{provenance.model}@{provenance.model_version}"


def read_lines(spark: SparkSession, paths: Sequence[str], id_field: str) -> DataFrame:
    """The lines that are not blank, with the columns of Line. A line with no id has a null."""
    text = functions.regexp_replace("value", "^\ufeff", "")
    return (
        spark.read.text(list(paths))
        .select(
            functions.trim(functions.get_json_object(text, f"$.{id_field}")).alias("id"),
            functions.input_file_name().alias("file"),
            functions.struct(
                functions.input_file_block_start(), functions.monotonically_increasing_id()
            ).alias("order"),
            text.alias("text"),
        )
        .where(functions.col("text").rlike(r"\S"))
    )


def restaurant_batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Cuts lines that are sorted by id into batches, and never within a restaurant."""
    batch: list[Line] = []
    size = count = 0
    for business_id, group in itertools.groupby(lines, lambda line: line.id):
        restaurant = list(group)
        if business_id is None:
            raise ValueError(f"{restaurant[0].file} has a line that is not JSON with a business_id")
        restaurant_size = sum(len(line.text.encode()) for line in restaurant)
        if batch and (size + restaurant_size > BYTES_PER_CALL or count == RESTAURANTS_PER_CALL):
            yield batch
            batch, size, count = [], 0, 0
        batch += restaurant
        size += restaurant_size
        count += 1
    if batch:
        yield batch


def file_pieces(
    first: v1.PredictRecordHoursRequest, batch: Iterable[Line]
) -> Iterator[v1.PredictRecordHoursRequest]:
    yield first
    in_order = sorted(batch, key=lambda line: (line.file, line.order))
    for file, lines in itertools.groupby(in_order, lambda line: line.file):
        records = "\n".join(line.text for line in lines).encode()
        for start in range(0, len(records), BYTES_PER_MESSAGE):
            piece = records[start : start + BYTES_PER_MESSAGE]
            yield v1.PredictRecordHoursRequest(file=f"a part of {file}", records=piece)


def ask_hours(
    first: v1.PredictRecordHoursRequest, batch: Iterable[Line], client: maitre.Client
) -> Iterator[v1.PredictHoursResponse]:
    return client.predict_record_hours(file_pieces(first, batch), CALL_SECONDS)


def infer_hours(
    servers: Servers, first: v1.PredictRecordHoursRequest, lines: Iterable[Line]
) -> Iterator[str]:
    for batch in restaurant_batches(lines):
        yield from map(json_line, servers.ask(functools.partial(ask_hours, first, batch)))


def ask_lists(
    shared: v1.RecommendRequest, users: Iterable[str], client: maitre.Client
) -> Iterator[v1.RecommendResponse]:
    def request_for(user: str) -> v1.RecommendRequest:
        request = v1.RecommendRequest()
        request.CopyFrom(shared)
        request.user_id = user
        return request

    return client.batch_recommend(map(request_for, users), CALL_SECONDS)


def recommend(servers: Servers, shared: v1.RecommendRequest, users: Iterable[str]) -> Iterator[str]:
    rest = iter(users)
    while batch := list(itertools.islice(rest, USERS_PER_CALL)):
        yield from map(json_line, servers.ask(functools.partial(ask_lists, shared, batch)))


def pin_hours_model(servers: Servers, name: str) -> str:
    """Finds the version that a name stands for by asking for an answer, which any token may do."""
    probe = Line(
        "probe",
        "the job",
        (0, 0),
        '{"business_id": "probe", "name": "Probe", "is_restaurant": true}',
    )
    first = v1.PredictRecordHoursRequest(model=name)
    [answer] = servers.ask(functools.partial(ask_hours, first, [probe]))
    return version_of(answer.provenance)


def pin_filter(servers: Servers, wanted: v1.RestaurantFilter) -> None:
    """Fixes which model, if any, infers the hours of a filter."""
    if wanted.WhichOneof("open") is None or wanted.listed_hours_only:
        return
    try:
        wanted.hours_model = pin_hours_model(servers, wanted.hours_model)
    except maitre.Error as error:
        if wanted.hours_model or error.code != grpc.StatusCode.NOT_FOUND:
            raise
        wanted.listed_hours_only = True


def run_hours(spark: SparkSession, servers: Servers, options: argparse.Namespace) -> str:
    """Writes the answers, and gives the version that made them."""
    first = json_format.Parse(options.request, v1.PredictRecordHoursRequest(model=options.model))
    first.model = pin_hours_model(servers, first.model)

    # The join: each business meets its reviews in one partition, and none is held twice.
    joined = (
        read_lines(spark, options.businesses, "business_id")
        .union(read_lines(spark, options.reviews, "business_id"))
        .repartition(options.partitions, "id")
        .sortWithinPartitions("id")
    )
    answers = joined.rdd.mapPartitions(
        lambda rows: infer_hours(servers, first, map(Line._make, rows))
    )
    answers.saveAsTextFile(options.output)
    return first.model


def run_recommend(spark: SparkSession, servers: Servers, options: argparse.Namespace) -> str:
    """Writes the answers, and gives the version that made them."""
    shared = json_format.Parse(options.request, v1.RecommendRequest(model=options.model))
    [answer] = servers.ask(functools.partial(ask_lists, shared, [""]))
    shared.model = version_of(answer.provenance)
    shared.min_revision = answer.provenance.revision
    pin_filter(servers, shared.filter)

    users = read_lines(spark, options.users, "user_id").select("id").where("id <> ''")
    if users.isEmpty():
        sys.exit("job.py: no line of --users has a user_id")
    rows = users.repartition(options.partitions, "id").distinct().rdd
    answers = rows.mapPartitions(lambda part: recommend(servers, shared, (row.id for row in part)))
    answers.saveAsTextFile(options.output)
    return shared.model


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--output", required=True, metavar="FOLDER", help="must not exist")
    add("--model", default="", help="NAME, NAME@VERSION or NAME@ALIAS; by default the task's")
    add("--request", default="{}", metavar="JSON", help="more fields of every request")
    add("--partitions", type=int, metavar="N", help="by default four for each of the job's cores")
    add("--server", default=os.environ.get("MAITRE_SERVER"), metavar="HOST:PORT")
    add("--token-file", type=Path, metavar="FILE", help="by default the token is $MAITRE_TOKEN")
    add("--ca-file", type=Path, default=os.environ.get("MAITRE_CA_FILE"), metavar="FILE")
    add("--tls", action=argparse.BooleanOptionalAction, help="by default as in maitre.connect")
    add("--patience", type=float, default=60, metavar="SECONDS", help="how long to retry a call")

    parser = argparse.ArgumentParser(description="Batch answers from Maitre.")
    tasks = parser.add_subparsers(required=True)
    hours = tasks.add_parser("hours", parents=[common], help="a week for each restaurant")
    hours.add_argument("--businesses", nargs="+", required=True, metavar="PATH")
    hours.add_argument("--reviews", nargs="+", required=True, metavar="PATH")
    hours.set_defaults(run=run_hours)
    taste = tasks.add_parser("recommend", parents=[common], help="a list for each user")
    taste.add_argument("--users", nargs="+", required=True, metavar="PATH", help="users or reviews")
    taste.set_defaults(run=run_recommend)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    token_file, ca_file = options.token_file, options.ca_file
    servers = Servers(
        address=options.server,
        patience_seconds=options.patience,
        tls=options.tls,
        certificates=ca_file.read_bytes() if ca_file else b"",
        token=token_file.read_text() if token_file else os.environ.get("MAITRE_TOKEN"),
    )
    with SparkSession.builder.appName("maitre").getOrCreate() as spark:
        options.partitions = options.partitions or 4 * spark.sparkContext.defaultParallelism
        try:
            version = options.run(spark, servers, options)
        except (maitre.Error, json_format.ParseError) as error:
            sys.exit(f"job.py: {error}")
    print(f"Wrote the answers of {version} to {options.output}")


if __name__ == "__main__":
    main()
