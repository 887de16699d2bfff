"""The outcome of importing one file, and the messages that report it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from cli.readers.reading import Reading
from ledger.importing.importer import Imported

_AGAINST_THE_GAME = ("not-a-card", "card-not-due", "card-missing", "wrong-winner")
_FEWEST_TO_JUDGE, _MOST_SHOWN = 3, 20
_PHRASES = {
    "kind": "{}",
    "format": "{}",
    "packed": "packed with {}",
    "encoding": "{}",
    "separator": "separated by {!r}",
    "sheet": "sheet {!r}",
    "header_line": "header on line {}",
}
_WORDS = {
    "log": "table log",
    "history": "hand history",
    "jsonl": "JSON Lines",
    "json": "JSON",
    "csv": "CSV",
    "xlsx": "XLSX",
    "dmy": "day, month, year",
    "mdy": "month, day, year",
    "ymd": "year, month, day",
}


@dataclass
class ImportOutcome:
    reading: Reading
    result: Imported
    written: bool = False
    """Whether the rows that passed are in the ledger."""
    failed: bool = False
    is_missing: bool = False
    """Whether there was no such file to read."""

    def diagnose(self) -> None:
        """Add warnings about the file as a whole, such as columns that seem to be swapped."""
        reading, result = self.reading, self.result
        rows = result.accepted + result.duplicates + len(result.refused)
        if not rows:
            reading.warn(0, "empty", "the file has no rows to import; check how it was exported")
        if result.accepted and result.duplicates:
            reading.warn(
                0,
                "overlap",
                f"{result.duplicates:,} of {rows:,} rows had been seen before, and count only once",
            )
        if reading.how.get("kind") != "history" or not result.refused:
            return
        causes = Counter[str](refused.cause for refused in result.refused)
        unlawful = sum(causes[cause] for cause in _AGAINST_THE_GAME)
        # With Player and Banker swapped, over half of all rounds are still lawful.
        if unlawful >= _FEWEST_TO_JUDGE and 4 * unlawful > rows:
            reading.warn(
                0,
                "not-baccarat",
                f"{unlawful:,} of {rows:,} rows break the rules: this may not be baccarat, or the "
                "Player and Banker columns may be swapped; see --column",
            )
        if causes["id-reused"]:
            guesses = {
                "the column is no row id: leave it out with --column id=": (
                    str(reading.how.get("rows_known_by")).startswith("id")
                ),
                "another file has the same numbering: give this one its own --source": True,
            }
            remedies = "; or ".join(guess for guess in guesses if guesses[guess])
            reading.warn(
                0, "ids-taken", f"some rows' ids belong to others. It may be that {remedies}"
            )
        if self.written and reading.how.get("rows_known_by") == "content":
            reading.warn(
                0,
                "no-row-ids",
                "these rows are known only by what stands above them; import mended rows as a "
                "file of their own, or those below them will be recorded twice",
            )

    def refusals(self) -> Iterator[str]:
        """A message for each of the first refusals, and then a count of the rest."""
        refused = self.result.refused
        most = _FEWEST_TO_JUDGE if "not-baccarat" in self.reading.cautions else _MOST_SHOWN
        for one in refused[:most]:
            yield f"{self._place(one.line)}: {one.code}: {one.message}"
        if rest := Counter(one.code for one in refused[most:]):
            codes = ", ".join(f"{count:,} {code}" for code, count in rest.most_common())
            yield f"{self.reading.name}: also refused: {codes}; --format json lists them all"

    def warnings(self) -> Iterator[str]:
        for caution in self.reading.cautions.values():
            more = f" ({caution.count:,} rows)" if caution.count > 1 else ""
            yield f"{self._place(caution.line)}: warning: {caution.message}{more}"

    def verdict(self) -> str:
        """One line with the counts, and whether anything was written."""
        result = self.result
        counts = [f"{result.accepted:,} accepted"]
        counts += [f"{result.duplicates:,} seen before"] * bool(result.duplicates)
        counts += [f"{count:,} skipped ({why})" for why, count in self.reading.skipped.items()]
        if result.refused:
            counts.append(f"{len(result.refused):,} {'quarantined' if self.written else 'refused'}")
        if not result.complete:
            ending = "Only part was written: run it again."
        else:
            kept = self.written and (result.accepted or result.refused)
            ending = "Recorded." if kept else "Nothing was written."
        return f"{self.reading.name}: {', '.join(counts)}. {ending}"

    def details(self) -> Iterator[tuple[str, str]]:
        """How the file was read, a label and a text for each line."""
        how = self.reading.how
        if form := [
            phrase.format(_WORDS.get(str(how[name]), how[name]))
            for name, phrase in _PHRASES.items()
            if name in how
        ]:
            yield "read as", ", ".join(form)
        for name, value in how.items():
            if isinstance(value, dict):
                value = [key if key == text else f"{key}={text}" for key, text in value.items()]
            if name not in _PHRASES and value:
                text = ", ".join(value) if isinstance(value, list) else str(value)
                yield name.replace("rows_", "").replace("_", " "), _WORDS.get(text, text)

    def _place(self, line: int) -> str:
        return f"{self.reading.name}:{line}" if line else self.reading.name
