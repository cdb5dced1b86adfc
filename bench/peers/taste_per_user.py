"""Times the grids of taste_sklearn.py, and one user's votes on many restaurants.

Usage: taste_per_user.py DATA_DIR LEXICON_DIR USERS RESTAURANTS
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import taste_data as td
import taste_sklearn as per_user

seconds: dict[str, float] = defaultdict(float)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Stands in for the program's own, which counts CPU time."""
    start = time.perf_counter()
    yield
    seconds[name] += time.perf_counter() - start


def time_grids(reviews: Any, lexicon: Any, users: int) -> dict[str, Any]:
    test, validation = td.split(reviews), td.split(reviews, validate=True)
    tables = []
    with stage("grids"):
        for user in range(users):
            per_user.run_grid(user, *validation, lexicon)
            tables.append(per_user.run_grid(user, *test, lexicon))
    votes = pd.concat(tables)
    names = [name for name in votes.columns if "/" in name]
    return {
        "seconds": seconds["grids"],
        "forest_seconds": seconds["fit_rf"] + seconds["predict_rf"],
        "auc": {name: td.auc(votes.like.to_numpy(), votes[name].to_numpy()) for name in names},
    }


def time_votes(data: Path, reviews: Any, businesses: Any, lexicon: Any, count: int) -> Any:
    own = reviews[reviews.user == 0]
    grid = per_user.UserGrid(own, lexicon)
    # Maitre may take a business under Yelp's top-level "Food" for a shop, and not score it.
    shops = np.flatnonzero(businesses.categories.fillna("").str.contains("(?:^|, )Food(?:,|$)"))
    unseen = np.setdiff1d(reviews.item, np.union1d(own.item, shops))
    items = np.random.default_rng(0).permutation(unseen)[:count]
    models = []
    for name in (f"{features}/svm" for features in per_user.FEATURE_SETS):
        with stage(name):
            shares = grid.votes(reviews, items, [name])[name]
        models.append({"seconds": seconds[name], "shares": shares.tolist()})
    return {
        "user_id": td.read_lines(data, "review", ["user_id"]).user_id.mode()[0],
        "business_ids": businesses.business_id[items].tolist(),
        "models": models,
    }


def main() -> None:
    per_user.stage = stage
    data, lexicon = Path(sys.argv[1]), td.read_lexicon(Path(sys.argv[2]))
    reviews, businesses = td.load(data)
    grids = time_grids(reviews, lexicon, int(sys.argv[3]))
    votes = time_votes(data, reviews, businesses, lexicon, int(sys.argv[4]))
    print(json.dumps({"grids": grids, "votes": votes}))


if __name__ == "__main__":
    main()
