"""Beancount and hledger as judges of a journal's file."""

import csv
import shutil
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest


def nets(rows):
    """Debits less credits, for each account that does not come to nothing."""
    sums = Counter()
    for row in rows:
        sums[row["account"]] += Decimal(row["debit"]) - Decimal(row["credit"])
    return {account: net for account, net in sums.items() if net}


def beancount(file):
    """What `bean-check` complains of, and each account's balance as beancount works it out."""
    from beancount import loader
    from beancount.core import realization

    command = [Path(sys.executable).with_name("bean-check"), "--no-cache", file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert bool(done.returncode) == bool(done.stdout + done.stderr)
    accounts = realization.iter_children(
        realization.realize(loader.load_string(Path(file).read_text())[0])
    )
    balances = {one.account: one.balance.get_only_position() for one in accounts}
    return done.stdout + done.stderr, {
        name: own.units.number for name, own in balances.items() if own
    }


def hledger(file):
    """What `hledger check` complains of, and each account's balance as hledger works it out."""
    if not (program := shutil.which("hledger")):
        pytest.skip("hledger is not installed")

    def run(*arguments):
        return subprocess.run(
            [program, "-f", file, *arguments], capture_output=True, text=True, env={"LANG": "C"}
        )

    checked = run("check")
    assert bool(checked.returncode) == bool(checked.stderr)
    lines = list(csv.reader(run("balance", "--no-total", "-I", "-O", "csv").stdout.splitlines()))
    return checked.stderr, {name: Decimal(amount.split()[0]) for name, amount in lines[1:]}


JUDGES = {"beancount": beancount, "hledger": hledger}
