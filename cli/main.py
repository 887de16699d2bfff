"""The `pitledger` command. It imports nothing but click until a subcommand runs."""

import sys
from contextlib import ExitStack
from importlib import import_module
from typing import Any

import click

from cli.options import ledger_options, refuse_repeats

# Each command's place under cli.commands, and its line in --help. `acts` makes an act's own.
COMMANDS = {
    "demo": ("simulation:demo", "Build a simulated casino and show it around."),
    "init": ("admin:init", "Create a ledger for one property."),
    "import": ("importing:import_", "Record paperwork, table logs and hand histories."),
    "check": ("importing:check", "Say what a ledger would refuse in a file."),
    "template": ("template:template", "Write blank paperwork, or a blank mapping of accounts."),
    "report": ("reports:report", "Drop, commission, exceptions, cash reports and more."),
    "replay": ("reports:replay", "Show rounds, card by card and bet by bet."),
    "trail": ("reports:trail", "List the events themselves."),
    "pack": ("month_end:pack", "Write a month's reports, journal and checkpoint as one file."),
    "journal": ("journal:journal", "Keep your chart of accounts, and post the journal."),
    "certificate": ("month_end:certificate", "Write the certificate of a signed day."),
    "statement": ("month_end:statement", "Write the statement of a rebate programme."),
    "enter": ("acts:enter", "Enter a slip, an opener, a closer, a count, a marker or cash."),
    "void": ("acts", "Void a record."),
    "undo-void": ("acts", "Let a record that was voided by mistake count again."),
    "void-import": ("acts", "Take back all that an import brought."),
    "restore-import": ("acts", "Undo the taking back of an import."),
    "correct": ("acts", "Correct a record's amount, patron, table or time."),
    "correct-round": ("acts", "Correct a round's cards, or restate a misdeal."),
    "void-round": ("acts", "Void a round."),
    "payout": ("acts", "State what a bet was really paid."),
    "gap": ("acts", "Say that play went unrecorded."),
    "release": ("acts", "Let a held record in."),
    "dismiss": ("acts", "Set a held record aside."),
    "explain": ("acts", "Answer one exception, or several."),
    "sign-day": ("acts", "Sign off a gaming day."),
    "close-month": ("acts", "Close a month."),
    "link": ("acts", "Say that two patron ids are one person."),
    "approve": ("acts:approve", "Approve another user's proposal."),
    "reject": ("acts:reject", "Decline or withdraw a proposal."),
    "user": ("users:user", "Add users, and change their roles and passwords."),
    "controls": ("users:controls", "Show or set dual control and the rules for passwords."),
    "verify": ("evidence:verify", "Recheck hashes, signatures, rules and views."),
    "rebuild": ("admin:rebuild", "Recompute the views from the events."),
    "upgrade": ("upgrade:upgrade", "Bring an older store up to this release."),
    "checkpoint": ("evidence:checkpoint", "Print the signed checkpoint, to keep elsewhere."),
    "prove": ("evidence:prove", "Print a receipt for one event."),
    "check-receipt": ("evidence:check_receipt", "Check a receipt, with no ledger."),
    "evidence": ("round_evidence:evidence", "Write one round, with its proofs, as a web page."),
    "check-evidence": ("round_evidence:check_evidence", "Check such a page, with no ledger."),
    "export": ("evidence:export", "Write the log as a bundle of plain files."),
    "restore": ("evidence:restore", "Check a bundle and fill a new store with it."),
    "key": ("admin:key", "Show, rotate or recover the signing key."),
    "odds": ("odds:odds", "Exact outcome counts and house edges."),
    "simulate": ("simulation:simulate", "Write a simulated table log."),
    "patron": ("patron:patron", "Keep patrons' identities, outside the log."),
    "ctr": ("ctr:ctr", "Record the filer, cash thresholds and FinCEN's answers."),
    "case": ("case:case", "Take alerts up, and decide them."),
    "serve": ("serve:serve", "Serve the workbench, the API and the cage feed."),
    "token": ("tokens:token", "Create, list and revoke HTTP tokens."),
    "feed": ("serve:feed", "Print the cage feed as JSON Lines."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name][0].partition(":")
        commands = import_module(f"cli.commands.{module}")
        command: click.Command = (
            getattr(commands, name) if name else commands.command_named(cmd_name)
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from cli.commands.common import plain_errors
        from ledger.runtime.processes import tune_for_bulk

        tune_for_bulk()
        with plain_errors(), ExitStack() as stack:
            if sys.stderr.isatty():
                from cli.commands.progress import long_folds_shown, progress_bar

                stack.enter_context(long_folds_shown(progress_bar))
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@ledger_options
@click.version_option(package_name="pitledger")
def main() -> None:
    """A sealed ledger of baccarat play and table money.

    Exit status: 0 done, 1 input refused or verification failed, 2 wrong usage,
    3 store or key unavailable.
    """
