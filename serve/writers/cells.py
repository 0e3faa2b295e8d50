"""Text from pages that stays text in a spreadsheet and in XML."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

MAX_EXCEL_CELL = 32_767
CUT_MARK = " [cut]"

# Chinese and Japanese versions of Excel take the full-width signs for formulas too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clean_text(text: str) -> str:
    """`text` with U+FFFD for what XML or UTF-8 cannot hold: control codes and lone surrogates."""
    return _NOT_XML.sub("\ufffd", text)


def csv_cell(value: object) -> str:
    """A cell that no spreadsheet runs as a formula, and that Excel does not spill into new rows."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = clean_text(f"'{value}" if _FORMULA.match(value) else value)
    units = text.encode("utf-16-le")  # what Excel counts
    if len(units) <= 2 * MAX_EXCEL_CELL:
        return text
    kept = units[: 2 * (MAX_EXCEL_CELL - len(CUT_MARK))]
    return kept.decode("utf-16-le", errors="ignore") + CUT_MARK


def write_csv_rows(
    stream: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]]
) -> None:
    """UTF-8 with the byte order mark without which Excel garbles Chinese."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    writer.writerow(map(csv_cell, header))
    writer.writerows(map(csv_cell, row) for row in rows)
