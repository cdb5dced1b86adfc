"""Workers, plugins and PostgreSQL that fail during training."""

import contextlib
import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import BIN, BUILD, QUICK, Json, Server, children, has_ended, run, wait_for
from postgres import PASSWORD, Postgres, sql

TRAIN = ("train", "hours", "--dataset", "sample", "--pipeline")
TROUBLED = ("--plugins", BUILD / "tests/server")

Join = Callable[..., Server]


@pytest.fixture
def gate(tmp_path: Path) -> Path:
    """The extractor `gate` waits until this file exists."""
    return tmp_path / "gate"


@pytest.fixture
def join(database: str, gate: Path) -> Iterator[Join]:
    """Starts a server with these flags on the test's database."""
    environment = os.environ | {"GATE": str(gate)}
    with contextlib.ExitStack() as servers:
        yield lambda *flags: servers.enter_context(
            Server("--database", database, *flags, env=environment)
        )


@pytest.fixture
def front(join: Join, sample: Path) -> Server:
    """A server that has the sample, and runs no operations itself."""
    server = join("--workers", 0, *TROUBLED)
    server.json("import", "sample", sample)
    return server


def show(server: Server, operation: int) -> Json:
    return server.json("operations", "show", operation)[0]


def queue(server: Server, pipeline: str = "gate | ridge") -> int:
    operation: int = server.json(*TRAIN, pipeline, "--no-wait")[0]["id"]
    return operation


def training_process(front: Server, worker: Server, operation: int, attempt: int = 1) -> int:
    """Waits until an attempt has loaded its data, and gives its process."""

    def is_training() -> bool:
        now = show(front, operation)
        return (now.get("attempt"), now.get("stage")) == (attempt, "extracting features")

    wait_for(is_training)
    [pid] = children(worker.process.pid, "maitre-worker")
    return pid


def finish(front: Server, operation: int) -> Json:
    """Waits for an operation, which must have published the only model, and a sound one."""
    [model] = front.json("operations", "watch", operation)
    assert [each["version"] for each in front.json("models")] == [model["version"]] == [1]
    assert len(front.json("hours", "--text", "-", input="A late dinner.")) == 1
    return show(front, operation)


def test_a_killed_worker_is_replaced(front: Server, join: Join, gate: Path) -> None:
    worker = join(*TROUBLED)
    operation = queue(front)
    os.kill(training_process(front, worker, operation), signal.SIGKILL)
    gate.touch()
    assert finish(front, operation)["attempt"] == 2


def test_a_server_killed_as_its_worker_starts_fails_nothing(front, join, gate):
    doomed = join(*TROUBLED).process

    def kill_at_spawn():
        end = time.monotonic() + 30
        while time.monotonic() < end:
            # A worker is named after /proc/self/exe until it has started.
            if started := children(doomed.pid, "exe") or children(doomed.pid, "maitre-worker"):
                doomed.kill()
                return started
        return []

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_at_spawn)
        operation = queue(front)
    [orphan] = killing.result()
    wait_for(lambda: has_ended(orphan))
    gate.touch()
    join(*TROUBLED)
    assert finish(front, operation)["attempt"] == 2


def test_a_worker_that_is_always_killed_is_given_up(front: Server, join: Join) -> None:
    worker = join(*TROUBLED)
    operation = queue(front)
    for attempt, how in enumerate((signal.SIGTERM, signal.SIGKILL, signal.SIGTERM), start=1):
        os.kill(training_process(front, worker, operation, attempt), how)
    wait_for(lambda: show(front, operation).get("done") or show(front, operation)["attempt"] > 3)
    assert show(front, operation)["attempt"] == 3
    assert "cut off 3 times" in front.run("operations", "watch", operation).stderr


def test_a_paused_worker_is_replaced(front: Server, join: Join, gate: Path) -> None:
    worker = join(*TROUBLED)
    operation = queue(front)
    paused = training_process(front, worker, operation)
    os.kill(paused, signal.SIGSTOP)
    gate.touch()
    assert finish(front, operation)["attempt"] == 2
    assert has_ended(paused)


