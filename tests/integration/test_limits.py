"""Deadlines, bounds on the load, and stopping. A lock in the database keeps calls in progress."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Server, first_review, run, wait_for
from maitre import v1
from postgres import locked
from wire import HEALTH, PING, Wire, code_of, log_lines

LIST = "/maitre.v1.ResultService/ListEvaluations"
HOURS = "/maitre.v1.PredictionService/PredictHours"
PREDICTION_THREADS = max(8, os.cpu_count())


def await_statements(database, count, table="evaluations"):
    """Waits until so many of them wait for the lock on a table."""
    query = f"SELECT count(*) FROM pg_locks WHERE relation = 'maitre.{table}'::regclass"
    wait_for(
        lambda: int(run("psql", "-XAtc", query + " AND NOT granted", database).stdout) == count
    )


@pytest.fixture(scope="module")
def wire(stocked):
    with Server(
        "--database", stocked, "--workers", 0, "--max-calls", 2, "--max-queue", 2
    ) as server:
        yield Wire(server)


@pytest.fixture(scope="module", autouse=True)
def stuck(postgres):
    """A server told to stop while its database hangs. Its half minute passes during other tests."""
    database = postgres.new_database()
    flags = ("--workers", 0, "--drain-timeout", "0s")
    with Server("--database", database, *flags) as server, locked(database, "models"):
        await_statements(database, 1, "models")
        server.process.send_signal(signal.SIGTERM)
        yield server


def test_sql_stops_when_nobody_waits_for_it(wire, stocked):
    def count(code):
        return wire.metric("maitre_calls_total", method="ListEvaluations", code=code)

    with locked(stocked, "evaluations"):
        assert wire.code(LIST, timeout=1) == "DEADLINE_EXCEEDED"
        await_statements(stocked, 0)
        assert wire.post(LIST, X_Timeout="1s").status == 504
        await_statements(stocked, 0)

        call = wire.start(LIST)
        await_statements(stocked, 1)
        call.cancel()
        await_statements(stocked, 0)

        with wire.socket() as connection:
            connection.sendall(
                f"POST {LIST} HTTP/1.1\r\nContent-Type: application/json\r\n\r\n".encode()
            )
            await_statements(stocked, 1)
        await_statements(stocked, 0)
        wait_for(lambda: wire.metric("maitre_calls_running") == 0)
        assert count("DEADLINE_EXCEEDED") > 0 and count("CANCELLED") > 1
    assert wire.code(LIST) == "OK"


def test_a_cancelled_call_is_logged_with_its_address(stocked):
    with Server("--database", stocked, "--workers", 0) as server, locked(stocked, "evaluations"):
        call = Wire(server).start(LIST)
        await_statements(stocked, 1)
        call.cancel()
        [line] = wait_for(lambda: [each for each in log_lines(server) if each["msg"] == "call"])
        assert (line["code"], "127.0.0.1" in line["peer"]) == ("CANCELLED", True)


def test_calls_past_the_bound_are_refused_while_predictions_and_health_go_on(wire, stocked):
    with locked(stocked, "evaluations"):
        admitted = [wire.start(LIST) for _ in range(2)]
        await_statements(stocked, 2)
        assert wire.metric("maitre_calls_running") == 2
        assert (wire.code(LIST), wire.post(LIST).status) == ("RESOURCE_EXHAUSTED", 429)
        assert wire.code(PING) == "OK" and wire.serving()
    assert [code_of(call) for call in admitted] == ["OK", "OK"]


def test_the_queue_of_predictions_is_bounded_and_drops_what_has_expired(wire, stocked, sample):
    def request(model):
        business = first_review(sample)["business_id"]
        return v1.PredictHoursRequest(model=model, business_id=business).SerializeToString()

    with locked(stocked, "models"):
        stuck = []
        while len(stuck) < PREDICTION_THREADS:
            stuck.append(wire.start(HOURS, request("absent")))
            wait_for(lambda: wire.metric("maitre_predictions_running") == len(stuck))
        for queued in (1, 2):
            call = wire.start(HOURS, request("hours"), timeout=2 if queued == 1 else 100)
            wait_for(lambda queued=queued: wire.metric("maitre_predictions_queued") == queued)
            assert code_of(call) == "DEADLINE_EXCEEDED" if queued == 1 else call.cancel()
        assert wire.code(HOURS, request("hours")) == "RESOURCE_EXHAUSTED"
    assert {code_of(call) for call in stuck} == {"NOT_FOUND"}
    wait_for(lambda: wire.metric("maitre_calls_total", method="PredictHours") == len(stuck) + 3)
    assert wire.metric("maitre_model_loads_total") == 0


def accepts(wire):
    with contextlib.suppress(ConnectionError), wire.socket():
        return True
    return False


def test_a_drain_begins_by_saying_so_and_a_second_signal_ends_it(stocked):
    with Server("--database", stocked, "--workers", 0, "--drain-delay", "1h") as server:
        wire = Wire(server)
        assert wire.serving() and wire.http("GET", "/readyz").status == 200
        server.process.send_signal(signal.SIGTERM)
        wait_for(lambda: not wire.serving())
        assert [wire.http("GET", path).status for path in ("/readyz", "/livez")] == [503, 200]
        assert wire.serving("liveness") and (wire.code(LIST), wire.post(LIST).status) == ("OK", 200)
        assert server.stop() == -signal.SIGTERM


@pytest.mark.parametrize("port", ["grpc", "http"])
def test_a_drain_lets_calls_finish(stocked, port):
    flags = ("--workers", 0, "--drain-timeout", "150s")
    with Server("--database", stocked, *flags) as server, ThreadPoolExecutor() as threads:
        wire = Wire(server)
        with locked(stocked, "evaluations"):
            call = threads.submit(wire.code if port == "grpc" else wire.post, LIST)
            await_statements(stocked, 1)
            server.process.send_signal(signal.SIGTERM)
            wait_for(lambda: not accepts(wire))
            if port == "grpc":
                wait_for(lambda: Wire(server).code(PING) == "UNAVAILABLE")
            else:
                assert wire.code(PING) == "OK" and not wire.serving()
            assert not call.done()
        assert call.result() == "OK" if port == "grpc" else call.result().status == 200
        assert server.process.wait(100) == 0


def test_a_drain_ends_calls_at_its_timeout(stocked):
    flags = ("--workers", 0, "--drain-timeout", "100ms")
    with Server("--database", stocked, *flags) as server, locked(stocked, "evaluations"):
        call = Wire(server).start(LIST)
        await_statements(stocked, 1)
        assert server.stop() == 0
        assert code_of(call) == "UNAVAILABLE"


def test_idle_clients_do_not_hold_up_a_drain(stocked):
    with Server("--database", stocked, "--workers", 0, "--drain-timeout", "1h") as server:
        wire = Wire(server)
        watch = wire.start(HEALTH + "Watch")
        next(watch)
        with wire.socket():
            assert wire.code(PING) == "OK"
            server.process.send_signal(signal.SIGTERM)
            assert server.process.wait(60) == 0


def test_a_server_that_cannot_stop_exits_anyway(stuck):
    assert stuck.process.wait(100) == 1
    assert "could not stop in time" in stuck.log()
