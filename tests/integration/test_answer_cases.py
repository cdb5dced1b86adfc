"""Small inputs on which an answer could be wrong or empty without saying so."""

import json
import random
from collections.abc import Iterator

import pytest
from harness import BIN, Server, run

PLACES = """\
business_id,name,city,categories
p1,Copper Ladle,San Martin,Soup
p2,Tin Kettle,San Martín,Thai
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """A server with the dataset "s", the default models, and two restaurants newer than those."""
    folder = tmp_path_factory.mktemp("answers")
    assert run(BIN / "maitre-sample", folder / "s", "--restaurants", 150).returncode == 0
    with Server("--data-dir", folder / "data") as server:
        server.json("import", "s", folder / "s")
        for task in ("hours", "taste"):
            server.json("train", task, "--dataset", "s")
        server.json("import", "s", "-", input=PLACES)
        yield server


def recommended(server, *options):
    [answer] = server.json("recommend", "nobody", *options)
    return {each["businessId"] for each in answer["recommendations"]}, answer["unmatched"]


@pytest.mark.parametrize("city", ["San Martín", "San Martin", "SAN-MARTÍN"])
def test_a_city_matches_however_it_is_spelled(small, city):
    assert recommended(small, "--city", city) == ({"p1", "p2"}, [])


def test_an_unknown_category_is_named_with_the_nearest_ones(small):
    ids, [unmatched] = recommended(small, "--category", "Soup,Thai")
    assert (ids, unmatched["part"], unmatched["value"]) == (set(), "CATEGORIES", "Soup,Thai")
    assert sorted(unmatched["suggestions"]) == ["Soup", "Thai"]
    text = small.run("recommend", "nobody", "--category", "Soup,Thai").stdout
    assert 'No restaurant has the category "Soup,Thai". Did you mean "Thai" or "Soup"?' in text


def test_a_misspelt_value_is_named_even_if_another_fills_the_list(small):
    ids, [unmatched] = recommended(small, "--category", "Soup", "--category", "Thia")
    assert (ids, unmatched["suggestions"]) == ({"p1"}, ["Thai"])
    ids, [unmatched] = recommended(small, "--city", "San Matrin")
    assert (ids, unmatched["part"], unmatched["suggestions"]) == (set(), "CITY", ["San Martin"])


def test_the_part_that_empties_a_list_is_named(small):
    def said(*options):
        ids, unmatched = recommended(small, *options)
        assert not ids
        return [(each["part"], each["message"]) for each in unmatched]

    assert said("--city", "San Martin", "--category", "Restaurants") == [
        ("CATEGORIES", "No restaurant in that city has any of those categories.")
    ]
    assert said("--near", "0,0,5", "--category", "Thai") == [
        ("NEAR", "No restaurant in business is within that distance.")
    ]
    assert said("--candidate", "p1", "--open", "Fri 19:00", "--listed-hours") == [
        ("OPEN", "No candidate is known to be open then.")
    ]
    assert said("--category", "Soup", "--exclude", "p1") == []


def week_from(server, review):
    [week] = server.json("hours", "--text", "-", "--evidence", input=review)
    return week, [quote["sentence"] for quote in week["evidence"]]


def test_html_breaks_end_sentences_and_are_no_language(small):
    week, quotes = week_from(small, "Good soup.<br>They are closed on Sundays.<br>Go early.")
    assert quotes == ["They are closed on Sundays."]
    assert "LANGUAGE" not in week["unfamiliar"]
    _, quotes = week_from(small, "<p>The caf&eacute; is <b>closed</b> on <i>Sundays</i>.</p>")
    assert quotes == ["The café is closed on Sundays."]


def test_a_sentence_with_two_facts_is_followed_and_quoted_once(small):
    review = "They close at 9pm and are closed on Sundays."
    week, quotes = week_from(small, review)
    assert quotes == [review]
    closings = {each["day"]: each["closes"] for each in week["intervals"]}
    assert "SUNDAY" not in closings
    assert set(closings.values()) == {"21:00"}


def test_thai_is_learned_from_as_it_is_written_with_no_spaces(small):
    common = "บริการ เพื่อน อีก มาก แนะนำ ร้าน พอใจ ถูก เรา อร่อย มา ชอบ นี้ ราคา สะอาด วันนี้ ดี เร็ว"
    clues = {"06:00-12:00": "อาหารเช้า โจ๊ก ตอนเช้า", "18:00-02:00": "เบียร์ กลางคืน มื้อดึก"}
    draw, records = random.Random(1), []
    for place in range(100):
        hours = draw.choice(sorted(clues))
        records.append({"business_id": f"b{place}", "name": "x", "hours": f"Mo-Su {hours}"})
        for _ in range(8):
            words = [*draw.sample(common.split(), 7), draw.choice(clues[hours].split())]
            text = "".join(draw.sample(words, len(words))) + "."
            records.append({"business_id": f"b{place}", "stars": 4, "text": text})
    small.json("import", "thai", "-", input="\n".join(map(json.dumps, records)))
    [evaluation] = small.json("evaluate", "hours", "--dataset", "thai")
    errors = {
        each["candidate"]: each["value"]
        for each in evaluation["measurements"]
        if (each["metric"], each["slice"]) == ("error", "all")
    }
    assert errors["default"] < 0.01
    assert errors["majority week"] > 0.2
