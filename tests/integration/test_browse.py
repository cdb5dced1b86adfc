"""Finding businesses and users."""

import collections
import json
import random

from harness import Server


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_searches_find_what_a_scan_of_the_files_finds(trained, sample):
    businesses = rows(sample / "business.json")
    reviews = collections.Counter(row["business_id"] for row in rows(sample / "review.json"))
    stored = [each["business"] for each in trained.json("businesses", "sample", "--limit", 9999)]
    assert len(stored) == len(businesses)
    draw = random.Random(1)
    for _ in range(8):
        one = draw.choice(stored)
        words = [one["name"].split()[0][1:].upper(), one["city"].split()[0][:3]]
        expected = [
            (each["name"], each["businessId"], reviews[each["businessId"]])
            for each in stored
            if all(
                w.lower() in f"{each['name']} {each['address']} {each['city']}".lower()
                for w in words
            )
        ]
        found = trained.json("businesses", "sample", *words, "--limit", 9999)
        assert expected
        assert sorted(expected) == [
            (each["business"]["name"], each["business"]["businessId"], each["reviewCount"])
            for each in found
        ]


def test_users_come_by_their_reviews_across_pages(trained, sample):
    counts = collections.Counter(row["user_id"] for row in rows(sample / "review.json"))
    expected = sorted(counts.items(), key=lambda user: (-user[1], user[0]))[:2100]
    users = trained.json("users", "sample", "--limit", 2100)
    assert [(user["userId"], user["reviewCount"]) for user in users] == expected
    assert "There are more" in trained.run("users", "sample").stderr


def test_a_search_pages_folds_any_case_and_takes_words_literally(trained, tmp_path):
    names = ["Éclair", "100% Thai", 'The "Back\\slash"', *["Twin"] * 1100]
    businesses = [
        {"business_id": f"b{i}", "name": name, "categories": ["Restaurants"]}
        for i, name in enumerate(names)
    ]
    (tmp_path / "business.json").write_text("\n".join(map(json.dumps, businesses)))
    trained.json("import", "names", tmp_path)
    trained.json("update", "names", "b0", "--hours", "Mon 09:00-17:00")

    def found(*words):
        return [
            each["business"]["businessId"] for each in trained.json("businesses", "names", *words)
        ]

    assert found("éCLAIR") == found("b0") == ["b0"]
    assert found("%") == ["b1"]
    assert found('"back\\') == ["b2"]
    assert found("(") == found(".*") == found("_") == found("éclair", "--missing") == []
    assert found("twin", "--limit", 2000) == sorted(f"b{i}" for i in range(3, 1103))
    assert "at most 200 bytes" in trained.run("businesses", "names", "x" * 201).stderr
    assert "no dataset" in trained.run("businesses", "nonesuch").stderr


def test_a_search_needs_no_more_than_the_c_locale(postgres):
    database = postgres.new_database("TEMPLATE template0 LOCALE 'C'")
    names = ["Éclair Café", "Eclair Cafe"]
    businesses = [{"business_id": name, "name": name, "categories": []} for name in names]
    with Server("--database", database) as server:
        server.json("import", "names", "-", input="\n".join(map(json.dumps, businesses)))
        [found] = server.json("businesses", "names", "éCLAIR", "CAFÉ")
    assert found["business"]["name"] == names[0]
