"""Events from an app's files and calls: what is stored, and what it does to a person's list."""

import gzip
import json
import zipfile
from collections import Counter

import grpc
import maitre
import pytest
from deployment import Deployment
from maitre import v1
from wire import Wire

KINDS = ("view", "click", "save", "order", "booking", "visit", "dismissal")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("events")) as deployment:
        yield deployment


@pytest.fixture
def name(site, request):
    """Of a dataset of this test's own, which has only businesses."""
    name = request.node.name[-50:].strip("_")
    site.server.json("import", name, site.sample / "business.json")
    return name


def events_in(site, dataset):
    return [each for part in site.client.export_dataset(dataset=dataset) for each in part.events]


def click(site, **fields):
    return v1.Event(**{"user_id": "ann", "business_id": site.business, "kind": "CLICK"} | fields)


def test_undated_twins_all_count_unless_they_share_an_id_or_a_request(site, name):
    def count_after(*events, **fields):
        return site.client.add_events(dataset=name, events=events, **fields).event_count

    assert count_after(click(site), click(site)) == 2
    assert count_after(click(site)) == 3
    assert [count_after(click(site), request_id="once") for _ in range(2)] == [4, 4]
    named = click(site, event_id="e")
    assert [count_after(named, named), count_after(named)] == [5, 5]
    dated = click(site, time={"seconds": 1_700_000_000})
    assert [count_after(dated, dated), count_after(dated, dated)] == [7, 7]

    created = site.client.get_dataset(name=name).create_time.seconds
    assert sum(abs(each.time.seconds - created) < 3600 for each in events_in(site, name)) == 5


def test_one_bad_event_stores_none(site, name):
    for bad, cause in (
        (click(site, kind=0), "kind must be view, click"),
        (click(site, user_id=" "), "needs a user_id"),
        (click(site, business_id=""), "business_id is missing"),
        (click(site, event_id="x" * 300), "event_id is longer"),
        (click(site, time={"seconds": 1_700_000_000_000}), "time"),
    ):
        with pytest.raises(maitre.Error, match=f"event 2: .*{cause}") as caught:
            site.client.add_events(dataset=name, events=[click(site), bad])
        assert caught.value.code == grpc.StatusCode.INVALID_ARGUMENT
    assert events_in(site, name) == []


def test_the_command_line_and_http_add_events(site, name):
    for kind in KINDS:
        printed = site.server.run("event", name, "ann", site.business, kind).stdout
    assert "Done: 1 event added or changed." in printed
    assert "0 reviews, 7 events and 204 businesses" in printed
    assert "listed no hours" not in printed
    assert "view,click" in site.server.run("event", name, "ann", site.business, "wave").stderr
    stray = site.server.run("event", name, "ann", "nowhere", "view").stdout
    assert "1 event will not be learned from" in stray

    body = {"dataset": name, "events": [{"userId": "bob", "businessId": "b", "kind": "SAVE"}]}
    assert Wire(site.server).post("/maitre.v1.DatasetService/AddEvents", body).status == 200

    kinds = Counter(v1.Event.Kind.Name(each.kind).lower() for each in events_in(site, name))
    assert kinds == Counter([*KINDS, "view", "save"])
    assert "EVENTS" in site.server.run("datasets").stdout


def test_data_with_no_events_never_mentions_them(server, sample):
    printed = server.run("import", "d", sample / "business.json").stdout
    for command in (("datasets",), ("datasets", "show", "d"), ("erase", "d", "ann")):
        printed += server.run(*command).stdout
    assert "0 reviews and 612 businesses" in printed
    assert "event" not in printed.lower().replace(str(sample), "")


def test_an_archive_of_an_apps_tables_imports_once(site, tmp_path):
    archive = tmp_path / "app.zip"
    log = [
        {"event": word, "userId": "ann", "properties": {"restaurant_id": "b"}}
        for word in ("Restaurant Viewed", "Restaurant Viewed", "Menu Opened", "Signed Up")
    ]
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("log.gz", gzip.compress(json.dumps(log).encode()))
        files.writestr("bookings.csv", "id,guest_id,venue_id,booked_at\n1,bob,gone,2024-03-09\n")
        files.writestr("places.csv", "business_id,name\nb,Nook\n")
        files.writestr("reviews.csv", "business_id,user_id,stars\nb,ann,5\n")
    command = ["import", "app", archive, "--event-kind", "booking"]

    refused = site.server.run(*command)
    assert 'log.gz: line 1: "Menu Opened" is not a known kind' in refused.stderr
    assert "WORD=KIND" in site.server.run(*command, "--event-name", "menu=wave").stderr

    command += ["--event-name", "menu_opened=click", "--event-name", "*=ignore"]
    printed = site.server.run(*command).stdout
    assert "1 review, 4 events and 1 business added or changed" in printed
    assert "1 ignored event record" in printed
    assert "1 event will not be learned from" in printed
    [again] = site.server.json(*command)
    assert (again["revision"], again["eventCount"]) == (1, "4")


