"""The first whole number of a text, such as "xii, 1,024 p."."""

import re

from .text import plain

_NUMBER = re.compile(r"(^-)?(\d{1,3}(?:[ .,']\d{3})+(?!\d)|\d+)([.,]\d+)?")
MAX_DIGITS = 18  # what a database's 64-bit column holds


def read_integer(text: str) -> int | None:
    found = _NUMBER.search(plain(text))
    if not found:
        return None
    sign, whole, fraction = found.groups("")
    digits = re.sub(r"\D", "", whole)
    return None if fraction.strip(".,0") or len(digits) > MAX_DIGITS else int(sign + digits)
