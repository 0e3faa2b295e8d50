"""JSON Lines, read as a stream: plain or gzipped, in any encoding that JSON allows."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .document import GZIP_MAGIC
from .errors import PagetagError

MAX_LINE_CHARACTERS = 50_000_000
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: Path, name: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. Errors call the file `name`."""
    name = name or str(path)
    try:
        with path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == GZIP_MAGIC else raw
            encoding = json.detect_encoding(stream.peek(4)[:4])
            with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
                lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), "")
                for number, line in enumerate(lines, 1):
                    if len(line) > MAX_LINE_CHARACTERS:
                        limit = f"{MAX_LINE_CHARACTERS:,} characters"
                        raise PagetagError(f"{name}, line {number}: over the limit of {limit}")
                    # Files that were joined bring their byte order marks along.
                    if line := line.lstrip("\ufeff").strip():
                        yield number, line
    except (EOFError, UnicodeError, gzip.BadGzipFile, zlib.error) as error:
        raise PagetagError(f"{name}: damaged or cut off: {error}") from None
    except OSError as error:
        raise PagetagError(f"{name}: {error.strerror}") from None


def parse_line(line: str) -> dict[str, Any]:
    """The object on one line. Raises `ValueError` with the cause."""
    if _UNDECODED.search(line):
        raise ValueError("not UTF-8; save the file as UTF-8")
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON Lines ({error.msg}: column {error.colno})") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(row, dict):
        raise ValueError("not JSON Lines (each line must be one {...} object)")
    return row
