"""One client of the chaos test, with its simple model of what the servers have acknowledged.

A client has a user, a restaurant and a model name of its own, so its model needs no other's. It
repeats each write under one request id until some server acknowledges it.
"""

import itertools
import random
import time
from collections import Counter

import grpc
import maitre
from harness import PATIENCE_SECONDS
from maitre import v1

DATASET = "d"
TRANSIENT = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED", "RESOURCE_EXHAUSTED", "CANCELLED"}


class Client:
    def __init__(self, number, seed, servers, restaurants):
        """`servers` are Connections. The restaurant restaurants[number] is this client's."""
        self.counts = Counter()
        self._name = f"client{number}"
        self._random = random.Random(f"{seed} {number}")
        self._servers = servers
        self._restaurants = restaurants[8:14]
        self._own_restaurant = restaurants[number]
        self._numbers = itertools.count()
        self._replays = []  # Each acknowledged write, with its answer.

        # The model.
        self._user = self._new_id()
        self._first_revision = None  # Of the user's reviews.
        self._reviews = {}  # The user's, by id: (restaurant, stars, text).
        self._review_ids = set()  # Those that any revision holds, even if they have been removed.
        self._thumbs = []  # The user's reviews without ids, in order: (restaurant, stars).
        self._erased = {}  # Erased users' reviews, by user.
        self._closed = False
        self._revision = 1  # Of the last write.
        self._versions = {}  # The revision that each version was trained on.
        self._live = []  # The history of the alias "live".

    def step(self):
        """Makes one write at random, and checks the answers that follow it."""
        weights = {
            self._thumb: 10,
            self._review: 6,
            self._import: 3,
            self._update: 3,
            self._verdict: 2,
            self._remove: 2,
            self._take_down: 1,
            self._erase: 1.5,
            self._train: 1,
            self._promote: 1.5,
            self._roll_back: 1,
            self._replay: 4,
        }
        [write] = self._random.choices(list(weights), list(weights.values()))
        if not self._versions:
            write = self._train
        server = write()
        if server is None:
            return
        self.counts[write.__name__.strip("_").replace("_", " ")] += 1
        self._check_answer(server, took_the_write=True)
        self._check_answer(self._random.choice(self._servers), took_the_write=False)
        if self._random.random() < 0.1:
            self.check_stored()

    def check_stored(self):
        """Compares all that is stored of this client's with the model."""
        export = v1.ExportDatasetRequest(dataset=DATASET)
        parts = self._insist(lambda client: list(client.export_dataset.send(export, 20)))[1]
        stored = [review for part in parts for review in part.reviews]
        ours = [each for each in stored if self._name in each.review_id + each.user_id]
        assert {each.user_id for each in ours} <= {self._user}, "an erased review is stored"
        ours.sort(key=lambda review: review.date.seconds)
        thumbs = [(r.business_id, r.stars) for r in ours if r.review_id.startswith("~")]
        assert sorted(thumbs, key=first) == sorted(self._thumbs, key=first)
        assert self._reviews == {
            r.review_id: (r.business_id, r.stars, r.text) for r in ours if r.review_id[0] != "~"
        }
        models = self._insist(lambda client: client.list_models.page.send(all_models(), 20))[1]
        versions = {each.version for each in models.models if each.name == self._name}
        assert versions == set(self._versions)
        self.counts["checks of what is stored"] += 1

    def _check_answer(self, server, took_the_write):
        request = v1.RecommendRequest(
            model=self._name,
            user_id=self._user,
            candidate_ids=[self._own_restaurant],
            min_revision=0 if took_the_write else self._revision,
        )
        if not self._versions:
            return
        oldest = max(self._revision, server.acknowledged)
        answer = self._insist(lambda client: client.recommend.send(request, 5), server)[1]
        assert answer.provenance.revision >= oldest, "an answer from before a write"
        rated = {each[0] for each in (*self._reviews.values(), *self._thumbs)}
        assert answer.rating_count == len(rated)
        assert answer.recommendations[0].closed_for_good == self._closed
        self.counts["checks of an answer"] += 1

    def _check_version(self, server):
        request = v1.RecommendRequest(model=self._name)
        answer = self._insist(lambda client: client.recommend.send(request, 5), server)[1]
        assert answer.provenance.model_version == (self._live or sorted(self._versions))[-1]
        self.counts["checks of an answer"] += 1

    def _new_id(self):
        return f"{self._name}-{next(self._numbers)}"

    def _insist(self, call, server=None):
        """Calls until a server answers, and gives that server and its answer."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            chosen = server or random.choice(self._servers)
            try:
                return chosen, call(chosen.client())
            except maitre.Error as error:
                assert error.code.name in TRANSIENT, error
                assert time.monotonic() < deadline, f"no server has answered for long: {error}"
                self.counts["calls repeated"] += 1
                time.sleep(0.1)

    def _send(self, method, request):
        """Sends a write. One try in ten is given up so soon that its outcome is unknown."""
        request.request_id = self._new_id()

        def call(client):
            timeout = random.uniform(0.001, 0.02) if random.random() < 0.1 else 3
            return getattr(client, method).send(request, timeout)

        return self._acknowledged(call)

    def _acknowledged(self, call):
        server, answer = self._insist(call)
        self._replays.append((call, answer))
        if not isinstance(answer, v1.Operation) and hasattr(answer, "revision"):
            assert answer.revision >= self._revision
            self._revision = answer.revision
            server.acknowledge(answer.revision)
        return server, answer

    def _replay(self):
        """A copy of an earlier write arrives late."""
        call, first_answer = self._random.choice(self._replays)
        server, answer = self._insist(call)
        if isinstance(answer, v1.Operation):
            assert answer.id == first_answer.id
        else:
            assert answer == first_answer
        # This server has not taken the later writes, so it may not have heard of them yet.
        self._check_answer(server, took_the_write=False)
        self.counts["replay"] += 1

    def _new_review(self, review_id):
        return v1.Review(
            review_id=review_id,
            business_id=self._random.choice(self._restaurants),
            user_id=self._user,
            stars=self._random.randint(1, 5),
            text=f"These are the words of {self._new_id()}, and nobody else's."
            if review_id
            else "",
        )

    def _some_review_id(self):
        return f"{self._user}-review{self._random.randrange(6)}"

    def _note(self, review):
        self._first_revision = self._first_revision or self._revision
        if review.review_id:
            self._review_ids.add(review.review_id)
            self._reviews[review.review_id] = (review.business_id, review.stars, review.text)
        else:
            self._thumbs.append((review.business_id, review.stars))

    def _add(self, review):
        server, _ = self._send(
            "add_reviews", v1.AddReviewsRequest(dataset=DATASET, reviews=[review])
        )
        self._note(review)
        return server

    def _thumb(self):
        return self._add(self._new_review(""))

    def _review(self):
        return self._add(self._new_review(self._some_review_id()))

    def _import(self):
        """It pauses half way, and brings erased reviews, with their author and without."""
        reviews = [self._new_review(self._some_review_id()) for _ in range(3)]
        erased = []
        for user, theirs in list(self._erased.items())[-2:]:
            for n, (review_id, (restaurant, stars, text)) in enumerate(theirs.items()):
                fields = {"business_id": restaurant, "stars": stars, "text": text}
                erased.append(v1.Review(review_id=review_id, user_id=user * (n % 2), **fields))
        start = {"dataset": DATASET, "request_id": self._new_id()}
        pause = self._random.choice((0, 0.05, 0.5))

        def messages():
            yield v1.ImportDatasetRequest(start=start)
            yield v1.ImportDatasetRequest(records={"reviews": reviews})
            time.sleep(pause)
            yield v1.ImportDatasetRequest(records={"reviews": erased})
            yield v1.ImportDatasetRequest(finish={})

        server, summary = self._acknowledged(lambda client: client.import_dataset(messages(), 8))
        assert summary.reviews_of_erased_users == len(erased)
        for review in reviews:
            self._note(review)
        return server

    def _update(self):
        self._closed = not self._closed
        business = {"business_id": self._own_restaurant, "closed_for_good": self._closed}
        mask = {"paths": ["closed_for_good"]}
        request = v1.UpdateBusinessRequest(dataset=DATASET, business=business, update_mask=mask)
        return self._send("update_business", request)[0]

    def _verdict(self):
        self._closed = not self._closed
        check = {
            "business_id": self._own_restaurant,
            "verdict": "CLOSED_FOR_GOOD" if self._closed else "CORRECTED",
            "opening_hours": "Mo-Sa 11:00-22:00",
        }
        request = v1.RecordVerdictsRequest(dataset=DATASET, checks=[check])
        return self._send("record_verdicts", request)[0]

    def _remove(self):
        review_id = self._some_review_id()
        request = v1.RemoveRecordsRequest(
            dataset=DATASET, review_ids=[review_id], allow_missing=True
        )
        server, summary = self._send("remove_records", request)
        assert summary.reviews_removed == (self._reviews.pop(review_id, None) is not None)
        return server

    def _take_down(self):
        review = self._new_review(self._new_id())
        first_revision = self._first_revision
        self._add(review)
        request = v1.TakeDownReviewsRequest(dataset=DATASET, review_ids=[review.review_id])
        assert self._send("take_down_reviews", request)[1].reviews_taken_down == 1
        del self._reviews[review.review_id]
        self._review_ids.remove(review.review_id)
        self._first_revision = first_revision
        review.review_id = self._new_id()
        request = v1.AddReviewsRequest(dataset=DATASET, reviews=[review])
        server, summary = self._send("add_reviews", request)
        assert summary.reviews_taken_down == 1
        return server

    def _erase(self):
        request = v1.EraseUserRequest(dataset=DATASET, user_id=self._user)
        server, answer = self._send("erase_user", request)
        assert answer.reviews_erased == len(self._review_ids) + len(self._thumbs)
        assert {name for name in answer.models_to_retrain if name.startswith(self._name)} == {
            f"{self._name}@{version}"
            for version, revision in self._versions.items()
            if self._first_revision and revision >= self._first_revision
        }
        self._erased[self._user] = self._reviews
        self._reviews, self._thumbs, self._first_revision = {}, [], None
        self._review_ids = set()
        self._check_answer(server, took_the_write=True)
        self._user = self._new_id()
        return server

    def _train(self):
        request = v1.TrainRequest(task="TASTE", dataset=DATASET, name=self._name)
        asking = v1.GetOperationRequest(id=self._send("train", request)[1].id)
        while True:
            server, operation = self._insist(lambda client: client.get_operation.send(asking, 3))
            if operation.done:
                break
            time.sleep(0.05)
        if operation.HasField("error"):
            assert operation.error.code == grpc.StatusCode.ABORTED.value[0], operation.error
            self.counts["trainings cut off three times"] += 1
            return None
        assert operation.model.revision >= self._revision
        self._versions[operation.model.version] = operation.model.revision
        self._check_version(server)
        return server

    def _promote(self):
        version = self._random.choice(list(self._versions))
        server, _ = self._send(
            "promote_model", v1.PromoteModelRequest(name=f"{self._name}@{version}")
        )
        self._live = self._live or sorted(self._versions)
        if version != self._live[-1]:
            self._live.append(version)
        self._check_version(server)
        return server

    def _roll_back(self):
        if len(self._live) < 2:
            return None
        server, move = self._send("roll_back_model", v1.RollBackModelRequest(name=self._name))
        assert (move.previous_version, move.version) == (self._live.pop(), self._live[-1])
        self._check_version(server)
        return server


def first(pair):
    return pair[0]


def all_models():
    return v1.ListModelsRequest(page_size=1000)
