"""Removing records and taking reviews down, and what the next answer then holds."""

import json
import urllib.request

import pytest
from harness import BIN, QUICK, Server, first_review, run
from postgres import sql
from records import business, event, lines, refused, review, send, stored, texts

LIBEL = "The zanzibar owner is a crook. They are closed on Mondays."


@pytest.fixture
def server(database):
    with Server("--database", database) as running:
        yield running


@pytest.fixture(scope="module")
def pair(postgres, tmp_path_factory):
    """Two servers on one database with both models, and the id of a user."""
    sample = tmp_path_factory.mktemp("small")
    assert run(BIN / "maitre-sample", sample, "--restaurants", 150).returncode == 0
    database = postgres.new_database()
    with Server("--database", database) as one, Server("--database", database) as other:
        one.json("import", "d", sample)
        one.json("train", "taste", "--dataset", "d")
        one.json("train", "hours", "--dataset", "d", "--pipeline", QUICK, "--set", "folds=4")
        yield one, other, first_review(sample)["user_id"], database


def test_a_removed_restaurant_is_in_no_answer_until_it_comes_back(pair):
    one, other, user, database = pair

    def feed(server, *options):
        [answer] = server.json("recommend", user, "--limit", 200, *options)
        return {each["businessId"]: each["likeProbability"] for each in answer["recommendations"]}

    def mentions(server, place):
        commands = {
            "feed": ("recommend", user, "--limit", 100, "--reasons"),
            "popular": ("recommend", "nobody", "--limit", 200),
            "audit": ("audit", "--limit", 200),
            "hours": ("hours", "--all"),
            "search": ("businesses", "d", "--limit", 500),
        }
        return {name for name, each in commands.items() if place in json.dumps(server.json(*each))}

    before = feed(one)
    audited = {each["business"]["businessId"] for each in one.json("audit", "--limit", 200)}
    place = next(each for each in before if each in audited)
    [record] = [each for each in one.json("export", "d") if "name" in each and place in str(each)]
    for server in (one, other):
        assert len(mentions(server, place)) == 5
        server.json("hours", place)  # It is cached now.

    [summary] = one.json("remove", "d", "--business", place)
    assert (summary["businessesRemoved"], summary["reviewsRemoved"]) == (1, 0)
    assert "stay stored" in summary["warnings"][0]
    after = feed(other, "--min-revision", summary["revision"])
    other.json("hours", "--all", "--min-revision", summary["revision"])
    assert set(after) == set(before) - {place}
    for server in (one, other):
        assert mentions(server, place) == set()
        assert "has no business" in server.run("hours", place).stderr
    assert record not in one.json("export", "d")
    assert record in one.json("export", "d", "--revision", summary["revision"] - 1)
    with Server("--database", database) as fresh:
        assert list(feed(fresh).items()) == list(after.items()) == list(feed(one).items())

    one.json("import", "d", "-", input=lines(record))
    assert list(feed(one).items()) == list(before.items())


@pytest.mark.parametrize("command", [("remove", "d", "--review"), ("takedown", "d")])
def test_a_review_that_is_gone_is_not_quoted_and_does_not_count(pair, command):
    one, other, user, _ = pair
    place = one.json("recommend", user)[0]["recommendations"][0]["businessId"]
    author = f"author of {command[0]}"
    text = f"{LIBEL} It is {command[0]}."
    [added] = one.json("review", "d", author, place, 1, "--text", text)

    def seen(server, revision):
        [week] = server.json("hours", place, "--evidence", "--min-revision", revision)
        [feed] = server.json("recommend", author, "--min-revision", revision)
        quotes = week["evidence"] + week["evidenceAgainst"]
        ours = {each["reviewId"] for each in quotes if each["sentence"] in LIBEL}
        return ours, week["reviewCount"], feed["ratingCount"]

    [review_id], reviews, ratings = seen(one, 1)
    assert seen(other, added["revision"]) == ({review_id}, reviews, 1)
    assert f"[{review_id}]" in one.run("hours", place, "--evidence").stdout
    [gone] = one.json(*command, review_id)
    assert ratings == 1
    assert seen(one, 1) == seen(other, gone["revision"]) == (set(), reviews - 1, 0)


def test_a_recommendations_quote_shows_its_id(pair):
    one, _, user, _ = pair
    asking = ("recommend", user, "--reasons", "--limit", 1)
    review_id = one.json(*asking)[0]["recommendations"][0]["reasons"]["quoteReviewId"]
    assert f"[{review_id}]" in one.run(*asking).stdout
    [takedown] = one.json("takedown", "d", review_id)
    assert takedown["modelsToRetrain"] == ["hours@1", "taste@1"]
    assert review_id not in one.run(*asking).stdout


