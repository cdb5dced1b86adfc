"""The dashboard in Chromium, on a dataset whose names and reviews are full of HTML."""

import http.server
import json
import re
import threading
from functools import partial

import pytest
from browser import Browser
from harness import BIN, QUICK, Server, run, wait_for
from selenium.webdriver.common.keys import Keys

MARKUP = "</script><b>x</b><img src=x onerror=alert(1)>"
TAG = "<sigh>x</sigh>"  # A quote drops only the tags that HTML has.
METHOD = f"ridge {MARKUP}"
HOURS, TASTE, FOLDS, NEXT, DAYS = 1, 2, 3, 4, 5  # The evaluations.
SECTIONS = ["", "datasets", "operations", "models", "train", "evaluations", "evaluate", "compare"]
SECTIONS += ["hours", "audit", "recommend"]


def mark(path, change):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(row | change(row)) + "\n" for row in rows))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    files = folder / "files"
    run(BIN / "maitre-sample", files, "--restaurants", 150, "--users", 400, "--reviews", 5000)
    mark(files / "business.json", lambda row: {"name": f"{row['name']} {MARKUP}"})
    mark(files / "review.json", lambda row: {"text": re.sub("(?=[.!])", f" {TAG}", row["text"])})
    sweeps = {"restaurants": [30, 90], "chi2.k": [10, 300], "false_open_weight": [1, 4]}
    study = {
        "candidates": [{"name": METHOD, "pipeline": "words > chi2 > tfidf | logistic"}],
        "protocol": {"hours": {"trainingError": True, "keepPredictions": True}},
        "sweeps": [
            {"parameter": name, "values": list(map(str, each))} for name, each in sweeps.items()
        ],
    }
    (folder / "study.json").write_text(json.dumps(study))
    with Server("--data-dir", folder / "data") as server:
        server.json("import", "demo", files)
        data = ("--dataset", "demo")
        server.json("evaluate", "hours", *data, "--study", folder / "study.json")
        server.json(
            "evaluate",
            "taste",
            *data,
            "--study",
            "paper",
            "--heaviest-users",
            6,
            "--min-user-reviews",
            20,
        )
        tuned = ("--tune", "ridge.lambda=0.1,10", "--sweep", "words.count=uses,once")
        server.json("evaluate", "hours", *data, "--pipeline", QUICK, "--folds", 2, *tuned)
        server.json("evaluate", "taste", *data)
        server.json("evaluate", "hours", *data)
        server.json("train", "hours", *data, "--pipeline", QUICK, "--set", "folds=2")
        server.json("train", "taste", *data)
        server.folder = folder
        yield server


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    """A blank tab. The test fails on any complaint in the console that it has not read itself."""
    chromium.driver.get("about:blank")
    chromium.resize(1280)
    chromium.prefer("light")
    chromium.complaints()
    chromium.origins()
    yield chromium
    assert chromium.complaints() == []


def measured(server, evaluation):
    """Gives a function from a metric and a slice to their values, by candidate and x."""
    [shown] = server.json("evaluations", "show", evaluation)

    def values(metric, part="all", fold=0):
        found = {}
        for row in shown["measurements"]:
            if (row["metric"], row["slice"], row["fold"]) != (metric, part, fold):
                continue
            if "x" in row:
                found.setdefault(row["candidate"], []).append((row["x"], row["value"]))
            else:
                found[row["candidate"]] = row["value"]
        assert found
        return found

    return values


def listed_restaurant(server):
    found = server.json("businesses", "demo", "--limit", 200)
    listed = [each for each in found if each["business"]["hours"]]
    return max(listed, key=lambda each: each["reviewCount"])["business"]


def sentences(quotes):
    return [quote["sentence"] for quote in quotes]


