"""Attributes and listings that are never open, from a write to every answer that uses them."""

import json
import random
from collections.abc import Iterator

import maitre
import pytest
from harness import BIN, QUICK, Server, run
from maitre import v1
from wire import Wire

SECRET = "ask-for-the-owner"
NOOK = {
    "business_id": "nook",
    "name": "Nook </script>",
    "address": "1 Elm St",
    "city": "Mesa",
    "state": "AZ",
    "postal_code": "85201",
    "phone": "+1 555 0100",
    "latitude": 33.4151843,
    "longitude": -111.8,
    "attributes": {"price": "$$", "country": "US", "Wi-Fi": "Free", "note": SECRET},
}
OTHERS = [
    {"business_id": "shack", "name": "Shack", "attributes": {"price": "$", "Wi-Fi": "free"}},
    {"business_id": "palace", "name": "Palace", "attributes": {"price": "$$$$", "Wi-Fi": "no"}},
    {"business_id": "shut", "name": "Shut", "never_open": True},
]

# The properties that schema.org gives each type, its own or inherited, of those that Maitre uses.
SCHEMA_ORG = {
    "Restaurant": "identifier name address geo telephone priceRange additionalProperty "
    "openingHoursSpecification",
    "PostalAddress": "streetAddress addressLocality addressRegion postalCode addressCountry",
    "GeoCoordinates": "latitude longitude",
    "OpeningHoursSpecification": "dayOfWeek opens closes description",
    "PropertyValue": "name value",
}


def put(server, dataset, businesses, reviews=()):
    with maitre.connect(server.address) as client:
        parts = {
            "start": {"dataset": dataset},
            "records": {"businesses": businesses, "reviews": reviews},
            "finish": {},
        }
        return client.import_dataset(v1.ImportDatasetRequest(**{k: v}) for k, v in parts.items())


