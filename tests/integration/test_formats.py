"""Each form in which people have their data gives the same dataset as a clean file."""

import csv
import gzip
import io
import json
import lzma
import struct
import subprocess
import tarfile
import zipfile
import zlib

import pytest
from harness import Server

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
CATEGORIES = ["Restaurants", "Beer, Wine & Spirits"]
HOURS = {"Monday": "8:0-14:30", "Friday": "17:0-2:0"}
NOOK = {"business_id": "-a", "name": "Café Nook", "is_open": 0}
BUSINESS = NOOK | {"categories": CATEGORIES, "hours": HOURS}
TEXT = ' Très "bon",\n\ttruly; C:\\new 🍕'
REVIEW = {"review_id": "r", "business_id": "-a", "user_id": "u", "stars": 4, "text": TEXT}
REVIEW |= {"date": "2016-03-19 14:02:11"}


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def table(*records, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], **dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode(encoding)


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def streamed_zip(files, sizes, method=zipfile.ZIP_DEFLATED, flags=0, crc_error=0):
    """As a program writes it that cannot seek back: a member's checksum and sizes follow its data.

    For a member of over 4 GiB, such programs widen the sizes without notice. `sizes` packs them,
    so that a small member can show that.
    """
    packed = b""
    for name, content in files.items():
        path, data = name.encode(), zlib.compress(content, wbits=-15)
        header = struct.pack("<5H3I2H", 20, 8 | flags, method, 0, 0, 0, 0, 0, len(path), 0)
        packed += b"PK\3\4" + header + path + data
        packed += b"PK\7\10" + struct.pack("<I", zlib.crc32(content) ^ crc_error)
        packed += sizes(len(data), len(content))
    return packed + b"PK\5\6" + bytes(18)


NARROW, WIDE = struct.Struct("<2I").pack, struct.Struct("<2Q").pack


def zstd(content):
    return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout


def business(**fields):
    return [jsonl(BUSINESS | fields, REVIEW)]


def review(**fields):
    return [jsonl(BUSINESS, REVIEW | fields)]


CLEAN = jsonl(BUSINESS, REVIEW)
MEMBERS = {"review.json": jsonl(REVIEW), "données/business.json": jsonl(BUSINESS)}
EXTRAS = {
    "._review.json": b"\0\5\x16\7",
    "terms.pdf": b"%PDF-1.4\n\xff",
    "README.txt": b"Enjoy.",
    "user.json": jsonl({"user_id": "u", "name": "Al", "yelping_since": "2012"}),
}
YELP = zipped({"Yelp JSON/": b"", "Yelp JSON/yelp.tar": gzip.compress(tar(EXTRAS | MEMBERS))})

