"""Fixtures that every integration test can ask for."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import BIN, QUICK, Server, run
from postgres import Postgres

pytest.register_assert_rewrite("chaos_client")


@pytest.fixture(scope="session")
def sample(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of synthetic businesses, reviews and events."""
    folder = tmp_path_factory.mktemp("sample")
    result = run(BIN / "maitre-sample", folder)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture
def server(tmp_path: Path) -> Iterator[Server]:
    """An empty server of the test's own."""
    with Server("--data-dir", tmp_path / "data") as running:
        yield running


@pytest.fixture
def client(server):
    """The Python package's connection to `server`."""
    import maitre  # noqa: PLC0415 - The harness must first put the package on the path.

    with maitre.connect(server.address) as connected:
        yield connected


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with Postgres() as running:
        yield running


@pytest.fixture
def database(postgres: Postgres) -> str:
    """The URL of an empty database, for servers to share."""
    return postgres.new_database()


@pytest.fixture(scope="session")
def trained(tmp_path_factory: pytest.TempPathFactory, sample: Path) -> Iterator[Server]:
    """A shared server with the dataset "sample" and the models "hours" and "taste".

    A test may add to it under names of its own, but must leave those three as they are.
    """
    with Server("--data-dir", tmp_path_factory.mktemp("trained")) as running:
        running.json("import", "sample", sample)
        for task in ("hours", "taste"):
            running.json("train", task, "--dataset", "sample")
        yield running


@pytest.fixture(scope="session")
def stocked(tmp_path_factory: pytest.TempPathFactory, sample: Path) -> Iterator[str]:
    """The URL of a database with the dataset "sample" and a quick model "hours"."""
    folder = tmp_path_factory.mktemp("db")
    with Server("--data-dir", folder) as running:
        running.json("import", "sample", sample)
        running.json("train", "hours", "--dataset", "sample", "--pipeline", QUICK)
        yield f"host={folder}/postgres user=maitre dbname=postgres"
