"""A workbook gives the same dataset as its clean CSV, or else an error that names the cell."""

import datetime as dt
import gzip
import io
import itertools
import json
import random
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from harness import Server
from test_formats import WIDE, streamed_zip, table, tar, zipped

TEXT = ' Très "bon",\r\n\ttruly; <b> & _x0041_ 🍕\n'
BUSINESSES = [
    {"business_id": 101, "name": "Café Nook", "postal_code": 2134, "is_open": False},
    {"business_id": "-a", "name": "Deli", "postal_code": "LS1 4AP", "is_open": True},
]
SHIFTS = [
    {"business_id": 101, "day": "Monday", "opens": dt.time(11), "closes": dt.timedelta(hours=24)},
    {"business_id": 101, "day": "Friday", "opens": dt.time(17, 20), "closes": dt.time(2)},
]
REVIEWS = [
    {"review_id": 1, "business_id": 101, "stars": 4.1, "date": dt.date(2016, 3, 9), "text": TEXT},
    {
        "review_id": 123456789012345,
        "business_id": "-a",
        "stars": None,
        "date": dt.datetime(2016, 3, 19, 14, 2, 11),
        "text": "=fine",
    },
]
SHEETS = {"Places": BUSINESSES, "Hours": SHIFTS, "Reviews": REVIEWS}
FORMATS = {
    "postal_code": "00000",
    "opens": "h:mm AM/PM",
    "closes": "[h]:mm",
    "date": "[$-409]d\\ mmm\\ yyyy;@",
    "stars": '0 "stars"',
}
HEADER = ["business_id", "stars", "text"]
NAMES = (f"book{number}" for number in itertools.count())


def by_xlsxwriter(**options):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"strings_to_formulas": False, **options}) as book:
        formats = {name: book.add_format({"num_format": code}) for name, code in FORMATS.items()}
        for title, records in SHEETS.items():
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, records[0])
            for row, record in enumerate(records, 1):
                for column, (name, value) in enumerate(record.items()):
                    sheet.write(row, column, value, formats.get(name))
    return packed.getvalue()


def saved(book):
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def by_openpyxl(iso_dates=False):
    book = workbook(**{title: [list(records[0])] for title, records in SHEETS.items()})
    book.iso_dates = iso_dates
    for title, records in SHEETS.items():
        for record in records:
            book[title].append(list(record.values()))
    book["Places"]["C2"].number_format = "00000"
    book["Reviews"]["E2"] = TEXT.replace("_x", "_x005F_x").replace("\r", "_x000D_")
    book["Reviews"]["E3"].data_type = "s"
    return saved(book)


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(content, pattern, replacement):
    """The workbook with a regular expression replaced in all of its XML."""
    parts = parts_of(content)
    changed = {name: re.sub(pattern, replacement, xml) for name, xml in parts.items()}
    assert changed != parts
    return zipped(changed)


def with_rows(xml, after=""):
    """A workbook whose sheet has HEADER, and then these rows, as the XML spells them."""
    return edited(
        saved(workbook(Sheet=[HEADER])),
        b"</sheetData>",
        lambda _: f"{xml}</sheetData>{after}".encode(),
    )


def inline(text):
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server("--data-dir", tmp_path_factory.mktemp("spreadsheets")) as running:
        yield running


@pytest.fixture
def bring(shared, tmp_path):
    """Imports a file into a new dataset. The result also has the dataset's `records`."""

    def run(content, *options):
        dataset = next(NAMES)
        (tmp_path / "book").write_bytes(content)
        result = shared.run("import", dataset, "book", *options, cwd=tmp_path)
        exported = shared.run("--json", "export", dataset).stdout
        result.records = [json.loads(line) for line in exported.split("\n") if line]
        assert (result.returncode == 0) == bool(result.records), result.stderr
        return result

    return run


@pytest.fixture
def clean(bring):
    files = {
        "places": table(BUSINESSES[0] | {"postal_code": "02134"}, BUSINESSES[1]),
        "hours": table(SHIFTS[0] | {"closes": "24:00"}, SHIFTS[1]),
        "reviews": table(*REVIEWS),
    }
    records = bring(zipped(files)).records
    assert len(records) == 4 and TEXT in [record.get("text") for record in records]
    return records


