"""Real `maitre-server` and `maitre` processes, from the build folder in MAITRE_BUILD_DIR."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MAITRE_BUILD_DIR", ROOT / "build")).resolve()
BIN = BUILD / "bin"

# Lets tests import the Python package, which the target maitre_python builds.
PYTHON_PATH = str(BUILD / "lib/python3/dist-packages")
sys.path.insert(0, PYTHON_PATH)

# Far more than any step needs, so that only a hang reaches it.
PATIENCE_SECONDS = 180

# A pipeline for tests that need some model of hours, and soon.
QUICK = "words > tfidf | ridge"

Json = dict[str, Any]
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None]) -> T:
    """Calls `condition` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def run(*command: object, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end, and captures what it prints."""
    return subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
        **options,
    )


class Server:
    """A server on a free port, started with these flags. `options` go to Popen."""

    def __init__(self, *flags: object, program: Path = BIN / "maitre-server", **options: Any):
        listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
        self._command = [str(word) for word in (program, *listen, *flags)]
        self._options = options
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - closed by __exit__
        self.start()

    def __enter__(self) -> "Server":  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        print(self.log())  # pytest shows it if the test failed.
        self._log.close()

    def start(self) -> None:
        """Starts it, or starts it again on a new port, and waits until it is ready."""
        self.process = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, stderr=self._log, text=True, **self._options
        )
        assert self.process.stdout
        with self.process.stdout as output:
            ready = select.select([output], [], [], PATIENCE_SECONDS)[0]
            line = output.readline() if ready else ""
            second = output.readline() if line and "off" not in self._command else ""
        if not line.startswith("listening on "):
            self.stop(signal.SIGKILL)
            raise AssertionError(f"the server did not start:\n{self.log()}")
        self.address = line.split()[-1]
        self.url = second.removeprefix("dashboard at ").strip().rstrip("/")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Signals it, waits for it to end, and gives its exit code."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def run(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs `maitre` against it, whatever the outcome. `input=` is its standard input."""
        return run(BIN / "maitre", "--server", self.address, *arguments, **options)

    def json(self, *arguments: object, **options: Any) -> list[Json]:
        """Runs `maitre --json`, which must succeed, and gives the messages that it printed."""
        result = self.run("--json", *arguments, **options)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]


def first_review(sample: Path) -> Json:
    """One review of the sample, for the ids of a real user and restaurant."""
    with (sample / "review.json").open() as reviews:
        review: Json = json.loads(reviews.readline())
    return review


def children(pid: int, name: str) -> list[int]:
    """The living children of a process that have this name."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, tail = stat.read_text().rpartition(") ")
            state, parent = tail.split()[:2]
            if head.endswith(f"({name}") and int(parent) == pid and state != "Z":
                found.append(int(stat.parent.name))
    return found


def has_ended(pid: int) -> bool:
    """Whether a process is gone, or only waits to be reaped."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True
