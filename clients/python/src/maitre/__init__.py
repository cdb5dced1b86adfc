"""A client for Maitre.

with maitre.connect() as client:
    week = client.predict_hours(business_id="...")
"""

from maitre import v1
from maitre._calls import Error
from maitre._client import Client, connect
from maitre._days import InferredDay, days_of

__all__ = ["Client", "Error", "InferredDay", "connect", "days_of", "v1"]