def test_a_machine_that_wakes_past_its_lease_publishes_nothing(
    front: Server, join: Join, gate: Path
) -> None:
    sleeper = join(*TROUBLED)
    operation = queue(front)
    late = training_process(front, sleeper, operation)
    try:
        sleeper.process.send_signal(signal.SIGSTOP)
        os.kill(late, signal.SIGSTOP)
        other = join(*TROUBLED)
        training_process(front, other, operation, attempt=2)
        # With its server still paused, nothing but the fence stands in the late attempt's way.
        [current] = children(other.process.pid, "maitre-worker")
        os.kill(current, signal.SIGSTOP)
        gate.touch()
        os.kill(late, signal.SIGCONT)
        wait_for(lambda: has_ended(late))
        assert front.json("models") == []
        with contextlib.suppress(ProcessLookupError):
            os.kill(current, signal.SIGCONT)
    finally:
        sleeper.process.send_signal(signal.SIGCONT)
    assert finish(front, operation)["attempt"] >= 2


def test_training_outlasts_a_restart_of_postgres(
    front: Server, join: Join, gate: Path, postgres: Postgres
) -> None:
    worker = join(*TROUBLED)
    operation = queue(front)
    training_process(front, worker, operation)
    postgres.stop()
    try:
        gate.touch()
        wait_for(lambda: "waiting for the database" in worker.log())
    finally:
        postgres.start()
    assert finish(front, operation)["attempt"] == 1


def test_stopping_hands_work_back_and_spends_no_retry(
    front: Server, join: Join, gate: Path, database: str
) -> None:
    first = join(*TROUBLED)
    operation = queue(front)
    training_process(front, first, operation)
    assert first.stop() == 0
    assert sql(database, "SELECT state, lapsed_attempts FROM maitre.operations") == "QUEUED|0"
    gate.touch()
    second = join(*TROUBLED)
    assert finish(front, operation)["worker"].endswith(f":{second.process.pid}")


def test_stopping_a_server_and_its_worker_together_spends_no_retry(
    front: Server, join: Join, database: str
) -> None:
    server = join("--drain-delay", "2s", *TROUBLED)
    worker = training_process(front, server, queue(front))
    server.process.send_signal(signal.SIGTERM)
    wait_for(lambda: "stopping" in server.log())
    with contextlib.suppress(ProcessLookupError):
        os.kill(worker, signal.SIGTERM)
    assert server.process.wait() == 0
    assert sql(database, "SELECT state, lapsed_attempts FROM maitre.operations") == "QUEUED|0"


def test_another_server_cancels_a_hung_plugin(front: Server, join: Join) -> None:
    worker = join(*TROUBLED)
    operation = queue(front)
    hung = training_process(front, worker, operation)
    assert front.json("operations", "cancel", operation)[0]["state"] == "CANCELLED"
    cancelled = time.monotonic()
    wait_for(lambda: has_ended(hung))
    assert time.monotonic() - cancelled < 2
    assert front.json("models") == []


@pytest.mark.parametrize(
    ("extractor", "code", "advice"),
    [
        ("crash", 13, "Segmentation fault"),
        ("leak", 8, "more than its 300 MB"),
        ("greed", 8, "--worker-memory"),
    ],
)
def test_a_plugin_fails_only_its_own_operation(
    front: Server, join: Join, gate: Path, extractor: str, code: int, advice: str
) -> None:
    worker = join("--workers", 2, "--worker-memory", "300M", "--worker-threads", 2, *TROUBLED)
    bystander = queue(front)
    training_process(front, worker, bystander)
    troubled = queue(front, f"{extractor} | ridge")
    assert advice in front.run("operations", "watch", troubled).stderr
    failed = show(front, troubled)
    assert (failed["error"]["code"], failed["attempt"]) == (code, 1)
    gate.touch()
    assert finish(worker, bystander)["attempt"] == 1


def test_a_hung_plugin_fails_only_its_own_operation(front: Server, join: Join) -> None:
    join("--worker-timeout", "5s", *TROUBLED)
    hung, after = queue(front), queue(front, QUICK)
    finish(front, after)
    error = show(front, hung)["error"]
    assert (error["code"], "no progress for 5s" in error["message"]) == (4, True)


def test_work_waits_for_a_worker_that_has_its_plugin(front: Server, join: Join, gate: Path) -> None:
    gate.touch()
    join()
    operation = queue(front)
    wait_for(
        lambda: "that has the plugin troubled" in front.run("operations", "show", operation).stdout
    )
    join(*TROUBLED)
    assert finish(front, operation)["attempt"] == 1


