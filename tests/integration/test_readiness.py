"""Readiness is false, with the reason, whenever the server cannot do its job."""

import contextlib
import http.client
import resource
import time

import pytest
from cluster import start_cluster
from harness import QUICK, Server, first_review, wait_for
from postgres import locked, name_of, sql
from wire import PING, Wire

PREDICTION_NAMES = ("predictions", "maitre.v1.PredictionService")
OTHER_NAMES = ("", "readiness", "maitre.v1.DatasetService")


@pytest.fixture
def wire(database):
    with Server("--database", database, "--workers", 0) as server:
        yield Wire(server)


def await_refusal(wire):
    """Waits until it is not ready, by either port, and gives the reason."""
    wait_for(lambda: wire.http("GET", "/readyz").status == 503)
    wait_for(lambda: not any(wire.serving(name) for name in OTHER_NAMES))
    assert wire.serving("liveness") and wire.metric("maitre_ready") == 0
    return wire.http("GET", "/readyz").json["message"]


def await_recovery(wire):
    wait_for(lambda: wire.http("GET", "/readyz").status == 200 and wire.serving())


def test_a_read_only_database_is_ready_only_for_predictions(wire, postgres, database):
    def set_read_only(value):
        name = name_of(database)
        postgres.administer(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        postgres.administer(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        )

    set_read_only("on")
    await_refusal(wire)
    wait_for(lambda: "read-only" in wire.http("GET", "/readyz").text)
    wait_for(lambda: all(wire.serving(name) for name in PREDICTION_NAMES))
    assert wire.http("GET", "/readyz/predictions").status == 200
    set_read_only("off")
    await_recovery(wire)


def test_a_lost_right_is_named(wire, database):
    sql(database, "REVOKE INSERT ON maitre.operations FROM app")
    assert "INSERT privilege on maitre.operations" in await_refusal(wire)
    sql(database, "GRANT INSERT ON maitre.operations TO app")
    await_recovery(wire)
    assert sql(database, "SELECT count(*) FROM maitre.write_checks") == "0"


def test_a_write_that_hangs_is_noticed(wire, database):
    with locked(database, "write_checks"):
        assert "has not finished in 10 seconds" in await_refusal(wire)
    await_recovery(wire)


def test_the_balancer_keeps_predictions_going_while_no_server_can_write(database, sample, tmp_path):
    with start_cluster(database, tmp_path) as cluster:
        cluster.json("import", "d", sample)
        cluster.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
        sql(database, "REVOKE INSERT ON maitre.write_checks FROM app")
        for server in cluster.servers:
            wire = Wire(server, cluster.certificate)
            wait_for(lambda wire=wire: wire.http("GET", "/readyz").status == 503)
        time.sleep(3)  # HAProxy takes two checks to notice.
        assert cluster.json("hours", first_review(sample)["business_id"])


def test_ports_that_cannot_accept_are_noticed_and_recover(stocked):
    with Server("--database", stocked, "--workers", 0) as server:
        wire, pid = Wire(server), server.process.pid
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", wire.http_port)) as kept:

            def reason(path):
                kept.request("GET", path)
                return kept.getresponse().read().decode()

            assert (reason("/readyz"), wire.serving()) == ("ready\n", True)
            soft, hard = resource.prlimit(pid, resource.RLIMIT_NOFILE)
            resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, hard))
            try:
                late = Wire(server).start(PING)
                wait_for(lambda: "port accepts no connection" in reason("/readyz"))
                assert "Too many open files" in reason("/readyz/predictions")
                wait_for(lambda: not wire.serving("predictions"))
            finally:
                resource.prlimit(pid, resource.RLIMIT_NOFILE, (soft, hard))
        await_recovery(wire)
        assert Wire(server).code(PING) == "OK"
        late.cancel()
