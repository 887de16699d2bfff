"""The fork server imports this, so that a new worker starts with its modules and odds ready."""

from importlib import import_module

import projections
from ledger import Ledger
from tests.faults.workload import requests

import_module("ledger.store.postgres")
import_module("tests.faults.crew")

with Ledger.scratch() as ledger:
    for records, _ in zip(requests(0, "A"), range(20), strict=False):
        ledger.submit(records)
    projections.report(ledger, "play")
