"""Several servers and workers on one database."""

import contextlib
import os
import signal
import subprocess
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import maitre
import pytest
from cluster import Cluster, documented, start_cluster
from harness import BIN, BUILD, PATIENCE_SECONDS, QUICK, Server, first_review, run, wait_for
from postgres import sql

TRAIN = ("train", "hours", "--dataset", "sample", "--pipeline")
ESTABLISHED, LISTENING = "01", "0A"


@pytest.fixture
def cluster(database: str, tmp_path: Path, sample: Path) -> Iterator[Cluster]:
    environment = os.environ | {"GATE": str(tmp_path / "gate")}
    with start_cluster(
        database, tmp_path, "--plugins", BUILD / "tests/server", env=environment
    ) as it:
        it.json("import", "sample", sample)
        yield it


def sockets(pid: int) -> list[list[str]]:
    """The rows of /proc/net/tcp and tcp6 that belong to a process."""
    own = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            own.add(os.readlink(link))
    tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
    rows = [row.split() for table in tables for row in table.splitlines()]
    return [row for row in rows if f"socket:[{row[9]}]" in own]


def connect(cluster: Cluster, retries: bool) -> maitre.Client:
    """A client with a connection of its own, and the documented service config."""
    options = [
        ("grpc.service_config", documented("json")),
        ("grpc.enable_retries", retries),
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_http_proxy", 0),
    ]
    credentials = grpc.ssl_channel_credentials(cluster.certificate.read_bytes())
    channel = grpc.secure_channel(cluster.address, credentials, options)
    return maitre.Client(channel, cluster.predict_token)


@pytest.mark.parametrize("retries", [True, False])
def test_a_killed_server_fails_no_call_that_is_retried(
    cluster: Cluster, sample: Path, retries: bool
) -> None:
    cluster.json("train", "taste", "--dataset", "sample", "--preset", "bias")
    request = maitre.v1.RecommendRequest(user_id=first_review(sample)["user_id"])
    answered = [0] * 4
    failures = []
    stop = threading.Event()

    def ask(index: int) -> None:
        with connect(cluster, retries) as client:
            while not stop.is_set():
                try:
                    assert client.recommend.send(request, PATIENCE_SECONDS).recommendations
                    answered[index] += 1
                except maitre.Error as error:
                    failures.append(error.code)

    def all_go_on() -> None:
        before = list(answered)
        wait_for(lambda: all(now > then + 50 for now, then in zip(answered, before, strict=True)))

    with ThreadPoolExecutor(len(answered)) as pool:
        clients = [pool.submit(ask, index) for index in range(len(answered))]
        try:
            all_go_on()
            # The pause makes sure that the server dies with calls in progress.
            cluster.servers[0].process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            cluster.servers[0].stop(signal.SIGKILL)
            all_go_on()
        finally:
            stop.set()
        for client in clients:
            client.result()
    assert set(failures) == (set() if retries else {grpc.StatusCode.UNAVAILABLE})


def test_haproxy_moves_clients_off_a_frozen_server(cluster: Cluster) -> None:
    with connect(cluster, retries=True) as first, connect(cluster, retries=True) as second:
        for client in (first, second):
            client.ping()
        cluster.servers[0].process.send_signal(signal.SIGSTOP)
        try:
            for client in (first, second):
                client.ping.send(maitre.v1.PingRequest(), timeout=60)
        finally:
            cluster.servers[0].stop(signal.SIGKILL)


def test_the_command_line_follows_training_through_another_server(
    cluster: Cluster, tmp_path: Path
) -> None:
    def has_a_client(server: Server) -> bool:
        port = f":{int(server.address.rpartition(':')[2]):04X}"
        return any(
            row[1].endswith(port) and row[3] == ESTABLISHED for row in sockets(server.process.pid)
        )

    cluster.json(*TRAIN, "gate | ridge", "--no-wait")
    wait_for(lambda: not any(map(has_a_client, cluster.servers)))
    with ThreadPoolExecutor() as pool:
        watches = [pool.submit(cluster.json, "operations", "watch", 1) for _ in cluster.servers]
        try:
            wait_for(lambda: all(map(has_a_client, cluster.servers)))
            cluster.servers[0].stop()
        finally:
            (tmp_path / "gate").touch()
        assert [watch.result()[0]["version"] for watch in watches] == [1, 1]


def test_servers_start_at_once_on_an_empty_database(database: str) -> None:
    # Holding the lock of the migrations makes all of them find the database empty.
    lock = "SELECT pg_advisory_lock(hashtext('maitre migrations'));\n"
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
    with ThreadPoolExecutor() as pool, contextlib.ExitStack() as stack:
        with subprocess.Popen(
            ["psql", "-qX", database], stdin=subprocess.PIPE, bufsize=0
        ) as holder:
            holder.stdin.write(lock.encode())
            wait_for(lambda: sql(database, waiting) == "1")
            starts = [
                pool.submit(lambda: stack.enter_context(Server("--database", database)))
                for _ in range(3)
            ]
            wait_for(lambda: sql(database, waiting) == "4")
        assert [start.result().json("datasets") for start in starts] == [[]] * 3


@contextlib.contextmanager
def worker_only(database: str, *flags: str) -> Iterator[subprocess.Popen[str]]:
    command = [BIN / "maitre-server", "--database", database, "--listen", "off", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "waiting for operations\n"
            yield process
        finally:
            process.terminate()
    assert process.returncode == 0


def listening_ports(pid: int) -> int:
    return sum(row[3] == LISTENING for row in sockets(pid))


def test_a_worker_joins_and_opens_no_port(database: str, sample: Path) -> None:
    with Server("--database", database, "--workers", 0) as front, worker_only(database) as worker:
        assert (listening_ports(front.process.pid), listening_ports(worker.pid)) == (2, 0)
        front.json("import", "sample", sample)
        front.json(*TRAIN, QUICK)
        assert front.json("operations")[0]["worker"].endswith(f":{worker.pid}")
        assert front.json("hours", "--all")


def test_a_worker_gives_health_and_metrics_but_no_rpc(database: str) -> None:
    with worker_only(database, "--http", "127.0.0.1:0") as worker:
        url = worker.stdout.readline().split()[-1]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert fetch(f"{url}readyz").status == 200
        assert b"maitre_database_up 1" in fetch(f"{url}metrics").read()
        headers = {"Content-Type": "application/json"}
        with pytest.raises(urllib.error.HTTPError, match="501"):
            fetch(
                urllib.request.Request(
                    f"{url}maitre.v1.DatasetService/ListDatasets", b"{}", headers
                )
            )


def test_a_process_with_nothing_to_do_is_refused(database: str) -> None:
    result = run(BIN / "maitre-server", "--database", database, "--listen", "off", "--workers", 0)
    assert (result.returncode, "nothing to do" in result.stderr) == (2, True)
