"""A server with a small dataset, for tests that train many versions and ask them often."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import maitre
from harness import BIN, QUICK, Json, Server, first_review, run

TASKS = ("hours", "taste")
# Pipelines that train in a moment, and others that are clearly worse.
GOOD = {"hours": QUICK, "taste": ""}
WEAK = {"hours": "words > tfidf | ridge(lambda=100000)", "taste": "bias"}


class Deployment(contextlib.ExitStack):
    """Has the dataset "d", and "d2" with other restaurants. `flags` go to the server."""

    def __init__(self, folder: Path, *flags: object):
        super().__init__()
        self.sample = folder / "sample"
        self.url = f"host={folder}/data/postgres user=maitre dbname=postgres"
        self.server = self.enter_context(Server("--data-dir", folder / "data", *flags))
        self.client = self.enter_context(maitre.connect(self.server.address, retries=False))
        for seed, (name, files) in enumerate((("d", self.sample), ("d2", folder / "other"))):
            run(BIN / "maitre-sample", files, "--restaurants", 200, "--seed", seed + 1)
            self.server.json("import", name, files)
        review = first_review(self.sample)
        self.business, self.user = review["business_id"], review["user_id"]
        self.other_business = first_review(folder / "other")["business_id"]

    def another_server(self, *flags: object) -> Server:
        """One that only serves, from the same database."""
        return Server("--database", self.url, "--workers", 0, *flags)

    def records(self, kind: str) -> list[Json]:
        return [
            json.loads(line) for line in (self.sample / f"{kind}.json").read_text().splitlines()
        ]

    def train(self, task: str, name: str, pipeline: str = "", dataset: str = "d") -> None:
        pipeline = pipeline or GOOD[task]
        flags = ("--pipeline", pipeline) if pipeline else ()
        self.server.json("train", task, "--dataset", dataset, "--name", name, *flags)

    def ask(self, task: str, model: str, client: maitre.Client | None = None, **more: Any) -> Any:
        client = client or self.client
        if task == "hours":
            return client.predict_hours(model=model, business_id=self.business, **more)
        return client.recommend(model=model, user_id=self.user, **more)

    def serving(self, task: str, model: str, client: maitre.Client | None = None) -> int:
        """The version that answers for a name."""
        return int(self.ask(task, model, client).provenance.model_version)

    def sql(self, statement: str) -> str:
        result = run("psql", self.url, "-qAt", "-c", f"SET search_path = maitre; {statement}")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def damage(self, name: str, version: int) -> None:
        """Flips one bit of a stored artifact. Doing it again repairs it."""
        self.sql(
            "UPDATE model_chunks SET bytes = set_bit(bytes, 8000, 1 - get_bit(bytes, 8000)) "
            f"FROM models WHERE models.id = model_id AND (name, version) = ('{name}', {version})"
        )

    def promote_unannounced(self, name: str, version: int) -> None:
        """Moves "live", which must exist, where no server checks it or hears of it."""
        self.sql(
            "INSERT INTO promotions (alias, model_id) "
            f"SELECT 'live', id FROM models WHERE (name, version) = ('{name}', {version})"
        )

    @contextlib.contextmanager
    def without_table(self, table: str) -> Iterator[None]:
        """Makes each statement that reads a table fail."""
        self.sql(f"ALTER TABLE {table} RENAME TO hidden")
        try:
            yield
        finally:
            self.sql(f"ALTER TABLE hidden RENAME TO {table}")

    def write_unannounced(self, dataset: str) -> int:
        """Adds an empty revision as behind a pooler, where no server hears of it."""
        return int(
            self.sql(
                "WITH next AS (UPDATE datasets SET revision = revision + 1 "
                f"WHERE name = '{dataset}' RETURNING id, revision) "
                "INSERT INTO revisions SELECT id, revision, nextval('batch_ids') FROM next "
                "RETURNING revision"
            )
        )
