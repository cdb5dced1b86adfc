"""Bounds on connections, and on the memory of requests that have not arrived whole."""

import contextlib
import re
import resource
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from harness import PATIENCE_SECONDS, Server, wait_for
from maitre import v1
from postgres import locked
from unfinished_calls import UnfinishedCalls
from wire import HEALTH, PING, Wire, code_of

LIST = "/maitre.v1.ResultService/ListEvaluations"
TOKEN = secrets.token_hex(16)
LARGE = 4_000_000


@pytest.fixture(scope="module", autouse=True)
def many_files():
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))


def with_files(soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


def connect(stack, port, count):
    address = ("127.0.0.1", port)
    return [
        stack.enter_context(socket.create_connection(address, PATIENCE_SECONDS))
        for _ in range(count)
    ]


def grpc_port(server):
    return int(server.address.rpartition(":")[2])


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@pytest.fixture
def guarded(stocked, tmp_path):
    (tmp_path / "tokens").write_text(f"me admin {TOKEN}\n")
    with Server("--database", stocked, "--workers", 0, "--tokens", tmp_path / "tokens") as server:
        yield server


def test_idle_connections_past_the_limit_on_files_shut_nobody_out(stocked):
    with Server("--database", stocked, "--workers", 0, **with_files(1024, 1024)) as server:
        with contextlib.ExitStack() as stack:
            connect(stack, grpc_port(server), 1050)
            connect(stack, Wire(server).http_port, 1050)
            # These need a connection to each port, and several to the database.
            assert Wire(server).code(PING, timeout=30) == "OK"
            with ThreadPoolExecutor(8) as threads:
                replies = threads.map(Wire(server).post, [LIST] * 16)
                assert {reply.status for reply in replies} == {200}
            assert Wire(server).metric("process_open_fds") < 900
        assert Wire(server).code(LIST) == "OK"
        wait_for(lambda: Wire(server).metric("process_open_fds") < 100)


def test_the_limit_on_files_is_raised(stocked):
    options = with_files(1024, 4096)
    with Server("--database", stocked, "--workers", 0, **options) as server:
        assert resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE) == (4096, 4096)
        with contextlib.ExitStack() as stack:
            connect(stack, grpc_port(server), 1050)
            wait_for(lambda: Wire(server).metric("maitre_grpc_connections") >= 1050)


def test_a_flood_of_connections_displaces_no_real_client(stocked):
    with Server("--database", stocked, "--workers", 0, "--max-connections", 8) as server:
        working, resting = Wire(server), Wire(server)
        assert resting.code(PING) == "OK"
        watch = resting.start(HEALTH + "Watch")  # It would end with its connection.
        with locked(stocked, "evaluations"), contextlib.ExitStack() as stack:
            call = working.start(LIST)
            wait_for(lambda: working.metric("maitre_calls_running") == 1)
            connect(stack, grpc_port(server), 100)
            assert Wire(server).code(PING) == "OK"
            assert working.metric("maitre_grpc_connections") <= 8
        assert code_of(call) == "OK" and not watch.done()


@pytest.mark.parametrize(
    ("path", "connections", "calls", "size"),
    [
        (PING, 1, 100, LARGE),
        (LIST, 100, 1, LARGE),
        (HEALTH + "Check", 10, 10, LARGE),
        (PING, 8, 10_000, 0),
    ],
    ids=["one connection", "many connections", "health", "headers alone"],
)
def test_unfinished_calls_without_a_token_hold_little_memory(
    guarded, path, connections, calls, size
):
    honest = Wire(guarded, token=TOKEN)
    assert honest.code(PING) == "OK"
    watch = honest.start(HEALTH + "Watch")
    before = peak_megabytes(guarded)
    with contextlib.ExitStack() as stack:
        for _ in range(connections):
            with contextlib.suppress(ConnectionError):
                stranger = stack.enter_context(UnfinishedCalls(guarded.address, path))
                for number in range(calls):
                    stranger.begin(size)
                    if size or number % 100 == 99:
                        stranger.settle()
        # gRPC is slow to end many small calls, so they overshoot more. Unbounded, they take 900.
        assert peak_megabytes(guarded) - before < (200 if size else 450)
        request = v1.PingRequest(payload=bytes(LARGE)).SerializeToString()
        assert honest.code(PING, request) == "OK" and not watch.done()


def test_unfinished_calls_of_admitted_clients_are_bounded_too(stocked):
    with Server("--database", stocked, "--workers", 0) as server:
        before = peak_megabytes(server)
        with UnfinishedCalls(server.address, PING) as client:
            for _ in range(150):
                client.begin(LARGE)
            client.settle()
            assert peak_megabytes(server) - before < 400
        assert Wire(server).code(PING) == "OK"


def begin_posts(stack, wire, count):
    """Sends all but the last byte of so many large requests."""
    head = f"POST {PING} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {LARGE}"
    for connection in connect(stack, wire.http_port, count):
        with contextlib.suppress(ConnectionError):
            connection.sendall(head.encode() + b"\r\n\r\n" + b" " * (LARGE - 1))


def test_no_http_body_is_kept_without_a_token(guarded):
    before = peak_megabytes(guarded)
    with contextlib.ExitStack() as stack:
        begin_posts(stack, Wire(guarded), 100)
        assert peak_megabytes(guarded) - before < 50


def test_unfinished_http_bodies_are_bounded(stocked):
    with Server("--database", stocked, "--workers", 0) as server:
        wire, before = Wire(server), peak_megabytes(server)
        with contextlib.ExitStack() as stack:
            begin_posts(stack, wire, 150)
            assert wire.post(PING).status == 200
            assert peak_megabytes(server) - before < 400
        wait_for(lambda: wire.post(PING, b"{}".ljust(LARGE)).status == 200)


def test_a_client_with_a_token_may_send_many_large_requests_at_once(guarded):
    wire = Wire(guarded, token=TOKEN)
    request = v1.PingRequest(payload=bytes(LARGE)).SerializeToString()
    for at_once in (8, 40):  # The first are the first calls on the connection.
        assert {code_of(call) for call in [wire.start(PING, request) for _ in range(at_once)]} == {
            "OK"
        }


def test_a_compressed_request_is_not_inflated(guarded):
    before = peak_megabytes(guarded)
    call = Wire(guarded).channel.unary_stream(PING)
    code = code_of(call(bytes(200 << 20), compression=grpc.Compression.Gzip))
    assert peak_megabytes(guarded) - before < 50
    assert code == "UNIMPLEMENTED"
