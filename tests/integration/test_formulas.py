"""No table that the command line writes has a formula, whichever separator a spreadsheet uses."""

import json
import re

from harness import BIN, QUICK, run

NAMES = ["x;=1+1", "x,@SUM(A1)", "x\t=1+1", 'x; "+1', '"=1', "x;'-1", "=1;=2"]


def assert_no_formula(table):
    assert "1+1" in table
    for cell in re.split("[;,\t\n]", table):
        assert not cell.lstrip('" ').startswith(tuple("=+-@")), cell


def test_names_and_ids_stay_text_and_come_back_whole(server, tmp_path):
    run(BIN / "maitre-sample", tmp_path / "files", "--restaurants", 100)
    for file in (tmp_path / "files").iterdir():
        records = [json.loads(line) for line in file.read_text().splitlines()]
        for number, record in enumerate(records):
            record["business_id"] += ";=1+1,-2"
            if "name" in record:
                record["name"] = NAMES[number % len(NAMES)]
        file.write_text("\n".join(map(json.dumps, records)))
    server.json("import", "d", tmp_path / "files")
    server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK, "--set", "folds=2")
    flags = ("--dataset", "d", "--preset", "bias", "--keep-predictions")
    [evaluation] = server.json("evaluate", "taste", *flags)
    hours = server.run("hours", "--all", "--format", "csv").stdout
    osm = server.run("hours", "--all", "--format", "osm").stdout
    sheet = server.run("audit", "--csv", "--limit", 10).stdout
    flags = ("--dataset", "d", "--pipeline", QUICK, "--keep-predictions")
    evaluations = [evaluation, *server.json("evaluate", "hours", *flags)]
    exports = [server.run("evaluations", "export", each["id"]).stdout for each in evaluations]
    for table in (hours, osm, sheet, *exports):
        assert_no_formula(table)

    def names(dataset):
        records = server.json("export", dataset)
        return {
            row["businessId"]: row["name"].replace("\t", " ") for row in records if "name" in row
        }

    server.json("import", "back", "-", input=hours)
    assert set(names("back").values()) == {name.replace("\t", " ") for name in NAMES}
    assert names("back").items() <= names("d").items()
    confirmed = re.sub(",,$", ",confirmed,", sheet, flags=re.MULTILINE)
    assert server.json("audit", "import", "d", "-", input=confirmed)[0]["businessesWritten"] == 10
