"""Studies, protocols and sweeps, through the command line."""

import json

from harness import BIN, QUICK, run

EVALUATE = ("evaluate", "hours", "--dataset", "sample")


def error_of(evaluation, candidate):
    return next(
        row
        for row in evaluation["measurements"]
        if (row["candidate"], row["slice"], row["metric"]) == (candidate, "all", "error")
    )


def test_a_study_can_be_printed_edited_and_passed_back(trained, tmp_path):
    assert "paper" in trained.run("studies").stdout
    study = json.loads(trained.run("studies", "show", "hours", "chi2").stdout)
    study["sweeps"][0]["values"] = ["7", "70"]
    (tmp_path / "mine.json").write_text(json.dumps(study))
    [result] = trained.json(*EVALUATE, "--study", tmp_path / "mine.json")
    assert {row["x"] for row in result["measurements"] if row["slice"] == "by chi2.k"} == {7, 70}


def test_the_summary_leaves_curves_for_a_request(trained):
    summary = trained.run(*EVALUATE, "--pipeline", QUICK, "--tune", "ridge.lambda=1000,1").stdout
    for part in ("majority week", "lacking hours", "reviews<10", "ridge.lambda=1\n"):
        assert part in summary
    assert "by hour, x=11" not in summary
    number = summary.split()[1].rstrip(":")
    curve = trained.run("evaluations", "show", number, "--show", "by hour").stdout
    assert "by hour, x=11" in curve
    assert "reviews<10" not in curve


def test_a_stored_model_is_tested_as_it_is_on_restaurants_new_to_it(trained, sample, tmp_path):
    assert run(BIN / "maitre-sample", tmp_path, "--seed", 2, "--restaurants", 100).returncode == 0
    trained.json("import", "elsewhere", tmp_path)
    trained.json("import", "both", sample, tmp_path)
    trained.json("train", "hours", "--dataset", "sample", "--name", "travels", "--pipeline", QUICK)
    [stored] = trained.json("evaluate", "hours", "--dataset", "both", "--model", "travels")
    [fresh] = trained.json(*EVALUATE, "--pipeline", QUICK, "--test-dataset", "elsewhere")
    as_it_is, refitted = error_of(stored, "travels@1"), error_of(fresh, QUICK)
    assert as_it_is["n"] == refitted["n"] <= 100
    assert abs(as_it_is["value"] - refitted["value"]) < 0.002
    [own] = trained.json(*EVALUATE, "--model", "travels")
    assert "for training" in own["protocol"]


def test_mistakes_are_refused_before_any_work(trained):
    for words, advice in [
        (("--study", "papers"), "paper, "),
        (("--sweep", "chi2.k"), "PARAMETER=VALUE"),
        (("--set", "restaurant=5"), "restaurants"),
        (("--test-dataset", "nowhere"), "nowhere"),
        (("--folds", 99), "2 to 20"),
    ]:
        result = trained.run(*EVALUATE, "--no-wait", *words)
        assert result.returncode != 0
        assert advice in result.stderr
