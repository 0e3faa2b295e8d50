"""Reading text, and writing files and folders so that an interruption leaves no half."""

import codecs
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from .errors import PagetagError

DOUBTFUL_CONFIDENCE = 0.1


def decode(content: bytes, encoding: str | None = None) -> tuple[str, bool]:
    """The text of `content`, and whether its encoding was only a doubtful guess."""
    doubtful = False
    if encoding is None:
        guess = chardet.detect(content, prefer_superset=True, max_bytes=len(content) or 1)
        encoding, doubtful = guess["encoding"] or "utf-8", guess["confidence"] < DOUBTFUL_CONFIDENCE
    return content.decode(encoding, errors="replace").removeprefix("\ufeff"), doubtful


def check_encoding(name: str) -> str:
    try:
        b"a".decode(name, errors="replace")
    except LookupError:
        raise PagetagError(f"unknown encoding '{name}': try utf-8, gb18030 or cp1252") from None
    return codecs.lookup(name).name


def read_text(path: Path, encoding: str | None = None) -> str:
    """A small text file that a person may have saved in any encoding."""
    try:
        return decode(path.read_bytes(), encoding)[0]
    except OSError as error:
        raise PagetagError(f"{path}: {error.strerror}") from None


def cache_folder() -> Path:
    """Where exported encoders and prepared datasets are kept. It is safe to delete."""
    if chosen := os.environ.get("PAGETAG_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pagetag"


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block ends without an error."""
    scratch = _beside(path)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_bytes(text.encode("utf-8"))


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A scratch folder that replaces `path`, and all in it, unless the block fails."""
    path = path.resolve()
    scratch, old = _beside(path), _beside(path)
    scratch.mkdir()
    try:
        yield scratch
        if path.exists():
            path.rename(old)
        scratch.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
