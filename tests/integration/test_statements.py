"""What new reviews state counts at once, in answers, their evidence and the audit."""

import json


def open_days(answer):
    return {interval["day"] for interval in answer["intervals"]}


def ask(server, text, *options):
    [answer] = server.json("hours", "--text", "-", *options, input=text)
    return answer


def test_an_only_review_is_followed(trained):
    assert "MONDAY" not in open_days(ask(trained, "Great pasta. They are closed on Mondays."))
    changed = "They used to be closed on Mondays but are now open seven days"
    assert len(open_days(ask(trained, changed))) == 7

    answer = ask(trained, "Sehr lecker. Dienstag ist Ruhetag, und sie schließen um 21:45 Uhr.")
    assert "TUESDAY" not in open_days(answer)
    last = {interval["day"]: interval["closes"] for interval in answer["intervals"]}
    assert last["WEDNESDAY"] == "21:45"


def test_a_known_day_outranks_a_statement(trained):
    answer = ask(trained, "Closed on Mondays.", "--known", "Mo 11:00-15:00", "--evidence")
    assert answer["intervals"][0] == {"day": "MONDAY", "opens": "11:00", "closes": "15:00"}
    assert [quote["sentence"] for quote in answer["evidenceAgainst"]] == ["Closed on Mondays."]


def test_new_reviews_change_a_training_restaurant_and_move_it_up_the_audit(
    server, sample, tmp_path
):
    def audit():
        return server.json("audit", "--limit", 10_000)

    def ids(findings):
        return [finding["business"]["businessId"] for finding in findings]

    server.json("import", "d", sample)
    server.json("train", "hours", "--dataset", "d")
    before = audit()
    calm = [each for each in before if "WEDNESDAY" in open_days(each["suggested"])]
    calm = [f for f in calm if any(i["day"] == "WEDNESDAY" for i in f["business"]["hours"])]
    business = ids(calm)[len(calm) // 2]

    said = [
        "They are closed on Wednesdays now.",
        "We came on a Wednesday, but it was shut.",
        "It is open every day but Wednesday.",
    ]
    file = tmp_path / "review.json"
    reviews = (
        {"review_id": f"new{i}", "business_id": business, "date": f"2026-06-0{i + 1}", "text": text}
        for i, text in enumerate(said)
    )
    file.write_text("".join(json.dumps(review) + "\n" for review in reviews))
    server.json("import", "d", file)

    [answer] = server.json("hours", "--evidence", business)
    assert "WEDNESDAY" not in open_days(answer)
    assert {quote["sentence"] for quote in answer["evidence"]} & set(said)
    [plain] = server.json("hours", business)
    assert plain["intervals"] == answer["intervals"]

    findings = server.json("audit", "--limit", 10, "--evidence")
    assert ids(before).index(business) >= 10
    finding = findings[ids(findings).index(business)]
    against = finding["evidenceAgainstListing"]
    assert {quote["sentence"] for quote in against} >= set(said)
    assert against[0]["date"].startswith("2026-06")
    assert not {quote["sentence"] for quote in finding["evidenceForListing"]} & set(said)
