"""Pruning: what goes, what is spared, and that every kept revision stays as it was."""

import random
import signal

import maitre
import pytest
from harness import BIN, QUICK, Server, first_review, run, wait_for
from postgres import holding, sql
from records import business, event, lines, refused, review, send, stored, texts

AT_ONCE = {"keep_for": {}}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    assert run(BIN / "maitre-sample", folder, "--restaurants", 60).returncode == 0
    return folder


@pytest.fixture
def server(database):
    with Server("--database", database) as running:
        yield running


def rows(database, table):
    return int(sql(database, f"SELECT count(*) FROM maitre.{table}"))


def test_a_policy_can_be_seen_set_tried_and_runs_by_itself(server, client, database):
    for n in range(5):
        server.json("import", "d", "-", input=lines(review("1", f"Take {n}.")))
    for command in (("retention",), ("retention", "prune")):
        assert server.run(*command).stdout.startswith("Nothing is pruned.")
    for options in ((), ("--revisions", 0), ("--keep-for", "3d"), ("--keep-for", "soon")):
        assert server.run("retention", "set", *options).returncode == 2
    with refused("INVALID_ARGUMENT", "negative"):
        client.set_retention(policy={"versions": -1})

    [policy] = server.json("retention", "set", "--revisions", 2)
    assert server.json("retention") == [policy] and policy["keepFor"] == "3600s"
    assert "Spared for now by --keep-for 1h: 3 revisions" in server.run("retention", "prune").stdout
    at_once = ("--revisions", 2, "--keep-for", 0)
    dry = server.run("retention", "prune", "--dry-run", *at_once).stdout
    assert "Dataset d: would delete 3 revisions and 3 old records." in dry
    assert texts(client, 1) == {"1": "Take 0."}

    # Revision 2 was the newest until revision 3 was made, which is still recent.
    sql(database, "UPDATE maitre.revisions SET create_time = '2020-01-01' WHERE revision <= 2")
    assert client.prune(dry_run=True).datasets[0].revisions_pruned == 1

    server.json("retention", "set", *at_once)
    wait_for(lambda: rows(database, "reviews_1") == 2)
    assert rows(database, "revisions") == rows(database, "imported_files") == 2
    assert texts(client, 4) == {"1": "Take 3."}
    assert "revision 3 has been pruned" in server.run("export", "d", "--revision", 3).stderr
    assert "has no revision 6" in server.run("export", "d", "--revision", 6).stderr
    assert server.run("retention", "off").stdout.startswith("Nothing is pruned.")
    assert not client.get_retention().ListFields()


def test_what_aliases_models_and_operations_need_is_spared(server, small, database, tmp_path):
    place = first_review(small)["business_id"]
    server.json("import", "d", small)
    assert run(BIN / "maitre-sample", tmp_path, "--restaurants", 30, "--seed", 7).returncode == 0
    # Version N is trained on revision N. The last revision has new restaurants to test on.
    for write in [("review", "d", "u", place, 5)] * 5 + [("import", "d", tmp_path)]:
        server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
        server.json(*write)
    server.json("models", "promote", "hours@2")
    server.json("models", "promote", "hours@1")
    server.stop()

    with Server("--database", database, "--workers", 0) as idle:
        candidates = ("--model", "hours@3", "--model", "hours@6")
        [waiting] = idle.json("evaluate", "hours", "--dataset", "d", *candidates, "--no-wait")
        for _ in range(2):
            idle.json("review", "d", "u", place, 4)
        policy = ("--revisions", 1, "--versions", 1, "--operations", 2)
        [recent] = idle.json("retention", "prune", *policy)
        assert recent["models"][0]["deletedVersions"] == [] and recent["operationsDeleted"] == 0
        [dry] = idle.json("retention", "prune", *policy, "--keep-for", 0, "--dry-run")
        [real] = idle.json("retention", "prune", *policy, "--keep-for", 0)
        assert real == dry | {"dryRun": False}
        assert real["models"][0]["deletedVersions"] == [4, 5]
        assert real["datasets"][0]["sparedRevisions"] == [1, 2, 3, 6, 7]
        assert (real["datasets"][0]["revisionsPruned"], real["operationsDeleted"]) == (3, 4)

    server.start()
    server.json("operations", "watch", waiting["id"])
    assert server.json("models", "rollback", "hours")[0]["version"] == 2
    server.json("review", "d", "u", place, 3)
    [retrained] = server.json("retrain", "hours", "--dataset", "d")
    check = server.json("evaluations")[0]
    assert "part of d revision 2" in check["protocol"], retrained

    server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
    server.json("retention", "prune", "--operations", 1, "--keep-for", 0)
    assert len(server.json("operations")) == 1
    assert [each["id"] for each in server.json("evaluations")] == [check["id"] - 1]


