"""Options for hours, the audit, and the round trip of its sheet."""

import csv
import io
import json

import pytest
from harness import QUICK, first_review

BAD_INPUT = 2
NEVER_SEEN = dict.fromkeys(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"], "01:07-06:07")


def sheet_rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def saved(rows):
    """As a European spreadsheet saves them."""
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys(), delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    return "\ufeff" + text.getvalue()


def queue(server, dataset):
    findings = server.json("audit", "--dataset", dataset, "--limit", 10_000)
    return [finding["business"]["businessId"] for finding in findings]


def test_an_answer_is_never_one_kept_for_other_options(trained, sample):
    business = first_review(sample)["business_id"]
    variants = [
        (),
        ("--false-open", "0.1%"),
        ("--min-confidence", "1"),
        ("--evidence",),
        ("--known", "Mon 11:15-22:00; Su off"),
    ]
    answers = [trained.json("hours", business, *each)[0] for each in variants]
    for each, answer in zip(variants, answers, strict=True):
        assert trained.json("hours", business, *each) == [answer]
        assert trained.json("hours", business, business, *each) == [answer, answer]

    plain, _, withheld, quoted, known = answers
    assert plain["inferred"]
    assert (bool(plain["intervals"]), plain["evidence"]) == (True, [])
    assert (withheld["abstained"], withheld["intervals"]) == (True, [])
    assert quoted["evidence"]
    assert known["intervals"][0] == {"day": "MONDAY", "opens": "11:15", "closes": "22:00"}
    days = {interval["day"] for interval in known["intervals"]}
    assert "SUNDAY" not in days
    assert "THURSDAY" in days


def test_a_tighter_budget_opens_fewer_hours(trained):
    def hours_open(budget):
        answers = trained.json("hours", "--missing", "--false-open", budget)
        return sum(
            (int(each["closes"][:2]) - int(each["opens"][:2])) % 24 or 24
            for answer in answers
            for each in answer["intervals"]
        )

    assert hours_open("1%") == hours_open("0.01") < hours_open("20%")


def test_sent_reviews_take_options_and_a_description(trained):
    text = "We stayed for cocktails until 2am on Friday.\nA great place for late night drinks.\n"
    words = ["hours", "--text", "-", "--name", "Owl", "--category", "Bars", "--evidence"]
    [week] = trained.json(*words, input=text)
    assert week["name"] == "Owl"
    assert week["evidence"][0]["sentence"] in text

    abroad = trained.run(*words, "--city", "Hobart", "--state", "TAS", input=text).stdout
    assert "unfamiliar with this region" in abroad
    assert "Expect" not in abroad


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hours --all --false-open 5", "5% or 0.05"),
        ("hours --all --false-open 0 --format csv", "above 0"),
        ("hours --all --min-day-probability 70", "5% or 0.05"),
        ("audit --new-region Atlantis", "Atlantis"),
        ("hours --all --known Monday", "known days"),
        ("hours --all --city Mesa", "--text"),
        ("hours --all --format osm --json", "one of"),
        ("audit --dataset soup --csv", "soup"),
        ("audit import sample /dev/null", "no header"),
    ],
)
def test_bad_options_are_explained(trained, words, message):
    result = trained.run(*words.split())
    assert (result.returncode, result.stdout) == (BAD_INPUT, "")
    assert message in result.stderr


