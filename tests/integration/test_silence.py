"""What happens when a client, or the server, stops sending and reading in the middle of a call."""

import contextlib
import http.client
import json
import queue
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import maitre
import pytest
from harness import BIN, PATIENCE_SECONDS, Server, first_review, wait_for
from maitre import v1
from wire import PING, REFLECTION, Wire, log_lines

IMPORT = "/maitre.v1.DatasetService/ImportDataset"
BATCH = "/maitre.v1.PredictionService/BatchPredictHours"
WATCH = "/maitre.v1.LearningService/WatchOperation"
ROLL_BACK = "/maitre.v1.ResultService/RollBackModel"


def watched(server, count):
    wait_for(lambda: Wire(server).metric("maitre_calls_running") == count)


def queue_training(server):
    """An operation that stays quiet, on a server with no workers."""
    with maitre.connect(server.address) as client:
        return client.train(task="HOURS", dataset="d")


@pytest.fixture(scope="module", autouse=True)
def waiters(postgres, sample):
    """Clients that wait for a training, on a server that is frozen and on one that is only quiet.

    Their half minute passes during the other tests.
    """
    flags = ("--database", postgres.new_database(), "--workers", 0)
    with contextlib.ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor())
        frozen, quiet = (stack.enter_context(Server(*flags)) for _ in range(2))
        quiet.json("import", "d", sample)
        operation = queue_training(quiet)

        options = [("grpc.keepalive_time_ms", 2000), ("grpc.http2.max_pings_without_data", 0)]
        options.append(("grpc.enable_http_proxy", 0))
        channel = stack.enter_context(grpc.insecure_channel(quiet.address, options))
        request = v1.WatchOperationRequest(id=operation.id).SerializeToString()
        pinging = channel.unary_stream(WATCH)(request)
        next(pinging)

        command = [BIN / "maitre", "--server", frozen.address, "train", "hours", "--dataset", "d"]
        cli = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(cli.kill)
        client = stack.enter_context(maitre.connect(frozen.address))
        python = threads.submit(client.wait, operation)
        wait_for(lambda: Wire(frozen).metric("maitre_calls_total", method="Train") == 1)
        watched(frozen, 2)
        frozen.process.send_signal(signal.SIGSTOP)
        stack.callback(frozen.process.send_signal, signal.SIGCONT)
        yield cli, python, pinging


@pytest.fixture(scope="module")
def impatient(stocked):
    with Server("--database", stocked, "--workers", 0, "--stream-timeout", "2s") as server:
        yield server


@contextlib.contextmanager
def open_stream(wire, path):
    """A call, and a queue for its requests."""
    requests = queue.Queue()
    call = wire.channel.stream_stream(path)(iter(requests.get, None), PATIENCE_SECONDS)
    try:
        yield call, requests
    finally:
        requests.put(None)


def failure_of(call):
    with pytest.raises(grpc.RpcError) as raised:
        list(call)
    return raised.value.code().name, raised.value.details()


def timeouts(server, method):
    return Wire(server).metric("maitre_calls_total", method=method, code="DEADLINE_EXCEEDED")


def long_batch(sample):
    """Its answers fill every buffer between the server and a client."""
    return {"business_ids": [first_review(sample)["business_id"]] * 100_000}


def test_every_stream_of_requests_that_stays_silent_ends(impatient):
    wire = Wire(impatient)
    paths = [path for path, method in wire.methods().items() if method.client_streaming]
    assert IMPORT in paths and len(paths) >= 5
    before = timeouts(impatient, "ImportDataset")
    with contextlib.ExitStack() as stack:
        for call, _ in [stack.enter_context(open_stream(wire, path)) for path in paths]:
            code, reason = failure_of(call)
            assert code == "DEADLINE_EXCEEDED"
            assert "sent nothing for 2s" in reason and "--stream-timeout" in reason
    # A call is counted after its client hears of its end, and the next test reads this count.
    wait_for(lambda: timeouts(impatient, "ImportDataset") > before)


def test_an_import_that_goes_silent_stores_nothing_and_says_why(impatient, sample):
    before = timeouts(impatient, "ImportDataset")
    command = [BIN / "maitre", "--server", impatient.address, "import", "paused", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as importing:
        importing.stdin.write((sample / "business.json").read_bytes())
        importing.stdin.write((sample / "review.json").read_bytes())
        importing.stdin.flush()
        wait_for(lambda: timeouts(impatient, "ImportDataset") > before)
        _, complaint = importing.communicate()
    assert importing.returncode != 0 and b"sent nothing for 2s" in complaint
    assert "paused" not in [dataset["name"] for dataset in impatient.json("datasets")]


def test_a_slow_stream_and_a_quiet_watch_go_on(postgres, sample):
    flags = ("--database", postgres.new_database(), "--workers", 0, "--stream-timeout", "3s")
    with Server(*flags) as server, open_stream(Wire(server), REFLECTION) as (call, requests):
        with ThreadPoolExecutor() as threads:
            imported = threads.submit(server.json, "import", "d", sample)
            watch, end = None, float("inf")
            while time.monotonic() < end:
                requests.put(b"")
                assert next(call)
                if watch is None and imported.done():
                    request = v1.WatchOperationRequest(id=queue_training(server).id)
                    watch = Wire(server).start(WATCH, request.SerializeToString())
                    end = time.monotonic() + 4
                time.sleep(0.2)
        assert next(watch) and not watch.done()
        assert "DEADLINE_EXCEEDED" not in [line.get("code") for line in log_lines(server)]


def test_answers_that_are_not_read_end_their_stream_on_both_ports(impatient, sample):
    wire = Wire(impatient)
    options = [("grpc.http2.bdp_probe", 0), ("grpc.enable_http_proxy", 0)]
    with (
        grpc.insecure_channel(impatient.address, options) as channel,
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", wire.http_port)) as by_http,
    ):
        request = v1.BatchPredictHoursRequest(**long_batch(sample))
        by_grpc = channel.unary_stream(BATCH)(request.SerializeToString())
        headers = {"Content-Type": "application/json"}
        by_http.request("POST", BATCH, json.dumps(long_batch(sample)), headers)
        wait_for(lambda: timeouts(impatient, "BatchPredictHours") == 2)
        code, reason = failure_of(by_grpc)
        assert (code, "read nothing for 2s" in reason) == ("DEADLINE_EXCEEDED", True)
        last = json.loads(by_http.getresponse().read().splitlines()[-1])
        assert last["error"] == {"code": 4, "message": reason}


def test_paused_streams_leave_room_for_short_calls(stocked):
    with Server("--database", stocked, "--workers", 0, "--max-calls", 2) as server:
        wire = Wire(server)
        with open_stream(wire, IMPORT), open_stream(wire, IMPORT):
            watched(server, 2)
            assert wire.code(IMPORT) == "RESOURCE_EXHAUSTED"
            assert wire.post(ROLL_BACK, {"name": "absent"}).status == 404
            assert server.json("datasets") and wire.code(PING) == "OK"


def test_the_command_line_gives_up_on_a_frozen_server(waiters):
    cli, _, _ = waiters
    _, complaint = cli.communicate(timeout=90)
    assert (cli.returncode, "no server answers at" in complaint) == (3, True), complaint


def test_python_gives_up_on_a_frozen_server(waiters):
    _, python, _ = waiters
    assert python.exception(timeout=90).code == grpc.StatusCode.UNAVAILABLE


def test_a_client_that_pings_often_is_not_cut_off(waiters):
    cli, _, pinging = waiters
    with contextlib.suppress(subprocess.TimeoutExpired):
        cli.wait(30)  # Time for more than ten pings.
    assert not pinging.done()