def test_a_worker_keeps_to_its_threads(front: Server, join: Join) -> None:
    join("--worker-threads", 3, *TROUBLED)
    assert "has 3 threads" in front.run(*TRAIN, "tell_threads | ridge").stderr


def test_a_worker_has_the_priority_of_other_programs(front: Server, join: Join) -> None:
    pid = training_process(front, join(*TROUBLED), queue(front))
    assert os.getpriority(os.PRIO_PROCESS, pid) == os.getpriority(os.PRIO_PROCESS, 0)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core cannot be divided")
def test_a_worker_leaves_cores_to_serving_and_takes_them_back(
    front: Server, join: Join, gate: Path
) -> None:
    server = join(*TROUBLED)
    server.json(*TRAIN, QUICK, "--name", "serving")
    operation = queue(front)
    pid = training_process(front, server, operation)
    every_core = os.sched_getaffinity(0)

    def cores_of_threads() -> list[set[int]]:
        with contextlib.suppress(ProcessLookupError):  # A thread has just ended.
            return [os.sched_getaffinity(int(each)) for each in os.listdir(f"/proc/{pid}/task")]
        return cores_of_threads()

    def ask() -> None:
        server.json("hours", "--model", "serving", "--text", "-", input="A late dinner.")

    def are_confined_after_a_call() -> bool:
        ask()
        return all(cores < every_core for cores in cores_of_threads())

    assert all(cores == every_core for cores in cores_of_threads())
    wait_for(are_confined_after_a_call)
    wait_for(lambda: all(cores == every_core for cores in cores_of_threads()))

    def ends_amid_calls() -> bool:
        ask()
        return bool(show(front, operation)["state"] == "SUCCEEDED")

    wait_for(are_confined_after_a_call)
    gate.touch()
    wait_for(ends_amid_calls)


def test_overwriting_the_built_in_plugins_harms_no_server_or_worker(
    front: Server, database: str, gate: Path, tmp_path: Path
) -> None:
    plugins = shutil.copytree(BUILD / "lib/maitre/plugins", tmp_path / "lib/maitre/plugins")
    (tmp_path / "bin").mkdir()
    program = Path(shutil.copy(BIN / "maitre-server", tmp_path / "bin"))
    environment = os.environ | {"GATE": str(gate)}
    with Server("--database", database, *TROUBLED, program=program, env=environment) as server:
        server.json(*TRAIN, QUICK, "--name", "before")
        ask = ("hours", "--model", "before", "--text", "-")
        answer = server.json(*ask, input="A late dinner.")
        operation = queue(front, "words > tfidf + gate | ridge")
        training_process(front, server, operation)
        for plugin in plugins.iterdir():
            assert run("cp", BUILD / "tests/server/troubled.so", plugin).returncode == 0
        gate.touch()
        assert front.json("operations", "watch", operation)[0]["version"] == 1
        assert server.json(*ask, input="A late dinner.") == answer
        assert server.json(*TRAIN, QUICK)[0]["version"] == 2
        assert "changed since it was loaded" in server.run("plugins").stdout + server.log()


def test_the_password_is_in_no_command_line_or_log(front: Server, join: Join) -> None:
    worker = join(*TROUBLED)
    for pid in (training_process(front, worker, queue(front)), worker.process.pid):
        assert PASSWORD not in Path(f"/proc/{pid}/cmdline").read_text()
    assert PASSWORD not in worker.log()


@pytest.mark.parametrize(
    "password", ["left@right", "left/right", "123/right", "left%right", "left"]
)
def test_no_error_quotes_a_password(database: str, password: str) -> None:
    url = database.replace(PASSWORD, password)
    result = run(BIN / "maitre-server", "--database", url, "--listen", "127.0.0.1:0")
    assert result.returncode == 1
    assert ("authentication failed" if password == "left" else "malformed") in result.stderr
    assert not any(part in result.stderr for part in ("left", "right"))


@pytest.mark.parametrize(
    "flag",
    ["--workers=-1", "--worker-threads=0", "--worker-memory=8", "--worker-timeout=10"],
)
def test_bad_limits_are_refused(tmp_path: Path, flag: str) -> None:
    result = run(BIN / "maitre-server", "--data-dir", tmp_path, flag)
    assert (result.returncode, flag.partition("=")[0] in result.stderr) == (2, True)
