"""Two stages of learning hours by themselves, on one core: counting words, and linear models."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from comparison import Comparison, Inputs
from contest import on_cores, run_driver, run_peer, typical_run

# liblinear's solvers for classes with an L2 penalty, by its own numbers, and the C of each loss.
LOGISTIC_SOLVERS, LOGISTIC_C = (0, 7), 10
SVM_SOLVERS, SVM_C = (1, 2, 3), 1
# The solvers race on one output in this many, and the winner then fits them all.
RACE_ONE_IN = 23
# Both sides stop short of one optimum, so either may be ahead by a few hours in 100,000.
SAME_ERROR = 0.0002


def time_hours(*arguments: object) -> list[float]:
    return typical_run("time-hours", *arguments)[0]


def compare_counting(inputs: Inputs) -> Comparison:
    seconds, rows, stems, words = time_hours("count", inputs.hours)
    its_seconds, its_rows, its_stems, its_words = run_peer(inputs, "hours_counts", inputs.hours)
    return Comparison(
        "Tokenise, stem and count",
        "scikit-learn's `CountVectorizer`",
        seconds,
        its_seconds,
        "s",
        "times less",
        10,
        f"{words / 1e6:.1f} million words of {stems:,.0f} stems"
        f" against {its_words / 1e6:.1f} million of {its_stems:,}",
        rows == its_rows and words >= its_words,
    )


def compare_fits(folder: Path, step: str, solvers: tuple[int, ...], c: float) -> Comparison:
    columns = np.fromfile(folder / "0.training.indices", np.uint32).max() + 1

    def liblinear(solver: int, one_in: int) -> list[float]:
        return run_driver("time-hours", "liblinear", folder, columns, solver, c, one_in)[0]

    seconds, error = time_hours("fit", folder, columns, step)
    solver = min(solvers, key=lambda each: liblinear(each, RACE_ONE_IN))
    its_seconds, its_error = liblinear(solver, 1)
    return Comparison(
        f"168 linear outputs on ready features, `{step}`",
        f"liblinear, `-s {solver} -c {c}`",
        seconds,
        its_seconds,
        "s",
        "times less",
        10,
        f"error {error:.2%} against {its_error:.2%}",
        error <= its_error + SAME_ERROR,
    )


def measure(inputs: Inputs) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_driver("write-features", inputs.hours, folder, 0, "words > tfidf | logistic")
        with on_cores(1):
            comparisons = [
                compare_fits(
                    folder, f"logistic(lambda={1 / LOGISTIC_C})", LOGISTIC_SOLVERS, LOGISTIC_C
                ),
                compare_fits(folder, f"linear_svm(c={SVM_C})", SVM_SOLVERS, SVM_C),
                compare_counting(inputs),
            ]
    yield from comparisons
