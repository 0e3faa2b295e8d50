"""Building HTML in which all text stays text."""

from collections.abc import Sequence
from html import escape


class Markup(str):
    """Text that is HTML already."""


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """`class_="a"` is written class="a", and `text_anchor` text-anchor. None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{written}>{inner}</{name}>")


def table(rows: Sequence[Sequence[str]]) -> Markup:
    """The first row is the headings."""
    head = tag("tr", *(tag("th", cell) for cell in rows[0]))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows[1:])
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="scrolls")
