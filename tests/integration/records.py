"""Small datasets, written and read through the Python package."""

import contextlib
import json

import maitre
import pytest
from maitre import v1


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def business(business_id, **fields):
    return {"business_id": business_id, "name": business_id, **fields}


def review(review_id, text="Fine.", **fields):
    return {"review_id": review_id, "business_id": "b", "user_id": "u", "text": text, **fields}


def event(event_id, kind="CLICK", **fields):
    return {"event_id": event_id, "business_id": "b", "user_id": "u", "kind": kind, **fields}


def send(client, businesses=(), reviews=(), events=(), meanwhile=lambda: None, **options):
    """Imports into the dataset "d". `meanwhile` runs after the import has been opened."""

    def messages():
        yield v1.ImportDatasetRequest(start={"dataset": "d", **options})
        meanwhile()
        records = {"businesses": businesses, "reviews": reviews, "events": events}
        yield v1.ImportDatasetRequest(records=records)
        yield v1.ImportDatasetRequest(finish={})

    return client.import_dataset(messages())


def stored(client, revision=0):
    """The businesses, reviews and events of a revision of "d", each by id."""
    parts = list(client.export_dataset(dataset="d", revision=revision))
    tables = {"businesses": "business_id", "reviews": "review_id", "events": "event_id"}
    found = []
    for table, key in tables.items():
        records = [record for part in parts for record in getattr(part, table)]
        found.append({getattr(record, key): record for record in records})
        assert len(found[-1]) == len(records), f"an id occurs twice among the {table}"
    if revision == 0:
        totals = client.get_dataset(name="d")
        counts = [totals.business_count, totals.review_count, totals.event_count]
        assert counts == [len(records) for records in found]
    return found


def texts(client, revision=0):
    """The text of each review, by id."""
    return {key: each.text for key, each in stored(client, revision)[1].items()}


@contextlib.contextmanager
def refused(code, words):
    with pytest.raises(maitre.Error, match=words) as failure:
        yield
    assert failure.value.code.name == code