def chance(probability):
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def day_column(browser, title):
    position = browser.texts(".days th").index(title) + 1
    return browser.texts(f".days td:nth-child({position})")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_every_page_loads_cleanly_and_fits(site, browser, width, scheme):
    browser.resize(width)
    browser.prefer(scheme)
    items = ["datasets/demo", "models/hours@1", "models/taste", f"compare?a={HOURS}&b={FOLDS}"]
    items += [f"evaluations/{each}" for each in (HOURS, TASTE, FOLDS, NEXT)]
    for page in [*SECTIONS, *items, f"hours?id={listed_restaurant(site)['businessId']}"]:
        browser.open(f"{site.url}/#/{page}")
        assert not re.search(r"undefined|NaN|\[object", browser.text()), page
        assert browser.all("[role=alert], main b, main img") == [], page
        assert browser.script("return document.documentElement.scrollWidth") <= width, page
    assert browser.origins() == {site.url}


def test_datasets_show_their_events(site, browser):
    for page in ("datasets", "datasets/demo"):
        browser.open(f"{site.url}/#/{page}")
        assert "events" in browser.text().lower().replace("reviews and events", "")
        assert browser.text().count("5,000") == 2  # As many events as reviews.


def test_every_choice_in_every_figure_draws(site, browser):
    choose_each = """
        const faults = [];
        for (const menu of document.querySelectorAll("figure select")) {
          for (const option of [...menu.options].reverse()) {
            option.selected = true;
            menu.dispatchEvent(new Event("change"));
            const figure = menu.closest("figure");
            const series = figure.querySelector("maitre-plot")?.chart.data.datasets;
            const drawn = series ? series[0]?.data.length : figure.querySelector("td");
            if (!drawn) faults.push(option.text);
          }
        }
        return faults;"""
    for evaluation in (TASTE, FOLDS):
        browser.open(f"{site.url}/#/evaluations/{evaluation}")
        assert len(browser.all("figure select")) > 5
        assert browser.script(choose_each) == []


def check_hours_figures(browser, values):
    assert browser.bars("Methods compared") == {"Error": values("error")}
    assert browser.lines("Error by hour") == values("error", "by hour")
    for title, part in [
        ("Learning curve", "by restaurants"),
        ("Error against number of features", "by chi2.k"),
    ]:
        assert browser.lines(title) == {
            f"{METHOD}: error": values("error", part)[METHOD],
            f"{METHOD}: training error": values("training_error", part)[METHOD],
        }
    for title, part in [("weight", "by false_open_weight"), ("threshold", "by threshold")]:
        rates, errors = (dict(values(metric, part)[METHOD]) for metric in ("false_open", "error"))
        drawn = browser.lines(f"False-open trade-off, by {title}")[METHOD]
        assert drawn == [(rates[x], errors[x]) for x in rates]
    cells = ("true_closed", "false_open", "false_closed", "true_open")
    assert [float(text.split("%")[0]) for text in browser.texts(".confusion .heat")] == [
        pytest.approx(100 * values(cell, "confusion")[METHOD], abs=0.051) for cell in cells
    ]
    assert f"Error of {METHOD}" in browser.text()
    tiles = dict(zip(browser.texts(".tiles dt"), browser.texts(".tiles dt + dd"), strict=True))
    bars = browser.bars("Days, weeks and closures")
    for label, metric in [
        ("Days exact", "times_exact"),
        ("Days within 30 minutes", "times_within_30"),
        ("Weeks exact", "week_exact"),
        ("Closed days found", "closed_recall"),
    ]:
        assert {name: rows[label] for name, rows in bars.items()} == values(metric)
        assert float(tiles[label][:-1]) == pytest.approx(100 * values(metric)[METHOD], abs=0.051)
    assert browser.all("b, main img") == []