PLAIN = by_xlsxwriter()
WRITERS = {
    "xlsxwriter": lambda: PLAIN,
    "inline-strings": lambda: by_xlsxwriter(constant_memory=True),
    "dates-from-1904": lambda: by_xlsxwriter(date_1904=True),
    "openpyxl": by_openpyxl,
    "iso-dates": lambda: by_openpyxl(iso_dates=True),
    "parts-in-reverse": lambda: zipped(dict(reversed(parts_of(PLAIN).items()))),
    "streamed-zip": lambda: streamed_zip(parts_of(PLAIN), WIDE),
    "no-addresses": lambda: edited(PLAIN, rb' r="[A-Z]*\d+"', b""),
    "prefixes": lambda: edited(PLAIN, rb"<(/?)(\w+[ />])", rb"<\1x:\2"),
    "line-ends-of-windows": lambda: edited(PLAIN, b"\n", b"\r\n"),
    "absolute-links": lambda: edited(PLAIN, b'Target="worksheets', b'Target="/XL/Worksheets'),
    "float-noise": lambda: edited(PLAIN, b"<v>101<", b"<v>100.99999999999999<"),
    "in-archives": lambda: gzip.compress(
        tar({"a.zip": zipped({"~$book.xlsx": b"\5Admin\0\xff", "book.xlsx": PLAIN})})
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_way_of_writing_gives_the_dataset_of_clean_csv(bring, clean, writer):
    result = bring(WRITERS[writer]())
    assert result.records == clean, result.stderr


def test_standard_input_is_read_and_an_encoding_does_not_apply(shared, clean, tmp_path):
    (tmp_path / "book").write_bytes(PLAIN)
    with (tmp_path / "book").open("rb") as book:
        shared.json("import", "piped", "-", "--encoding", "windows-1252", stdin=book)
    assert shared.json("export", "piped") == clean


def test_random_text_comes_back_unchanged(bring):
    pieces = [*"a \t\n\r\",;'<>&é🍕_\x01", "_x000A_", "_x005F", "\r\n", "]]>"]
    seeded = random.Random(1)
    texts = ["a" + "".join(seeded.choices(pieces, k=seeded.randrange(30))) for _ in range(300)]
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["review_id", "business_id", "text"])
        for number, text in enumerate(texts):
            # XlsxWriter does not escape an underscore that both ends and begins an escape.
            texts[number] = re.sub(r"(_x\w{4})(?=[_\r\x01]\w|[\r\x01])", r"\1.", text)
            sheet.write_row(number + 1, 0, [number, "b", texts[number]])
    stored = {int(each["reviewId"]): each["text"] for each in bring(packed.getvalue()).records}
    assert stored == dict(enumerate(texts))


def test_rich_text_and_the_results_of_formulas_are_read(bring):
    rich = "<r><rPr><b/></rPr><t>Very </t></r><r><t>good</t></r><rPh><r><t>hint</t></r></rPh>"
    content = with_rows(
        f'<row>{inline("a")}<c><f>1+2</f><v>3</v></c><c t="inlineStr"><is>{rich}</is></c></row>'
        '<row><c t="str"><f>X()</f><v>b</v></c><c t="e"><f>X()</f><v>#N/A</v></c>'
        f"{inline('_xD83C__xDF55_ _xD83C_')}</row>"
        f'<row>{inline("c")}<c><v>2</v></c><c t="str"><f>""</f><v></v></c></row>'
    )
    assert sorted((r["businessId"], r.get("stars"), r["text"]) for r in bring(content).records) == [
        ("a", 3, "Very good"),
        ("b", None, "🍕 \ufffd"),
        ("c", 2, ""),
    ]


def test_other_sheets_are_passed_over_and_listed(bring):
    book = workbook(
        Notes=[["From the front desk"], [], ["Ask", "about", "it"]],
        Columns=[["Column", "Meaning"], *([name, "Ask the desk"] for name in HEADER)],
        Reviews=[HEADER, ["a", 5, "Good."]],
        Old=[HEADER, ["old", 1, "Bad."]],
        Blank=[],
    )
    book["Old"].sheet_state = "hidden"
    book["Reviews"].row_dimensions[2].hidden = True
    result = bring(saved(book))
    assert [record["businessId"] for record in result.records] == ["a"]
    assert re.findall(r"Passed over book: (.*)\.", result.stdout) == [
        "Notes: sheet with no business_id column",
        "Columns: sheet with no business_id column",
        "Old: hidden sheet",
        "Blank: empty",
    ]

    book["Reviews"]["A1"] = "venue_ref"
    del book["Columns"]
    refusal = bring(saved(book)).stderr
    assert 'which begins "venue_ref,stars,text"; Old: hidden sheet' in refusal
    assert "--column business_id=NAME" in refusal
    assert len(bring(saved(book), "--column", "business_id=venue_ref").records) == 1


def test_a_pivot_table_is_not_taken_for_records(bring):
    pivot = [["user_id", "(All)"], [], ["business_id", "stars"], ["a", 4], ["Grand Total", 4]]
    parts = parts_of(saved(workbook(Pivot=pivot, Reviews=[HEADER, ["a", 4, "Good."]])))
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = (
        '<Relationships><Relationship Id="p" Type="pivotTable" Target="../p.xml"/></Relationships>'
    )
    parts["xl/p.xml"] = '<pivotTable><location ref="A3:B5" rowPageCount="1"/></pivotTable>'
    result = bring(zipped(parts))
    assert [record["text"] for record in result.records] == ["Good."]
    assert "Passed over book: Pivot: pivot table." in result.stdout


@pytest.mark.parametrize(
    ("formula", "kept"),
    [("AVERAGE($B$2:B2)", ["a"]), ("SUBTOTAL(101,T[stars])", ["a"]), ("SUM(D3:E3)", ["a", "b"])],
)
def test_a_last_row_that_sums_up_the_others_is_not_a_record(bring, formula, kept):
    first = f"<row>{inline('a')}<c><v>4</v></c></row>"
    result = bring(with_rows(f"{first}<row>{inline('b')}<c><f>{formula}</f><v>4</v></c></row>"))
    assert sorted(record["businessId"] for record in result.records) == kept
    assert ("Sheet: row of totals" in result.stdout) == (kept == ["a"])


def test_merged_cells_read_as_they_look(bring):
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    book = workbook(
        Places=[
            ["Our places\nand their hours"],
            ["Business\nID", "city", "When"],
            [None, None, *days],
            ["a", "Leeds", "9:00-17:00", None, None, None, None, "10:00-14:00"],
            ["b", None, "9:00-17:00"],
        ]
    )
    for cells in ("A1:I1", "A2:A3", "B2:B3", "C2:I2", "B4:B5", "C4:G4"):
        book["Places"].merge_cells(cells)
    first, second = bring(saved(book)).records
    assert [shift["day"] for shift in first["hours"]] == [day.upper() for day in days[:6]]
    assert (second["city"], len(second["hours"])) == ("Leeds", 1)


def test_a_message_gives_the_sheet_and_the_number_of_the_row(bring):
    rows = [["A title\non two lines"], [], HEADER, ["a", 5, "One\ntwo\n\nthree"], [], ["b", 9, "x"]]
    content = saved(workbook(Spring=[[None, *row] for row in rows]))
    assert "book: Spring: line 6: stars is 9" in bring(content).stderr
    assert "book: Spring: line 6: stars is 9" in bring(content, "--skip-bad-rows").stdout


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("<c><v>123456789012345678</v></c>", "as a spreadsheet rounds a long number"),
        ("<c><v>1234567890123450</v></c>", "as a spreadsheet rounds a long number"),
        ("<c><v>1E+17</v></c>", "as a spreadsheet rounds a long number"),
        ('<c t="e"><v>#REF!</v></c>', 'the cell A3 has the error "#REF!"'),
        ("<c><f>B1</f><v/></c>", "the cell A3 has a formula that was never calculated"),
        ("<c><f>B1</f><v>0</v></c>", "the cell A3 has a formula that was never calculated"),
    ],
)
def test_a_cell_that_has_lost_its_value_matters_only_where_it_is_read(bring, cell, cause):
    rest = f"<c><v>4</v></c>{inline('Good.')}"
    content = with_rows(f"<row>{inline('a')}{rest}{cell}</row><row>{cell}{rest}</row>")
    refusal = bring(content).stderr
    assert "Sheet: line 3: " in refusal and cause in refusal
    assert [each["businessId"] for each in bring(content, "--skip-bad-rows").records] == ["a"]


