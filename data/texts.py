"""Texts labelled with their topic: JSON Lines, or text files in a folder per topic."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import PagetagError
from .files import read_text
from .json_lines import parse_line, read_lines
from .words import fold


@dataclass(frozen=True)
class LabelledText:
    text: str
    label: str


def _from_lines(path: Path) -> Iterator[LabelledText]:
    for number, line in read_lines(path):
        try:
            row = {key.lower(): value for key, value in parse_line(line).items()}
            text, label = row.get("text"), row.get("label")
            if not isinstance(text, str):
                raise ValueError('no "text"')
            if not isinstance(label, str | int) or not str(label).strip():
                raise ValueError('no "label" that is one name or number')
        except ValueError as error:
            raise PagetagError(f"{path}, line {number}: {error}") from None
        yield LabelledText(text, str(label).strip())


def _from_folder(folder: Path, warn: Callable[[str], None]) -> Iterator[LabelledText]:
    skipped = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if not path.is_file() or any(part.startswith(".") for part in parts):
            continue
        if len(parts) > 1 and path.suffix.lower() == ".txt":
            yield LabelledText(read_text(path), parts[0])
        else:
            skipped.append(path)
    if skipped:
        warn(f"skipped {len(skipped):,} files that are not TOPIC/NAME.txt, such as {skipped[0]}")


def read_texts(paths: Sequence[Path], warn: Callable[[str], None]) -> list[LabelledText]:
    texts: list[LabelledText] = []
    for path in paths:
        found = list(_from_folder(path, warn) if path.is_dir() else _from_lines(path))
        if not found:
            raise PagetagError(f"{path}: no labelled texts")
        texts += found
    spellings: dict[str, str] = {}
    for label in sorted({text.label for text in texts}):
        if (other := spellings.setdefault(fold(label), label)) != label:
            raise PagetagError(f"{paths[0]}: one topic is spelled both '{other}' and '{label}'")
    return texts