def test_the_figures_of_hours_are_the_evaluations(site, browser):
    values = measured(site, HOURS)
    browser.open(f"{site.url}/#/evaluations/{HOURS}")
    check_hours_figures(browser, values)
    methods = browser.figure("Methods compared")
    browser.choose("Metric", "False-open, tuesday", methods)
    assert browser.bars("Methods compared") == {"False-open": values("false_open", "tuesday")}
    methods.find_element("tag name", "summary").send_keys(Keys.ENTER)
    rate = values("false_open", "tuesday")["majority week"]
    wait_for(
        lambda: re.search(rf"majority week {rate:.1%}\n[\d.]+% to [\d.]+%, n\s=", methods.text)
    )

    browser.open(f"{site.url}/#/evaluations/{FOLDS}")
    values = measured(site, FOLDS)
    assert browser.bars("By words.count") == {
        f"{QUICK}: error": {
            each: values("error", f"by words.count={each}")[QUICK] for each in ("uses", "once")
        }
    }
    browser.choose("Fold", "2", browser.figure("Tuning"))
    assert browser.lines("Tuning") == values("error", "tuning ridge.lambda", fold=2)


def test_an_evaluation_shows_what_withholding_days_gains(site, browser):
    values = measured(site, DAYS)
    browser.open(f"{site.url}/#/evaluations/{DAYS}")
    assert browser.lines("Showing only the surest days") == {
        "Days shown": values("days_printed", "by day probability")["default"],
        "Right among those shown": values("printed_right", "by day probability")["default"],
    }
    assert "Save predictions" not in browser.text()


def test_kept_predictions_can_be_saved(site, browser):
    browser.open(f"{site.url}/#/evaluations/{HOURS}")
    browser.press("Save predictions")
    saved = browser.downloads / f"predictions-{HOURS}.jsonl"
    wait_for(lambda: saved.exists() and saved.read_text().endswith("\n"))
    lines = [json.loads(line) for line in saved.read_text().splitlines()]
    assert lines == site.json("evaluations", "export", HOURS)


def test_the_figures_of_taste_are_the_evaluations(site, browser):
    values = measured(site, TASTE)
    browser.open(f"{site.url}/#/evaluations/{TASTE}")
    assert browser.bars("Methods compared") == {"AUC": values("auc")}
    grid = "grid of paper"
    assert browser.bars("Count of wins") == {
        "Wins on validation data": values("wins", grid),
        "Wins on test data": values("wins_on_test", grid),
    }
    means = browser.bars("Mean per combination")["Accuracy"]
    assert len(means) == 12
    assert means == {name: values("accuracy", grid)[name] for name in values("wins", grid)}
    for part in ("validation", "test"):
        browser.choose("Chosen on", f"{part.title()} data")
        assert browser.bars("Each user's best") == {
            metric.title(): values(metric, f"winners on {part} in paper")
            for metric in ("accuracy", "precision")
        }
    coverage = browser.lines("The threshold for recommending")["paper: coverage"]
    assert coverage == values("coverage", "by threshold")["paper"]


def test_a_split_by_time_leads_with_the_lists(site, browser):
    values = measured(site, NEXT)
    browser.open(f"{site.url}/#/evaluations/{NEXT}")
    assert browser.bars("Methods compared") == {"Recall@20": values("recall_at_20")}
    assert browser.bars("Whether they will like it") == {"AUC": values("auc")}
    regulars = values("recall_at_20", "history 20+")
    bars = browser.bars("Newcomers and regulars")
    assert {name: sizes["20+"] for name, sizes in bars.items()} == {
        name: regulars[name] for name in ("default", "popular lately nearby")
    }
    assert "the gap in Recall@20, paired by user" in browser.text()


def test_a_saved_evaluation_opens_from_a_file(site, browser):
    browser.open(f"{site.url}/#/evaluations/{HOURS}")
    browser.press("Save as HTML")
    saved = browser.downloads / f"evaluation-{HOURS}.html"
    wait_for(lambda: saved.exists() and saved.read_text().endswith("</html>\n"))
    printed = browser.downloads / "printed.html"
    printed.write_text(site.run("evaluations", "html", HOURS).stdout)
    browser.origins()
    for file in (saved, printed):
        browser.open(file.as_uri())
        check_hours_figures(browser, measured(site, HOURS))
    assert browser.origins() == {"file://"}
    assert "no evaluation" in site.run("evaluations", "html", 999).stderr


