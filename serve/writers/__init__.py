"""Results as JSON Lines, CSV, Parquet, XML or a table on the terminal. Each is written as it comes."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ...data.errors import PagetagError

if TYPE_CHECKING:
    from ...data.result import Result
    from .rows import Columns

_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".parquet": "parquet",
    ".xml": "xml",
    "": "jsonl",
}


def format_of(output: Path) -> str:
    if (suffix := output.suffix.lower()) not in _BY_SUFFIX:
        raise PagetagError(
            f"{output}: cannot write {suffix} files: "
            "end the name in .jsonl, .csv, .parquet or .xml, or give --format"
        )
    return _BY_SUFFIX[suffix]


def write_results(
    form: str, results: Iterable["Result"], stream: IO[bytes], columns: "Columns"
) -> None:
    """Each format has a module, imported only now because pyarrow is slow to load."""
    import_module(f"{__name__}.as_{form}").write(results, stream, columns)
