"""A data frame or a Parquet file gives the same dataset as its clean JSON."""

import datetime as dt
import itertools
import json
import os
import sys
import uuid
from decimal import Decimal

import maitre
import pytest
from harness import PYTHON_PATH, Server, run
from maitre._frames import BATCH_ROWS

if "CI" not in os.environ:
    for library in ("pandas", "polars", "pyarrow"):
        pytest.importorskip(library)

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

NAMES = (f"frames{number}" for number in itertools.count())
TEXT = ' Très "bon",\r\n\ttruly\u2028 🍕'
LONG_ID = 2**63 + 1
MOMENT = 1458396131_123456789  # In nanoseconds.
KEY = uuid.UUID(int=7)

# Each table, and the records that it stands for.
TABLES = {
    "businesses": (
        {
            "business_id": pa.array([101.0, 102.0]),
            "name": pa.array(["Café Nook".encode(), None]),
            "city": pa.array(["Leeds", None]).dictionary_encode(),
            "latitude": pa.array([Decimal("53.800750"), None]),
            "longitude": pa.array([-1.54908, float("nan")], pa.float32()),
            "is_open": pa.array([False, None]),
            "categories": pa.array([["Restaurants", "Beer, Wine & Spirits"], []]),
            "hours": pa.array([{"Monday": "8:00-14:30", "Friday": None}, None]),
            "outline": pa.array([b"\x01\xff", None]),
        },
        [
            {
                "business_id": "101",
                "name": "Café Nook",
                "city": "Leeds",
                "latitude": 53.80075,
                "longitude": -1.54908,
                "is_open": 0,
                "categories": ["Restaurants", "Beer, Wine & Spirits"],
                "hours": {"Monday": "8:00-14:30"},
            },
            {"business_id": "102", "name": None},
        ],
    ),
    "maps": (
        {
            "business_id": pa.array([Decimal("7.00"), Decimal(10**25 + 1)]),
            "hours": pa.array([[("Monday", "8:00-14:30")], []], pa.map_(pa.string(), pa.string())),
        },
        [
            {"business_id": "7", "hours": {"Monday": "8:00-14:30"}},
            {"business_id": str(10**25 + 1), "hours": None},
        ],
    ),
    "shifts": (
        {
            "business_id": ["a", "a"],
            "day": ["Monday", "Friday"],
            "opens": pa.array([dt.time(11), dt.time(17, 20)], pa.time64("ns")),
            "closes": pa.array([dt.timedelta(hours=24), dt.timedelta(hours=2)], pa.duration("ns")),
        },
        [{"business_id": "a", "hours": {"Monday": "11:00-24:00", "Friday": "17:20-02:00"}}],
    ),
    "nested-times": (
        {
            "business_id": ["a"],
            "hours": [[{"day": "Monday", "opens": dt.time(11), "closes": dt.time(22)}]],
        },
        [{"business_id": "a", "hours": {"Monday": "11:00-22:00"}}],
    ),
    "reviews": (
        {
            "review_id": pa.array([LONG_ID, 2], pa.uint64()),
            "business_id": ["-a", "007"],
            "user_id": pa.array([12, None]),
            "stars": pa.array([4.1, None], pa.float32()),
            "date": pa.array([MOMENT, None], pa.timestamp("ns", "America/Phoenix")),
            "text": [TEXT, "NA"],
        },
        [
            {
                "review_id": str(LONG_ID),
                "business_id": "-a",
                "user_id": "12",
                "stars": 4.1,
                "date": "2016-03-19 14:02:11",
                "text": TEXT,
            },
            {"review_id": "2", "business_id": "007", "text": "NA"},
        ],
    ),
    "dates": (
        {"business_id": ["a"], "stars": [5], "date": [dt.date(2016, 3, 9)]},
        [{"business_id": "a", "stars": 5, "date": "2016-03-09"}],
    ),
    "times-with-no-zone": (
        {"business_id": ["a"], "stars": [5], "date": pa.array([MOMENT], pa.timestamp("ns"))},
        [{"business_id": "a", "stars": 5, "date": "2016-03-19 14:02:11"}],
    ),
}


def as_parquet(table, folder):
    pq.write_table(table, folder / "table")
    return folder / "table"


