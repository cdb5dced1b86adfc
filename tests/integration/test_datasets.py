"""Managing a dataset once it is in: updating it, exporting it and erasing a user."""

import json
from collections import Counter

BUSINESS = {"business_id": "b", "name": "Nook", "city": "Mesa", "categories": "Food, Bakeries"}
BUSINESS |= {"hours": {"Monday": "0:0-0:0", "Friday": "9:0-17:15"}, "latitude": 33.4151843}
REVIEW = {"review_id": "r", "business_id": "b", "user_id": "u", "stars": 5, "text": "Good."}


def bring(server, dataset, *records, options=()):
    text = "".join(json.dumps(record) + "\n" for record in records)
    return server.json("import", dataset, "-", *options, input=text)[0]


def test_an_absent_column_keeps_its_values_and_an_empty_one_clears_them(server):
    bring(server, "d", BUSINESS, REVIEW, options=["--category", "Bakeries"])
    business, review = server.json("export", "d")

    same = bring(server, "d", {"business_id": "b", "name": "Nook"})
    changed = bring(
        server,
        "d",
        {"business_id": "b", "phone": "555", "city": None},
        {"review_id": "r", "business_id": "b", "stars": 2},
    )

    assert (same["revision"], changed["revision"], changed["restaurantCount"]) == (1, 2, 1)
    assert server.json("export", "d") == [
        business | {"phone": "555", "city": ""},
        review | {"stars": 2},
    ]
    assert server.json("export", "d", "--revision", 1) == [business, review]


def test_an_export_imports_to_the_same_dataset(server, sample):
    server.json("import", "d", sample)
    all_day = {"business_id": "c", "hours": {"Monday": "0:00-24:00", "Friday": "9:0-17:0"}}
    twin = {"business_id": "nowhere", "stars": 7, "text": "\x1b[0m \u202e\U000e0041 \x85 <🍕>\r\n"}
    options = ["--category", "Bakeries", "--scale", "1..10"]
    bring(server, "d", BUSINESS, all_day, twin, twin, options=options)
    server.json("audit", "import", "d", "-", input="business_id,verdict\nb,confirmed\n")
    exported = server.run("export", "d").stdout

    [copy] = server.json("import", "copy", "-", input=exported)
    [same] = server.json("import", "d", "-", input=exported)

    assert server.run("export", "copy").stdout == exported
    assert '"CONFIRMED"' in exported
    assert [json.loads(line).get("text") for line in exported.split("\n")[:-1]].count(
        twin["text"]
    ) == 2
    assert same["reviewsWritten"] == same["businessesWritten"] == 0
    assert all(copy[count] == same[count] for count in ("reviewCount", "restaurantCount"))


def test_an_erased_user_is_no_longer_served_or_quoted(trained, sample):
    trained.json("import", "erasable", sample)
    trained.json("train", "taste", "--dataset", "erasable", "--name", "erasable")
    reviews = [json.loads(line) for line in (sample / "review.json").read_text().splitlines()]
    [(user, count)] = Counter(review["user_id"] for review in reviews).most_common(1)
    secret = "Zebulon and I had breakfast here at 7am on Sunday morning."
    bring(trained, "erasable", BUSINESS, REVIEW | {"user_id": user, "text": secret})

    def answers():
        [taste] = trained.json("recommend", "--model", "erasable", "--", user)
        [hours] = trained.json("hours", "--dataset", "erasable", "--evidence", "b")
        return taste["basis"], "Zebulon" in json.dumps(hours)

    assert answers() == ("PERSONAL", True)
    [erasure] = trained.json("erase", "erasable", "--", user)

    assert erasure["reviewsErased"] == count + 1
    assert answers() == ("POPULARITY", False)
    for revision in (1, 2, 3):
        assert user not in trained.run("export", "erasable", "--revision", revision).stdout
    [again] = trained.json("import", "erasable", sample)
    assert (again["reviewsOfErasedUsers"], again["reviewsWritten"]) == (count, 0)
