"""Opens a file or standard input, unpacks gzip, and gives its bytes or its text."""

import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from hashlib import file_digest
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from stat import S_ISDIR
from typing import IO, cast

from cli.readers.errors import Unreadable
from cli.readers.remarks import Caution
from ledger.errors import Unavailable
from ledger.messages import Message

MAX_LINE = 2**20
# Logs pack to a tenth or a thirtieth of their size; only a bomb comes near this.
MAX_PACKING, ALWAYS_UNPACKED = 200, 64 * 2**20
# Twice what the empty rows of a full worksheet come to.
MAX_BLANK = 4 * 2**20
_BLOCK = 2**17
# Among all code pages, a few accented names are not enough to tell the right one.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("ascii", "cp1252", "gb18030", "big5hkscs", "cp932", "cp949"),
]
_CELLS = re.compile(rb'[^\r\n\t,;"]+')
Progress = Callable[[int, int], object]
"""Is told how many of the file's bytes have been read, and how many there are."""


def name_as_text(file: str) -> str:
    """A file system allows any bytes in a name."""
    return file.encode(errors="surrogateescape").decode(errors="replace")


def require_file(file: str) -> None:
    """Check that a file exists without opening it, which would end the writer of a named pipe."""
    try:
        if file != "-" and S_ISDIR(Path(file).stat().st_mode):
            raise Unreadable(0, "this is a folder", "name the files in it")
    except OSError as error:
        raise _unopened(error) from None


def _unopened(error: OSError) -> Unreadable:
    return Unreadable(
        0, "cannot be read ({error})", "check the path", error=error.strerror or str(error)
    )


@contextmanager
def kept_open(file: str) -> Iterator[IO[bytes]]:
    """A file's bytes, to be read as often as its questions need. A pipe is copied for that."""
    with ExitStack() as stack:
        stream: IO[bytes]
        try:
            stream = sys.stdin.buffer if file == "-" else stack.enter_context(Path(file).open("rb"))
            if file == "-" or not stream.seekable():
                stream = stack.enter_context(_copy_of(stream))
        except OSError as error:
            raise _unopened(error) from None
        yield stream


@contextmanager
def opened(
    file: str | IO[bytes], progress: Progress = lambda done, total: None
) -> Iterator["Source"]:
    """`file` is a name, or what `kept_open` gave."""
    with kept_open(file) if isinstance(file, str) else nullcontext(file) as stream:
        try:
            yield Source(stream, progress)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise Unreadable(
                0, "the gzip data is damaged ({error})", "copy it again", error=str(error)
            ) from None
        except OSError as error:
            raise _unopened(error) from None