def test_the_audit_puts_a_wrong_listing_first(trained, sample):
    trained.json("import", "wrong", sample)
    wrong, shut = queue(trained, "wrong")[-2:]
    changes = [
        {"business_id": wrong, "name": "=cmd()", "phone": "+1 555", "hours": NEVER_SEEN},
        {"business_id": shut, "name": "Shut", "hours": NEVER_SEEN, "is_open": 0},
    ]
    trained.json("import", "wrong", "-", input="\n".join(map(json.dumps, changes)))

    findings = trained.json("audit", "--dataset", "wrong", "--limit", 10_000)
    suspicions = [finding["suspicion"] for finding in findings]
    assert suspicions == sorted(suspicions, reverse=True)
    assert shut not in queue(trained, "wrong")
    assert trained.json("audit", "--dataset", "wrong", "--limit", 3) == findings[:3]

    rows = sheet_rows(trained.run("audit", "--dataset", "wrong", "--csv", "--limit", 10).stdout)
    [row] = [row for row in rows if row["business_id"].removeprefix("'") == wrong]
    assert (row["name"], row["phone"], row["verdict"]) == ("'=cmd()", "'+1 555", "")
    assert row["listed_hours"] == "Mo-Fr 01:07-06:07"
    assert row["evidence"]
    trained.json("datasets", "delete", "wrong")


def test_verdicts_leave_the_queue_outlast_a_stale_export_and_are_learned(server, sample):
    def train():
        server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK, "--set", "folds=2")

    server.json("import", "d", sample)
    train()
    before = queue(server, "d")
    sheet = server.run("audit", "--csv", "--limit", 10_000).stdout
    assert "maitre audit import" in server.run("import", "d", "-", input=sheet).stderr

    rows = sheet_rows(sheet)
    for row in rows:
        row.update(verdict="corrected", corrected_hours="Mo-Su 03:00-05:00; Su off")
    for row, verdict in zip(rows, ["Confirmed", "accepted", "closed for good", ""], strict=False):
        row.update(verdict=verdict, corrected_hours="")
    spoilt = [*rows[:-1], rows[-1] | {"corrected_hours": "noon"}]
    refused = server.run("audit", "import", "d", "-", input=saved(spoilt))
    assert refused.returncode == BAD_INPUT
    assert f"standard input:{len(rows) + 1}: " in refused.stderr
    assert queue(server, "d") == before

    for written in (len(rows) - 1, 0):
        [recorded] = server.json("audit", "import", "d", "-", input=saved(rows))
        assert (recorded["revision"], recorded["businessesWritten"]) == (2, written)
    assert server.json("import", "d", sample)[0]["revision"] == 2
    assert queue(server, "d") == [before[3]]

    renamed = {"business_id": before[-1], "name": "Renamed"}
    server.json("import", "d", "-", input=json.dumps(renamed))
    train()
    assert server.json("hours", before[-1])[0]["openingHours"] == "Mo-Sa 03:00-05:00"

    news = {"business_id": before[0], "name": "News", "hours": NEVER_SEEN}
    server.json("import", "d", "-", input=json.dumps(news))
    assert sorted(queue(server, "d")) == sorted([before[0], before[3]])


def test_an_update_takes_a_verdicts_place_and_an_import_counts_those_it_ends(server):
    def bring(hours):
        listing = f"business_id,name,is_open,hours\nb,Nook,1,{hours}\n"
        return server.json("import", "d", "-", input=listing)[0]["verdictsOverridden"]

    def stored():
        business = json.loads(server.run("export", "d").stdout)
        opens = business["hours"][0]["opens"]
        return opens, business["verdict"], business["closedForGood"]

    bring("Mo 09:00-17:00")
    sheet = "business_id,verdict,corrected_hours\nb,corrected,Mo 10:00-17:00\n"
    server.json("audit", "import", "d", "-", input=sheet)
    server.json("update", "d", "b", "--time-zone", "Asia/Tokyo")
    assert stored() == ("10:00", "CORRECTED", False)
    # From an import, these hours would be stale.
    server.json("update", "d", "b", "--hours", "Mon 09:00-17:00")
    assert (bring("Mo 10:00-17:00"), stored()) == (0, ("09:00", "CORRECTED", False))

    server.json("update", "d", "b", "--closed")
    assert (bring("Mo 11:00-17:00"), stored()) == (0, ("11:00", "CLOSED_FOR_GOOD", True))
    server.json("update", "d", "b", "--reopened")
    assert stored() == ("11:00", "CORRECTED", False)
    assert (bring("Mo 12:00-17:00"), stored()) == (1, ("12:00", "VERDICT_UNSPECIFIED", False))
