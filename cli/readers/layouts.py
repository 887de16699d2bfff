"""Applies the answers that a layout of headers has had, and gathers those to remember.

A layout is the set of a sheet's headers, for one sending system. Its hash is in users' ledgers, so
the way to make it must not change.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from cli.readers.columns.paper import SEVERAL, word_for
from cli.readers.formats.cells import FileSheet, encode, key
from cli.readers.options import Options, Remembered, Setting, with_column
from cli.readers.remarks import Remark, Settled, SheetRead
from ledger.importing.line import Line

# An earlier answer to these gives way to what the cells show. To the rest, it is applied.
_CONVENTIONS = ("dates", "decimal", "denominations", "date_cells")
_APPLIED = ("card_order", "zero", "file_timezone", "date_hands")


class Layout:
    """One sheet, with the setting to read it in."""

    def __init__(self, sheet: FileSheet, setting: Setting) -> None:
        self.sheet, self._given = sheet, setting
        self.detected: str | None = None
        self._recall(self._hash())

    def _hash(self, *more: str) -> str:
        parts = [self._given.source, sorted(self.sheet.headers), *more]
        return sha256(encode(parts)).hexdigest()[:32]

    def _recall(self, hash: str) -> None:
        self.hash, given = hash, self._given
        self.remembered = given.recall(hash)
        earlier = self.remembered.options
        self.setting = given._replace(options=self._merged(given.options), earlier=earlier)

    @property
    def as_copies(self) -> Remembered:
        """The cage's copies have their own answers, as the pit's register may have its headers."""
        return self._given.recall(self._hash("copies"))

    def take_for_copies(self) -> None:
        self._recall(self._hash("copies"))

    def _words_in(self, columns: Iterable[str | None]) -> set[str]:
        """What their cells say that is not the default: front money, or no cash."""
        cells = [cell for column in columns for cell in self.sheet.samples.get(column or "", ())]
        said = {word_for(field, cell, "markers") for field in ("kind", "tender") for cell in cells}
        return {word for word in said if word not in (None, "credit", "cash") and word}

    def _merged(self, given: Options) -> Options:
        """The options that are about this sheet, and the earlier answers that they leave."""
        sheet, earlier = self.sheet, self.remembered.options
        chosen = self._columns(given)
        ignored = [column for column in map(sheet.named, given.ignore) if column]
        taken, fields = {*ignored, *(c for _, c in chosen if c)}, {field for field, _ in chosen}
        for field, column in self._columns(earlier):
            if column not in taken and (field not in fields or field in SEVERAL):
                chosen.append((field, column))
        # A column is asked about again once it says something that it did not say then.
        ignored += [
            column
            for column in filter(None, map(sheet.named, earlier.ignore))
            if column not in taken and self._words_in([column]) <= {*self.remembered.ignored_words}
        ]
        columns: dict[str, str] = {}
        for field, column in chosen:
            columns = with_column(columns, f"{field}={sheet.headers.get(column, '')}")
        return replace(
            given,
            columns=columns,
            ignore=[sheet.headers[column] for column in ignored],
            means=[*given.means, *earlier.means],
            **{name: getattr(given, name) or getattr(earlier, name) for name in _APPLIED},
        )

    def _columns(self, options: Options) -> list[tuple[str, str]]:
        """Each field that is given a column of this sheet, or none."""
        return [
            (field.partition("#")[0], column)
            for field, header in options.columns.items()
            if (column := header and self.sheet.named(header)) is not None
        ]

    def noted(self, kind: str, items: Iterable[Line | Remark]) -> Iterator[Line | Remark]:
        """Pass on the items of the sheet, and then say how it was read."""
        settled = [Settled("kind", kind)]
        for item in items:
            if type(item) is Settled:
                settled.append(item)
            else:
                yield item
        answers = msgspec.to_builtins(self._to_remember(kind, settled))
        detected = self.detected if "kind" in answers else None
        words = self._words_in(map(self.sheet.named, self.setting.options.ignore))
        sheet, ignored = self.sheet, sorted(words.union(self.remembered.ignored_words))
        yield SheetRead(sheet.label, self.hash, sheet.headers, settled, answers, detected, ignored)

    def _to_remember(self, kind: str, settled: list[Settled]) -> Options:
        options, earlier = self.setting.options, self.remembered.options
        values = {item.option: item.value for item in settled}
        answers = {name: getattr(earlier, name) for name in (*_CONVENTIONS, *_APPLIED)}
        for name in answers.keys() & values.keys():
            if name == "dates" or getattr(options, name) or getattr(earlier, name):
                answers[name] = getattr(options, name) or values[name]
        means = [f"{item.name}={item.value}" for item in settled if item.option == "means"]
        words = {item.name for item in settled if item.option == "means"}
        means += [entry for entry in earlier.means if key(entry.rpartition("=")[0]) not in words]
        return msgspec.convert(
            {
                **answers,
                "kind": kind if kind != self.detected else None,
                "columns": dict(sorted(options.columns.items())),
                "ignore": sorted({*options.ignore}),
                "means": sorted({*means}),
            },
            Options,
        )

    def skipped(self) -> SheetRead:
        """Say that a sheet which is no paper was left out, so that the next such is too."""
        return SheetRead(self.sheet.name, self.hash, {}, [], {"skip_sheet": ["all"]}, self.detected)

    @property
    def was_skipped(self) -> bool:
        return (
            bool(self.remembered.options.skip_sheet) and self.remembered.detected == self.detected
        )