def test_comparing_warns_of_another_protocol(site, browser):
    browser.open(f"{site.url}/#/compare?a={HOURS}&b={FOLDS}")
    assert "The protocols differ" in browser.text()
    assert "The data differ" not in browser.text()
    errors = {f"Evaluation {each}": measured(site, each)("error") for each in (HOURS, FOLDS)}
    assert browser.bars("Methods compared") == errors
    gap = errors[f"Evaluation {FOLDS}"][QUICK] - errors[f"Evaluation {HOURS}"][METHOD]
    assert f"{100 * gap:+.1f} points" in browser.text()
    browser.open(f"{site.url}/#/compare?a={HOURS}&b={HOURS}")
    assert "the same data and protocol" in browser.text()
    browser.open(f"{site.url}/#/compare?a={HOURS}&b={TASTE}")
    assert "do not compare" in browser.text()


def test_comparing_tells_a_dataset_from_a_deleted_one_of_its_name(server, browser, tmp_path):
    run(BIN / "maitre-sample", tmp_path / "files", "--restaurants", 60)
    for _ in range(2):
        server.json("import", "again", tmp_path / "files")
        server.json("evaluate", "hours", "--dataset", "again", "--pipeline", QUICK)
        server.json("datasets", "delete", "again", "--force")
    browser.open(f"{server.url}/#/compare?a=1&b=2")
    assert "The data differ" in browser.text()
    assert "again, revision 1 (dataset id 2)" in browser.text()


def test_a_week_is_found_by_keyboard_and_shows_its_evidence(site, browser):
    business = listed_restaurant(site)
    identity = business["businessId"]
    site.json(
        "update", "demo", identity, "--hours", "Sun 22:45-01:45", "--hours", "Tue 09:30-10:30"
    )
    [answer] = site.json("hours", identity, "--evidence")
    browser.open(f"{site.url}/#/hours")
    words = f"{business['name'].split()[0].upper()} {business['address']}"
    browser.field("Find a restaurant").send_keys(words, Keys.ENTER)
    browser.wait_for_text(business["address"])
    assert len(browser.all(".matches button")) == 1
    browser.driver.switch_to.active_element.send_keys(Keys.TAB)
    browser.driver.switch_to.active_element.send_keys(Keys.ENTER)
    browser.find(".week")
    browser.open(browser.driver.current_url)

    assert browser.texts("h2") == [business["name"]]
    chances = [int(text) for text in browser.texts(".week .heat")]
    assert chances == pytest.approx([100 * each for each in answer["openProbability"]], abs=0.51)
    listed = [cell.get_attribute("title").split(": ")[0] for cell in browser.all(".week .listed")]
    assert listed == ["Monday 0:30", "Monday 1:30", "Tuesday 9:30", "Sunday 23:30"]
    assert f"and {answer['expectedError']:.0%} of the week's hours to be wrong" in browser.text()
    assert browser.texts(".evidence.good blockquote p") == sentences(answer["evidence"])
    assert browser.texts(".evidence.bad blockquote p") == sentences(answer["evidenceAgainst"])
    assert TAG in browser.texts("blockquote p")[0]
    assert browser.all("b, sigh, main img") == []

    browser.open(f"{site.url}/#/hours?id={identity}&model=nonesuch")
    assert "nonesuch" in browser.find("[role=alert]").text
    assert len(browser.complaints()) == 1


def test_days_show_their_chances_and_can_be_known_or_withheld(site, browser):
    identity = listed_restaurant(site)["businessId"]
    [answer] = site.json("hours", identity)
    days = answer["days"]
    browser.open(f"{site.url}/#/hours?id={identity}")
    assert day_column(browser, "Chance right") == [chance(d["rightProbability"]) for d in days]
    assert day_column(browser, "Chance closed") == [chance(d["closedProbability"]) for d in days]
    for title, end in [("Likely opens", "opens"), ("Likely closes", "closes")]:
        shown = [(text[:5], text[-5:]) for text in day_column(browser, title)]
        assert shown == [(day[end]["earliest"], day[end]["latest"]) for day in days]

    browser.field("Known days").send_keys("Mo 11:15-22:00; Tu off")
    browser.field("Least chance for a day").send_keys("100", Keys.ENTER)
    browser.wait_for_text("Withheld does not mean closed")
    browser.open(browser.driver.current_url)
    assert day_column(browser, "Inferred") == ["11:15\u201322:00", "Closed", *["Withheld"] * 5]
    assert day_column(browser, "Chance right")[:2] == ["Known", "Known"]


