"""The fork server imports this, so that a new process starts with its modules and pages ready."""

import gc
from importlib import import_module
from multiprocessing.forkserver import ForkServer
from pkgutil import walk_packages
from unittest.mock import patch

import projections
from cli.server.workbench.templating import _templates
from ledger import Ledger
from tests.faults.workload import requests

_SCALED_DOWN = {
    # Small ledgers must still span several commits.
    "ledger.importing.importer._BATCHES_A_COMMIT": 2,
    "ledger.importing.importer._RECORDS_A_BATCH": 4,
    "projections.views.runner.EVENTS_A_COMMIT": 250,
    # A short fault must outlast the wait for it.
    "ledger.store.postgres._PATIENCE": 3,
    "ledger.store.sqlite._WAIT_MS": 100,
    "cli.server.limits.TOKEN_SECONDS": 2,
    "cli.server.limits.STORE_SECONDS": 2,
    "cli.server.workbench.sent_forms._WAIT_SECONDS": 0.3,
    # On a busy machine a page of low priority would starve, with the ledger locked.
    "cli.server.limits.PAGE_NICENESS": 0,
    "ledger.signing.personal.COST": (64, 1, 1),
}

for name, value in _SCALED_DOWN.items():
    patch(name, value).start()

# A fork has its own children made by this fork server, and does not start another.
patch.object(ForkServer, "ensure_running", lambda _: None).start()

for package in ("ledger", "projections", "cli.commands", "cli.server", "uvicorn.lifespan"):
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
for name in ("anyio._backends._asyncio", "httpcore", "uvicorn.loops.auto", "tests.faults.job"):
    import_module(name)

for name in _templates().list_templates(["html"]):
    _templates().get_template(name)

with Ledger.scratch() as ledger:
    for records, _ in zip(requests(0, "A"), range(20), strict=False):
        ledger.submit(records)
    projections.report(ledger, "play")
    projections.verify(ledger)

# Otherwise each fork's first collection would copy all the memory that it shares.
gc.freeze()
