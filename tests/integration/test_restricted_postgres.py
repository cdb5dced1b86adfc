"""A dataset's whole life in a database that grants few rights, or that publishes every change."""

import json

import pytest
from harness import BIN, QUICK, Server, first_review, run
from postgres import name_of, sql

RESTRICTIONS = {
    # The role owns a schema that was made for it, and may only connect to the database.
    "no rights but to connect": """
        ALTER DATABASE {name} OWNER TO admin;
        REVOKE ALL ON DATABASE {name} FROM PUBLIC;
        REVOKE ALL ON SCHEMA public FROM PUBLIC;
        GRANT CONNECT ON DATABASE {name} TO app;
        CREATE SCHEMA maitre AUTHORIZATION app""",
    # PostgreSQL then refuses to update or delete in any table that has no key.
    "a publication of all tables": "CREATE PUBLICATION everything FOR ALL TABLES",
}


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_a_datasets_whole_life(postgres, restriction, sample, tmp_path):
    database, second = postgres.new_database(), postgres.new_database()
    for name in map(name_of, (database, second)):
        postgres.administer(RESTRICTIONS[restriction].format(name=name), name)
    review = first_review(sample)
    place = review["business_id"]

    def twice(key, *texts):
        versions = [review | {"review_id": key, "user_id": "u", "text": text} for text in texts]
        return "\n".join(map(json.dumps, versions))

    def texts(server):
        return sorted(r["text"] for r in server.json("export", "d") if r.get("userId") == "u")

    (tmp_path / "review.json").write_text(twice("r1", "Old.", "First."))
    with Server("--database", database) as server:
        server.json("import", "d", sample, sample / "business.json", tmp_path / "review.json")
        assert texts(server) == ["First."]
        later = twice("r1", "Older.", "Changed.") + "\n" + twice("r2", "Second.", "Second.")
        server.json("import", "d", "-", "--dry-run", input=later)
        server.json("import", "d", "-", sample / "business.json", input=later)
        server.json("review", "d", "u", place, 4, "--id", "r3", "--text", "Old.")
        server.json("review", "d", "u", place, 5, "--id", "r3", "--text", "Third.")
        server.json("update", "d", place, "--hours", "Fri 17:30-02:00")
        assert texts(server) == ["Changed.", "Second.", "Third."]

        for _ in range(2):
            server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
        server.json("models", "promote", "hours@1")
        server.json("models", "promote", "hours@2")
        server.json("models", "rollback", "hours")
        (tmp_path / "calls.csv").write_text(f"business_id,verdict\n{place},confirmed\n")
        server.json("audit", "import", "d", tmp_path / "calls.csv")
        server.json("evaluate", "taste", "--dataset", "d", "--preset", "bias", "--keep-predictions")
        for user in ("u", review["user_id"]):
            server.json("erase", "d", user)
        assert texts(server) == []

        # A table that this test does not happen to change must have a key all the same.
        keyless = """
            SELECT relname FROM pg_class
            WHERE relnamespace = 'maitre'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
              AND relname !~ '_template$' AND relreplident <> 'f'
              AND pg_get_replica_identity_index(oid) IS NULL"""
        assert sql(database, keyless) == ""

        for url, flag in ((database, "--backup"), (second, "--restore")):
            result = run(BIN / "maitre-server", "--database", url, flag, tmp_path / "backup")
            assert result.returncode == 0, result.stderr

    with Server("--database", second) as server:
        server.json("erase", "d", server.json("users", "d")[0]["userId"])
        server.json("models", "unalias", "hours@live")
        server.json("models", "delete", "hours")
        server.json("evaluations", "delete", 1)
        server.json("operations", "delete", 1)
        server.json("datasets", "delete", "d")
        assert server.json("datasets") == []
