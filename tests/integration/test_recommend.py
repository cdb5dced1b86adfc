"""Recommendations as an app uses them: filters, reasons, newcomers and changes."""

import json
from collections import Counter
from pathlib import Path

from harness import QUICK, Json, Server


def regular(sample: Path) -> str:
    with (sample / "review.json").open() as reviews:
        return Counter(json.loads(line)["user_id"] for line in reviews).most_common(1)[0][0]


def businesses(sample: Path) -> dict[str, Json]:
    with (sample / "business.json").open() as lines:
        return {each["business_id"]: each for each in map(json.loads, lines)}


def ids(answer: Json) -> list[str]:
    return [each["businessId"] for each in answer["recommendations"]]


def test_filters_and_reasons(trained: Server, sample: Path):
    user, known = regular(sample), businesses(sample)
    top = known[ids(trained.json("recommend", user)[0])[0]]
    circle = f"{top['latitude']},{top['longitude']},3"
    [near] = trained.json("recommend", "--near", circle, "--city", top["city"], "--reasons", user)
    assert ids(near)[0] == top["business_id"]
    assert all(each["distanceKm"] <= 3 for each in near["recommendations"])
    quote = near["recommendations"][0]["reasons"]["quote"]
    assert quote
    assert quote in trained.run("recommend", user, "--reasons").stdout

    [far] = trained.json("recommend", user, "--near", "-33.9,151.2,5")
    assert ids(far) == []
    for wrong in (["--open", "teatime"], ["--min-chance", "2"], ["--hours-model", "none"]):
        assert trained.run("recommend", user, *wrong).returncode == 2


def test_open_by_listed_or_inferred_hours(trained: Server, sample: Path):
    ask = ("recommend", regular(sample), "--limit", "1000", "--open", "Fri 19:30")
    [listed], [both] = trained.json(*ask, "--listed-hours"), trained.json(*ask)
    assert listed["unjudged"]["noHours"] > 0
    assert "unjudged" not in both
    assert both["hoursProvenance"]["model"] == "hours"
    inferred = [each["businessId"] for each in both["recommendations"] if each["hours"] != "LISTED"]
    assert set(ids(both)) - set(ids(listed)) == set(inferred) != set()
    assert "inferred from reviews" in trained.run(*ask).stdout


def test_a_newcomer_gives_ratings_in_the_request(trained: Server):
    [popular] = trained.json("recommend", "a stranger")
    [personal] = trained.json("recommend", f"--rated={ids(popular)[0]}=up")
    assert (popular["basis"], personal["basis"]) == ("POPULARITY", "PERSONAL")
    assert ids(popular)[0] not in ids(personal)


def test_changes_show_in_the_next_answer(server: Server, sample: Path):
    server.json("import", "live", sample)
    server.json("train", "taste", "--dataset", "live")
    user = regular(sample)
    [before] = server.json("recommend", user)
    reviewed, closing, early = ids(before)[:3]

    server.json("review", "live", user, reviewed, "down")
    server.json("update", "live", closing, "--closed")
    server.json("update", "live", early, "--hours", "Tue 04:10-04:20", "--time-zone", "Asia/Tokyo")
    [after] = server.json("recommend", user, "--limit", "1000")
    assert after["ratingCount"] == before["ratingCount"] + 1
    assert after["provenance"] == {**before["provenance"], "revision": 4}
    assert not {reviewed, closing} & set(ids(after))
    assert "Closed for good" in server.run("recommend", user, f"--candidates={closing}").stdout
    assert early in ids(server.json("recommend", user, "--open", "2030-01-07T19:15:00Z")[0])
    assert early not in ids(server.json("recommend", user, "--open", "2030-01-07T19:20:00Z")[0])

    # A model of hours that is trained later is found, and a restart reads the same from scratch.
    assert server.json("recommend", user, "--open", "Fri 19:30")[0]["unjudged"]["noHours"] > 0
    server.json("train", "hours", "--dataset", "live", "--pipeline", QUICK)
    assert "unjudged" not in server.json("recommend", user, "--open", "Fri 19:30")[0]
    server.stop()
    server.start()
    assert server.json("recommend", user, "--limit", "1000") == [after]

    for wrong in (
        ("review", "typo", user, early, "5"),
        ("review", "live", user, early, "6"),
        ("update", "live", "nowhere", "--closed"),
        ("update", "live", early, "--time-zone", "Mars/Foo"),
        ("update", "live", early, "--hours", "Tue 25:00-26:00"),
    ):
        assert server.run(*wrong).returncode == 2
    assert [each["revision"] for each in server.json("datasets")] == [4]


