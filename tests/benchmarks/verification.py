"""The quicker checks against a full one, and bundles."""

import shutil
from statistics import median

from ledger import Ledger

EVENTS_A_DAY = 43_000


def measure(bench):
    (large, many, _), (small, few, _) = bench.kept(bench.largest), bench.kept(100_000)
    notes = {large: bench.folder / "large.checkpoint", small: bench.folder / "small.checkpoint"}
    for db, path in notes.items():
        with Ledger.open(db, bench.key) as ledger:
            path.write_text(ledger.checkpoint_at(ledger.position - EVENTS_A_DAY))
    pairs = [
        [bench.run(db, "verify", "--since", path)[0] for db, path in notes.items()]
        for _ in range(bench.runs + 2)
    ]
    slow, quick = map(median, zip(*pairs, strict=True))
    work, against = "`verify --since`, a day's events, ms", f"{quick * 1000:.0f} at {few:,}"
    bench.show(work, f"{slow * 1000:.0f} at {many:,}", against, slow / quick)

    seal = median(bench.run(large, "verify", "--seal-only")[0] for _ in range(bench.runs))
    full = bench.once(large, "verify")[0]
    work = f"`verify --seal-only` at {many:,}, events a second"
    bench.show(work, f"{many / seal:,.0f}", f"a full check {many / full:,.0f}", full / seal)
    _bundles(bench)


def _bundles(bench):
    db, size, _ = bench.kept(1_000_000)
    plain, packed = bench.folder / "plain", bench.folder / "packed"
    bench.run(db, "export", plain)
    bench.run(db, "export", packed, "--compress")
    whole, small = (
        sum(file.stat().st_size for file in folder.iterdir()) / size for folder in (plain, packed)
    )
    work = "A compressed bundle, bytes for an event"
    bench.show(work, f"{small:.0f}", f"plain {whole:.0f}", whole / small)
    every, one = (
        size / bench.run(db, "verify", "--bundle", packed, *cores)[0]
        for cores in ([], ["--cores=1"])
    )
    work = "`verify --bundle`, compressed, events a second"
    bench.show(work, f"{every:,.0f}", f"on one core {one:,.0f}", every / one)
    for folder in (plain, packed):
        shutil.rmtree(folder)
