"""A Python gRPC server around the reference models, as the peer of Maitre's throughput.

Usage: python_server.py TASTE_DIR HOURS_DIR PROCESSES, with the reference programs on PYTHONPATH.

It trains both models, then starts a process for each core, as gRPC's guide advises for work that
holds the interpreter's lock. Each prints its address, and ends when standard input does. All that
does not depend on the request is worked out beforehand.
"""

import importlib
import multiprocessing
import os
import pickle
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import hours_best
import hours_data
import numpy as np
import pandas as pd
import taste_best
import taste_data
import xgboost
from grpc_tools import protoc
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from threadpoolctl import threadpool_limits

PROTOS = Path(__file__).parents[2] / "protos"
LIMIT = 10


class Taste:
    """The recipe "best" of taste_best.py."""

    def __init__(self, folder: Path) -> None:
        train, businesses = taste_data.load(folder)
        self.listings = businesses[["business_id", "name", "city", "categories"]].to_numpy()
        shape = users, items = train.user[train.eligible].max() + 1, len(businesses)
        vectorizer = CountVectorizer(token_pattern=r"[a-z][a-z']*", min_df=10, binary=True)
        words = vectorizer.fit_transform(train.pop("text")).astype(np.float32)
        names = vectorizer.get_feature_names_out().astype(str)
        profiles = taste_best.text_profiles(train, words, names, items)
        table = taste_best.out_of_fold(train, "stars", profiles, users)
        self.like_weights = taste_best.fit_logistic(table, taste_best.LIKE)

        def grid(rows: Any) -> Any:
            rows = rows[rows.user < users]
            return taste_best.matrix(rows.user, rows.item, shape).sign()

        inner, valid, areas = train[~train.valid], train[train.valid], taste_best.areas(businesses)
        signals = taste_best.LikeModel(inner, "stars", profiles).signals(inner, users)
        logit = taste_best.combine(signals, self.like_weights)
        blend = taste_best.RankModel(inner, areas, profiles).signals(grid(inner), logit)
        seen, liked = grid(inner).toarray() > 0, grid(valid[valid.like]).toarray() > 0
        self.rank_weights = taste_best.fit_blend(blend, taste_best.RANK, seen, liked)
        self.liking = taste_best.LikeModel(train, "stars", profiles)
        self.ranking = taste_best.RankModel(train, areas, profiles)

        ratings = taste_data.read_lines(folder, "review", ["user_id", "business_id", "stars"])
        self.items = pd.Index(businesses.business_id).get_indexer(ratings.business_id)
        self.stars = ratings.stars.to_numpy(float)
        self.rows = ratings.groupby("user_id").indices

    def answer(self, request: Any, response: Any) -> None:
        rows = self.rows[request.user_id]
        items, stars, user = self.items[rows], self.stars[rows], np.zeros(len(rows), int)
        own = pd.DataFrame({"user": user, "item": items, "stars": stars, "like": stars >= 4})
        logit = taste_best.combine(self.liking.signals(own, 1), self.like_weights)
        visits = taste_best.matrix(user, items, (1, len(self.listings)))
        scores = taste_best.combine(self.ranking.signals(visits, logit), self.rank_weights)[0]
        scores[items] = -np.inf
        best = np.argpartition(-scores, LIMIT)[:LIMIT]
        best = best[np.argsort(-scores[best])]
        for item, chance in zip(best, expit(logit[0, best]), strict=True):
            business_id, name, city, categories = self.listings[item]
            response.recommendations.add(
                business_id=business_id,
                name=name,
                city=city,
                categories=categories,
                like_probability=chance,
                score=scores[item],
            )


class Block:
    """One of the blocks U, C and H of hours_best.py, as an index from features to restaurants."""

    def __init__(self, rows: list[Any], tf_power: float, idf_power: float) -> None:
        table = hours_best.Table()
        for row in rows:
            table.append(row)
        names = list(table.columns)
        # A last row of each name's number tells which columns are kept, and in what order.
        table.append({name: number + 1 for number, name in enumerate(names)})
        counts, idf = table.matrix(len(rows), min_df=3)
        self.columns = {names[int(n) - 1]: i for i, n in enumerate(counts[-1].toarray()[0])}
        self.tf_power, self.weights = tf_power, idf**idf_power
        weighted = counts[:-1].power(tf_power).multiply(self.weights).tocsr()
        self.kernel = hours_best.cosines(weighted, len(rows))
        self.index = hours_best.normalize(weighted).T.tocsr()

    def cosines(self, counts: Any) -> Any:
        known = [name for name in counts if name in self.columns]
        columns = np.array([self.columns[name] for name in known], np.int32)
        values = np.array([counts[name] for name in known], np.float32) ** self.tf_power
        values *= self.weights[columns]
        return (values / (np.linalg.norm(values) or 1) @ self.index[columns])[None]


