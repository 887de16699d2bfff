"""Runs the examples of a manual, today's or the last release's, as a reader would.

`python -m tests.support.manual` prints today's examples, to be frozen when a release is made.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from textwrap import dedent

from ledger import Ledger
from tests.support.house import House
from tests.support.month import worked_day
from tests.support.people import make_token
from tests.support.records import DAY, TWO, WHY, Script
from tests.support.server import ROOT, Server, eventually

PAGES = {"README": ROOT / "README.md"} | {
    page.relative_to(ROOT / "docs").with_suffix("").as_posix(): page
    for page in sorted(ROOT.glob("docs/**/*.md"))
}
# Their commands need root, Docker or hours. tests/deploy and tests/faults stand in for them.
_NOT_RUN = "operations", "faults"


def examples_in(text):
    """The language and the code of each shell and Python example."""
    blocks = re.findall(r"```(sh|python)\n(.*?) *```", text, re.DOTALL)
    return [(language, dedent(code)) for language, code in blocks]


def todays_examples():
    pages = {page: examples_in(file.read_text("utf-8")) for page, file in PAGES.items()}
    return {page: pages[page] for page in pages if pages[page] and page not in _NOT_RUN}


def run_example(page, number, code, request):
    """Give a page's example, counted from 0, what its text assumes, and check what it does."""
    runner = _RUNNERS.get((page, number), _commands)
    runner(code, request.getfixturevalue("tmp_path"), request)


def _environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if "PITLEDGER" not in name}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return inherited | {"PATH": path, "no_proxy": "*"} | variables


def _run(command, folder, **variables):
    env = _environment(**variables)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def _bash(code):
    return ["bash", "-e", "-o", "pipefail", "-c", code]


@contextmanager
def _running(command, folder, **variables):
    """For an example that does not end. Gives a function that returns its output so far."""
    env, log = _environment(**variables), folder / "output.log"
    with log.open("w") as out:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=out, stderr=out, start_new_session=True
        )

    def output():
        assert not process.poll(), log.read_text()
        return log.read_text()

    try:
        yield output
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _new_ledger(folder):
    return Ledger.create(folder / "pitledger.db", timezone="America/Los_Angeles")


def _commands(code, folder, request):
    if "demo/" in code:
        shutil.copytree(request.getfixturevalue("demo"), folder / "demo")
    assert "Nothing to show" not in _run(_bash(code), folder)


def _evidence(code, folder, request):
    """It verifies three times, and a small ledger will do in place of the demo's."""
    (folder / "demo").mkdir()
    with Ledger.create(folder / "demo/ledger.db", timezone="UTC") as ledger:
        ledger.submit(House(1, [{}], days=4).records)
    _run(_bash(code), folder)


def _operators_first_steps(code, folder, request):
    request.getfixturevalue("passwords")
    pitledger = request.getfixturevalue("pitledger")
    *_, verified = [pitledger(*shlex.split(line)[1:]) for line in code.splitlines()]
    assert re.search(r"OK: \d+ events", verified.stdout)


def _integrators_first_steps(code, folder, request):
    """Run twice, they store once."""
    with _new_ledger(folder) as ledger:
        pit = make_token(ledger, "pit", ["write"])
        cage = make_token(ledger, "cage", ["feed", "cage"])
    with Server(folder / "pitledger.db", None) as server:
        first, again = (
            _run(_bash(code), folder, URL=server.url, PIT=pit, CAGE=cage) for _ in range(2)
        )
    assert re.findall(r'"accepted":(\d)', first + again) == ["4", "1", "0", "0"]
    assert "pitledger.request.v2" in first


def _serving(code, folder, request):
    """It takes a free port in place of 8080."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    code = code.replace(":8080", f":{port}")
    code = code.replace("pitledger serve", f"pitledger serve --port {port}")
    with _running(_bash(f"{code}echo finished"), folder) as output:
        eventually(lambda: "finished" in output())
        assert '"accepted":2' in output()
        assert re.search(r'"fills": ?"20000.00"', output())


def _feed_to_a_file(code, folder, request):
    def records():
        lines = (folder / "cage.jsonl").read_text().splitlines()
        return [json.loads(line)["data"]["record"] for line in lines]

    (folder / "cage.jsonl").touch()
    with _new_ledger(folder) as ledger:
        send = Script(ledger)
        first = send("fill", slip=1, amount=5)
        with _running(_bash(code), folder) as output:
            eventually(lambda: output() or records())
            second = send("fill", slip=2, amount=5)
            eventually(lambda: output() or records()[1:])
            assert (output(), records()) == ("", [first, second])


def _cage_consumer(code, folder, request):
    with _new_ledger(folder) as ledger:
        send = worked_day(Script(ledger))
        send("write_off", marker="1001", amount=90, **WHY)
        send("close_day", day=DAY, signed=TWO)
        token = make_token(ledger, "cage", ["feed"])
    with Server(folder / "pitledger.db", None) as server:
        command = [sys.executable, "-c", code, server.url, "cage.db"]
        with _running(command, folder, CAGE_TOKEN=token) as output:
            assert eventually(output).strip() == f"{DAY} agrees"


def _library(code, folder, request):
    _run([sys.executable, "-c", code], folder)
    assert (folder / "house.db").exists()


def check_projection(code, folder, ledger, db):
    """The example of a projection counts each bet once, across a restart."""
    send, command = Script(ledger).open(), [sys.executable, "-c", code]

    def bet(count, on):
        ledger.submit([send.make("bet", round=1, on=on, amount="2.50") for _ in range(count)])

    def staked(output):
        output()
        with closing(sqlite3.connect(folder / "stakes.db")) as view, suppress(sqlite3.Error):
            return dict(view.execute("SELECT wager, total FROM stakes"))

    bet(400, "banker")
    with _running(command, folder, PITLEDGER_DB=db) as output:
        eventually(lambda: staked(output))
    bet(3, "tie")
    with _running(command, folder, PITLEDGER_DB=db) as output:
        eventually(lambda: staked(output) == {"banker": 100_000, "tie": 750})
        bet(1, "player")
        eventually(lambda: "player" in (staked(output) or ()))
        assert staked(output) == {"banker": 100_000, "tie": 750, "player": 250}


def _projection(code, folder, request):
    with _new_ledger(folder) as ledger:
        check_projection(code, folder, ledger, str(folder / "pitledger.db"))


_RUNNERS = {
    ("evidence", 0): _evidence,
    ("feed", 0): _feed_to_a_file,
    ("feed", 1): _cage_consumer,
    ("python", 0): _library,
    ("python", 1): _projection,
    ("service", 0): _serving,
    ("start/integrator", 0): _integrators_first_steps,
    ("start/operator", 0): _operators_first_steps,
}


if __name__ == "__main__":
    for name, examples in todays_examples().items():
        print(f"## {name}\n")
        for language, example in examples:
            print(f"```{language}\n{example}```\n")
