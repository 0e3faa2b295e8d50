"""CSV for spreadsheets."""

from collections.abc import Iterable
from typing import IO

from ...data.result import Result
from .cells import write_csv_rows
from .rows import Columns


def _joined(value: object) -> object:
    if isinstance(value, list):
        return "; ".join("" if one is None else str(one) for one in value)
    return value


def write(results: Iterable[Result], stream: IO[bytes], columns: Columns) -> None:
    rows = (map(_joined, row) for result in results for row, _ in columns.rows(result))
    write_csv_rows(stream, [column.name for column in columns.all], rows)
