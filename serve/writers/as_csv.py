"""CSV for spreadsheets."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from ...data.result import Result
from .cells import write_csv_rows
from .rows import Columns, pages_of


def _joined(value: object) -> object:
    if isinstance(value, list):
        return "; ".join("" if one is None else str(one) for one in value)
    return value


def write(results: Iterable[Result], stream: IO[bytes], columns: Columns) -> None:
    rows = (map(_joined, row) for result in results for row, _ in columns.rows(result))
    write_csv_rows(stream, [column.name for column in columns.all], rows)


def read_pages(path: Path) -> Iterator[Result]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from pages_of(csv.DictReader(file))
