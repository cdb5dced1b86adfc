"""Times scikit-learn's vectoriser on each restaurant's reviews, with each word stemmed once.

Usage: hours_counts.py DATA_DIR
"""

import importlib
import json
import sys
import time
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer


def main() -> None:
    data = importlib.import_module("hours_data")
    documents = [" ".join(each.reviews) for each in data.load(Path(sys.argv[1]))]
    stem = data.Stems().__getitem__
    words = CountVectorizer().build_analyzer()
    vectoriser = CountVectorizer(analyzer=lambda text: map(stem, words(text)), min_df=3)
    start = time.perf_counter()
    counts = vectoriser.fit_transform(documents)
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, *counts.shape, int(counts.sum())]))


if __name__ == "__main__":
    main()
