"""What is stored of days: withheld ones, partly listed weeks, and kept predictions."""

import csv
import io

import pytest
from harness import BIN, QUICK, Server, run
from postgres import sql

DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
EVALUATE = ("evaluate", "hours", "--pipeline", QUICK, "--keep-predictions")


def open_days(record, field="intervals"):
    return {interval["day"] for interval in record[field]}


def figure(evaluation, metric):
    [value] = [
        row["value"]
        for row in evaluation["measurements"]
        if (row["candidate"], row["slice"], row["metric"], row["fold"]) == (QUICK, "all", metric, 0)
    ]
    return value


def test_an_accepted_week_stores_its_withheld_days_as_unknown(trained, sample):
    trained.json("import", "accepted", sample)
    audit = ("audit", "--dataset", "accepted", "--limit", 200, "--min-day-probability", "0.4")
    answers = {each["business"]["businessId"]: each["suggested"] for each in trained.json(*audit)}
    sheet = trained.run(*audit, "--csv").stdout.removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(sheet)))
    filled = io.StringIO()
    writer = csv.DictWriter(filled, rows[0].keys())
    writer.writeheader()
    for row in rows:
        if answers[row["business_id"].removeprefix("'")]["intervals"]:
            writer.writerow(row | {"verdict": "accepted"})
    trained.json("audit", "import", "accepted", "-", input=filled.getvalue())

    partial = 0
    for record in trained.json("export", "accepted"):
        if record.get("verdict", "VERDICT_UNSPECIFIED") == "VERDICT_UNSPECIFIED":
            continue
        answer = answers[record["businessId"]]
        assert record["unknownDays"] == [day["day"] for day in answer["days"] if day["withheld"]]
        assert open_days(record, "hours") == open_days(answer)
        partial += bool(record["unknownDays"])
    assert partial >= 10
    trained.json("datasets", "delete", "accepted")


def test_a_call_about_one_day_informs_the_others(trained, sample):
    def missing():
        answers = trained.json("hours", "--dataset", "called", "--missing")
        return {answer["businessId"]: answer for answer in answers}

    trained.json("import", "called", sample)
    called, before = next(iter(missing().items()))
    sheet = f"business_id,verdict,corrected_hours\n{called},corrected,"
    trained.json("audit", "import", "called", "-", input=sheet + "Mo-Su unknown; We 06:10-13:50\n")
    after = missing()[called]
    assert [day["known"] for day in after["days"]] == [day == "WEDNESDAY" for day in DAYS]
    assert {"day": "WEDNESDAY", "opens": "06:10", "closes": "13:50"} in after["intervals"]
    thursday_at_seven = 3 * 24 + 7
    chances = [answer["openProbability"][thursday_at_seven] for answer in (before, after)]
    assert chances[1] > max(chances[0], 0.5)

    trained.json("audit", "import", "called", "-", input=sheet + "Mo-Su 06:10-13:50\n")
    assert called not in missing()
    [whole] = trained.json("hours", "--dataset", "called", "--", called)
    assert whole["intervals"] == before["intervals"]
    trained.json("datasets", "delete", "called")


def test_exported_predictions_give_the_stored_error_and_outlast_a_backup(sample, tmp_path):
    with Server("--data-dir", tmp_path / "old") as server:
        server.json("import", "d", sample)
        [evaluation] = server.json(*EVALUATE, "--dataset", "d", "--folds", 2)
        exported = server.json("evaluations", "export", evaluation["id"])
        backup = run(
            BIN / "maitre-server", "--data-dir", tmp_path / "old", "--backup", tmp_path / "b"
        )
        assert backup.returncode == 0, backup.stderr

    assert len({restaurant["businessId"] for restaurant in exported}) == len(exported) > 100
    assert {restaurant["fold"] for restaurant in exported} == {1, 2}
    ours, majority = zip(*(restaurant["predictions"] for restaurant in exported), strict=True)
    assert {each["candidate"] for each in majority} == {"majority week"}
    mean = sum(each["error"] for each in ours) / len(ours)
    assert mean == pytest.approx(figure(evaluation, "error"), abs=1e-5)

    restore = run(
        BIN / "maitre-server", "--data-dir", tmp_path / "new", "--restore", tmp_path / "b"
    )
    assert restore.returncode == 0, restore.stderr
    with Server("--data-dir", tmp_path / "new") as server:
        assert server.json("evaluations", "export", evaluation["id"]) == exported


def test_predictions_go_with_the_dataset_that_was_tested_on(database, sample, tmp_path):
    def rows():
        return int(sql(database, "SELECT count(*) FROM maitre.held_out_restaurants"))

    assert run(BIN / "maitre-sample", tmp_path, "--seed=2", "--restaurants=60").returncode == 0
    with Server("--database", database) as server:
        server.json("import", "home", sample)
        server.json("import", "away", tmp_path)
        [plain] = server.json(*EVALUATE[:-1], "--dataset", "home")
        assert "--keep-predictions" in server.run("evaluations", "export", plain["id"]).stderr
        [kept] = server.json(*EVALUATE, "--dataset", "home", "--test-dataset", "away")
        server.json("datasets", "delete", "home")
        assert len(server.json("evaluations", "export", kept["id"])) == rows() > 0
        server.json("datasets", "delete", "away")
        assert "went with its dataset" in server.run("evaluations", "export", kept["id"]).stderr
        assert rows() == 0
