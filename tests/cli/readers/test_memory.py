"""Small files that would fill memory are refused, in a process that has little."""

import gc
import gzip
import resource
import subprocess
import sys
import tracemalloc
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from ledger import Ledger
from ledger.importing.importer import Importer

CAP = 512 * 2**20


def with_member(book, name, change):
    saved = BytesIO()
    with ZipFile(BytesIO(book)) as old, ZipFile(saved, "w", ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if name in member else old.read(member))
    return saved.getvalue()


def one_string_in_many_rows(xlsx):
    book = xlsx([["player", "banker"], *[["K-9", "long"]] * 70_000])
    return with_member(book, "sharedStrings", lambda xml: xml.replace(b"long", b"x" * 30_000))


def one_row_repeated(_):
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="999999999">{cell}</table:table-row>'
    saved = BytesIO()
    with ZipFile(saved, "w") as book:
        book.writestr("content.xml", f'<table:table table:name="A">{row}</table:table>')
    return saved.getvalue()


def blank_lines(_):
    return gzip.compress(b"player,banker\n") + gzip.compress(b"\n" * 2**20) * 1000


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (one_string_in_many_rows, "the workbook is too large"),
        (one_row_repeated, "the workbook is too large"),
        (blank_lines, "4 MiB of blank lines"),
    ],
)
def test_it_is_refused_under_a_cap_on_memory(xlsx, tmp_path, make, words):
    (tmp_path / "file").write_bytes(make(xlsx))
    done = subprocess.run(
        [sys.executable, "-m", "cli", "check", tmp_path / "file"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr


def test_a_finished_import_leaves_nothing_large_for_the_collector():
    gc.disable()
    tracemalloc.start()
    try:
        with Ledger.scratch() as ledger, Importer(ledger, dry_run=True) as importer:
            for _ in range(10):
                importer.run("empty", [])
        assert tracemalloc.get_traced_memory()[0] < 8 * 2**20
    finally:
        tracemalloc.stop()
        gc.enable()
