"""Tunes the models of implicit and RecTools at an earlier cut, and tests each once at the cut.

Usage: taste_libraries.py DATA_DIR CUT

The protocol and the metrics are those of taste_next.py. Every model also tunes whether recent
reviews weigh more. It learns from the users with two or more reviews, as the others link nothing.
"""

import itertools
import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import taste_data as td
import taste_next as reference
from implicit.als import AlternatingLeastSquares
from implicit.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import BM25Recommender
from lightfm import LightFM
from rectools import models
from rectools.dataset import Dataset

DAYS = 188
FEATURES = ("city", "postal_code", "categories")

# Gives the scores of the tested users for every restaurant.
Model = Callable[..., Any]


class Task:
    """What a library is given at one cut."""

    def __init__(self, reviews: Any, businesses: Any, cut: Any) -> None:
        self.businesses = businesses
        self.question = reference.ask(reviews, len(businesses), cut, DAYS)
        earlier = self.question.earlier.sort_values("age").drop_duplicates(["user", "item"])
        kept = earlier.groupby("user").user.transform("size") > 1
        earlier = earlier[kept | earlier.user.isin(self.question.users)]
        ids, rows = np.unique(earlier.user, return_inverse=True)
        self.earlier = earlier.assign(user=rows)
        self.tested = np.searchsorted(ids, self.question.users)

    def weights(self, fade_days: int | None) -> Any:
        weights = np.exp(-self.earlier.age / (fade_days or np.inf))
        return (weights / weights.mean()).astype(np.float32)

    def matrix(self, fade_days: int | None) -> Any:
        cells = (self.weights(fade_days), (self.earlier.user, self.earlier["item"]))
        return sp.csr_matrix(cells, (self.earlier.user.max() + 1, len(self.businesses)))

    def dataset(self, fade_days: int | None) -> Any:
        table = self.earlier.assign(weight=self.weights(fade_days))
        table = table[["user", "item", "weight", "date"]]
        table.columns = ["user_id", "item_id", "weight", "datetime"]
        facts = self.businesses.assign(categories=self.businesses.categories.str.split(", "))
        facts = facts[list(FEATURES)].loc[table.item_id.unique()].reset_index(names="id")
        features = facts.melt("id", var_name="feature").explode("value").dropna()
        return Dataset.construct(table, item_features_df=features, cat_item_features=FEATURES)

    def measure(self, scores: Any) -> dict[str, float]:
        by_user = td.ranking_by_user(scores, ~self.question.allowed, self.question.liked)
        return dict(zip(td.RANK_METRICS, by_user.mean(axis=0).tolist(), strict=True))


def factors_of(kind: Any) -> Model:
    def scores(task: Task, fade_days: int | None = None, **settings: Any) -> Any:
        model = kind(random_state=0, num_threads=1, **settings)
        model.fit(task.matrix(fade_days), show_progress=False)
        return model.user_factors[task.tested] @ model.item_factors.T

    return scores


def bm25(task: Task, fade_days: int | None, **settings: Any) -> Any:
    matrix = task.matrix(fade_days).astype(float)
    model = BM25Recommender(num_threads=1, **settings)
    model.fit(matrix, show_progress=False)
    return (matrix[task.tested] @ model.similarity).toarray()


def rectools_of(make: Callable[..., Any]) -> Model:
    def scores(task: Task, fade_days: int | None, **settings: Any) -> Any:
        dataset = task.dataset(fade_days)
        lists = make(**settings).fit(dataset).recommend(task.tested, dataset, td.TOP_K, True)
        table = np.full(task.question.liked.shape, -td.TOP_K - 1.0)
        table[np.searchsorted(task.tested, lists.user_id), lists.item_id] = -lists["rank"]
        return table

    return scores


def lightfm(epochs: int, **settings: Any) -> Any:
    inner = LightFM(no_components=64, loss="warp", random_state=0, **settings)
    return models.LightFMWrapperModel(inner, epochs=epochs, num_threads=1)


FADES = [None, 730, 240]
GRIDS: dict[str, tuple[Model, dict[str, list[Any]]]] = {
    "implicit: ALS": (
        factors_of(AlternatingLeastSquares),
        {
            "fade_days": [730, 240, 120],
            "factors": [96, 192],
            "regularization": [100, 400],
            "alpha": [30, 120],
        },
    ),
    # It ignores weights.
    "implicit: BPR": (
        factors_of(BayesianPersonalizedRanking),
        {
            "factors": [96, 192],
            "regularization": [0.001, 0.003, 0.01],
            "learning_rate": [0.05, 0.1],
        },
    ),
    "implicit: BM25 neighbours": (
        bm25,
        {"fade_days": FADES, "K": [300, 3000], "K1": [1.2, 100], "B": [0.1, 0.25, 0.75]},
    ),
    "RecTools: EASE": (
        rectools_of(models.EASEModel),
        {"fade_days": FADES, "regularization": [100, 300, 1000]},
    ),
    "RecTools: PureSVD": (
        rectools_of(lambda **settings: models.PureSVDModel(random_state=0, **settings)),
        {"fade_days": FADES, "factors": [16, 32, 96]},
    ),
    "RecTools: LightFM with city, postal code and categories": (
        rectools_of(lightfm),
        {"fade_days": FADES, "epochs": [5, 20], "learning_rate": [0.02, 0.05]},
    ),
}


def main() -> None:
    warnings.filterwarnings("ignore", "Method expects CSR input")
    folder, cut = Path(sys.argv[1]), pd.Timestamp(sys.argv[2])
    businesses = td.read_lines(folder, "business", td.BUSINESS_FIELDS)
    raw = td.read_lines(folder, "review", ["user_id", "business_id", "stars", "date"]).dropna()
    reviews = raw.assign(
        user=pd.factorize(raw.user_id)[0],
        item=pd.Index(businesses.business_id).get_indexer(raw.business_id),
        like=raw.stars >= 4,
        date=pd.to_datetime(raw.date),
    ).query("item >= 0")
    validation = Task(reviews, businesses, cut - pd.Timedelta(days=DAYS))
    test = Task(reviews, businesses, cut)

    results = {}
    for name, (model, grid) in GRIDS.items():
        trials = [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]
        recalls = [validation.measure(model(validation, **each))["recall_at_20"] for each in trials]
        chosen = trials[int(np.argmax(recalls))]
        start = time.process_time()
        figures = test.measure(model(test, **chosen))
        results[name] = figures | {
            "settings": chosen,
            "trials": len(trials),
            "validation_recall": max(recalls),
            "seconds": time.process_time() - start,
        }
        print(name, results[name], file=sys.stderr)
    print(json.dumps({"users": len(test.tested), "models": results}))


if __name__ == "__main__":
    main()
