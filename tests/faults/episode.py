"""One new ledger, a run of faults against the workers that use it, and its audit."""

import time
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from click.testing import CliRunner

import projections
from cli.main import main
from ledger import Ledger
from tests.faults.auditor import Testimony, audit
from tests.faults.crew import Crew, Failed
from tests.faults.people import FIRST_PASSWORDS, appoint
from tests.faults.workload import IMPORTED, requests


def episode(site, seed, kinds):
    """Returns the faults injected by kind, other figures, and all that was found wrong."""
    random, injected, findings = Random(seed), Counter(), []
    with TemporaryDirectory(prefix="pitledger-faults-") as name:
        folder = Path(name)
        site.empty()
        with Ledger.create(site.db, folder / "key", timezone="America/Los_Angeles") as ledger:
            (folder / "token").write_text(appoint(ledger))
        # The workers end by `kill -9` too, so no last retry can mend what the audit should find.
        with Crew(site, folder, seed) as crew:
            try:
                crew.start_all()
                for kind in kinds:
                    crew.stir(random)
                    time.sleep(random.uniform(0, 0.04))
                    site.faults[kind](crew, random)
                    injected[kind] += 1
                    crew.recover()
            except Failed as failure:
                findings.append(f"after {injected.total()} of {kinds}: {failure}")
        findings += [f"{worker}: {trace}" for worker, trace in crew.said("finding")]
        findings += _unexpected(folder / "server.log")
        site.settle()
        with Ledger.open(site.db) as ledger:
            projections.catch_up(ledger)
        testimony = _testimony(crew, seed)
        findings += audit(site.db, testimony, commands_on(site.db, folder / "key"))
    answered = {(answer["source"], answer["request"]) for answer in testimony.answers}
    figures = {
        "episodes": 1,
        "records acknowledged": sum(len(testimony.requests[s][n]) for s, n in answered),
        "forms acknowledged": sum(form["answer"] == "done" for form in testimony.forms),
        "readings checked": len(testimony.sightings),
        "retries": len(crew.said("unavailable")),
    }
    return injected, figures, findings


def _testimony(crew, seed):
    done = [what for _, what in crew.said("done")]
    answers = [what for what in done if "source" in what]
    sent = {
        source: list(islice(requests(seed, source), crew.acknowledged(source) + 2))
        for source in crew.sources
    }
    sightings = [what for what in done if "root" in what]
    forms = {form["id"]: form for _, form in crew.said("form")}
    return Testimony(sent, {IMPORTED}, answers, sightings, [*forms.values()], FIRST_PASSWORDS)


def _unexpected(log):
    return [f"server: {line}" for line in log.read_text().splitlines() if "Traceback" in line]


def commands_on(db, key):
    def command(*arguments, password=None):
        runner = CliRunner(env={"PITLEDGER_PASSWORD": password})
        result = runner.invoke(main, ["--db", db, "--key", str(key), *arguments])
        return result.exit_code, result.output

    return command
