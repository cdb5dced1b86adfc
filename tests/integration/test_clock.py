"""Setting the date, for the server and for PostgreSQL, neither ends nor prolongs an operation."""

import os
import signal
import tempfile
import time
from pathlib import Path

import pytest
from harness import BUILD, Server, children, wait_for
from postgres import Postgres, sql

TRAIN = ("train", "hours", "--dataset", "d", "--pipeline", "gate | ridge", "--no-wait")
FLAGS = ("--plugins", BUILD / "tests/server")


class Machine:
    """A PostgreSQL and its servers, which read their date from a file through libfaketime."""

    def __init__(self, folder, monkeypatch):
        self.gate = folder / "gate"
        self._offset = folder / "offset"
        self._offset.write_text("+0d")
        [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        faked = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._offset),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DISABLE_SHM": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
        self._environment = os.environ | faked | {"GATE": str(self.gate)}
        with monkeypatch.context() as patch:
            for name, value in faked.items():
                patch.setenv(name, value)
            self.postgres = Postgres()
        self.database = self.postgres.new_database()

    def server(self, *flags):
        return Server("--database", self.database, *FLAGS, *flags, env=self._environment)

    def move_date(self, days):
        draft = self._offset.with_suffix(".new")
        draft.write_text(f"{days:+}d")
        draft.replace(self._offset)
        now = float(sql(self.database, "SELECT extract(epoch FROM now())"))
        assert round((now - time.time()) / 86400) == days


@pytest.fixture
def machine(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # PostgreSQL may run as another user.
        machine = Machine(Path(folder), monkeypatch)
        with machine.postgres:
            yield machine


def show(server):
    return server.json("operations", "show", 1)[0]


def start_training(server, sample):
    server.json("import", "d", sample)
    server.json(*TRAIN)
    wait_for(lambda: show(server)["stage"] == "extracting features")


def test_a_training_outlives_a_jump_forward(machine, sample):
    # The second worker is idle, and looks for leases that have lapsed.
    with machine.server("--workers", 2) as server:
        start_training(server, sample)
        for days in (400, 800, 1200):
            machine.move_date(days)
            server.json("import", f"wakes-the-queue-{days}", sample / "business.json")
            time.sleep(0.6)  # A lease is renewed twice a second.
        machine.gate.touch()
        assert server.json("operations", "watch", 1)[0]["version"] == 1
        assert show(server)["attempt"] == 1


def test_a_lease_lapses_and_a_hang_is_noticed_after_a_jump_back(machine, sample):
    with machine.server() as doomed:
        start_training(doomed, sample)
        doomed.stop(signal.SIGKILL)
    machine.move_date(-400)
    with machine.server("--worker-timeout", "3s") as heir:
        wait_for(lambda: children(heir.process.pid, "maitre-worker"))
        machine.move_date(-800)
        wait_for(lambda: show(heir)["done"])
        assert show(heir)["attempt"] == 2
        assert "no progress for 3s" in show(heir)["error"]["message"]
