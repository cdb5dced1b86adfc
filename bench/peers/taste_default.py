"""Trains the model of taste_best.py, with no baseline or ablation, and then tests it.

Usage: taste_default.py DATA_DIR
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import taste_best as best
import taste_data as td
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer


def main() -> None:
    start = time.perf_counter()
    reviews, businesses = td.load(Path(sys.argv[1]))
    train, test = td.split(reviews)
    shape = users, items = reviews.user[reviews.eligible].max() + 1, len(businesses)

    def visits(rows: Any) -> Any:
        rows = rows[rows.user < users]
        return best.matrix(rows.user, rows.item, shape).sign()

    vectorizer = CountVectorizer(token_pattern=r"[a-z][a-z']*", min_df=10, binary=True)
    words = vectorizer.fit_transform(train.pop("text")).astype(np.float32)
    names = vectorizer.get_feature_names_out().astype(str)
    profiles = best.text_profiles(train, words, names, items)
    like_weights = best.fit_logistic(best.out_of_fold(train, "stars", profiles, users), best.LIKE)
    like = best.LikeModel(train, "stars", profiles)

    inner, valid = train[~train.valid], train[train.valid]
    areas = best.areas(businesses)
    signals = best.LikeModel(inner, "stars", profiles).signals(inner, users)
    blend = best.RankModel(inner, areas, profiles).signals(
        visits(inner), best.combine(signals, like_weights)
    )
    seen, liked = visits(inner).toarray() > 0, visits(valid[valid.like]).toarray() > 0
    rank_weights = best.fit_blend(blend, best.RANK, seen, liked)
    rank = best.RankModel(train, areas, profiles)
    seconds = time.perf_counter() - start

    logits = best.combine(like.signals(train, users), like_weights)
    scores = best.combine(rank.signals(visits(train), logits), rank_weights)
    seen, liked = visits(train).toarray() > 0, visits(test[test.like]).toarray() > 0
    figures = td.like_metrics(test, expit(logits[test.user, test.item]))
    figures |= zip(
        td.RANK_METRICS, td.ranking_by_user(scores, seen, liked).mean(axis=0), strict=True
    )
    print(json.dumps({"seconds": seconds, **figures}, default=float))


if __name__ == "__main__":
    main()