def test_an_export_imports_to_the_same_events(site, name):
    site.server.json("import", name, site.sample / "event.json")
    site.server.json("import", name, "-", input='user,item,kind\n"a""\\é",b,save\n')
    site.client.add_events(dataset=name, events=[click(site)])
    exported = site.server.run("export", name).stdout

    [copy] = site.server.json("import", "copy", "-", input=exported)
    [same] = site.server.json("import", name, "-", site.sample / "event.json", input=exported)

    assert int(copy["eventCount"]) == len(site.records("event")) + 2
    assert events_in(site, "copy") == events_in(site, name)
    assert (same["eventsWritten"], copy["unreadColumns"]) == ("0", [])


def test_users_are_found_by_their_events_where_there_are_no_reviews(site, name):
    site.client.add_events(dataset=name, events=[click(site), *[click(site, user_id="bob")] * 2])
    users = site.server.json("users", name)
    assert [(user["userId"], user["reviewCount"]) for user in users] == [("bob", 0), ("ann", 0)]


def test_events_are_erased_with_their_user_and_stay_out(site, name):
    site.server.json("import", name, site.sample / "event.json")
    events = site.records("event")
    [(user, count)] = Counter(event["user_id"] for event in events).most_common(1)

    printed = site.server.run("erase", name, "--", user).stdout
    [again] = site.server.json("import", name, site.sample / "event.json")
    added = site.client.add_events(dataset=name, events=[click(site, user_id=user)])

    assert f"Erased 0 reviews and {count} events" in printed
    assert (int(again["eventsOfErasedUsers"]), added.events_of_erased_users) == (count, 1)
    assert added.event_count == len(events) - count
    assert user not in site.server.run("export", name, "--revision", 2).stdout


def listed(answer):
    return [each.business_id for each in answer.recommendations]


@pytest.fixture(scope="module")
def feed(site):
    """Gives a person's list, from a model of the dataset "d"."""
    site.train("taste", "taste")
    return lambda user: site.client.recommend(user_id=user, limit=200)


def test_an_event_changes_that_persons_next_list_with_no_training(site, feed):
    before = feed("newcomer")
    far_down = listed(before)[-20]

    site.server.json("event", "d", "newcomer", far_down, "save")

    after = feed("newcomer")
    assert (before.basis, after.basis, after.event_count) == (before.POPULARITY, after.PERSONAL, 1)
    assert after.provenance.model_version == before.provenance.model_version
    city = before.recommendations[-20].city
    in_city = [sum(each.city == city for each in a.recommendations[:20]) for a in (before, after)]
    assert in_city[1] > in_city[0]


@pytest.mark.parametrize("kind", KINDS)
def test_only_going_or_dismissing_takes_a_place_off_the_list(site, feed, kind):
    first = listed(feed(kind))[0]
    site.server.json("event", "d", kind, first, kind)
    assert (first in listed(feed(kind))) == (kind in ("view", "click", "save"))


def test_an_erased_persons_events_no_longer_shape_their_list(site, feed):
    site.server.json("event", "d", "leaver", site.business, "visit")
    assert feed("leaver").event_count == 1
    site.server.json("erase", "d", "leaver")
    assert feed("leaver").event_count == 0
    assert listed(feed("leaver")) == listed(feed("stranger"))


def test_events_alone_give_lists_and_no_chance_of_liking(site, name):
    site.server.json("import", name, site.sample / "event.json")
    site.train("taste", "unrated", dataset=name)
    [(user, _)] = Counter(event["user_id"] for event in site.records("event")).most_common(1)

    answer = site.client.recommend(model="unrated", user_id=user)

    assert (len(listed(answer)), answer.basis) == (10, answer.PERSONAL)
    assert answer.no_like_probability
    assert {each.like_probability for each in answer.recommendations} == {0}
    printed = site.server.run("recommend", "--model", "unrated", "--", user).stdout
    assert answer.recommendations[0].name in printed
    assert "%" not in printed
