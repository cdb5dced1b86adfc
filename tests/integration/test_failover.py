"""A database with a standby, and hosts that restart, turn read-only or take over."""

import json
import os
import socket

import pytest
from harness import BIN, Server, run, wait_for
from postgres import Postgres, name_of, on_hosts, sql

SERVER = BIN / "maitre-server"
LISTENERS = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"


@pytest.fixture
def pair():
    with Postgres() as primary, primary.standby(synchronous=True) as standby:
        yield primary, standby


def add(server, name):
    return server.run("import", "d", "-", input=json.dumps({"business_id": name, "name": name}))


def names(server):
    return [business["name"] for business in server.json("export", "d")]


def is_ready(server):
    return run("curl", "--fail", "--noproxy", "*", f"{server.url}/readyz").returncode == 0


def set_read_only(postgres, value):
    postgres.administer(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
    postgres.administer("SELECT pg_reload_conf()")
    wait_for(lambda: postgres.administer("SHOW default_transaction_read_only") == value)


def test_writes_resume_once_the_primary_is_back(pair):
    primary, standby = pair
    with Server("--database", on_hosts(primary.new_database(), primary, standby)) as server:
        assert add(server, "a").returncode == 0
        primary.stop()
        server.run("datasets")
        refused = add(server, "lost").stderr
        wait_for(lambda: not is_ready(server))
        primary.start()
        assert add(server, "b").returncode == 0
        assert names(server) == ["a", "b"]
        wait_for(lambda: is_ready(server))
    causes = (f"port {primary.port} failed: Connection refused", "session is read-only")
    assert all(cause in refused for cause in causes), refused


def test_servers_workers_and_backups_follow_a_promotion(pair, sample, database, tmp_path):
    primary, standby = pair
    url = on_hosts(primary.new_database(), standby, primary)
    with Server("--database", url) as server:
        server.json("import", "sample", sample)
        server.json("train", "taste", "--dataset", "sample", "--preset", "bias")
        primary.stop()
        assert run(SERVER, "--database", url, "--backup", tmp_path / "early").returncode == 0
        standby.promote()
        assert add(server, "a").returncode == 0
        [model] = server.json("train", "taste", "--dataset", "sample", "--preset", "bias")
        assert model["version"] == 2
        wait_for(lambda: standby.administer(LISTENERS) == "1")
    assert run(SERVER, "--database", url, "--backup", tmp_path / "late").returncode == 0
    assert run(SERVER, "--database", database, "--restore", tmp_path / "late").returncode == 0
    assert sql(database, "SELECT count(*) FROM maitre.models") == "2"


def test_a_former_primary_that_stays_up_is_left(pair, database, tmp_path):
    former, standby = pair
    url = on_hosts(former.new_database(), former, standby)
    with Server("--database", url) as server:
        assert add(server, "a").returncode == 0
        former.administer("ALTER SYSTEM RESET synchronous_standby_names")
        set_read_only(former, "on")
        standby.promote()
        assert add(server, "b").returncode == 0
        assert names(server) == ["a", "b"]
        wait_for(lambda: standby.administer(LISTENERS) == "1")
    assert run(SERVER, "--database", url, "--backup", tmp_path / "backup").returncode == 0
    assert run(SERVER, "--database", database, "--restore", tmp_path / "backup").returncode == 0
    assert sql(database, "SELECT business_count FROM maitre.datasets") == "2"


def test_a_lone_host_that_is_read_only_still_answers_reads():
    with Postgres() as postgres, Server("--database", postgres.new_database()) as server:
        assert add(server, "a").returncode == 0
        set_read_only(postgres, "on")
        refused = add(server, "lost").stderr
        assert "retry once it takes writes (25006" in refused, refused
        assert names(server) == ["a"]
        set_read_only(postgres, "off")
        assert add(server, "b").returncode == 0


def test_a_silent_host_is_not_tried_first_again(postgres, database, sample):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = database.replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        with Server("--database", url, env=os.environ | {"PGCONNECT_TIMEOUT": "2"}) as server:
            wait_for(
                lambda: postgres.administer(f"{LISTENERS} AND datname='{name_of(url)}'") == "1"
            )
            server.json("import", "sample", sample)
            server.json("train", "taste", "--dataset", "sample", "--preset", "bias")
        silent.accept()  # The server's first connection, which is the only one that has to wait.
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
