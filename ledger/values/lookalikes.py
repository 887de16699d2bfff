"""Finds ids that differ only in ways that a person would not notice."""

import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import category, normalize


def appearance(name: str) -> str:
    """An id without its letter case, Unicode form, spaces, hidden characters and leading zeros,
    or a dash between its letters and its number."""
    if not (name.isascii() and name.isalnum()):
        letters = normalize("NFKC", name)
        name = "".join(c for c in letters if not (c.isspace() or category(c) in ("Cf", "Cc")))
        name = re.sub(r"(?<=[^\W\d_])[-_#](?=\d)", "", name)
    return re.sub(r"(?<!\d)0+(?=\d)", "", name.casefold())


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of two or more ids that look alike."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[appearance(name)].append(name)
    return [sorted(group) for group in groups.values() if len(group) > 1]


def unmistakable(name: str) -> str:
    """An id, in quotes if it has outer spaces or hidden characters."""
    return name if name == name.strip() and name.isprintable() else repr(name)


def told_apart(names: list[str]) -> str:
    """The ids in quotes, with escapes where they would otherwise look the same."""
    alike = len({normalize("NFKC", name) for name in names}) < len(names)
    return " and ".join(map(ascii if alike else repr, names))