def test_far_away_cells_and_vast_merges_cost_nothing(bring):
    content = with_rows(
        f'<row r="1048576">{inline("a")}<c><v>4</v></c><c r="XFD1048576"><v>1</v></c></row>',
        '<mergeCells><mergeCell ref="E2:XFC1048576"/></mergeCells>',
    )
    assert [record["stars"] for record in bring(content).records] == [4]


def expanding():
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/media/blank.bmp", "w") as part,
    ):
        for _ in range(400):
            part.write(bytes(1 << 20))
    return packed.getvalue()


def diagonal():
    letter = openpyxl.utils.get_column_letter
    return with_rows(
        "".join(f'<row><c r="{letter(n)}{n}"><v>1</v></c></row>' for n in range(2, 8000))
    )


REFUSED = {
    "xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx with no password"),
    "ods": (lambda: zipped({"mimetype": b"application/"}), "(.ods) files are not read; save it as"),
    "xlsb": (lambda: edited(PLAIN, b"xl/workbook.xml", b"xl/workbook.bin"), "(.xlsb) are not read"),
    "docx": (lambda: edited(PLAIN, rb"(</?)workbook\b", rb"\1document"), "but not a workbook"),
    "cut-short": (lambda: PLAIN[: len(PLAIN) // 2], "cut short"),
    "checksum": (
        lambda: zipped(parts_of(PLAIN), zipfile.ZIP_STORED).replace(b"Nook", b"Book"),
        "corrupt",
    ),
    "cut-xml": (lambda: edited(PLAIN, b"(?s)</sheetData>.*", b""), "Places: the workbook is damag"),
    "other-xml": (lambda: zipped({"map.xml": b"<osm/>"}), "but not a workbook"),
    "crashes-orcus": (lambda: with_rows(f"<row>{inline('&#x110000;')}</row>"), "is damaged"),
    "no-such-string": (
        lambda: with_rows('<row><c t="s"><v>9</v></c></row>'),
        "text of the cell A2",
    ),
    "no-such-cell": (lambda: with_rows('<row><c r="XFE2"/></row>'), "which no sheet has"),
    "cell-twice": (
        lambda: with_rows('<row r="1"><c><v>1</v></c></row>'),
        "two values for the cell",
    ),
    "deep": (lambda: with_rows("<a>" * 100_000), "limit of 100 levels"),
    "expanding": (expanding, "limit of 200 times its size"),
    "many-cells": (diagonal, "limit of 50 million cells"),
    "many-sheets": (lambda: edited(PLAIN, b"</sheets>", b"<sheet/>" * 999 + b"</sheets>"), "1000"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(bring, form):
    make, cause = REFUSED[form]
    result = bring(make(), "--skip-bad-rows")
    assert result.returncode == 2 and cause in result.stderr


def test_damaged_workbooks_never_harm_the_server(shared, tmp_path):
    seeded = random.Random(2)
    scraps = [b"", b"<", b">", b'"', b"&", b"<!--", b"<![CDATA[", b"9" * 20, b"\xff", b"-", b"\0"]
    codes = set()
    for _ in range(60):
        parts = parts_of(PLAIN)
        name = seeded.choice([name for name in parts if re.search("sheet|book|Str|sty", name)])
        start = seeded.randrange(len(parts[name]))
        end = start + seeded.choice([0, 1, 5, 10_000])
        parts[name] = parts[name][:start] + seeded.choice(scraps) + parts[name][end:]
        (tmp_path / "book").write_bytes(zipped(parts))
        codes.add(shared.run("import", "damaged", tmp_path / "book", "--dry-run").returncode)
    assert codes == {0, 2}