def test_a_new_restaurant_is_read_alike_in_an_update_and_a_load(server: Server, sample: Path):
    server.json("import", "live", sample)
    server.json("train", "taste", "--dataset", "live")
    user = regular(sample)
    [liked] = ids(server.json("recommend", user, "--limit", "1")[0])
    with (sample / "review.json").open() as lines:
        texts = [each["text"] for each in map(json.loads, lines) if each["business_id"] == liked]
    records = [businesses(sample)[liked] | {"business_id": each} for each in ("told", "mute")]
    for each, text in (("told", " ".join(texts)), ("mute", "")):
        records.append({"business_id": each, "user_id": "critic", "stars": 4, "text": text})
    server.json("import", "live", "-", input="\n".join(map(json.dumps, records)))

    ask = ("recommend", user, "--candidates", "told", "mute")
    [updated] = server.json(*ask)
    first, second = (each["score"] for each in updated["recommendations"])
    assert first != second
    server.stop()
    server.start()
    assert server.json(*ask) == [updated]


def test_the_last_thumb_counts(server: Server, sample: Path):
    server.json("import", "live", sample)
    server.json("train", "taste", "--dataset", "live", "--preset", "bias")
    rated, other = ids(server.json("recommend", "fickle")[0])[:2]
    chances = []
    for thumb in ("up", "down") * 4:
        server.json("review", "live", "fickle", rated, thumb)
        [answer] = server.json("recommend", "fickle", f"--candidates={other}")
        chances.append(answer["recommendations"][0]["likeProbability"])
    assert chances == chances[:2] * 4
    assert chances[0] > chances[1]


def test_an_erased_user_is_a_stranger(server: Server, sample: Path):
    server.json("import", "live", sample)
    server.json("train", "taste", "--dataset", "live", "--preset", "bias")
    user = regular(sample)
    assert server.json("recommend", user)[0]["basis"] == "PERSONAL"
    server.json("erase", "live", user)
    assert server.json("recommend", user)[0]["basis"] == "POPULARITY"


def test_an_erased_user_is_not_quoted_and_their_models_are_named(server: Server, sample: Path):
    def quotes() -> list[str]:
        [answer] = server.json("recommend", user, "--reasons")
        return [each["reasons"].get("quote", "") for each in answer["recommendations"]]

    server.json("import", "live", sample)
    server.json("train", "hours", "--dataset", "live", "--pipeline", QUICK)
    user = regular(sample)
    server.json("train", "taste", "--dataset", "live")
    # One author takes over every review of the best restaurants, so any quote of them is theirs.
    best = ids(server.json("recommend", user)[0])
    with (sample / "review.json").open() as lines:
        theirs = [
            each | {"user_id": "author", "text": each["text"].replace(" ", " zq ")}
            for each in map(json.loads, lines)
            if each["business_id"] in best
        ]
    server.json("import", "live", "-", input="\n".join(map(json.dumps, theirs)))
    assert any(" zq " in quote for quote in quotes())

    erased = server.run("erase", "live", "author").stdout
    assert "Trained on those reviews: hours@1, taste@1." in erased
    assert not any(" zq " in quote for quote in quotes())

    server.json("review", "live", "latecomer", best[0], "5")
    assert server.json("erase", "live", "latecomer")[0]["modelsToRetrain"] == []