def test_a_closure_shows_in_the_audit_the_week_and_recommendations(site, browser):
    business = site.json("audit", "--limit", 25)[-1]["business"]
    identity = business["businessId"]
    site.json("review", "demo", "passer-by", identity, 1, "--text", "This place has closed down.")
    findings = site.json("audit", "--limit", 25, "--evidence")
    position = [each["business"]["businessId"] for each in findings].index(identity)
    finding = findings[position]
    warning = f"Likely closed for good: {chance(finding['suggested']['closedForGoodProbability'])}"

    browser.open(f"{site.url}/#/audit")
    assert warning in browser.texts(".finding")[position]
    browser.all(".queue summary")[position].click()
    browser.wait_for_text("Against the listing")
    quotes = [each.text for each in browser.find(".evidence.bad").find_elements("tag name", "p")]
    assert quotes == sentences(finding["evidenceAgainstListing"])
    assert "This place has closed down." in quotes
    assert browser.find(".evidence.bad footer").text

    near = f"{business['latitude']},{business['longitude']},0.1"
    browser.open(f"{site.url}/#/recommend?near={near}")
    assert business["name"] in browser.text() and "closed for good" not in browser.text()
    browser.find("[name=closures]").click()
    browser.field("City").send_keys(Keys.ENTER)
    browser.wait_for_text("Hours and closures: Model hours@1")
    [entry] = [text for text in browser.texts(".ranking > li") if "Likely closed" in text]
    assert business["name"] in entry and warning in entry

    site.json("update", "demo", identity, "--closed")
    browser.open(f"{site.url}/#/hours?id={identity}")
    assert "Marked as closed for good" in browser.text()

    # Too few of this dataset's places are marked for the model to judge one with no report.
    browser.open(f"{site.url}/#/recommend?limit=1&closures=on")
    assert "cannot tell whether these have closed" in browser.text()
    assert "cannot tell" in site.run("recommend", "stranger", "--limit", 1, "--closures").stderr


def test_the_first_calls_in_a_new_region_take_their_hours(site, browser):
    state = site.json("businesses", "demo", "--missing")[0]["business"]["state"]
    calls = [each["business"] for each in site.json("audit", "--new-region", state, "--limit", 25)]
    browser.open(f"{site.url}/#/audit")
    browser.field("Or whom to call").send_keys(state, Keys.ENTER)
    browser.wait_for_text("to call first")
    assert browser.texts(".finding strong") == [business["name"] for business in calls]
    assert "Suspicion" not in browser.text()
    browser.find(".queue summary").click()
    browser.choose("What did you find", "It keeps other hours")
    assert "The listed hours are right" not in browser.texts(".queue option")
    hours = browser.field("Its whole week")
    hours.clear()
    hours.send_keys("Tu 08:00-15:00", Keys.ENTER)
    browser.wait_for_text("Stored in revision")
    [found] = site.json("businesses", "demo", calls[0]["businessId"])
    assert found["business"]["hours"] == [{"day": "TUESDAY", "opens": "08:00", "closes": "15:00"}]