class Hours:
    """The default recipe of hours_best.py, which reads text alone."""

    def __init__(self, folder: Path) -> None:
        train = hours_data.load(folder)
        weeks = hours_data.weeks_of(train)
        words, contexts, rules = map(
            list, zip(*(hours_best.count_features(each.reviews) for each in train), strict=True)
        )
        self.blocks = Block(words, 1, 1), Block(contexts, 0.5, 0.5), Block(rules, 0.5, 1)
        self.mean = weeks.mean(axis=0)
        self.alphas, left_out = [], []
        kernels = self.kernels(*(vars(block).pop("kernel") for block in self.blocks))
        for kernel, penalty in zip(kernels, (0.1, 1.0, 0.5), strict=True):
            # The scores of the rows of an identity matrix are the ridge's own coefficients.
            probed = np.vstack([kernel, np.eye(len(train), dtype=np.float32)])
            scores = hours_best.ridge_scores(probed, weeks, penalty)
            left_out.append(scores[: len(train)])
            self.alphas.append((scores[len(train) :] - self.mean).astype(np.float32))
        rows = self.rows(left_out, [len(each.reviews) for each in train], rules)
        labels, bins = hours_best.by_day(weeks).ravel(), hours_best.BOOSTER["max_bin"]
        training = xgboost.QuantileDMatrix(rows, labels, max_bin=bins)
        self.booster = xgboost.train(hours_best.BOOSTER, training, num_boost_round=200)
        self.booster.set_param("nthread", 1)
        self.decode = hours_best.Decoder(weeks)

    @staticmethod
    def kernels(u: Any, c: Any, h: Any) -> list[Any]:
        return [np.exp((u + 0.3 * c + 0.1 * h) / 1.4 - 1) + 0.1, u, np.exp((c + h) / 2 - 1)]

    @staticmethod
    def rows(scores: list[Any], review_counts: list[int], rules: list[Any]) -> Any:
        reviews = np.array(review_counts)[:, None, None]
        columns = [*hours_best.score_columns(scores), reviews, *hours_best.mention_columns(rules)]
        stacked = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
        return stacked.reshape(-1, len(columns))

    def answer(self, request: Any, response: Any) -> None:
        counts = hours_best.count_features([review.text for review in request.reviews])
        kernels = self.kernels(*map(Block.cosines, self.blocks, counts))
        scores = [k @ alpha + self.mean for k, alpha in zip(kernels, self.alphas, strict=True)]
        chances = self.booster.inplace_predict(
            self.rows(scores, [len(request.reviews)], [counts[2]])
        )
        response.open_probability.extend(np.roll(chances, hours_best.DAY_START).tolist())
        edges = np.flatnonzero(np.diff(self.decode(chances)[0], prepend=False, append=False))
        for opens, closes in edges.reshape(-1, 2).tolist():
            response.intervals.add(
                day=opens // 24 + 1, opens=f"{opens % 24:02}:00", closes=f"{closes % 24:02}:00"
            )


def handler(model: Taste | Hours, module: str, method: str) -> Any:
    messages = importlib.import_module(f"maitre.v1.{module}_pb2")
    request_type = getattr(messages, f"{method}Request")
    response_type = getattr(messages, f"{method}Response")

    def answer(request: Any, _: Any) -> Any:
        model.answer(request, response := response_type())
        return response

    return grpc.unary_unary_rpc_method_handler(
        answer, request_type.FromString, response_type.SerializeToString
    )


def serve(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    taste, hours = pickle.loads((folder / "models").read_bytes())
    threadpool_limits(1)
    server = grpc.server(ThreadPoolExecutor(1))  # More threads only contend for the lock.
    handlers = {
        "Recommend": handler(taste, "recommendation", "Recommend"),
        "PredictHours": handler(hours, "prediction", "PredictHours"),
    }
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("maitre.v1.PredictionService", handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(f"127.0.0.1:{port}", flush=True)
    os.read(0, 1)


def main() -> None:
    taste, hours, processes = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = map(str, PROTOS.glob("maitre/v1/*.proto"))
        well_known = Path(protoc.__file__).with_name("_proto")
        protoc.main(
            ["protoc", f"-I{PROTOS}", f"-I{well_known}", f"--python_out={folder}", *sources]
        )
        (folder / "models").write_bytes(pickle.dumps((Taste(Path(taste)), Hours(Path(hours)))))
        spawn = multiprocessing.get_context("spawn")
        workers = [spawn.Process(target=serve, args=(folder,)) for _ in range(int(processes))]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()


if __name__ == "__main__":
    main()
