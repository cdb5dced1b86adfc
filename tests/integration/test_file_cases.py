"""Small made-up files in the layouts that users bring, each with the dataset that it must give."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import Server

CASES = Path(__file__).parent / "cases"
BAD_INPUT = 2
DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
NAMES = (f"d{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def site(postgres):
    with Server("--database", postgres.new_database(), "--workers", 0) as server:
        yield server


@dataclass
class Imported:
    summary: dict
    businesses: dict
    reviews: list

    def week(self, business_id):
        """Each day from Monday as its times, "-" if it is closed, or "?" if it is unknown."""
        business = self.businesses[business_id]

        def times(day):
            shifts = [f"{i['opens']}-{i['closes']}" for i in business["hours"] if i["day"] == day]
            return ",".join(shifts) or ("?" if day in business["unknownDays"] else "-")

        return [times(day) for day in DAYS]

    def ratings(self):
        return sorted(
            (review.get("stars", 0), review.get("date", "")[:10]) for review in self.reviews
        )


def read(site, case, *arguments):
    name = next(NAMES)
    [summary] = site.json("import", name, *arguments, cwd=CASES / case)
    records = site.json("export", name)
    businesses = {each["businessId"]: each for each in records if "reviewId" not in each}
    return Imported(summary, businesses, [each for each in records if "reviewId" in each])


def refusal(site, case, *arguments):
    result = site.run("import", "refused", *arguments, cwd=CASES / case)
    assert result.returncode == BAD_INPUT, result.stdout
    return result.stderr


def columns(**fields):
    return [word for field, name in fields.items() for word in ("--column", f"{field}={name}")]


@pytest.mark.parametrize(
    "options", [[], columns(business_id="cid", name="title", hours="open_hours")]
)
def test_hours_with_a_clock_of_twelve_hours(site, options):
    assert read(site, "am-pm-hours", "scraper.csv", *options).week("11") == [
        "-",
        "11:00-22:00",
        "12:00-15:00,17:30-22:00",
        "00:00-00:00",
        "18:00-02:00",
        "09:00-00:00",
        "12:00-16:00",
    ]
    assert read(site, "am-pm-hours", "words.csv").week("p2") == ["12:00-15:00,19:00-23:00"] * 7


@pytest.mark.parametrize(
    ("file", "own"), [("joined.csv", "review_stars"), ("merged.csv", "stars_y")]
)
def test_a_restaurants_average_is_not_a_reviews_stars(site, file, own):
    assert f'--column stars="{own}"' in refusal(site, "average-as-stars", file, "--skip-bad-rows")
    imported = read(site, "average-as-stars", file, *columns(stars=own))
    assert {review["reviewId"]: review["stars"] for review in imported.reviews} == {
        "r1": 1,
        "r2": 5,
    }


def test_ids_that_pandas_made_floats_still_join(site):
    imported = read(site, "float-ids", "businesses.csv", "reviews.csv")
    pairs = sorted((review["businessId"], review["userId"]) for review in imported.reviews)
    assert pairs == [("101", ""), ("101", "7"), ("102", "7")]
    assert imported.businesses["101"]["postalCode"] == "5001"
    assert "rounds a long number" in refusal(site, "float-ids", "big.csv")


@pytest.mark.parametrize("options", [[], columns(business_id="id")])
def test_geojson(site, options):
    imported = read(site, "geojson", "places.geojson", *options)
    places = {
        key: (each["latitude"], each["longitude"]) for key, each in imported.businesses.items()
    }
    assert places == {"node/1": (10.5, 20.5), "node/2": (10.5, 20.5)}
    assert imported.week("node/1") == ["11:00-21:00"] * 5 + ["-"] * 2
    assert imported.businesses["node/2"]["hours"] == []


def test_googles_types_say_what_is_a_restaurant(site):
    summary = read(site, "google-categories", "places.json").summary
    assert summary["restaurantCount"] == 2
    assert summary["otherBusinessExamples"] == ["Ashby Tooth Care (dentist, health, establishment)"]
    printed = site.run("import", "shown", CASES / "google-categories/places.json").stdout
    assert "Not a restaurant: Ashby Tooth Care" in printed and "A restaurant: Tin Kettle" in printed


@pytest.mark.parametrize("options", [[], columns(business_id="gmap_id")])
def test_google_local(site, options):
    imported = read(site, "google-local", "meta.json", *options)
    assert imported.week("0x1:0xa") == [
        "00:00-00:00",
        "17:00-01:00",
        "12:00-15:00",
        "08:00-18:00",
        "11:30-14:00",
        "17:00-22:00",
        "-",
    ]
    place = imported.businesses["0x1:0xa"]
    address = [place[field] for field in ("address", "city", "state", "postalCode")]
    assert address == ["1 Mill Lane", "Ashby", "VT", "05001"]
    assert not place["closedForGood"]


def test_days_in_a_column_of_their_own(site):
    grouped = read(site, "hours-and-days-columns", "hours.csv", *columns(business_id="place"))
    assert grouped.week("p1") == ["11:00-22:00"] * 5 + ["12:00-01:00", "12:00-16:00"]
    assert grouped.summary["duplicateCount"] == 0
    single = read(site, "hours-and-days-columns", "hours-day.csv")
    assert single.week("p2") == ["11:00-22:00", "-", "-", "-", "-", "12:00-16:00", "-"]


@pytest.mark.parametrize("options", [[], columns(business_id="place_id")])
def test_apifys_places_with_their_reviews(site, options):
    imported = read(site, "json-fields-dropped", "places.json", *options)
    place = imported.businesses["p1"]
    assert (place["name"], place["categories"]) == ("Copper Ladle", ["Soup restaurant"])
    assert (place["latitude"], place["longitude"], place["closedForGood"]) == (10.5, 20.5, True)
    assert imported.ratings() == [(2, "2024-03-10"), (5, "2024-03-09")]


@pytest.mark.parametrize("options", [[], columns(name="Name")])
def test_a_name_can_be_the_id_too(site, options):
    options = [*options, *columns(business_id="Name", categories="Cuisines")]
    businesses = read(site, "name-as-id", "places.csv", *options).businesses
    assert [(each["name"], each["categories"]) for each in businesses.values()] == [
        ("Copper Ladle", ["Soup"]),
        ("Tin Kettle", ["Thai"]),
    ]


def test_listings_that_all_have_one_day_leave_the_others_unknown(site):
    imported = read(site, "one-day-only", "places.json")
    assert "3 of 3 listings name only Wednesday" in imported.summary["warnings"][0]
    assert imported.week("p2") == ["?", "?", "08:00-15:00", "?", "?", "?", "?"]


def test_a_rule_with_no_days_keeps_the_lunch(site):
    imported = read(site, "osm-dayless-rule", "places.csv")
    assert imported.week("p1") == ["-", "-", *["12:00-14:00,18:30-21:30"] * 4, "-"]
    assert '"p1"' in imported.summary["warnings"][0]


def test_rules_outside_the_ordinary_week_are_set_aside(site):
    imported = read(site, "osm-extras", "places.json")
    assert {key: imported.week(key) for key in imported.businesses} == {
        "p1": ["11:00-21:00"] * 5 + ["-"] * 2,
        "p2": ["-"] + ["12:00-22:00"] * 6,
        "p3": ["-"] * 2 + ["10:00-20:00"] * 5,
        "p4": ["17:00-23:00"] * 6 + ["-"],
        "p5": ["-"] * 3 + ["?"] * 3 + ["-"],
    }
    assert imported.summary["hoursRulesSetAside"] == 5
    assert imported.businesses["p1"]["hoursText"] == "Mo-Fr 11:00-21:00; PH off"


@pytest.mark.parametrize("options", [[], columns(business_id="id")])
def test_places_api(site, options):
    imported = read(site, "places-api", "place.json", *options)
    place = imported.businesses["p1"]
    assert (place["name"], place["timeZone"]) == ("Copper Ladle", "Europe/London")
    assert (place["latitude"], place["longitude"]) == (10.5, 20.5)
    assert imported.week("p1") == ["-"] * 4 + ["18:00-01:00", "-", "12:00-16:00"]
    assert imported.ratings() == [(5, "2024-03-09")]


@pytest.mark.parametrize("options", [[], columns(business_id="cid", name="title")])
def test_reviews_in_a_cell(site, options):
    imported = read(site, "reviews-in-a-cell", "places.csv", *options)
    assert imported.businesses["11"]["name"] == "Copper Ladle"
    assert imported.ratings() == [(2, "2024-03-10"), (5, "2024-03-09")]
    assert imported.summary["unreadColumns"][0]["names"] == ["user_reviews.Name"]


def test_stray_bytes_and_a_bad_rating_cost_no_review(site):
    for options in ([], ["--encoding", "windows-1252"]):
        assert "--skip-bad-rows" in refusal(site, "stray-bytes", "reviews.csv", *options)
    imported = read(site, "stray-bytes", "reviews.csv", "--skip-bad-rows")
    assert {review["text"]: review.get("stars") for review in imported.reviews} == {
        "Lovely broth \ufffd?\ufffd": 5,
        "Good bread": 4,
        "Nice room": None,
    }
    assert (imported.summary["badRowCount"], imported.summary["badFieldCount"]) == ("0", "2")


@pytest.mark.parametrize(
    "options", [[], columns(business_id="url_source", text="caption", stars="rating")]
)
def test_a_link_as_the_id_and_a_relative_date(site, options):
    imported = read(site, "url-id-relative-date", "reviews.csv", *options)
    assert imported.ratings() == [(5, "2024-03-09")]
    assert imported.reviews[0]["businessId"].startswith("https://maps.example/place/Copper+Ladle")


def test_a_layout_can_be_printed_edited_and_passed_back(site, tmp_path):
    assert "google-places" in site.run("layouts").stdout
    printed = site.run("layouts", "show", "gosom").stdout
    (tmp_path / "mine.json").write_text(printed.replace('"Rating ~ ([1-5])"', '"Name ~ (One|Two)"'))
    imported = read(site, "reviews-in-a-cell", "places.csv", "--layout", tmp_path / "mine.json")
    assert imported.ratings() == [(1, "2024-03-09"), (2, "2024-03-10")]
    assert "there are google-places, " in refusal(
        site, "geojson", "places.geojson", "--layout", "x"
    )


def test_a_layout_by_name_needs_no_marks(site, tmp_path):
    (tmp_path / "few.csv").write_text("cid,title\n11,Copper Ladle\n")
    assert "--column business_id" in refusal(site, "", tmp_path / "few.csv")
    imported = read(site, "", tmp_path / "few.csv", "--layout", "gosom")
    assert imported.businesses["11"]["name"] == "Copper Ladle"


def test_days_as_numbers_need_their_first_day(site, tmp_path):
    (tmp_path / "days.csv").write_text("business_id,dow,opens,closes\nb,1,11:00,22:00\n")
    assert "--day-numbers sunday-0" in refusal(site, "", tmp_path / "days.csv")
    for first, day in {"sunday-0": 0, "monday-1": 0, "monday-0": 1, "sunday-1": 6}.items():
        week = read(site, "", tmp_path / "days.csv", "--day-numbers", first).week("b")
        assert week.index("11:00-22:00") == day


def test_an_export_of_every_case_imports_as_it_is(site):
    cases = ["geojson", "google-local", "json-fields-dropped", "one-day-only", "osm-extras"]
    for case in cases:
        name = next(NAMES)
        site.json("import", name, CASES / case)
        exported = site.run("export", name).stdout
        site.json("import", name + "copy", "-", input=exported)
        assert site.run("export", name + "copy").stdout == exported


def businesses_after(site, *files):
    """Imports each text in turn as a snapshot."""
    name = next(NAMES)
    for text in files:
        site.json("import", name, "-", "--snapshot", input=text)
    return [each for each in site.json("export", name) if "reviewId" not in each]


@pytest.mark.parametrize(
    "mention",
    [
        "business_id,restaurant_name,text\na,Nook,Good\n",
        "business_id,day,hours\na,Mon,9:00-17:00\n",
    ],
)
def test_a_snapshot_that_only_mentions_businesses_removes_none(site, mention):
    listing = "business_id,name,wifi\na,Nook,free\nb,Hut,paid\n"
    kept = businesses_after(site, listing, mention)
    assert [each["attributes"] for each in kept] == [{"wifi": "free"}, {"wifi": "paid"}]


def test_a_snapshot_of_a_map_drops_the_tags_that_are_gone(site):
    def node(tags):
        return json.dumps({"type": "node", "id": 1, "lat": 1, "lon": 2, "tags": tags})

    closed = {"disused:amenity": "cafe", "opening_hours": "24/7", "phone": "1", "wifi": "no"}
    assert businesses_after(site, node(closed))[0]["closedForGood"]
    reopened = node({"amenity": "cafe"})
    assert businesses_after(site, node(closed), reopened) == businesses_after(site, reopened)


def test_a_snapshot_clears_the_hours_of_a_business_whose_rows_are_gone(site, tmp_path):
    name = next(NAMES)
    (tmp_path / "businesses.csv").write_text("business_id,name\na,Nook\nb,Hut\n")
    for listed in ("ab", "a"):
        rows = "".join(f"{each},Mon,9:00-17:00\n" for each in listed)
        (tmp_path / "hours.csv").write_text("business_id,day,hours\n" + rows)
        site.json("import", name, tmp_path, "--snapshot")
    assert [len(each["hours"]) for each in site.json("export", name)] == [1, 0]


def test_a_column_can_be_chosen_by_a_fields_other_name(site, tmp_path):
    (tmp_path / "t.csv").write_text("business_id,name,live,day,a,b\nb,Nook,0,Mon,9:00,17:00\n")
    options = columns(open="live", open_time="a", close_time="b")
    imported = read(site, "", tmp_path / "t.csv", *options)
    assert imported.week("b")[0] == "09:00-17:00"
    assert imported.businesses["b"]["closedForGood"]
