"""What the user names as input, as a stream of pages in a fixed order."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..document import Document, read_document, read_limited
from ..errors import PageError, PagetagError
from ..files import check_encoding
from ..result import Result

STANDARD_INPUT = "-"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")


def read_sources(
    inputs: Sequence[str], *, encoding: str | None = None
) -> Iterator[Document | Result]:
    """Each page of `inputs`, lazily. A `Result` is the error line of one that cannot be read."""
    encoding = check_encoding(encoding) if encoding else None
    if not any(name == STANDARD_INPUT or Path(name).exists() for name in inputs):
        raise PagetagError(f"{inputs[0]}: no such file or folder")
    for name in inputs:
        for source in _pages_in(Path(name)) if Path(name).is_dir() else [name]:
            try:
                yield replace(_read(source), encoding=encoding)
            except PageError as error:
                yield Result(source, error=str(error))


def _pages_in(folder: Path) -> list[str]:
    files = sorted(path for path in folder.rglob("*") if not path.is_dir())
    return [str(p) for p in files if p.name.lower().removesuffix(".gz").endswith(PAGE_SUFFIXES)]


def _read(source: str) -> Document:
    if source == STANDARD_INPUT:
        return Document(read_limited(sys.stdin.buffer), source)
    return read_document(Path(source))
