"""Times one topic model of gensim or scikit-learn, and saves its topics as words x topics.

Usage: topics.py METHOD MATRIX.npz TOPICS OUT.npy
"""

import json
import sys
import time

import numpy as np
import scipy.sparse
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel, LsiModel
from sklearn.decomposition import TruncatedSVD


def main() -> None:
    method, matrix, count = sys.argv[1], scipy.sparse.load_npz(sys.argv[2]), int(sys.argv[3])
    names = {column: str(column) for column in range(matrix.shape[1])}
    corpus = list(Sparse2Corpus(matrix, documents_columns=False)) if method == "lda" else None
    start = time.perf_counter()
    if method == "lda":
        lda = LdaModel(corpus, count, names, eval_every=None, random_state=0)
        topics = lda.get_topics().T
    elif method == "lsi":
        lsi = LsiModel(matrix.T, count, names, dtype=np.float32, random_seed=0)
        topics = lsi.projection.u
    else:
        topics = TruncatedSVD(count, algorithm=method, random_state=0).fit(matrix).components_.T
    print(json.dumps({"seconds": time.perf_counter() - start}))
    np.save(sys.argv[4], topics)


if __name__ == "__main__":
    main()
