"""One reader of hours serves imports, updates, verdicts and known days."""

import json

import pytest

BAD_INPUT = 2
SPELLINGS = [
    "Tu 12:00-15:00,17:30-22:00; Fr 18:00-26:00; Su off",
    "Tuesday: 12–3\u202fpm, 5:30–10\u202fpm | Friday: 6\u202fpm–2\u202fam | Sunday: Closed",
    "12noon to 3pm, 5:30pm to 10pm (Tue), 6pm to 2am (Fri), Closed (Sun)",
    "mardi de 12h à 15h et de 17h30 à 22h; vendredi 18h-2h; dimanche fermé",
]
WEEK = [("TUESDAY", "12:00", "15:00"), ("TUESDAY", "17:30", "22:00"), ("FRIDAY", "18:00", "02:00")]


def shifts(intervals):
    return [(each["day"], each["opens"], each["closes"]) for each in intervals]


def bring(server, dataset, hours):
    server.json("import", dataset, "-", input=json.dumps({"business_id": "b", "hours": hours}))


def stored(server, dataset):
    return json.loads(server.run("export", dataset).stdout)


def correct(server, dataset, hours):
    sheet = f'business_id,verdict,corrected_hours\nb,corrected,"{hours}"\n'
    return server.run("audit", "import", dataset, "-", input=sheet)


@pytest.mark.parametrize("text", SPELLINGS)
def test_every_way_in_reads_the_same_week(trained, text):
    name = f"spelling{SPELLINGS.index(text)}"
    bring(trained, name, text)
    assert shifts(stored(trained, name)["hours"]) == WEEK

    trained.json("update", name, "b", "--hours", "24/7")
    assert len(stored(trained, name)["hours"]) == 7
    trained.json("update", name, "b", "--hours", text)
    assert shifts(stored(trained, name)["hours"]) == WEEK

    trained.json("update", name, "b", "--hours", "closed")
    assert stored(trained, name)["neverOpen"]
    assert correct(trained, name, text).returncode == 0
    business = stored(trained, name)
    assert (shifts(business["hours"]), business["neverOpen"]) == (WEEK, False)

    [answer] = trained.json("hours", "--text", "-", "--known", text, input="A fine lunch.\n")
    known = {"TUESDAY", "FRIDAY", "SUNDAY"}
    assert [each for each in shifts(answer["intervals"]) if each[0] in known] == WEEK


def test_nothing_that_is_typed_is_dropped_silently(trained):
    text = "Mo 11:00-22:00; PH off"
    bring(trained, "typed", "24/7")
    [summary] = trained.json("update", "typed", "b", "--hours", text)
    assert (summary["hoursRulesSetAside"], stored(trained, "typed")["hoursText"]) == (1, text)
    [summary] = trained.json("update", "typed", "b", "--hours", "Mo 12:00-14:00; 18:00-21:00")
    assert "Mo 12:00-14:00,18:00-21:00" in summary["warnings"][0]
    before = stored(trained, "typed")
    assert before["hoursText"] == ""

    for result, cause in [
        (correct(trained, "typed", text), '"PH off" say more'),
        (trained.run("hours", "--all", "--known", text), '"PH off" say more'),
        (trained.run("update", "typed", "b", "--hours", "Su off"), "whole week"),
        (trained.run("update", "typed", "b", "--hours", ""), "empty"),
        (trained.run("update", "typed", "b", "--hours", "Mon 9–5"), '"9–5": a time could be'),
    ]:
        assert result.returncode == BAD_INPUT
        assert cause in result.stderr
    assert stored(trained, "typed") == before
