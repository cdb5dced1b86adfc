"""Hours for files that are not imported."""

import json
import random
from pathlib import Path

import maitre
import pytest
from harness import Json, Server


def without_dataset(weeks: list[Json]) -> list[Json]:
    return [week | {"provenance": week["provenance"]["modelVersion"]} for week in weeks]


def test_files_are_answered_as_their_import_is(trained: Server, sample: Path) -> None:
    files = ("--records", sample / "business.json", "--records", sample / "review.json")
    stored = trained.json("hours", "--all", "--known", "Su off")
    assert without_dataset(trained.json("hours", *files, "--known", "Su off")) == without_dataset(
        stored
    )


def test_repeats_and_cuts_count_as_in_an_import(trained: Server, tmp_path: Path) -> None:
    def lines(*records: Json) -> str:
        return "".join(json.dumps({"business_id": "b"} | record) + "\n" for record in records)

    late, early = {"text": "Open until 2am. Très bon."}, {"text": "Breakfast at 7am."}
    files = {
        "1.json": lines(late, late, early | {"review_id": "r"}, {"name": "Nook"}),
        "2.json": lines(late, late | {"review_id": "r"}, early | {"business_id": "unknown"}),
        "3.json": lines({"business_id": "shop", "name": "Shop", "categories": "Shopping"}),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    trained.json("import", "repeats", tmp_path)

    with maitre.connect(trained.address) as client:
        [stored] = client.batch_predict_hours(dataset="repeats", selection="ALL")
        assert stored.review_count == 3
        stored.ClearField("provenance")
        for seed in range(10):
            size = random.Random(seed).randint(1, 80)
            [week] = client.predict_record_hours(
                maitre.v1.PredictRecordHoursRequest(
                    file=name, records=text.encode()[at : at + size]
                )
                for name, text in files.items()
                for at in range(0, len(text), size)
            )
            week.ClearField("provenance")
            assert week == stored


def test_a_restaurant_may_outgrow_a_message(trained: Server) -> None:
    review = json.dumps({"business_id": "b", "text": "A late dinner. " * 60}) + "\n"
    records = '{"business_id": "b", "name": "Busy"}\n' + review * 6000
    assert len(records) > 5 << 20
    assert trained.json("hours", "--records", "-", input=records)[0]["reviewCount"] == 6000


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        ('{"business_id": "b", "name": "Nook"}\n{"business_id": ', "line 2"),
        ("\n" * (33 << 20), "up to 32 MB"),
        ("".join(f'{{"business_id": "{i}", "name": "N"}}\n' for i in range(10_001)), "10000"),
    ],
    ids=["cut", "long", "many"],
)
def test_bad_records_are_refused(trained: Server, records: str, advice: str) -> None:
    result = trained.run("hours", "--records", "-", input=records)
    assert (result.returncode, result.stdout) == (2, "")
    assert advice in result.stderr