def test_a_server_that_lags_behind_a_pruning_answers_rightly(server, small, database):
    first = first_review(small)
    user, place = first["user_id"], first["business_id"]
    server.json("import", "d", small)
    server.json("train", "taste", "--dataset", "d")
    server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK, "--set", "folds=4")
    server.json("review", "d", "u", place, 5)

    with Server("--database", database) as lagging:
        questions = [("recommend", user, "--reasons"), ("hours", place), ("audit", "--limit", 1)]
        for question in questions:
            lagging.json(*question)
        best = lagging.json("recommend", user)[0]["recommendations"][0]["businessId"]
        lagging.process.send_signal(signal.SIGSTOP)
        try:
            server.json("remove", "d", "--business", best)
            server.json("review", "d", "u", place, 4)
            server.json("retention", "prune", "--revisions", 1, "--keep-for", 0)
        finally:
            lagging.process.send_signal(signal.SIGCONT)
        for question in questions:
            assert lagging.json(*question, "--min-revision", 4) == server.json(*question)

        # A revision that is made without a word is one that the server has not heard of.
        for n, question in enumerate([questions[0], ("hours", place, "--evidence"), questions[2]]):
            sql(
                database,
                f"""SET search_path = maitre;
                INSERT INTO revisions VALUES (1, {5 + n}, nextval('batch_ids'));
                UPDATE datasets SET revision = {5 + n};
                UPDATE revisions SET pruned = true WHERE revision = {4 + n}""",
            )
            assert f"'revision': {5 + n}" in str(lagging.json(*question))


def test_pruning_gives_way_to_an_import_and_is_finished_later(client, database):
    for n in range(3):
        send(client, reviews=[review(str(key), f"Take {n}.") for key in range(700)])
    merging = "PERFORM pg_advisory_xact_lock_shared(hashtextextended('maitre pruning d', 0))"
    with holding(database, f"DO $$BEGIN {merging}; END$$"):
        assert client.prune(policy={"revisions": 1} | AT_ONCE).datasets[0].interrupted
    # This is how a server leaves it that is killed between the two steps.
    sql(database, "UPDATE maitre.revisions SET pruned = revision < 3")
    sql(database, "UPDATE maitre.datasets SET unswept_prunings = 1")
    assert client.prune(policy={"revisions": 1} | AT_ONCE).datasets[0].records_deleted == 1400
    assert set(texts(client).values()) == {"Take 2."}
    assert rows(database, "revisions") == 1
    assert not client.prune(policy={"revisions": 1} | AT_ONCE).datasets


@pytest.mark.parametrize("seed", range(2))
def test_every_kept_revision_agrees_with_a_simple_model(database, seed):
    """Random writes, removals and prunings. Queued trainings keep some old revisions."""
    chance = random.Random(seed)
    keys = [str(n) for n in range(8)]
    tables = ("businesses", "reviews", "events")
    makers = {
        "businesses": lambda key, value: business(key, name=value),
        "reviews": review,
        "events": lambda key, value: event(key, user_id=value),
    }
    history = {}  # For each revision, the value of each (table, key).
    now, pins, taken_down = {}, {}, set()

    def values(revision):
        found = zip(tables, ("name", "text", "user_id"), stored(client, revision), strict=True)
        return {(t, key): getattr(r, field) for t, field, of in found for key, r in of.items()}

    def write(step):
        table = chance.choice(tables)
        given = {key: f"{key} in {step}" for key in chance.sample(keys, chance.randint(1, 7))}
        given |= {key: now[table, key] for key in list(given)[1::2] if (table, key) in now}
        records = {table: [makers[table](*each) for each in given.items()]}
        way = chance.choice(("import", "snapshot", "live", "remove"))
        if way == "remove" and history:
            field = {"businesses": "business_ids", "reviews": "review_ids", "events": "event_ids"}
            client.remove_records(dataset="d", allow_missing=True, **{field[table]: list(given)})
            for key in given:
                now.pop((table, key), None)
            return
        if way == "live" and history and table != "businesses":
            getattr(client, f"add_{table}")(dataset="d", **records)
        else:
            send(client, **records, snapshot=way == "snapshot", allow_large_removal=True)
        for key in keys if way == "snapshot" else ():
            now.pop((table, key), None)
        now.update({(table, k): v for k, v in given.items() if (table, k) not in taken_down})

    def take_down():
        known = sorted({key for each in history.values() for t, key in each if t == "reviews"})
        if known and len(taken_down) < 2:
            key = chance.choice(known)
            client.take_down_reviews(dataset="d", review_ids=[key])
            taken_down.add(("reviews", key))
            for each in (now, *history.values()):
                each.pop(("reviews", key), None)

    def pin():
        if len(pins) < 3:
            operation = client.train(task="HOURS", dataset="d")
            pins[operation.id] = operation.revision
        else:
            cancelled = client.cancel_operation(id=chance.choice(list(pins)))
            del pins[cancelled.id]

    def prune():
        policy = {"revisions": chance.randint(1, 4)} | AT_ONCE
        dry = client.prune(policy=policy, dry_run=True)
        assert client.prune(policy=policy).datasets == dry.datasets
        for revision in sorted(history):
            if revision <= max(history) - policy["revisions"] and revision not in pins.values():
                del history[revision]
                with refused("NOT_FOUND", "pruned"):
                    values(revision)
        assert {revision: values(revision) for revision in history} == history

    with (
        Server("--database", database, "--workers", 0) as idle,
        maitre.connect(idle.address) as client,
    ):
        for step in range(80):
            write(step)
            history[client.get_dataset(name="d").revision] = dict(now)
            chance.choices((prune, pin, take_down, lambda: None), (15, 8, 2, 75))[0]()
            history[client.get_dataset(name="d").revision] = dict(now)
            assert values(0) == now
        prune()
        for operation in pins:
            client.cancel_operation(id=operation)
        client.prune(policy={"revisions": 1} | AT_ONCE)
        assert values(0) == now
    assert sum(rows(database, f"{table}_1") for table in tables) == len(now)
