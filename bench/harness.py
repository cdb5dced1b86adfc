"""A scratch server, and the data folders that benchmarks read."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Record = dict[str, Any]

BIN = Path(os.environ.get("MAITRE_BUILD_DIR", Path(__file__).parents[1] / "build")) / "bin"


@dataclass
class Server:
    address: str
    http_address: str
    pid: int
    scratch: Path

    def run(self, *arguments: object, check: bool = True) -> list[Record]:
        """The messages that a `maitre` command prints."""
        command = [str(BIN / "maitre"), "--server", self.address, "--json", *map(str, arguments)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=check).stdout
        return [json.loads(line) for line in output.splitlines()]

    def timed(self, *arguments: object, check: bool = True) -> tuple[list[Record], float]:
        """The same, with the seconds that it took."""
        start = time.perf_counter()
        return self.run(*arguments, check=check), time.perf_counter() - start

    def peak_bytes(self) -> int:
        """The most resident memory that the server has held, without PostgreSQL and workers."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def forget_peak(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    def last_worker_bytes(self) -> int:
        """The peak memory of the newest operation."""
        return int(self.run("operations")[0]["peakMemoryBytes"])

    def load(self, dataset: str, records: Iterable[Record]) -> None:
        """Imports records in Yelp's form."""
        file = self.scratch / "records.json"
        with file.open("w") as lines:
            lines.writelines(json.dumps(record) + "\n" for record in records)
        self.run("import", dataset, file)


@contextmanager
def running_server(scratch: Path) -> Iterator[Server]:
    """One that keeps its data in the folder `scratch`."""
    command = [str(BIN / "maitre-server"), "--data-dir", f"{scratch}/data"]
    with subprocess.Popen(
        [*command, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            assert process.stdout is not None
            address, dashboard = (process.stdout.readline().split()[-1] for _ in range(2))
            yield Server(address, urlsplit(dashboard).netloc, process.pid, scratch)
        finally:
            process.terminate()


@contextmanager
def scratch_server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder)) as server:
        yield server


def read_records(folder: Path, kind: str) -> Iterator[Record]:
    """The records of a folder's "business" or "review" files: JSON Lines, plain or zstd."""
    for file in sorted(folder.glob(f"{kind}*.json*")):
        with subprocess.Popen(["zstd", "-dcf", "--", file], stdout=subprocess.PIPE) as zstd:
            yield from map(json.loads, zstd.stdout or ())
