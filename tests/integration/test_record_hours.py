"""Hours for files that are not imported."""

import gzip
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


def test_other_formats_are_read_as_an_import_reads_them(trained: Server, tmp_path: Path) -> None:
    business = {"business_id": "b", "name": "Nook"}
    review = {"business_id": "b", "text": "Open until 2am."}
    expected = trained.json(
        "hours", "--records", "-", input=f"{json.dumps(business)}\n{json.dumps(review)}"
    )
    assert expected[0]["reviewCount"] == 1
    (tmp_path / "a.json").write_text(json.dumps([business], indent=2))
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"business_id;text\r\nb;Open until 2am."))
    files = ("--records", tmp_path / "a.json", "--records", tmp_path / "b.csv.gz")
    assert trained.json("hours", *files) == expected
    assert "With no review in these files: 1." in trained.run("hours", *files[:2]).stderr
    assert "leave out" in trained.run("hours", *files, "--min-revision", 9).stderr


def test_the_limit_counts_unpacked_bytes(trained: Server, tmp_path: Path) -> None:
    (tmp_path / "half.gz").write_bytes(gzip.compress((b" " * 1023 + b"\n") * (17 << 10), 1))
    (tmp_path / "again.gz").write_bytes((tmp_path / "half.gz").read_bytes())
    files = ("--records", tmp_path / "half.gz", "--records", tmp_path / "again.gz")
    assert "up to 32 MB" in trained.run("hours", *files).stderr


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
        ("business_id,stars,text\n" + "b,5,a\n" * 500_001, "500000 reviews"),
        ('{"business_id": "b", "text": "Fine."}', "give the businesses as well"),
    ],
    ids=["cut", "long", "many", "crowded", "unlisted"],
)
def test_bad_records_are_refused(trained: Server, records: str, advice: str) -> None:
    result = trained.run("hours", "--records", "-", input=records)
    assert (result.returncode, result.stdout) == (2, "")
    assert advice in result.stderr