def test_a_verdict_takes_a_listing_out_of_the_audit(site, browser):
    queue = [finding["business"] for finding in site.json("audit", "--limit", 25)]
    browser.open(f"{site.url}/#/audit")
    assert browser.texts(".finding strong") == [business["name"] for business in queue]
    browser.find(".queue summary").click()
    browser.choose("What did you find", "It keeps other hours")
    hours = browser.field("Its whole week")
    hours.clear()
    hours.send_keys("whenever", Keys.ENTER)
    assert "whenever" in browser.find("[role=alert]").text
    assert ["400" in complaint for complaint in browser.complaints()] == [True]
    hours.clear()
    hours.send_keys("Mo 09:00-17:00", Keys.ENTER)
    browser.wait_for_text("Stored in revision")
    [found] = site.json("businesses", "demo", queue[0]["businessId"])
    assert found["business"]["hours"] == [{"day": "MONDAY", "opens": "09:00", "closes": "17:00"}]
    browser.press("Show queue")
    wait_for(lambda: browser.texts(".finding strong")[0] == queue[1]["name"])


def test_an_audit_that_is_asked_again_or_left_is_hung_up(site, browser):
    browser.open(f"{site.url}/#/models")
    browser.script("""
        const real = fetch;
        window.audits = [];
        window.fetch = (path, options) => path.endsWith("AuditHours")
            ? new Promise(() => audits.push(options.signal)) : real(path, options);""")
    for label, hung_up in [
        ("Audit", [False]),
        ("Show queue", [True, False]),
        ("Models", [True, True]),
    ]:
        browser.press(label)
        wait_for(lambda at=hung_up: browser.script("return audits.map(a => a.aborted)") == at)


def test_recommendations_follow_a_user_likes_and_filters(site, browser):
    def shows(*arguments):
        [answer] = site.json("recommend", "--reasons", *arguments)
        items = answer["recommendations"]
        wait_for(lambda: browser.texts(".ranking h3") == [item["name"] for item in items])
        quotes = [item["reasons"]["quote"] for item in items]
        assert browser.texts(".ranking blockquote p") == [quote for quote in quotes if quote]
        return items

    liked = listed_restaurant(site)
    browser.open(f"{site.url}/#/recommend")
    assert "Popular and well liked" in browser.text()
    browser.field("Add a restaurant").send_keys(liked["businessId"], Keys.ENTER)
    browser.wait_for_text(liked["address"])
    browser.find(".matches button").click()
    rated = f"--rated={liked['businessId']}=up"
    shows(rated)

    [user] = site.json("users", "demo", "--limit", 1)
    browser.press("The most active users")
    browser.press(user["userId"])
    browser.choose("Open on", "Friday")
    browser.field("City").send_keys(liked["city"], Keys.ENTER)
    filtered = (user["userId"], "--city", liked["city"], "--open", "Fri 19:00")
    assert {item["city"] for item in shows(rated, *filtered)} == {liked["city"]}
    browser.open(browser.driver.current_url)
    shows(rated, *filtered)
    assert f"Likes {liked['name']}" in browser.text()
    assert TAG in "".join(browser.texts("blockquote"))
    assert browser.all("b, sigh, main img") == []
    browser.press("×")
    wait_for(lambda: "like=" not in browser.driver.current_url)
    shows(*filtered)


def test_training_promoting_and_rolling_back(site, browser):
    site.json("train", "hours", "--dataset", "demo", "--pipeline", QUICK, "--name", "another")
    browser.open(f"{site.url}/#/train")
    browser.field("Name").send_keys("another")
    pipeline = browser.field("Or a pipeline")
    pipeline.send_keys("words | nonesuch", Keys.ENTER)
    assert "nonesuch" in browser.find("[role=alert]").text
    assert len(browser.complaints()) == 1
    pipeline.clear()
    pipeline.send_keys(QUICK, Keys.ENTER)
    browser.wait_for_text("another@2")

    browser.press("Models")
    for action, version in [("Make live", 2), ("Roll back", 1)]:
        browser.press(action)
        browser.driver.switch_to.alert.accept()
        browser.wait_for_text(f"version {version}, which is live")
        [model] = site.json("models", "show", "another")
        assert (model["version"], model["aliases"]) == (version, ["live"])


