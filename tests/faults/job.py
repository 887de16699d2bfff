"""A process with a database of its own, in which it runs one episode after another."""

import signal
import sys
import traceback
from collections import Counter
from unittest.mock import patch

from tests.faults.episode import episode
from tests.faults.postgres_site import PostgresSite
from tests.faults.sqlite_site import SQLiteSite

SITES = {site.name: site for site in (SQLiteSite, PostgresSite)}


def unwind_on_signals():
    """So that servers are stopped and disks unmounted. A second signal must not interrupt that."""

    def unwind(*_):
        for number in numbers:
            signal.signal(number, lambda *_: None)
        sys.exit(1)

    for number in (numbers := (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)):
        signal.signal(number, unwind)


def job(database, may_mount, episodes, results):
    """`episodes` are pairs of a seed and the kinds of fault to inject."""
    unwind_on_signals()
    # The workers' short deadlines would fail an audit on a busy machine.
    patch("ledger.store.postgres._PATIENCE", 600).start()
    patch.dict("ledger.store.postgres._DEFAULTS", connect_timeout=600).start()
    patch("ledger.store.sqlite._WAIT_MS", 600_000).start()
    while episodes:
        with SITES[database](may_mount) as site:
            findings = []
            # An episode that failed may have left the site in any state.
            while episodes and not findings:
                seed, kinds = episodes.pop(0)
                try:
                    injected, figures, findings = episode(site, seed, kinds)
                except Exception:
                    injected, figures, findings = Counter(), {}, [traceback.format_exc()]
                results.send((seed, site.disk.method, injected, figures, findings))