FORMS = {
    "arrow": lambda table, _: table,
    "arrow-batch": lambda table, _: table.to_batches()[0],
    "arrow-reader": lambda table, _: table.to_reader(),
    "arrow-dataset": lambda table, _: ds.dataset(table),
    "parquet": as_parquet,
    "pandas": lambda table, _: table.to_pandas(),
    "pandas-nullable": lambda table, _: table.to_pandas().convert_dtypes(),
    "pandas-on-arrow": lambda table, _: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda table, _: pl.from_arrow(table),
    "polars-lazy": lambda table, _: pl.from_arrow(table).lazy(),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server("--data-dir", tmp_path_factory.mktemp("frames")) as running:
        yield running


@pytest.fixture
def client(shared):
    with maitre.connect(shared.address) as connected:
        yield connected


@pytest.fixture
def stored(shared, client):
    """Imports into a new dataset, and gives its records."""

    def bring(*sources, **options):
        dataset = next(NAMES)
        client.import_files(dataset, *sources, **options)
        exported = shared.run("--json", "export", dataset).stdout
        return [json.loads(line) for line in exported.split("\n") if line]

    return bring


@pytest.mark.parametrize("kind", TABLES)
def test_each_form_gives_the_dataset_of_clean_json(stored, tmp_path, kind):
    columns, records = TABLES[kind]
    (tmp_path / "clean.json").write_text(json.dumps(records))
    clean = stored(tmp_path / "clean.json")
    assert len(clean) == len(records)
    for form, make in FORMS.items():
        assert stored(make(pa.table(columns), tmp_path)) == clean, form


def test_the_sample_is_the_same_from_pandas_as_from_its_files(stored, sample):
    files = [sample / "business.json", sample / "review.json"]
    frames = [pd.read_json(file, lines=True, precise_float=True, dtype=False) for file in files]
    assert len(frames[1]) > BATCH_ROWS
    assert stored(*frames) == stored(*files)


def test_a_column_of_objects_may_mix_kinds_of_gap(stored):
    gaps = [None, float("nan"), pd.NA, pd.NaT, Decimal("NaN")]
    frame = pd.DataFrame({"business_id": KEY, "stars": 3, "user_id": pd.Series(gaps, dtype=object)})
    assert [(each["businessId"], each["userId"]) for each in stored(frame)] == [(str(KEY), "")] * 5


def test_a_date_that_python_cannot_hold_costs_no_other_row(stored):
    dates = pa.array([2**62, MOMENT // 1000], pa.timestamp("us"))
    table = pa.table({"business_id": ["a", "b"], "stars": [4, 4], "date": dates})
    with pytest.raises(maitre.Error, match="frame 1: line 1: .*date"):
        stored(table)
    kept = {each["businessId"]: each.get("date") for each in stored(table, skip_bad_rows=True)}
    assert kept["b"] == "2016-03-19T14:02:11Z"


@pytest.mark.parametrize("ids", [pd.Index(["a", "b"]), pd.RangeIndex(10, 4 * BATCH_ROWS, 2)])
def test_a_named_index_is_a_column(stored, tmp_path, ids):
    frame = pd.DataFrame({"name": [f"Place {each}" for each in ids]}, ids.rename("business_id"))
    expected = {str(each): f"Place {each}" for each in ids}
    table = pa.Table.from_pandas(frame)
    twice = frame.reset_index().set_index("business_id", drop=False)
    for source in (frame, twice, table, as_parquet(table, tmp_path)):
        assert {each["businessId"]: each["name"] for each in stored(source)} == expected


def test_an_index_with_no_name_is_not_even_listed(client, tmp_path):
    frame = pd.DataFrame({"business_id": list("abc"), "stars": 3}, index=[5, 1, 2])
    frame.to_parquet(tmp_path / "reviews.parquet")
    summary = client.import_files(next(NAMES), frame, tmp_path / "reviews.parquet")
    assert "index" not in str(summary.unread_columns) and summary.review_count == 3


def test_the_folders_of_a_partitioned_table_are_columns(stored, tmp_path):
    table = pa.table({"business_id": list("abc"), "city": ["St. Ives/Hayle", "Leeds", None]})
    pq.write_to_dataset(table.append_column("name", table[0]), tmp_path, partition_cols=["city"])
    pq.write_metadata(table.schema, tmp_path / "_common_metadata")
    (tmp_path / "_committed_1").write_text('{"added": []}')
    assert [each["city"] for each in stored(tmp_path)] == ["St. Ives/Hayle", "Leeds", ""]

    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log/0.json").write_text("{}")
    with pytest.raises(ValueError, match="Delta table"):
        stored(tmp_path)


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (pa.array([1, 2.0**53]), "rounds a long number"),
        (pa.array([1, 2.0**24], pa.float32()), "rounds a long number"),
        (pa.array([b"a", b"\xff"]), "business_id"),
        (pa.array([1, None]), "business_id is missing"),
    ],
)
def test_an_id_that_is_lost_is_refused_by_its_row(stored, tmp_path, ids, cause):
    good = pa.table({"business_id": ["a"], "stars": [4]})
    for form in ("arrow", "pandas", "polars"):
        bad = FORMS[form](pa.table({"business_id": ids, "stars": [4, 4]}), tmp_path)
        with pytest.raises(maitre.Error, match=f"frame 2: line 2: .*{cause}"):
            stored(good, bad)


def test_a_source_that_cannot_be_read_stores_nothing(client, tmp_path):
    good = pa.table({"business_id": ["a"], "stars": [4]})
    cut = as_parquet(good, tmp_path)
    cut.write_bytes(cut.read_bytes()[:-20])
    for source, error, cause in [
        (cut, ValueError, "table cannot be read as Parquet"),
        (good.append_column("stars", good[1]), ValueError, "2 columns named 'stars'"),
        ([{"business_id": "a"}], TypeError, "not list"),
        (pd.Series(["a"]), TypeError, "not Series"),
    ]:
        with pytest.raises(error, match=cause):
            client.import_files("unread", good, source)
    assert "unread" not in [dataset.name for dataset in client.list_datasets()]


def test_the_refusal_of_parquet_gives_a_line_that_works_as_printed(shared, tmp_path):
    name = 'Ann\'s "best" $HOME\\é.parquet'
    pq.write_table(
        pa.table({"place": ["a"], "marks": [7.5], "date": ["3/9/2016"]}), tmp_path / name
    )
    (tmp_path / "clicks.csv").write_text("user_id,business_id,event_type\nu,a,tapped\n")
    options = ["--column", "business_id=place", "--column", "stars=marks", "--scale", "0..10"]
    options += ["--date-order", "day-first", "--event-name", "tapped=click", "--category", "Thai"]
    environment = {
        "PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}",
        "PYTHONPATH": f"{PYTHON_PATH}:{os.environ.get('PYTHONPATH', '')}",
    }
    for more in (["--dry-run"], []):
        assert shared.run("datasets", "show", "line").returncode != 0
        refused = shared.run("import", "line", name, "clicks.csv", *options, *more, cwd=tmp_path)
        assert refused.returncode == 2
        result = run("sh", "-c", refused.stderr.splitlines()[-1], cwd=tmp_path, env=environment)
        assert result.returncode == 0, result.stderr
    review, event = shared.json("export", "line")
    assert (review["stars"], review["date"], event["kind"]) == (4, "2016-09-03T00:00:00Z", "CLICK")


def test_each_library_is_needed_only_for_its_own_frames(shared, tmp_path):
    script = """
import sys, pytest, maitre
assert not {"numpy", "pandas", "polars", "pyarrow"} & set(sys.modules)
sys.modules["pyarrow"] = None  # As if it were not installed.
import pandas, polars
client = maitre.connect(sys.argv[1])
for library in (pandas, polars):
    frame = library.DataFrame({"business_id": [library.__name__], "stars": [4]})
    summary = client.import_files("alone", frame)
assert summary.review_count == 2
with pytest.raises(ImportError, match="pip install pyarrow"):
    client.import_files("alone", sys.argv[2])
"""
    file = as_parquet(pa.table({"business_id": ["a"]}), tmp_path)
    environment = {"PYTHONPATH": f"{PYTHON_PATH}:{os.environ.get('PYTHONPATH', '')}"}
    result = run(sys.executable, "-c", script, shared.address, file, env=environment)
    assert result.returncode == 0, result.stderr