def test_an_evaluation_shows_its_progress_and_can_be_cancelled(site, browser):
    browser.open(f"{site.url}/#/evaluate?study=paper")
    browser.find("[name=keep]").click()
    browser.field("Cross-validate").send_keys("10", Keys.ENTER)
    bar = browser.find("progress")
    wait_for(lambda: bar.get_property("value") > 0)
    browser.press("Cancel")
    browser.wait_for_text("Cancelled")
    operation = site.json("operations")[0]
    assert operation["state"] == "CANCELLED"
    assert operation["evaluate"]["study"] == "paper"
    assert operation["evaluate"]["protocol"]["hours"]["folds"] == 10
    assert operation["evaluate"]["protocol"]["hours"]["keepPredictions"]


def test_an_empty_server_says_what_to_run_and_a_stopped_one_says_so(server, browser):
    for page in SECTIONS:
        browser.open(f"{server.url}/#/{page}")
        assert browser.texts(".empty code")[0].startswith("maitre"), page
    assert browser.complaints() == []
    for page, message in [
        ("datasets/nonesuch", 'no dataset "nonesuch"'),
        ("evaluations/%", '"%" is not one'),
        ("constructor", "No such page"),
    ]:
        browser.open(f"{server.url}/#/{page}")
        assert message in browser.text()
    server.stop()
    browser.press("Models")
    browser.wait_for_text("The server does not answer")
    assert len(browser.complaints()) == 2


def test_a_token_is_asked_for_and_kept_for_the_tab(site, browser, tmp_path):
    def enter(token):
        browser.field("Token").send_keys(token, Keys.ENTER)

    tokens = ("--tokens", tmp_path / "tokens")
    admin, predict = (
        run(BIN / "maitre-server", *tokens, "--add-token", role, role).stdout.strip()
        for role in ("admin", "predict")
    )
    identity = listed_restaurant(site)["businessId"]
    database = f"host={site.folder}/data/postgres user=maitre dbname=postgres"
    with Server("--database", database, *tokens) as guarded:
        browser.driver.get(f"{guarded.url}/#/datasets")
        enter("wrong")
        assert browser.find("dialog [role=alert]").text == "That token was refused."
        enter(predict)
        browser.wait_for_text("Your token does not allow this")
        browser.open(f"{guarded.url}/#/hours?id={identity}")
        assert len(browser.all(".week .heat")) == 168
        browser.open(f"{guarded.url}/#/recommend")
        browser.press("Like")
        browser.wait_for_text("From 1 rating")

        browser.open(f"{guarded.url}/#/datasets")
        browser.press("Forget token")
        enter(admin)
        browser.wait_for_text("demo")
        browser.open(f"{guarded.url}/#/datasets")
        assert browser.script("return [localStorage.length, document.cookie]") == [0, ""]
        assert all(re.search("status of 40[13]", each) for each in browser.complaints())
        browser.driver.switch_to.new_window("tab")
        browser.driver.get(guarded.url)
        assert browser.find("dialog h2").text == "This server needs a token"
        browser.complaints()
        browser.driver.close()
        browser.driver.switch_to.window(browser.driver.window_handles[0])


def test_a_page_on_another_origin_cannot_call_the_api(site, browser, tmp_path):
    delete = """
        const [url, name, options] = arguments;
        return fetch(url + "/maitre.v1.DatasetService/DeleteDataset",
                     {method: "POST", body: JSON.stringify({name}), ...options})
            .then((response) => response.status, () => "blocked");"""
    as_json = {"headers": {"Content-Type": "application/json"}}
    (tmp_path / "one.json").write_text('{"business_id": "a", "name": "A", "categories": []}\n')
    site.json("import", "spare", tmp_path / "one.json")
    files = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        browser.open(f"http://127.0.0.1:{other.server_port}/")
        for options in (as_json, {}, {"mode": "no-cors"}):
            assert browser.script(delete, site.url, "spare", options) in ("blocked", 0)
        other.shutdown()
    assert "spare" in site.run("datasets").stdout
    browser.open(f"{site.url}/#/datasets")
    browser.complaints()
    assert browser.script(delete, site.url, "spare", as_json) == 200
    assert "spare" not in site.run("datasets").stdout