FORMS = {
    "array": [json.dumps([BUSINESS, REVIEW], indent=2).encode()],
    "windows": [b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n\r\n")],
    "gz": [gzip.compress(CLEAN[:50]) + gzip.compress(CLEAN[50:]) + bytes(100)],
    "xz": [lzma.compress(CLEAN[:50]) + lzma.compress(CLEAN[50:])],
    "zst": [zstd(CLEAN)],
    "zip": [zipped(MEMBERS)],
    "streamed-zip": [streamed_zip(MEMBERS, NARROW)],
    "streamed-zip-with-wide-sizes": [streamed_zip(MEMBERS, WIDE)],
    "stored-zip": [zipped(MEMBERS, zipfile.ZIP_STORED)],
    "tar": [tar(MEMBERS)],
    "tgz": [gzip.compress(tar(MEMBERS))],
    "tar-in-tar": [tar({"dataset": tar(MEMBERS)})],
    "yelp-download": [YELP],
    "yelp-2015": business(
        open=False,
        hours={
            "Monday": {"open": "08:00", "close": "14:30"},
            "Friday": {"open": "17:00", "close": "02:00"},
        },
    ),
    "yelp-2017-spring": business(hours=["Monday 8:0-14:30", "Friday 17:0-2:0"]),
    "yelp-2017-autumn": business(hours={"Monday": "8:00-14:30", "Friday": "17:00-2:00"}),
    "yelp-2022": business(categories=", ".join(CATEGORIES), attributes={"WiFi": "u'no'"}),
    "openstreetmap": business(hours="Mo 08:00-14:30; Fr 17:00-02:00; Sa off"),
    "kaggle": [
        table({"business_id": "-a"} | {day.lower(): HOURS.get(day, "None") for day in DAYS}),
        table(NOOK | {"categories": ";".join(CATEGORIES), "stars": 3.5, "review_count": 9}),
        table(REVIEW | {"useful": 0}),
    ],
    "postgresql": [
        table(NOOK | {"is_open": "f", "categories": '{Restaurants,"Beer, Wine & Spirits"}'}),
        b"business_id,day,opens,closes\n-a,Friday,17:00:00,02:00:00\n-a,Monday,08:00:00,14:30:00\n",
        table(REVIEW | {"date": "2016-03-19 14:02:11+00"}),
    ],
    "pandas": [table({"": 0} | BUSINESS), table({"": 0} | REVIEW | {"stars": 4.0})],
    "semicolons": [
        jsonl(BUSINESS),
        b"Reviews;;\r\n;;\r\n" + table(REVIEW | {"stars": "4,0"}, delimiter=";"),
    ],
    "tabs": [table(BUSINESS, delimiter="\t"), table(REVIEW, delimiter="\t")],
    "iso-8601": review(date="2016-03-19T07:02:11-07:00"),
    "month-first": review(date="3/19/2016 14:02:11"),
    "seconds": review(date=1458396131),
    "milliseconds": review(date=1458396131000),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server("--data-dir", tmp_path_factory.mktemp("formats")) as running:
        yield running


@pytest.fixture
def bring(shared, tmp_path):
    """Imports files, which have no extension, into a dataset of the test's own."""

    def run(files, *options):
        for number, content in enumerate(files):
            (tmp_path / str(number)).write_bytes(content)
        return shared.run("import", tmp_path.name, tmp_path, *options)

    return run


def assert_clean(server, dataset):
    stored, written = server.json("export", dataset)
    del stored["attributes"]  # Only some forms have any.
    assert {key: value for key, value in stored.items() if value} == {
        "businessId": "-a",
        "name": "Café Nook",
        "categories": CATEGORIES,
        "hours": [
            {"day": "MONDAY", "opens": "08:00", "closes": "14:30"},
            {"day": "FRIDAY", "opens": "17:00", "closes": "02:00"},
        ],
        "closedForGood": True,
        "verdict": "VERDICT_UNSPECIFIED",
    }
    assert written == {
        "reviewId": "r",
        "businessId": "-a",
        "userId": "u",
        "stars": 4,
        "text": TEXT,
        "date": "2016-03-19T14:02:11Z",
    }


@pytest.mark.parametrize("form", FORMS)
def test_form(shared, bring, tmp_path, form):
    result = bring(FORMS[form])
    assert result.returncode == 0, result.stderr
    assert "gave way" not in result.stdout
    assert_clean(shared, tmp_path.name)


def test_options_describe_another_source(shared, bring, tmp_path):
    theirs = {"id": "r", "place_id": "-a", "user_id": "u", "rating": 7.5, "review_text": TEXT}
    result = bring(
        [
            table(BUSINESS, encoding="utf-16"),
            table(theirs | {"date": REVIEW["date"]}, encoding="utf-16"),
        ],
        *("--encoding", "utf-16", "--scale", "0..10", "--column", "business_id=place_id"),
        *("--column", "stars=rating", "--column", "text=review_text", "--column", "review_id=id"),
    )
    assert result.returncode == 0, result.stderr
    assert_clean(shared, tmp_path.name)


def test_the_summary_tells_all_and_a_dry_run_stores_nothing(shared, bring, tmp_path):
    odd = jsonl(
        {"business_id": "slip", "hours": {"Friday": "11:00-08:30"}},
        {"business_id": "bare", "categories": "Mexican"},
        {"business_id": "dentist", "categories": "Health & Medical"},
        REVIEW,
        {"business_id": "nowhere", "stars": 3},
        {"business_id": "#NAME?", "stars": 3},
    )
    result = bring([YELP, odd], "--dry-run", "--skip-bad-rows")

    for remark in [
        "Yelp JSON/yelp.tar: ._review.json: macOS metadata",
        "terms.pdf: PDF",
        "README.txt: notes",
        "user.json: 1 user record",
        "1 bad row skipped",
        "1: line 6: business_id is #NAME?",
        "1 record gave way",
        "1 review will not be learned from",
        "stored as listed:\n  slip\n",
        "1 business will be kept out",
        "1 restaurant listed no hours",
        "would have 2 reviews and 4 businesses (3 restaurants, 2 with hours)",
    ]:
        assert remark in result.stdout
    assert shared.run("datasets", "show", tmp_path.name).returncode != 0


def flipped(content, at):
    changed = bytearray(content)
    changed[at] ^= 1
    return bytes(changed)


ONE_MEMBER = tar({"business.json": jsonl(BUSINESS)})
STORED = zipped(MEMBERS, zipfile.ZIP_STORED)
DAMAGED = {
    "gz-checksum": (flipped(gzip.compress(CLEAN), -6), "gzip data is corrupt"),
    "tgz-checksum": (flipped(gzip.compress(tar(MEMBERS)), -6), "gzip data is corrupt"),
    "xz-cut": (lzma.compress(CLEAN)[:-9], "xz data is cut short"),
    "tar-cut-between": (ONE_MEMBER[:1024], "cut short"),
    "tar-cut-within": (ONE_MEMBER[:600], "cut short"),
    "zip-cut-between": (STORED[: STORED.rindex(b"PK\3\4")], "cut short"),
    "zip-checksum": (STORED.replace(b"Nook", b"Book"), "corrupt"),
    "streamed-zip-checksum": (streamed_zip(MEMBERS, NARROW, crc_error=1), "corrupt"),
    "wide-zip-checksum": (streamed_zip(MEMBERS, WIDE, crc_error=1), "corrupt"),
    "deflate64": (streamed_zip(MEMBERS, NARROW, method=9), "Deflate64, which Windows uses"),
    "encrypted-zip": (
        streamed_zip(MEMBERS, NARROW, flags=1),
        "unpack the archive with its password",
    ),
    "bad-member": (zipped({"a.tar": tar({"r": CLEAN + b"{"})}), "0: a.tar: r: line 3: "),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_stops_the_import(shared, bring, tmp_path, damage):
    content, cause = DAMAGED[damage]
    result = bring([content])
    assert result.returncode == 2
    assert cause in result.stderr
    assert shared.run("datasets", "show", tmp_path.name).returncode != 0
