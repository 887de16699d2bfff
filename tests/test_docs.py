"""The manual's commands run, and its lists are whole. The service's pages have their own tests."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import fields

from ledger import Ledger
from ledger.admin.tokens import Tokens
from ledger.errors import BadRecordCause, Code
from ledger.events import CATALOGUE, Event
from ledger.events.access import Role
from ledger.events.office import ExceptionCode
from ledger.records import RECORD_TYPES
from projections.reports import REPORTS
from tests.support.house import House
from tests.support.records import Script
from tests.support.server import Server, eventually

ROOT = Path(__file__).parents[1]
PAGES = {"README": ROOT / "README.md"} | {
    page.relative_to(ROOT / "docs").with_suffix("").as_posix(): page
    for page in sorted(ROOT.glob("docs/**/*.md"))
}
ROLES = get_args(Role)
WITH_COMMAND = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def text(*names):
    return "".join(PAGES[name].read_text("utf-8") for name in names)


def run(*command, cwd, **variables):
    env = {name: value for name, value in WITH_COMMAND.items() if not name.startswith("PITLEDGER")}
    done = subprocess.run(command, cwd=cwd, env=env | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def commands(page):
    [script] = re.findall(r"```sh\n(.*?)```", text(page), re.DOTALL)
    return script


def shell(script, cwd, **variables):
    return run("bash", "-e", "-o", "pipefail", "-c", script, cwd=cwd, **variables)


@pytest.mark.parametrize(
    "page",
    [
        *("README", "records", "mending", "people", "files", "paperwork", "histories"),
        *("reports", "evidence", "compliance", "month-end", "credit"),
        *("protection", "round-evidence", "live-tables"),
    ],
)
def test_a_pages_commands_run(page, tmp_path, request):
    script = commands(page)
    if page == "evidence":
        # It verifies three times, and any ledger will do.
        (tmp_path / "demo").mkdir()
        with Ledger.create(tmp_path / "demo/ledger.db", timezone="UTC") as ledger:
            ledger.submit(House(1, [{}], days=4).records)
    elif "demo/" in script:
        shutil.copytree(request.getfixturevalue("demo"), tmp_path / "demo")
    assert "Nothing to show" not in shell(script, tmp_path)


def test_the_operators_first_steps_run(pitledger, passwords):
    lines = commands("start/operator").strip().splitlines()
    *_, verified = [pitledger(*shlex.split(line)[1:]) for line in lines]
    assert "OK: 3 events" in verified.stdout


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_integrators_first_steps_run_twice_and_store_once(tmp_path):
    db, key = str(tmp_path / "ledger.db"), tmp_path / "signing.key"
    with Ledger.create(db, key, timezone="UTC") as ledger:
        tokens = Tokens(ledger.database)
        given = {
            "PIT": tokens.create("pit", ["write"]),
            "CAGE": tokens.create("cage", ["feed", "cage"]),
        }
    with Server(db, key) as server:
        first, again = (
            shell(commands("start/integrator"), tmp_path, URL=server.url, no_proxy="*", **given)
            for _ in range(2)
        )
    assert re.findall(r'"accepted":(\d)', first + again) == ["4", "1", "0", "0"]
    assert "pitledger.request.v2" in first


@pytest.mark.parametrize("role", ROLES)
def test_a_roles_page_calls_things_what_the_workbench_does(role):
    """Bold is kept for the name of a screen, a heading or a button."""
    files = [
        *ROOT.glob("cli/server/workbench/**/*.py"),
        *ROOT.glob("cli/server/workbench/**/*.html"),
    ]
    source = "".join(file.read_text("utf-8") for file in (*files, ROOT / "cli/render/answers.py"))
    known = {words.strip().lower() for words in re.findall(r"(?<=[\">}])[^\"<>{}]+", source)}
    names = re.findall(r"\*\*(.+?)\*\*", text(f"start/{role}"))
    assert names and [name for name in names if name.lower() not in known] == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if f"(docs/{page}.md)" not in text("README")] == ["README"]


def test_the_python_example_runs(tmp_path):
    code, _ = re.findall(r"```python\n(.*?)```", text("python"), re.DOTALL)
    run(sys.executable, "-c", code, cwd=tmp_path)
    assert (tmp_path / "house.db").exists()


def test_the_manuals_projection_counts_each_bet_once_across_a_restart(stored, db, tmp_path):
    _, code = re.findall(r"```python\n(.*?)```", text("python"), re.DOTALL)
    send = Script(stored).open()

    def bet(count, on):
        stored.submit([send.make("bet", round=1, on=on, amount="2.50") for _ in range(count)])

    def staked():
        with closing(sqlite3.connect(tmp_path / "stakes.db")) as view, suppress(sqlite3.Error):
            return dict(view.execute("SELECT wager, total FROM stakes"))

    @contextmanager
    def projecting():
        env = os.environ | {"PITLEDGER_DB": db}
        with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, env=env) as process:
            try:
                yield
            finally:
                process.kill()

    bet(400, "banker")
    with projecting():
        eventually(staked)
    bet(3, "tie")
    with projecting():
        eventually(lambda: staked() == {"banker": 100_000, "tie": 750})
        bet(1, "player")
        eventually(lambda: "player" in (staked() or ()))
    assert staked() == {"banker": 100_000, "tie": 750, "player": 250}


def test_the_catalogue_gives_every_event_with_its_fields():
    listed = dict(re.findall(r"^\| `(\S+\.\d)` \|(.*?)\|", text("events"), re.MULTILINE))
    assert listed.keys() == CATALOGUE.keys()
    for name, kind in CATALOGUE.items():
        own = [field for field in fields(kind) if field.name not in Event.__struct_fields__]
        assert re.findall("`(.*?)`", listed[name]) == [f.name + "?" * (not f.required) for f in own]


def test_every_record_code_and_report_is_in_the_manual():
    manual = text("records", "reports", "compliance", "people")
    names = (*RECORD_TYPES, *REPORTS, *get_args(Code), *get_args(ExceptionCode))
    assert [name for name in names if f"`{name}`" not in manual] == []
    assert [cause for cause in get_args(BadRecordCause) if f"`{cause}`" not in text("python")] == []


def test_every_file_that_the_design_names_is_there():
    paths = re.findall(r"`((?:ledger|projections|cli|tests)/[\w/.]*)`", text("design"))
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", text(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.is_file()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