def _copy_of(pipe: IO[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
    except OSError as error:
        with suppress(OSError):
            copy.close()
        raise Unavailable(
            f"{tempfile.gettempdir()}: cannot keep a copy of the piped input: {error.strerror}; "
            "make room there, set TMPDIR, or import a file by its name"
        ) from None
    return copy


class Source:
    """Bytes that can be read many times. Each reading starts at the top, so do one at a time."""

    def __init__(self, stream: IO[bytes], progress: Progress) -> None:
        self._stream, self._progress = stream, progress
        self._size = stream.seek(0, 2)
        stream.seek(0)
        self.is_packed = stream.read(2) == b"\x1f\x8b"
        self._require_bounded()

    def open(self) -> IO[bytes]:
        self._stream.seek(0)
        if self.is_packed:
            return cast(IO[bytes], gzip.GzipFile(fileobj=self._stream, mode="rb"))
        return self._stream

    def blocks(self) -> Iterator[bytes]:
        stream = self.open()
        while block := stream.read(_BLOCK) + stream.readline(MAX_LINE):
            yield block

    def sha256(self) -> str:
        """Of the file as it was given, packed or not."""
        self._stream.seek(0)
        return file_digest(cast(BufferedReader, self._stream), "sha256").hexdigest()

    def tell_progress(self) -> None:
        self._progress(self._stream.tell(), self._size)

    def _require_bounded(self) -> None:
        most, size, blank = max(ALWAYS_UNPACKED, MAX_PACKING * self._size), 0, 0
        for block in self.blocks():
            size += len(block)
            if block.isspace():
                blank += len(block)
            if size > most:
                raise Unreadable(
                    0,
                    "it unpacks to over {most} times its size",
                    "unpack it first",
                    most=MAX_PACKING,
                )
            if blank > MAX_BLANK:
                raise Unreadable(
                    0, "it has over {most} MiB of blank lines", "remove them", most=MAX_BLANK >> 20
                )


class Text:
    """A source's text, in the encoding that is given or else in the one that `chardet` finds."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source = source
        self.guess: Caution | None = None
        """A warning that shows the text as it was read, unless the encoding is beyond doubt."""
        self.encoding = encoding or "utf-8"
        if encoding:
            return
        import chardet

        # The detector is shown how the file starts, and its first cells that are not ASCII.
        start = next(source.blocks(), b"")
        line, block = _first_beyond_ascii(source)
        cells = [*dict.fromkeys(c for c in _CELLS.findall(block)[:100_000] if not c.isascii())]
        detected = chardet.detect(
            b"\n".join([re.split(rb"(?<=.{12})[\n,]", start, maxsplit=1, flags=re.S)[0], *cells]),
            include_encodings=_ENCODINGS,
            compat_names=False,
        )
        if detected["mime_type"] not in ("text/plain", "application/octet-stream"):
            kind = re.split(r"[/.]|\bx-", str(detected["mime_type"]))[-1].upper()
            raise Unreadable(
                0, "this file is {kind}, and no text", "save it as CSV, XLSX or JSON", kind=kind
            )
        self.encoding = str(detected["encoding"] or "ascii").replace("ascii", "utf-8")
        if cells and not self.encoding.startswith("utf"):
            words = [cell.decode(self.encoding, "replace") for cell in cells[:3]]
            self.guess = Caution(
                line + block.count(b"\n", 0, block.find(cells[0])),
                "encoding",
                Message(
                    "the text is not UTF-8, and was read as {encoding}, which gives "
                    "{words:quoted}; if that is wrong, give <option encoding>",
                    encoding=self.encoding,
                    words=words,
                ),
                field="encoding",
            )

    def blocks(self) -> Iterator[str]:
        """Ends of lines are `\\n`. Bytes that do not fit the encoding are lone surrogates."""
        text = TextIOWrapper(self._source.open(), self.encoding, "surrogateescape")
        try:
            while block := text.read(_BLOCK) + text.readline(MAX_LINE):
                self._source.tell_progress()
                # Files that were joined end to end have a byte-order mark in the middle too.
                yield block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        except UnicodeError:
            raise self.misfit(0) from None
        finally:
            with suppress(ValueError):
                text.detach()

    def lines(self) -> Iterator[tuple[int, list[bytes]]]:
        """Runs of whole lines in UTF-8, and the number of the first in each run."""
        number = 1
        for block in self.blocks():
            lines = block.encode(errors="surrogateescape").splitlines(keepends=True)
            if lines and len(longest := max(lines, key=len)) >= MAX_LINE:
                raise too_long(number + lines.index(longest))
            yield number, lines
            number += len(lines)

    def misfit(self, line: int) -> Unreadable:
        return Unreadable(
            line,
            "this is no text, or not {encoding}",
            "save it as CSV in UTF-8, or give <option encoding>",
            field="encoding",
            encoding=self.encoding,
        )


def _first_beyond_ascii(source: Source) -> tuple[int, bytes]:
    """The first block that has any byte beyond ASCII, and the line at which it starts."""
    line = 1
    for block in source.blocks():
        if not block.isascii():
            return line, block
        line += block.count(b"\n")
    return 0, b""


def too_long(line: int) -> Unreadable:
    return Unreadable(line, "a record is longer than 1 MiB", "write one record a line")