@pytest.fixture(scope="module")
def served(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = tmp_path_factory.mktemp("attributes")
    assert run(BIN / "maitre-sample", folder / "s", "--restaurants", 150).returncode == 0
    with Server("--data-dir", folder / "data") as server:
        server.json("import", "s", folder / "s")
        server.json("train", "hours", "--dataset", "s", "--pipeline", QUICK)
        server.json("train", "taste", "--dataset", "s")
        put(server, "s", [NOOK, *OTHERS], [{"business_id": "shut", "text": "We had a fine lunch."}])
        yield server


def recommended(server, *options):
    [answer] = server.json("recommend", "nobody", "--limit", 1000, *options)
    return {each["businessId"] for each in answer["recommendations"]}


def having(server, *attributes):
    return recommended(server, *(f"--attribute={each}" for each in attributes))


def test_a_filter_needs_every_name_with_one_of_its_values(served):
    assert having(served, "price=$") == {"shack"}
    assert having(served, "PRICE=$$") == {"nook"}
    assert having(served, "wifi=FREE") == {"nook", "shack"}
    assert having(served, "price=$$", "price=$$$$") == {"nook", "palace"}
    assert having(served, "price=$$", "price=$$$$", "wi_fi=free") == {"nook"}
    assert recommended(served, "--candidates=nook,palace", "--attribute=wifi=no") == {"palace"}
    for bad in ("price", "=$", "price="):
        assert served.run("recommend", "nobody", "--attribute", bad).returncode == 2


def test_python_and_http_filter_alike_and_are_told_what_matched_nothing(served):
    wanted = [{"name": "price", "value": value} for value in ("$$", "$$$")]
    with maitre.connect(served.address) as client:
        answer = client.recommend(filter={"attributes": wanted})
        with pytest.raises(maitre.Error, match="at most 100"):
            client.recommend(filter={"attributes": 51 * wanted})
    assert [each.business_id for each in answer.recommendations] == ["nook"]
    assert [(each.attribute, each.value, each.suggestions) for each in answer.unmatched] == [
        ("price", "$$$", ["$$", "$$$$"])
    ]
    request = {"filter": {"attributes": [{"name": "prise", "value": "$$"}]}}
    reply = Wire(served).post("/maitre.v1.PredictionService/Recommend", request).json
    assert [each["message"] for each in reply["unmatched"]] == [
        'No restaurant has the attribute "prise". Did you mean "price"?'
    ]


def test_an_update_counts_in_the_next_answer(served):
    put(served, "s", [{"business_id": "new", "attributes": {"patio": "yes", "dogs": "yes"}}])
    assert having(served, "patio=yes") == {"new"}
    served.json("update", "s", "new", "--attribute", "patio=", "--attribute", "Cover (USD)=5")
    assert having(served, "patio=yes") == set()
    assert having(served, "dogs=yes", "cover usd=5") == {"new"}
    served.json("update", "s", "new", "--clear-attributes", "--attribute", "patio=no")
    assert (having(served, "dogs=yes"), having(served, "patio=no")) == (set(), {"new"})
    request = {"dataset": "s", "business": {"businessId": "new"}, "updateMask": "attributes.*"}
    assert Wire(served).post("/maitre.v1.DatasetService/UpdateBusiness", request).status == 200
    assert having(served, "patio=no") == set()


def test_predictions_do_not_give_away_a_private_column(served):
    for command in (
        ("recommend", "nobody", "--candidate", "nook", "--reasons"),
        ("recommend", "nobody", "--attribute", "note=ask", "--attribute", "x=y"),
        ("hours", "nook"),
    ):
        answer = json.dumps(served.json(*command))
        assert SECRET not in answer and NOOK["phone"] not in answer
    assert SECRET not in served.run("hours", "nook", "--format", "schema.org").stdout
    assert SECRET in json.dumps(served.json("businesses", "s", "nook"))


def test_an_export_has_the_attributes_in_order_and_survives_a_backup(tmp_path):
    names = [f"name {number:02}" for number in range(40)]
    shuffled = dict.fromkeys(random.Random(1).sample(names, len(names)), "é")
    business = {"business_id": "b", "attributes": shuffled, "never_open": True, "hours_text": "off"}
    with Server("--data-dir", tmp_path / "a") as server:
        assert [put(server, "d", [business]).revision for _ in range(3)] == [1, 1, 1]
        text = server.run("export", "d").stdout
    exported = json.loads(text)
    assert list(exported["attributes"]) == names
    assert (exported["neverOpen"], exported["hoursText"]) == (True, "off")
    for folder, flag in (("a", "--backup"), ("b", "--restore")):
        done = run(BIN / "maitre-server", "--data-dir", tmp_path / folder, flag, tmp_path / "dump")
        assert done.returncode == 0, done.stderr
    with Server("--data-dir", tmp_path / "b") as server:
        assert server.run("export", "d").stdout == text


def test_a_model_learns_from_the_attributes_that_it_is_told_to_read(served):
    def place(number):
        hours = ("06:00", "12:00") if number % 2 else ("18:00", "23:00")
        return {
            "business_id": f"b{number}",
            "hours": [{"day": day, "opens": hours[0], "closes": hours[1]} for day in range(1, 8)],
            "attributes": {"price": "$" if number % 2 else "$$"},
        }

    reviews = [{"business_id": f"b{number}", "text": "Fine."} for number in range(40)]
    put(served, "priced", [place(number) for number in range(40)], reviews)
    pipeline = "metadata(attributes=price) | ridge"
    served.json("train", "hours", "--dataset", "priced", "--name", "priced", "--pipeline", pipeline)
    unlisted = [{"business_id": price, "attributes": {"Price": price}} for price in ("$", "$$")]
    put(served, "priced", unlisted)
    weeks = served.json("hours", "--model", "priced", "$", "$$")
    assert [week["openingHours"] for week in weeks] == ["Mo-Su 06:00-12:00", "Mo-Su 18:00-23:00"]


def test_never_open_is_not_taken_for_unknown_hours(served):
    assert "shut" not in recommended(served)
    [named] = served.json("recommend", "nobody", "--candidate", "shut")
    assert named["recommendations"][0]["neverOpen"]
    for when in ("Fri 12:30", "now"):
        [answer] = served.json("recommend", "nobody", "--candidate", "shut", "--open", when)
        assert (answer["recommendations"], answer.get("unjudged")) == ([], None)

    assert "shut" not in [week["businessId"] for week in served.json("hours", "--missing")]
    [week] = served.json("hours", "shut")
    assert week["neverOpen"] and "confidence" not in week
    assert "never open" in served.run("hours", "shut").stdout
    assert "never open" in served.run("hours", "shut", "--format", "csv").stdout
    assert served.run("hours", "shut", "--format", "osm").stdout == "unknown\n"
    assert "openingHours" not in served.run("hours", "shut", "--format", "schema.org").stdout


def test_schema_org_has_the_place_and_only_properties_that_it_defines(served):
    def check(thing):
        assert thing.keys() - {"@context", "@type"} <= set(SCHEMA_ORG[thing["@type"]].split())
        return thing

    text = served.run("hours", "--all", "--format", "schema.org").stdout
    assert "<" not in text
    lines = [json.loads(line, object_hook=check) for line in text.splitlines()]
    places = {place["identifier"]: place for place in lines}
    inferred = {"@type": "PropertyValue", "name": "inferred", "value": True}
    assert all(inferred in place["additionalProperty"] for place in lines)

    nook = places["nook"]
    assert {entry["description"] for entry in nook.pop("openingHoursSpecification")} == {"inferred"}
    assert nook == {
        "@context": "https://schema.org",
        "@type": "Restaurant",
        "identifier": "nook",
        "name": NOOK["name"],
        "address": {
            "@type": "PostalAddress",
            "streetAddress": "1 Elm St",
            "addressLocality": "Mesa",
            "addressRegion": "AZ",
            "postalCode": "85201",
            "addressCountry": "US",
        },
        "geo": {"@type": "GeoCoordinates", "latitude": 33.4151843, "longitude": -111.8},
        "telephone": "+1 555 0100",
        "priceRange": "$$",
        "additionalProperty": [inferred],
    }
    assert not places["shack"].keys() & {"address", "geo", "telephone"}


def test_schema_org_hours_do_not_import_as_listed_ones(served):
    text = served.run("hours", "nook", "--format", "schema.org").stdout
    columns = ("--column=business_id=identifier", "--column=hours=openingHoursSpecification")
    unmarked = text.replace(',"description":"inferred"', "")
    for dataset, line, with_hours in (("marked", text, 0), ("unmarked", unmarked, 1)):
        [summary] = served.json("import", dataset, "-", *columns, input=line)
        assert (summary["restaurantCount"], summary["restaurantsWithHours"]) == (1, with_hours)
