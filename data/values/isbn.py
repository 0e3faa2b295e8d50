"""The first ISBN of a text whose checksum holds, as 13 digits."""

import re
from functools import lru_cache

from .text import plain

_CAPTION = re.compile(r"ISBN[- ]?1[03](?:(?!\d)|(?=97[89]\d{10}))")
_GAP = r"(?: ?- ?|[ .·])?"
_ISBN = re.compile(rf"(?<!\d)(?<!\d-)(?:97[89](?:{_GAP}\d){{10}}|(?:\d{_GAP}){{9}}[\dX])(?!-?\d)")
_X_LOOKALIKES = str.maketrans("Х×Χ", "XXX")  # Cyrillic, times, Greek


@lru_cache(maxsize=4096)
def read_isbn(text: str) -> str | None:
    for written in _ISBN.findall(_CAPTION.sub(" ", plain(text).upper().translate(_X_LOOKALIKES))):
        from stdnum import isbn  # slow to import, and most texts never get this far

        digits = re.sub(r"[^\dX]", "", written)
        # One digit ten times passes the checksum, and shops use that as a placeholder.
        if len(set(digits)) > 1 and isbn.is_valid(digits):
            return str(isbn.to_isbn13(digits))
    return None
