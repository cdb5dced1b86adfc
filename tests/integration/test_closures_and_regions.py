"""Places that have closed for good, a new region, and reviews in another language."""

import json

import pytest
from harness import Server
from wire import Wire

AUDIT = "/maitre.v1.PredictionService/AuditHours"
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
SPANISH = {
    "8:00-13:00": "Los desayunos son muy buenos, con unas tostadas enormes.<br>Volveremos.",
    "20:00-2:00": "Cenamos muy bien y las copas de la madrugada son baratas &amp; ricas.",
}


def load(server, dataset, records, folder):
    file = folder / "records.json"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    server.json("import", dataset, file)


def in_vigo(number, listed):
    """A restaurant with no state, and its review."""
    hours, text = list(SPANISH.items())[number % 2]
    business = {"business_id": f"vigo-{number}", "name": f"Casa {number}", "city": "Vigo"}
    business |= {"categories": "Restaurants", "hours": dict.fromkeys(DAYS, hours) if listed else {}}
    return [business, {"business_id": f"vigo-{number}", "text": text, "stars": 4}]


def report_closure(server, business_id, folder):
    review = {"business_id": business_id, "text": "This place has closed down.", "stars": 1}
    load(server, "live", [review | {"date": "2030-01-01"}], folder)


@pytest.fixture(scope="module")
def live(tmp_path_factory, sample):
    with Server("--data-dir", tmp_path_factory.mktemp("live")) as server:
        server.json("import", "live", sample)
        for task in ("hours", "taste"):
            server.json("train", task, "--dataset", "live")
        yield server


def test_a_reported_closure_shows_in_the_answer_and_the_audit(live, tmp_path):
    business = live.json("audit", "--limit", 10_000)[-1]["business"]["businessId"]
    [before] = live.json("hours", business)
    assert before["closedForGoodProbability"] < 0.5 < before["confidence"]
    report_closure(live, business, tmp_path)
    [after] = live.json("hours", business)
    assert after["closedForGoodProbability"] > 0.75
    assert "confidence" not in after
    assert business in [each["business"]["businessId"] for each in live.json("audit", "--limit", 5)]


def test_an_answer_says_when_the_record_is_marked(live, sample):
    businesses = [json.loads(line) for line in (sample / "business.json").read_text().splitlines()]
    marked = {each["business_id"] for each in businesses if not each["is_open"]}
    answers = live.json("hours", "--all")
    said = {each["businessId"] for each in answers if each["closedForGood"]}
    assert said == marked & {each["businessId"] for each in answers} != set()


def test_a_place_that_has_likely_closed_is_not_inferred_to_be_open(live, tmp_path):
    def recommended(*options):
        [answer] = live.json("recommend", "a stranger", "--limit", 1000, *options)
        return {each["businessId"]: each for each in answer["recommendations"]}

    at_dinner = recommended("--open", "Fri 19:30")
    gone = next(id for id, each in at_dinner.items() if each["hours"] == "INFERRED")
    assert at_dinner[gone]["closedForGoodProbability"] < 0.5
    report_closure(live, gone, tmp_path)
    assert gone not in recommended("--open", "Fri 19:30")
    assert not any("closedForGoodProbability" in each for each in recommended().values())

    ask = {"candidateIds": [gone], "filter": {"hoursModel": "hours"}}
    answer = Wire(live).post("/maitre.v1.PredictionService/Recommend", ask).json
    assert answer["recommendations"][0]["closedForGoodProbability"] > 0.75
    assert answer["hoursProvenance"]["model"] == "hours"


def test_a_new_city_is_learned_from_the_first_calls(server, sample, tmp_path):
    def first_calls(region):
        return Wire(server).post(AUDIT, {"newRegion": region, "limit": 30})

    server.json("import", "world", sample)
    load(server, "world", [each for n in range(80) for each in in_vigo(n, listed=False)], tmp_path)
    server.json("train", "hours", "--dataset", "world")
    assert "REGION" in server.json("hours", "vigo-0")[0]["unfamiliar"]
    missing = first_calls("Atlantis")
    assert (missing.status, "Atlantis" in missing.json["message"]) == (404, True)

    findings = [json.loads(line) for line in first_calls("VIGO").text.splitlines()]
    called = [int(each["business"]["businessId"].removeprefix("vigo-")) for each in findings]
    assert len(set(called)) == 30
    load(server, "world", [in_vigo(n, listed=True)[0] for n in called], tmp_path)
    server.json("train", "hours", "--dataset", "world")

    for number in sorted(set(range(80)) - set(called))[:6]:
        [answer] = server.json("hours", f"vigo-{number}")
        assert answer["openingHours"] == ("Mo-Su 08:00-13:00", "Mo-Su 20:00-02:00")[number % 2]
    again = [json.loads(line) for line in first_calls("Vigo").text.splitlines()]
    assert not {each["business"]["businessId"] for each in again} & {f"vigo-{n}" for n in called}
