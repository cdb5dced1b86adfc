"""`import --snapshot`: what it removes, and all that it must not."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Server, wait_for
from postgres import holding, sql
from records import business, event, lines, refused, review, send, stored, texts

LONG = "A text that is long enough to tell a review by."


@pytest.fixture
def server(database):
    with Server("--database", database) as running:
        yield running


def test_only_the_kinds_that_it_holds_are_removed(server, client):
    reviews = [review(str(n)) for n in range(4)]
    clicks = [event("c1"), event("c2")]
    send(client, [business("b"), business("c")], reviews, [*clicks, event("o", "ORDER")])
    files = lines(*reviews[1:], review("new"), clicks[0])
    dry = server.run("import", "d", "-", "--snapshot", "--dry-run", input=files).stdout
    assert "added or changed; 1 review, 1 event and 0 businesses removed." in dry
    assert client.get_dataset(name="d").revision == 1

    [summary] = server.json("import", "d", "-", "--snapshot", input=files)
    assert (summary["revision"], summary["reviewsRemoved"], summary["eventsRemoved"]) == (2, 1, "1")
    kept = [["b", "c"], ["1", "2", "3", "new"], ["c1", "o"]]
    assert [list(table) for table in stored(client)] == kept
    assert "0" in texts(client, 1)
    assert server.json("import", "d", "-", "--snapshot", input=files)[0]["revision"] == 2

    only_removes = send(client, [business("b")], snapshot=True)
    assert (only_removes.revision, only_removes.restaurant_count) == (3, 1)


def test_attributes_are_replaced(server, client):
    send(client, [business("b", attributes={"price": "$$", "wifi": "free"})])

    def attributes_after(record, *flags):
        server.json("import", "d", "-", *flags, input=lines(record))
        return dict(stored(client)[0]["b"].attributes)

    assert attributes_after(business("b")) == {"price": "$$", "wifi": "free"}
    assert attributes_after(business("b"), "--snapshot") == {}


def test_removing_most_of_a_kind_needs_the_flag(server, client):
    reviews = [review(str(n)) for n in range(10)]
    events = [event(f"c{n}") for n in range(9)] + [event(f"o{n}", "ORDER") for n in range(3)]
    send(client, reviews=reviews, events=events)
    # New records do not make up for the lost ones.
    files = lines(*reviews[:4], *(review(f"new{n}") for n in range(20)))
    result = server.run("import", "d", "-", "--snapshot", input=files)
    assert result.returncode == 4
    assert "6 of the 10 reviews" in result.stderr and "--allow-large-removal" in result.stderr
    with refused("FAILED_PRECONDITION", "2 of the 3 order events"):
        send(client, events=events[:10], snapshot=True)
    dry = send(client, reviews=reviews[:1], snapshot=True, dry_run=True)
    assert dry.reviews_removed == 9 and "--allow-large-removal" in dry.warnings[0]
    with refused("INVALID_ARGUMENT", "holds no businesses"):
        send(client, snapshot=True, allow_large_removal=True)
    assert client.get_dataset(name="d").revision == 1

    assert send(client, reviews=reviews[:5], snapshot=True).reviews_removed == 5
    flags = ("--snapshot", "--allow-large-removal")
    assert server.json("import", "d", "-", *flags, input=lines(reviews[0]))[0]["reviewCount"] == 1


def test_a_skipped_row_removes_nothing(server, client):
    reviews = [review(str(n)) for n in range(5)]
    send(client, reviews=reviews)
    files = lines(*reviews[2:], review("new"), reviews[1] | {"business_id": ""})
    [summary] = server.json("import", "d", "-", "--snapshot", "--skip-bad-rows", input=files)
    assert (summary["badRowCount"], summary["reviewsRemoved"]) == ("1", 0)
    assert any("removes nothing" in warning for warning in summary["warnings"])
    assert list(texts(client)) == ["0", "1", "2", "3", "4", "new"]


def test_live_writes_stay_unless_a_file_could_have_named_them(client):
    reviews, events = [review("1"), review("2")], [event("1"), event("2")]
    send(client, reviews=[*reviews, review("", "Imported with no id.")], events=events)
    client.add_reviews(dataset="d", reviews=[review("", "Thumb."), review("named")])
    client.add_events(dataset="d", events=[event(""), event("named")])
    summary = send(client, reviews=reviews, events=events, snapshot=True)
    assert (summary.reviews_removed, summary.events_removed) == (2, 1)
    assert len([warning for warning in summary.warnings if "no id (1)" in warning]) == 2
    assert sorted(texts(client).values()) == ["Fine.", "Fine.", "Thumb."]
    assert summary.event_count == 3


def test_a_verdict_outlasts_snapshots_removal_and_pruning(client):
    def listed(opens):
        hours = [{"day": "MONDAY", "opens": opens, "closes": "22:00"}]
        return [business("b", hours=hours), business("c"), business("d")]

    def after(businesses):
        send(client, businesses, snapshot=True)
        client.prune(policy={"revisions": 1, "keep_for": {}})
        found = stored(client)[0].get("b")
        return found and (found.hours[0].opens, bool(found.verdict))

    after(listed("09:00"))
    check = {"business_id": "b", "verdict": "CORRECTED", "opening_hours": "Mo 11:00-22:00"}
    client.record_verdicts(dataset="d", checks=[check])
    for _ in range(2):
        assert after(listed("09:00")) == ("11:00", True)
    assert after(listed("09:00")[1:]) is None
    for _ in range(2):
        assert after(listed("09:00")) == ("11:00", True)
    assert after(listed("10:00")) == ("10:00", False)
    assert after(listed("10:00")[1:]) is None
    assert after(listed("09:00")) == ("09:00", False)


# The dataset has the reviews below. The snapshot edits "edited", lacks "lacking" and adds "added".
BEFORE = {"same": "Same.", "edited": "Old.", "lacking": LONG, "x": "X.", "y": "Y.", "z": "Z."}
SNAPSHOT = {key: text for key, text in BEFORE.items() if key != "lacking"} | {
    "edited": "New.",
    "added": "Added.",
}


def adding(key):
    return lambda client: client.add_reviews(dataset="d", reviews=[review(key, "Live.")])


def removing(key):
    return lambda client: client.remove_records(dataset="d", review_ids=[key])


def taking_down(key):
    return lambda client: client.take_down_reviews(dataset="d", review_ids=[key])


# Each write, and how the result then differs from the snapshot.
RACES = [
    *((adding(key), {key: "Live."}) for key in ("other", "same", "edited", "lacking", "added")),
    *((removing(key), {key: None}) for key in ("same", "edited", "lacking")),
    *((taking_down(key), {key: None}) for key in ("same", "edited", "lacking")),
    (lambda client: client.erase_user(dataset="d", user_id="u"), dict.fromkeys(SNAPSHOT)),
]


@pytest.mark.parametrize("moment", ["reading", "merging"])
def test_writes_during_a_snapshot_win(client, database, moment):
    def count(rows):
        return int(sql(database, f"SELECT count(*) FROM {rows}"))

    def has_begun():
        is_ours = "datname = current_database() AND state = 'idle in transaction'"
        return count(f"pg_stat_activity WHERE {is_ours} AND query LIKE '%batch_ids%'")

    def waiting():
        ours = "SELECT oid FROM pg_database WHERE datname = current_database()"
        return count(f"pg_locks WHERE NOT granted AND database = ({ours})")

    turn = (
        "DO $$BEGIN PERFORM pg_advisory_xact_lock(hashtextextended('maitre dataset d', 0)); END$$"
    )
    for write, differences in RACES:
        send(client, reviews=[review(*each) for each in BEFORE.items()])
        reviews = [review(*each) for each in SNAPSHOT.items()]
        go_on = threading.Event()
        with ThreadPoolExecutor() as pool:
            try:
                importing = pool.submit(send, client, [], reviews, [], go_on.wait, snapshot=True)
                wait_for(has_begun)
                if moment == "reading":
                    write(client)
                else:
                    # The write gets the turn first, but only after the import has merged its rows.
                    with holding(database, turn):
                        writing = pool.submit(write, client)
                        wait_for(lambda: waiting() == 1)
                        go_on.set()
                        wait_for(lambda: waiting() == 2)
                    writing.result()
            finally:
                go_on.set()
            importing.result()
        expected = {key: text for key, text in (SNAPSHOT | differences).items() if text}
        assert texts(client) == expected, differences
        client.delete_dataset(name="d")
