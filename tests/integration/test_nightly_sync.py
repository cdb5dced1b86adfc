"""maitre-sync, from a team's own tables, with the queries that the manual shows."""

import json
import os
import random
import subprocess
from urllib.parse import urlsplit

import maitre
import manual
import pytest
from harness import BIN, PATIENCE_SECONDS, ROOT, Server, wait_for
from postgres import holding, sql
from records import stored

[QUERIES] = [b.text for b in manual.blocks(ROOT / "docs/nightly-sync.md") if b.mark == "file"]
TABLES = """
    CREATE TABLE restaurants (
      id serial PRIMARY KEY, name text, city text, opening_hours text, deleted_at timestamptz);
    CREATE TABLE reviews (
      id serial PRIMARY KEY, restaurant_id integer, user_id integer, rating integer, body text,
      created_at timestamptz);
    CREATE TABLE bookings (
      id serial PRIMARY KEY, restaurant_id integer, user_id integer, created_at timestamptz)"""


def additions(restaurants, reviews):
    """Texts have quotes, commas, a line break, a backslash and an accent."""
    when = "timestamptz '2024-01-01' + random() * interval '300 days'"
    return f"""
        INSERT INTO restaurants (name, city, opening_hours)
        SELECT 'Café ' || n, 'Lyon', 'Mo-Sa 11:00-22:00' FROM generate_series(1, {restaurants}) n;
        INSERT INTO reviews (restaurant_id, user_id, rating, body, created_at)
        SELECT 1 + random() * 60, random() * 200, 1 + random() * 4,
               E'"Très bon",\\n\\\\ ' || repeat(md5(random()::text), 8), {when}
        FROM generate_series(1, {reviews});
        INSERT INTO bookings (restaurant_id, user_id, created_at)
        SELECT 1 + random() * 60, random() * 200, {when} FROM generate_series(1, {reviews // 4})"""


def some(table, count):
    ids = f"(SELECT id FROM {table} ORDER BY id) AS ids"
    return f"id IN (SELECT id FROM {ids} ORDER BY random() LIMIT {count})"


@pytest.fixture
def source(postgres):
    url = postgres.new_database()
    sql(url, f"SELECT setseed(0); {TABLES}; {additions(60, 2000)}")
    return url


@pytest.fixture
def server(database):
    with Server("--database", database) as running:
        yield running


