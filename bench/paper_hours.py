#!/usr/bin/env python3
# mypy: disable-error-code="import-not-found, import-untyped"
"""Compares each method of `--study paper` with scikit-learn's, on the same features and split.

    maitre --json evaluate hours --dataset D --study paper > paper.json
    bench/paper_hours.py FOLDER_OF_D paper.json

scikit-learn gets the values that tuning chose. Prints a Markdown table of week errors, and fails
if Maitre is more than half a point worse at any method.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics.pairwise import cosine_distances, rbf_kernel
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

ALLOWED_EXCESS = 0.005
HOURS = 168
WORKING_DAYS = np.roll(np.arange(HOURS), -5).reshape(7, 24)  # Each runs from 05:00.

Weeks: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = csr_matrix | NDArray[np.float64]


@dataclass
class Method:
    """One candidate of the study, as tuned, with Maitre's errors."""

    name: str
    on_patterns: bool
    restaurants: str
    pipeline: str
    chosen: list[str]
    error: float
    undecoded_error: float


def read_method(candidate: dict[str, Any], measurements: list[dict[str, Any]]) -> Method:
    rows = [row for row in measurements if row["candidate"] == candidate["name"]]
    recipe = candidate["recipe"]
    pipeline = recipe["slots"][0]["pipelines"][0]["spelling"]
    chosen = []
    for row in rows:
        if row["metric"] == "chosen" and row["value"] == 1:
            component, parameter = row["slice"].removeprefix("tuning ").split(".")
            where = rf"(\b{component}\([^)]*?\b{parameter}=)[^,)]+"
            pipeline = re.sub(where, rf"\g<1>{row['x']:g}", pipeline)
            chosen.append(f"{component}.{parameter}={row['x']:g}")
    errors = {
        (row["slice"], row.get("x")): row["value"] for row in rows if row["metric"] == "error"
    }
    return Method(
        name=candidate["name"],
        on_patterns=recipe["name"] == "patterns",
        restaurants=recipe["settings"]["restaurants"],
        pipeline=pipeline,
        chosen=chosen,
        error=errors["all", None],
        undecoded_error=errors["by threshold", 0.5],
    )


def read_rows(stem: Path, columns: int | None = None) -> csr_matrix:
    starts = np.fromfile(f"{stem}.starts", np.uint64).astype(np.int32)
    indices = np.fromfile(f"{stem}.indices", np.uint32).astype(np.int32)
    values = np.fromfile(f"{stem}.values", np.float32).astype(np.float64)
    shape = (len(starts) - 1, columns or indices.max() + 1)
    return csr_matrix((values, indices, starts), shape).sorted_indices()


def read_weeks(path: Path) -> Weeks:
    labels = np.fromfile(path, np.float32).reshape(-1, HOURS)
    if np.isnan(labels).any():
        sys.exit("some restaurants have unknown days, which scikit-learn cannot take")
    return labels > 0


def in_row_space(training: csr_matrix, test: csr_matrix) -> tuple[Rows, Rows]:
    """Rotates into the span of the training rows, where an L2 model is the same but smaller."""
    kernel = (training @ training.T).toarray()
    sizes, axes = np.linalg.eigh(kernel)
    kept = sizes > 1e-9 * sizes[-1]
    basis = axes[:, kept] / np.sqrt(sizes[kept])
    return kernel @ basis, (test @ training.T).toarray() @ basis


def peer(step: str, training: csr_matrix, test: csr_matrix) -> tuple[ClassifierMixin, Rows, Rows]:
    """scikit-learn's form of a classifier, and its inputs. Kernels are computed once."""
    name = step.partition("(")[0]
    given = dict(re.findall(r"(\w+)=([^,)]+)", step))
    if name == "naive_bayes":
        bayes = BernoulliNB if given["model"] == "bernoulli" else MultinomialNB
        return bayes(alpha=float(given["alpha"])), training, test
    if name == "knn":
        neighbours = KNeighborsClassifier(int(given["k"]), metric="precomputed")
        return neighbours, cosine_distances(training), cosine_distances(test, training)
    if name == "svm":
        variance = training.power(2).mean() - training.mean() ** 2
        gamma = 1 / (training.shape[1] * variance)
        kernels = [rbf_kernel(rows, training, gamma) for rows in (training, test)]
        return SVC(C=float(given["c"]), kernel="precomputed"), kernels[0], kernels[1]
    if name == "logistic":
        logistic = LogisticRegression(C=1 / float(given["lambda"]), max_iter=1000)
        return logistic, *in_row_space(training, test)
    perceptron = SGDClassifier(
        loss="perceptron",
        penalty=None,
        learning_rate="constant",
        eta0=1,
        max_iter=int(given["epochs"]),
        tol=None,
        average=given["weights"] == "mean",
        random_state=0,
    )
    return perceptron, training, test


def predict(method: Method, training: csr_matrix, weeks: Weeks, test: csr_matrix) -> Weeks:
    """Fits a classifier for each working day's patterns, or else for each hour."""
    model, seen, unseen = peer(method.pipeline.rpartition("| ")[2], training, test)
    predicted = np.empty((test.shape[0], HOURS), bool)
    for hours in WORKING_DAYS if method.on_patterns else WORKING_DAYS.reshape(HOURS, 1):
        patterns, classes = np.unique(weeks[:, hours], axis=0, return_inverse=True)
        picks = model.fit(seen, classes.ravel()).predict(unseen) if len(patterns) > 1 else 0
        predicted[:, hours] = patterns[picks]
    return predicted


def compare(methods: list[Method], folder: Path) -> bool:
    weeks, truth = read_weeks(folder / "training.weeks"), read_weeks(folder / "test.weeks")
    print("| Method | Tuning chose | Maitre | Undecoded | scikit-learn | Difference |")
    print("| --- | --- | --: | --: | --: | --: |")
    excesses = []
    for i, method in enumerate(methods):
        training = read_rows(folder / f"{i}.training")
        test = read_rows(folder / f"{i}.test", training.shape[1])
        error = float(np.mean(predict(method, training, weeks, test) != truth))
        excesses.append(method.undecoded_error - error)
        errors = [f"{100 * each:.2f}" for each in (method.error, method.undecoded_error, error)]
        cells = [method.name, ", ".join(method.chosen), *errors, f"{100 * excesses[-1]:+.2f}"]
        print("|", " | ".join(cells), "|", flush=True)
    return max(excesses) <= ALLOWED_EXCESS


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that the dataset was imported from")
    parser.add_argument("evaluation", type=Path, help="the study's result, as JSON")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    arguments = parser.parse_args()

    evaluation = json.loads(arguments.evaluation.read_text())
    if not re.search(r"tested on \d+ others, chosen by a hash", evaluation["protocol"]):
        sys.exit("run the study with its own protocol, and without --validation")
    methods = [read_method(each, evaluation["measurements"]) for each in evaluation["candidates"]]
    warnings.filterwarnings("ignore", "The number of unique classes")
    with tempfile.TemporaryDirectory() as folder:
        writer = arguments.build / "bench" / "write-features"
        pipelines = [method.pipeline for method in methods]
        subprocess.run(
            [writer, arguments.data, folder, methods[0].restaurants, *pipelines], check=True
        )
        if not compare(methods, Path(folder)):
            sys.exit("some method is more than half a point worse than scikit-learn's")


if __name__ == "__main__":
    main()
