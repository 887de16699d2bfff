"""Looks up the names and words in `spellings.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any


@cache
def _sections() -> dict[str, Any]:
    return tomllib.loads(files("cli.readers").joinpath("spellings.toml").read_text("utf-8"))


def _expanded(entry: str | list[Any]) -> list[str]:
    if isinstance(entry, str):
        return [
            word
            for item in entry.split()
            for word in (section("parts")[item[1:]] if item[0] == "@" else [item])
        ]
    return [
        "".join(parts)
        for item in entry
        for parts in product(*map(_expanded, [item] if isinstance(item, str) else item))
    ]


@cache
def section(name: str) -> dict[str, list[str]]:
    """The words of each entry in a section, such as `history` or `types.cage`."""
    entries = _sections()
    for part in name.split("."):
        entries = entries[part]
    return {entry: _expanded(words) for entry, words in entries.items()}


@cache
def meanings(name: str) -> dict[str, str]:
    """The entry that each word of a section stands for. Of two, the earlier."""
    return {word: entry for entry, words in reversed(section(name).items()) for word in words}
