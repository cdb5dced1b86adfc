"""Several clients write, erase, import, train and promote, while servers and PostgreSQL fail.

Every answer is checked against a simple model of what was acknowledged: see chaos_client.py. The
seed fixes each client's writes and the order of the faults, but not how they interleave.
MAITRE_CHAOS_SECONDS and MAITRE_CHAOS_SEED choose another run, and `pytest -s` shows its counts.
"""

import contextlib
import json
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import maitre
from chaos_client import DATASET, Client
from harness import BIN, Server, children, run, wait_for
from postgres import Postgres, on_hosts

SECONDS = float(os.environ.get("MAITRE_CHAOS_SECONDS", "20"))
SEED = int(os.environ.get("MAITRE_CHAOS_SEED", "1"))
CLIENTS = 4


class Connection:
    """The way to a server, which has a new address after each restart."""

    def __init__(self, server):
        self.server = server
        self.acknowledged = 0  # The newest revision that it has acknowledged, to any client.
        self._clients = {}
        self._lock = threading.Lock()

    def client(self):
        with self._lock:
            address = self.server.address
            if address not in self._clients:
                self._clients[address] = maitre.connect(address, retries=False)
            return self._clients[address]

    def acknowledge(self, revision):
        with self._lock:
            self.acknowledged = max(self.acknowledged, revision)


class Site(contextlib.ExitStack):
    """Two servers, and a PostgreSQL with a synchronous standby. Its public methods are faults."""

    def __init__(self):
        super().__init__()
        self._random = random.Random(SEED)
        self._primary = self.enter_context(Postgres())
        database = self._primary.new_database()
        self._standby = self.enter_context(self._primary.standby(synchronous=True))
        url = on_hosts(database, self._primary, self._standby)
        self.servers = [self.enter_context(Server("--database", url)) for _ in range(2)]

    def kill_server(self):
        server = self._random.choice(self.servers)
        server.stop(signal.SIGKILL)
        server.start()

    def pause_server(self):
        # The longest pause outlasts a lease and a dataset's turn.
        seconds = self._random.choice((1, 2, 12) if SECONDS > 60 else (1, 2))
        self._pause(self._random.choice(self.servers).process.pid, seconds)

    def kill_training(self):
        def workers():
            return [pid for s in self.servers for pid in children(s.process.pid, "maitre-worker")]

        with contextlib.suppress(ProcessLookupError):
            os.kill(wait_for(workers)[0], signal.SIGKILL)

    def kill_session(self):
        """PostgreSQL then ends all its sessions, and recovers as from a crash."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._some_session(), signal.SIGKILL)
        time.sleep(0.5)
        wait_for(
            lambda: run("pg_isready", "-h", "127.0.0.1", "-p", self._primary.port).returncode == 0
        )

    def pause_session(self):
        with contextlib.suppress(ProcessLookupError):
            self._pause(self._some_session(), 1.5)

    def fail_over(self):
        self._primary.stop()
        self._standby.promote()
        port, self._primary = self._primary.port, self._standby
        self._standby = self.enter_context(self._primary.standby(synchronous=True, port=port))

    def _some_session(self):
        query = "SELECT pid FROM pg_stat_activity WHERE application_name = 'maitre' ORDER BY pid"
        return int(random.choice(wait_for(lambda: self._primary.administer(query)).split()))

    def _pause(self, pid, seconds):
        os.kill(pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(pid, signal.SIGCONT)


def test_no_acknowledged_write_is_lost_doubled_or_unserved(tmp_path):
    run(BIN / "maitre-sample", tmp_path, "--restaurants", 100)
    businesses = map(json.loads, (tmp_path / "business.json").read_text().splitlines())
    restaurants = [
        each["business_id"]
        for each in businesses
        if "Restaurants" in each["categories"] and each["is_open"]
    ]
    with Site() as site, ThreadPoolExecutor(CLIENTS) as pool:
        site.servers[0].json("import", DATASET, tmp_path)
        connections = [Connection(server) for server in site.servers]
        clients = [Client(n, SEED, connections, restaurants) for n in range(CLIENTS)]
        over = threading.Event()

        def work(client):
            try:
                while not over.is_set():
                    client.step()
                client.check_stored()
            finally:
                over.set()

        working = [pool.submit(work, client) for client in clients]
        faults = [site.kill_training, site.kill_server, site.pause_server]
        faults += [site.kill_session, site.pause_session, site.fail_over]
        counts, order, end = Counter(), random.Random(SEED), time.monotonic() + SECONDS
        try:
            while time.monotonic() < end and not over.is_set():
                for fault in order.sample(faults, len(faults)):
                    if over.wait(order.uniform(1, 2)):
                        break
                    fault()
                    counts[fault.__name__.replace("_", " ")] += 1
            over.wait(2)
        finally:
            over.set()
        for each in working:
            each.result()

        stored = site.servers[0].json("export", DATASET)
        [dataset] = site.servers[0].json("datasets")
        counted = dataset["reviewCount"] + int(dataset["eventCount"]) + dataset["businessCount"]
        assert counted == len(stored)

    counts += sum((client.counts for client in clients), Counter())
    print("\nCounts:", json.dumps(dict(sorted(counts.items())), indent=2))
    for each in (
        "thumb",
        "import",
        "remove",
        "erase",
        "train",
        "promote",
        "replay",
        "calls repeated",
    ):
        assert counts[each] > 0, each
