"""LDA and LSI on a ready matrix of reviews by words, on one core, with one judge for all sides."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import scipy.sparse
from comparison import Comparison, Inputs
from contest import on_cores, run_peer, typical_run
from harness import read_records
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

TOPICS = 50
LDA_REVIEWS = 50_000
HELD_OUT_REVIEWS = 3000
SWEEPS = (6, 8, 10, 12, 15, 20, 25, 30, 40, 60)
LSI_ITERATIONS = range(1, 11)
LSI_ROUNDS = 7
# ARPACK is exact, which an iteration only nears, so this share of a peer's variance is equal.
EQUAL_SHARE = 0.999
LSI_PEERS = {"lsi": "gensim", "randomized": "scikit-learn", "arpack": "scikit-learn, ARPACK"}
# A saved transform is its version, its columns, two lengths, and then its values.
STATE_HEADER_BYTES = 24
# The values are strips of this many topics, each with a row for every word.
STRIP_WIDTHS = {"lda": 56, "lsi": 32}


@dataclass
class Fit:
    seconds: float
    topics: Any
    """words x topics"""


class Contestants:
    """Fits each side to one matrix."""

    def __init__(self, inputs: Inputs, matrix: Any, folder: Path) -> None:
        self.inputs, self.folder, self.words = inputs, folder, matrix.shape[1]
        scipy.sparse.save_npz(folder / "matrix.npz", matrix, compressed=False)
        matrix.indptr.astype(np.uint64).tofile(folder / "matrix.starts")
        matrix.indices.astype(np.uint32).tofile(folder / "matrix.indices")
        matrix.data.astype(np.float32).tofile(folder / "matrix.values")

    def maitre(self, component: str, iterations: int) -> Fit:
        step, out = f"{component}(topics={TOPICS}, iterations={iterations})", self.folder / "state"
        ((seconds,),) = typical_run(
            "time-taste", "fit", self.folder / "matrix", self.words, step, out
        )
        values = np.fromfile(out, np.float32, offset=STATE_HEADER_BYTES)
        strips = values.reshape(-1, self.words, STRIP_WIDTHS[component])
        return Fit(seconds, np.hstack(strips)[:, :TOPICS])

    def peer(self, method: str) -> Fit:
        matrix, out = self.folder / "matrix.npz", self.folder / "topics.npy"
        timing = run_peer(self.inputs, "topics", method, matrix, TOPICS, out)
        return Fit(timing["seconds"], np.load(out))


def perplexity(topics: Any, reviews: Any) -> float:
    """Of half of each review's words, under the mixture of topics that its other half gives.

    Each model is judged with the prior on mixtures that suits it best.
    """
    topics = topics / topics.sum(axis=0, dtype=float)
    shown = reviews.astype(float)
    shown.data = np.random.default_rng(0).binomial(shown.data.astype(int), 0.5).astype(float)
    hidden = reviews - shown
    results = []
    for prior in (0.02, 0.05, 0.1, 0.2, 0.5):
        mixtures = np.ones((reviews.shape[0], TOPICS))
        for _ in range(20):
            surprises = shown.copy()
            surprises.data /= chances(topics, mixtures, shown)
            mixtures = mixtures * (surprises @ topics) + prior
        mixtures /= mixtures.sum(axis=1, keepdims=True)
        logs = np.log(chances(topics, mixtures, hidden))
        results.append(np.exp(-np.average(logs, weights=hidden.data)))
    return float(min(results))


def chances(topics: Any, mixtures: Any, counts: Any) -> Any:
    """Of each stored word, under its row's mixture."""
    entries = counts.tocoo()
    return np.einsum("ij,ij->i", mixtures[entries.row], topics[entries.col])


def compare_lda(inputs: Inputs, counts: Any, folder: Path) -> Comparison:
    shuffled = counts[np.random.default_rng(0).permutation(counts.shape[0])]
    training, held = shuffled[:LDA_REVIEWS], shuffled[-HELD_OUT_REVIEWS:]
    known = training.getnnz(axis=0) > 0
    held, sides = held[:, known], Contestants(inputs, training[:, known], folder)
    theirs = sides.peer("lda")
    goal = perplexity(theirs.topics, held)
    for sweeps in SWEEPS:
        ours = sides.maitre("lda", sweeps)
        if (reached := perplexity(ours.topics, held)) <= goal:
            break
    quality = f"perplexity {reached:,.0f} in {sweeps} sweeps, against {goal:,.0f}"
    times = ours.seconds, theirs.seconds
    return Comparison(
        f"LDA, {TOPICS} topics", "gensim", *times, "s", "times less", 10, quality, reached <= goal
    )


def captured(directions: Any, matrix: Any) -> float:
    """The share of the matrix's sum of squares that lies in the span of the directions."""
    basis = np.linalg.qr(directions.astype(float))[0]
    return float(np.square(matrix @ basis).sum() / np.square(matrix.data, dtype=float).sum())


def compare_lsi(inputs: Inputs, counts: Any, folder: Path) -> Comparison:
    matrix = TfidfTransformer().fit_transform(counts).astype(np.float32)
    sides = Contestants(inputs, matrix, folder)
    peers = {method: sides.peer(method) for method in LSI_PEERS}
    method, theirs = min(peers.items(), key=lambda peer: peer[1].seconds)
    goal = captured(theirs.topics, matrix)
    for iterations in LSI_ITERATIONS:
        ours = sides.maitre("lsi", iterations)
        if (reached := captured(ours.topics, matrix)) >= EQUAL_SHARE * goal:
            break
    quality = f"captures {reached:.3%} in {iterations} iterations, against {goal:.3%}"
    # Both sides are brief and the machine's speed drifts, so they take turns.
    rounds = [
        (sides.maitre("lsi", iterations).seconds, sides.peer(method).seconds)
        for _ in range(LSI_ROUNDS)
    ]
    times = median(each for each, _ in rounds), median(each for _, each in rounds)
    return Comparison(
        f"LSI, {TOPICS} topics",
        LSI_PEERS[method],
        *times,
        "s",
        "times less",
        3,
        quality,
        reached >= EQUAL_SHARE * goal,
    )


def measure(inputs: Inputs) -> Iterator[Comparison]:
    texts = (review["text"] for review in read_records(inputs.taste, "review"))
    counts = CountVectorizer(stop_words="english", min_df=10, dtype=np.float32).fit_transform(texts)
    for compare in (compare_lda, compare_lsi):
        with tempfile.TemporaryDirectory() as folder, on_cores(1):
            row = compare(inputs, counts, Path(folder))
        yield row