def test_a_removal_is_all_or_nothing_and_safe_to_retry(client):
    send(client, [business("b"), business("c")], [review("1"), review("2")], [event("e")])
    with refused("NOT_FOUND", 'no event "E"'):
        client.remove_records(dataset="d", review_ids=["1"], event_ids=["E"])
    for ids in ([], [""], ["a\0"], ["1"] * 1001):
        with refused("INVALID_ARGUMENT", "1 to "):
            client.remove_records(dataset="d", review_ids=ids)
    assert client.get_dataset(name="d").revision == 1

    request = {"dataset": "d", "review_ids": [" 1", "1"], "event_ids": ["e"], "request_id": "x"}
    first = client.remove_records(**request)
    assert (first.revision, first.reviews_removed, first.events_removed) == (2, 1, 1)
    client.add_reviews(dataset="d", reviews=[review("1", "Back.")])
    assert client.remove_records(**request) == first
    assert [texts(client, revision).get("1") for revision in (1, 2, 0)] == ["Fine.", None, "Back."]
    assert client.remove_records(dataset="d", event_ids=["e"], allow_missing=True).revision == 3

    both = client.remove_records(dataset="d", business_ids=["b"], with_records=True)
    assert (both.businesses_removed, both.reviews_removed, both.restaurant_count) == (1, 2, 1)
    assert [list(table) for table in stored(client)] == [["c"], [], []]
    assert client.add_reviews(dataset="d", reviews=[review("3")]).reviews_of_unknown_businesses == 1
    assert send(client, reviews=[review("4")]).reviews_of_unknown_businesses == 1


def test_removal_from_the_command_line_and_over_http(server, client):
    send(client, [business("b")], [review("-Ab3"), review("2")])
    printed = server.run("remove", "d", "--review", "-Ab3").stdout
    assert printed.startswith("Done: 1 review and 0 businesses removed.")
    request = urllib.request.Request(
        f"{server.url}/maitre.v1.RemovalService/RemoveRecords",
        json.dumps({"dataset": "d", "reviewIds": ["2"]}).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        assert json.load(response)["reviewsRemoved"] == 1
    assert texts(client) == {}


def test_an_erasure_reaches_removed_records(client):
    send(client, reviews=[review("1"), review("2"), review("3", user_id="other")])
    client.remove_records(dataset="d", review_ids=["1"])
    assert client.erase_user(dataset="d", user_id="u").reviews_erased == 2
    assert [list(texts(client, revision)) for revision in (1, 2, 0)] == [["3"]] * 3


def test_a_takedown_leaves_the_text_nowhere_and_keeps_it_out(server, client, database):
    without_id = {"business_id": "b", "user_id": "u", "text": LIBEL, "stars": 1}
    others = [review("kind", "Lovely."), review("rewritten", LIBEL, user_id="v")]
    server.json("import", "d", "-", input=lines(without_id))
    send(client, reviews=others)
    edited = without_id | {"stars": 2}
    server.json("import", "d", "-", "--snapshot", input=lines(edited, *others))
    client.add_reviews(dataset="d", reviews=[review("rewritten", "Sorry.", user_id="v")])
    [quoted] = [key for key, text in texts(client).items() if text == LIBEL]

    def is_in_database():
        dump = run("pg_dump", database)
        assert dump.returncode == 0, dump.stderr
        return "zanzibar" in dump.stdout or b"zanzibar".hex() in dump.stdout

    assert is_in_database()
    with refused("NOT_FOUND", 'review "typo"'):
        client.take_down_reviews(dataset="d", review_ids=[quoted, "typo"])
    assert "Deleted 3 reviews from every revision" in server.run("takedown", "d", quoted).stdout
    assert not is_in_database()
    assert texts(client) == {"kind": "Lovely.", "rewritten": "Sorry."}
    assert [list(texts(client, revision)) for revision in (1, 2, 3)] == [[], ["kind"], ["kind"]]
    again = client.take_down_reviews(dataset="d", review_ids=[quoted])
    assert (again.reviews_taken_down, again.revision) == (0, 5)

    copies = [without_id, without_id | {"date": "2020-01-02"}, review("new", LIBEL, user_id="w")]
    [summary] = server.json("import", "d", "-", input=lines(*copies))
    assert (summary["reviewsTakenDown"], summary["revision"]) == (3, 5)
    live = client.add_reviews(dataset="d", reviews=[review("", LIBEL), review(quoted, "Other.")])
    assert (live.reviews_taken_down, live.reviews_written) == (2, 0)
    sql(database, "ANALYZE maitre.reviews_1")
    assert not is_in_database()


def test_a_short_text_is_kept_out_only_for_its_author(client):
    rating = review("stars", "", stars=1)
    send(client, reviews=[review("1", "Rats!"), review("2", "Rats!", user_id="v"), rating])
    assert client.take_down_reviews(dataset="d", review_ids=["1", "stars"]).reviews_taken_down == 2
    later = [review("3", "Rats!"), review("4", "Rats!", user_id="w"), review("5", "", stars=2)]
    assert send(client, reviews=later).reviews_taken_down == 1
    assert list(texts(client)) == ["2", "4", "5"]