@pytest.fixture
def sync(server, source, tmp_path):
    """Starts maitre-sync with these queries."""

    def start(queries=QUERIES):
        (tmp_path / "sync.sql").write_text(queries)
        (tmp_path / "scratch").mkdir(exist_ok=True)
        environment = os.environ | libpq_variables(source)
        environment |= {"PATH": f"{BIN}:{os.environ['PATH']}", "MAITRE_SERVER": server.address}
        return subprocess.Popen(
            ["maitre-sync", "d", tmp_path / "sync.sql"],
            env=environment | {"TMPDIR": str(tmp_path / "scratch")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    yield start
    assert list((tmp_path / "scratch").iterdir()) == []


def libpq_variables(url):
    parts = urlsplit(url)
    values = (parts.hostname, parts.port, parts.username, parts.password, parts.path[1:])
    names = ("PGHOST", "PGPORT", "PGUSER", "PGPASSWORD", "PGDATABASE")
    return dict(zip(names, map(str, values), strict=True))


def finish(process, code=0):
    printed = process.communicate(timeout=PATIENCE_SECONDS)[0]
    assert process.returncode == code, printed
    return printed


def in_source(source, with_ids):
    def table(columns, rows):
        return sorted(
            json.loads(sql(source, f"SELECT json_agg(json_build_array({columns})) FROM {rows}"))
        )

    key = "id::text" if with_ids else "''"
    shared = f"{key}, restaurant_id::text, user_id::text, floor(extract(epoch FROM created_at))"
    return [
        table(
            "id::text, name, substr(opening_hours, 7, 5)", "restaurants WHERE deleted_at IS NULL"
        ),
        table(f"{shared}, rating, body", "reviews"),
        table(shared, "bookings"),
    ]


def in_dataset(server, with_ids=True):
    with maitre.connect(server.address) as client:
        businesses, reviews, events = stored(client)

    def shared(key, record):
        return [key if with_ids else "", record.business_id, record.user_id]

    return [
        sorted([key, each.name, each.hours[0].opens] for key, each in businesses.items()),
        sorted([*shared(k, r), r.date.seconds, r.stars, r.text] for k, r in reviews.items()),
        sorted([*shared(key, each), each.time.seconds] for key, each in events.items()),
    ]


@pytest.mark.parametrize("with_ids", [True, False])
def test_after_twenty_nights_the_export_is_the_source_and_growth_has_stopped(
    server, source, database, sync, with_ids
):
    queries = QUERIES
    if not with_ids:
        queries = QUERIES.replace("id AS review_id, ", "").replace("id AS event_id, ", "")
        assert "review_id" not in queries and "event_id" not in queries
    server.json("retention", "set", "--revisions", 3, "--keep-for", 0)
    chance = random.Random(1)
    tables = "pg_class WHERE relkind = 'r' AND relnamespace = 'maitre'::regnamespace"
    sizes = []
    for night in range(1, 21):
        finish(sync(queries))
        if night % 10 == 0:
            assert in_dataset(server, with_ids) == in_source(source, with_ids)
        server.json("retention", "prune")
        # As autovacuum does between two nights.
        sql(database, "VACUUM maitre.businesses_1, maitre.reviews_1, maitre.events_1")
        sizes.append(int(sql(database, f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}")))
        sql(
            source,
            f"""SELECT setseed({chance.random()});
            UPDATE reviews SET body = reverse(body), rating = 6 - rating
            WHERE {some("reviews", 200)};
            UPDATE restaurants SET opening_hours = 'Mo-Sa {chance.randint(10, 19)}:30-22:00'
            WHERE {some("restaurants", 5)};
            UPDATE restaurants SET deleted_at = CASE WHEN deleted_at IS NULL THEN now() END
            WHERE {some("restaurants", 2)};
            DELETE FROM reviews WHERE {some("reviews", 200)};
            DELETE FROM bookings WHERE {some("bookings", 50)};
            {additions(0, 200)}""",
        )
    # With no pruning, each night would add as much as the first ones do.
    assert sizes[19] - sizes[9] < (sizes[2] - sizes[0]) / 2
    finish(sync(queries))
    assert "nothing new" in finish(sync(queries))


def test_a_failed_or_cut_off_query_removes_nothing(server, source, sync):
    finish(sync())
    before = in_dataset(server)
    # Each of these ends the file of reviews after three quarters of its rows.
    for ending in ("1 / (id - 1500) IS NOT NULL", "pg_terminate_backend(pg_backend_pid())"):
        queries = QUERIES.replace("FROM reviews", f"FROM reviews WHERE id < 1500 OR {ending}")
        assert "the dataset d is unchanged" in finish(sync(queries), code=1)
    sql(
        source,
        """ALTER TABLE reviews ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY hiding ON reviews USING (id < 1500)""",
    )
    assert "row-level security" in finish(sync(), code=1)
    sql(source, "ALTER TABLE reviews DISABLE ROW LEVEL SECURITY")

    finish(sync(QUERIES.replace("FROM reviews", "FROM reviews LIMIT 0")))
    assert "of the 2000" in finish(sync(QUERIES.replace("FROM reviews", "FROM reviews LIMIT 9")), 4)
    assert in_dataset(server) == before


def test_all_queries_see_one_moment(server, source, sync):
    before = in_source(source, with_ids=True)
    with holding(source, "LOCK reviews"):
        running = sync()
        wait_for(lambda: sql(source, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        sql(source, "DELETE FROM bookings WHERE id <= 10")
    finish(running)
    assert in_dataset(server) == before
