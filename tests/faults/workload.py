"""What each source sends. A seed fixes it, so a restarted writer sends the same requests again."""

from itertools import islice
from random import Random

from cli.simulator import simulate

IMPORTED = "F"
_SIZES = (1, 1, 1, 2, 5, 9, 24)
_FILE_SIZES = (12, 20)


def requests(seed, source):
    """Lists of records without end, from a table that has the source's name."""
    random = Random(f"{seed}/{source}")
    records = simulate(tables=1, days=10_000, seed=random.getrandbits(32), shoes=1)
    while True:
        size = random.choice(_FILE_SIZES if source == IMPORTED else _SIZES)
        yield [_at_table(source, record) for record in islice(records, size)]


def _at_table(table, record):
    if "slip" in record:
        record["series"] = table
    if "marker" in record:
        record["marker"] += table
    return record | {"table": table}
