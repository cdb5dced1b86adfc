"""Runs every page of the manual as a reader would, in a folder and on a server of its own.

A page can count on the folder `sample`. Unless it starts a server, it gets one with the datasets
`demo` and `D` and the models `hours` and `taste`. USER_ID and BUSINESS_ID become real ids, ID that
of the newest evaluation, and the default ports free ones. manual.py says which blocks run.
"""

import contextlib
import csv
import json
import os
import re
import shutil
import signal
import socket
import subprocess

import manual
import pytest
from harness import BIN, PATIENCE_SECONDS, PYTHON_PATH, ROOT, Server, first_review, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GRPC_PORT, HTTP_PORT = "7470", "7471"

# The reader's own files that a page names.
GIVEN = {
    "README": "python3 -m zipfile -c yelp_dataset.zip sample",
    "data": """
        python3 -m zipfile -c Yelp-JSON.zip sample
        printf 'place_id,user_id,rating,text\\np,u,9,Good.\\n' >reviews.csv""",
    "events": """
        printf 'user_id,item_id,event_type\\nu,b,click\\n' >events.csv
        printf 'guest_id,restaurant_id\\nu,b\\n' >bookings.csv
        echo '{"event": "Menu Opened", "userId": "u", "properties": {"item_id": "b"}}' \\
          >segment.jsonl""",
    "paper-taste": "echo delicious >good.txt; echo bland >bad.txt",
    "spreadsheets": """/usr/bin/python3 -c 'import openpyxl; book = openpyxl.Workbook()
for row in ("business_id", "name"), ("b", "Nook"): book.active.append(row)
book.save("restaurants.xlsx")'""",
    "taste": """echo '{"business_id": "new", "name": "Nook"}' >new-restaurants.json""",
}

needs_grpcurl = pytest.mark.skipif(
    not shutil.which("grpcurl") and "CI" not in os.environ, reason="grpcurl is not on PATH"
)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A folder with a small sample, and the data of a server that has learned from it."""
    folder = tmp_path_factory.mktemp("manual")
    assert run(BIN / "maitre-sample", folder / "sample", "--restaurants", 200).returncode == 0
    with Server("--data-dir", folder / "data") as server:
        for dataset in ("demo", "D"):
            server.json("import", dataset, folder / "sample")
        for task in ("hours", "taste"):
            server.json("train", task, "--dataset", "demo")
    return folder


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return {GRPC_PORT: str(a.getsockname()[1]), HTTP_PORT: str(b.getsockname()[1])}


def placeholders(sample):
    review = first_review(sample)
    business = json.loads((sample / "business.json").read_text().splitlines()[0])
    return {
        "USER_ID": review["user_id"],
        "BUSINESS_ID": review["business_id"],
        "Las Vegas, NV": f"{business['city']}, {business['state']}",
        "ID": r"""$(maitre --json evaluations | sed -nE '1s/^\{"id":([0-9]+).*/\1/p')""",
    }


def write_tables(sample, folder):
    """The sample as the tutorial's two files, under the headers that it shows."""

    def records(name):
        return map(json.loads, (sample / name).read_text().splitlines())

    def hours(business):
        shifts = {}
        for shift in business.get("hours") or []:
            shifts.setdefault(shift[:2], []).append(shift.split()[1])
        return "; ".join(f"{day} {','.join(times)}" for day, times in shifts.items())

    places = [
        (b["business_id"], b["name"], b["city"], b["categories"], hours(b))
        for b in records("business.json")
    ]
    ratings = [
        (r["business_id"], r["user_id"], (r["stars"] - 1) * 2.5, r["date"], r["text"])
        for r in records("review.json")
    ]
    shown = [b.text for b in manual.blocks(ROOT / "docs/tutorial.md") if b.language == "csv"]
    for name, start, rows in zip(("places", "ratings"), shown, (places, ratings), strict=True):
        with (folder / f"{name}.csv").open("w") as file:
            file.write(start)
            csv.writer(file).writerows(rows)


def read_through(page, small, folder):
    """Runs a page, and gives what it printed."""
    shutil.copytree(small / "sample", folder / "sample")
    if page.stem == "tutorial":
        write_tables(small / "sample", folder)
    script = manual.script(page)
    if not manual.STARTS_SERVER.search(script):
        start = f"cp -a {small}/data given\nmaitre-server --data-dir given &\n"
        script = start + manual.AWAIT_SERVER + script
    script = f"{manual.PROLOGUE}{GIVEN.get(page.stem, '')}\n{script}"

    ports = free_ports()
    values = placeholders(small / "sample") | ports
    script = re.sub(rf"\b({'|'.join(values)})\b", lambda word: values[word[0]], script)
    (folder / "page.sh").write_text(script)
    (folder / "build/bin").mkdir(parents=True)
    shim = folder / "build/bin/maitre-server"
    shim.write_text(
        f"""#!/bin/bash
        [[ " $* " == *" --listen "* ]] || set -- "$@" --listen 127.0.0.1:{ports[GRPC_PORT]}
        [[ " $* " == *" --http "* ]] || set -- "$@" --http 127.0.0.1:{ports[HTTP_PORT]}
        exec "{BIN}/maitre-server" "$@"
        """
    )
    shim.chmod(0o755)
    environment = {
        "PATH": f"{shim.parent}:{BIN}:{os.environ['PATH']}",
        "HOME": folder,
        "MAITRE_SERVER": f"127.0.0.1:{ports[GRPC_PORT]}",
        "PYTHONPATH": PYTHON_PATH,
    }
    log = folder / "page.log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "page.sh"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(2 * PATIENCE_SECONDS) == 0, log.read_text()[-3000:]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    return log.read_text()


# What some pages promise that their commands print.
PRINTS = {
    "http": [r'"name":"demo"'],
    "plugins": [r"(?m)^ *default .*\d", r"(?m)^ *words > tfidf \| centroid .*\d"],
    "tutorial": [r"Dry run: nothing was stored", r"(?m)^.+ \d+% "],
}


def case(page):
    marks = [needs_grpcurl] if "grpcurl" in manual.script(page) else []
    return pytest.param(page, id=page.stem, marks=marks)


@pytest.mark.parametrize("page", [case(page) for page in PAGES if manual.script(page)])
def test_a_page_runs(page, small, tmp_path):
    printed = read_through(page, small, tmp_path)
    for pattern in PRINTS.get(page.stem, []):
        assert re.search(pattern, printed), printed


def test_every_block_names_a_known_language():
    known = manual.RUN | manual.SHOWN
    assert [
        (p.name, b.text) for p in PAGES for b in manual.blocks(p) if b.language not in known
    ] == []


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        prose = manual.FENCED.sub("", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


@needs_grpcurl
def test_every_rpc_has_an_example_that_runs(trained):
    def listed(*service):
        result = run("grpcurl", "-plaintext", trained.address, "list", *service)
        assert result.returncode == 0, result.stderr
        return [name for name in result.stdout.split() if name.startswith("maitre.")]

    examples = re.findall(r"(?m)^ *call (\w+)/(\w+)", manual.script(ROOT / "docs/api.md"))
    assert {f"maitre.v1.{service}.{method}" for service, method in examples} == {
        method for service in listed() for method in listed(service)
    }
