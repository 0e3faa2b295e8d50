"""The look of one made-up site: its language, its captions and its ways of marking things up."""

import random
import re
from collections.abc import Callable
from html import escape, unescape
from typing import TypeVar

from ...data.config import Decoy, Field
from .stock import Stock, in_language

T = TypeVar("T")
Row = tuple[str, str, str]  # the name of a field or decoy, a caption, and the value's markup
_PLAIN_CLASSES = "row col item info text value detail box cell content wrap inner meta attr".split()
_CASES: list[Callable[[str], str]] = [*[str.strip] * 6, str.upper, str.title]
_UNSPACED = ("zh", "ja")


def plain(markup: str) -> str:
    """The text of markup that was made here."""
    return unescape(re.sub("<[^>]*>", "", markup.replace("<br>", " ")))


class Style:
    def __init__(self, stock: Stock, language: str) -> None:
        self.stock, self.config, self.language = stock, stock.config, language
        self.rng: random.Random = stock.rng
        self.unspaced = language.startswith(_UNSPACED)
        self.colon = (
            self.pick("：", "：", "：", ": ", ":", " ： ", "｜", " ")
            if self.unspaced
            else self.pick(": ", ": ", " : ", ":")
        )
        self._telling, self._classed = self.chance(0.45), self.chance(0.75)
        self._case = self.pick(*_CASES)
        self._linked = self.pick(0.0, 0.5, 0.9)
        self._unheard_of = self.pick(0.0, 0.0, 0.15, 0.5)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def source(self, name: str) -> Field | Decoy:
        return self.config.fields.get(name) or self.config.decoys[name]

    def decoys(self, role: str) -> list[str]:
        return [name for name, decoy in self.config.decoys.items() if decoy.role == role]

    def caption(self, name: str) -> str:
        return escape(self.plain_caption(name))

    def row_caption(self, name: str) -> str:
        """Sometimes one that no config lists, where the value's own shape must tell its field."""
        field = self.config.fields.get(name)
        shaped = field is not None and (field.type in ("date", "isbn", "price") or field.clues)
        return (shaped and self.chance(self._unheard_of) and self.words(2)) or self.caption(name)

    def words(self, most: int) -> str:
        """Up to `most` words of prose, as markup."""
        phrase = self.stock.phrase(self.language)
        return escape(phrase[: 2 * most] if self.unspaced else " ".join(phrase.split()[:most]))

    def menu(self) -> str:
        """Links of a few words each, which are repeated as the titles of a list are."""
        outer, inner = self.pick(("ul", "li"), ("div", "div"), ("div", "p"))
        link, counted = self.tag(inner, self.tag("a", "{}") + "{}"), self.chance(0.3)
        entries = (
            link.format(self.words(self.pick(1, 2, 3)), f" ({self.rng.randint(1, 99)})" * counted)
            for _ in range(self.rng.randint(4, 22))
        )
        return self.tag(outer, "".join(entries))

    def plain_caption(self, name: str) -> str:
        captions = self.source(name).captions
        found = in_language(captions, self.language) or in_language(captions, "en")
        # The first spellings are the common ones.
        at = min(self.rng.randrange(len(found) or 1) for _ in range(2))
        text = found[at] if found else name.replace("_", " ").capitalize()
        if self.language.startswith("zh") and len(text) in (2, 3) and self.chance(0.1):
            text = "\u3000".join(text)
        return self._case(text)

    def pattern(self, name: str, markup: str) -> str | None:
        patterns = in_language(self.source(name).patterns, self.language)
        return escape(self.pick(*patterns)).replace("{}", markup) if patterns else None

    def tag(self, tag: str, inner: str, name: str = "") -> str:
        """An element whose class may tell of the field `name`."""
        word = self.pick(*_PLAIN_CLASSES) if self._classed and self.chance(0.6) else ""
        if name and self._telling and self.chance(0.8):
            word = self.pick("", "product-", f"{self.config.kind}_") + self.pick(
                name, *self.source(name).markup[:2]
            )
        attributes = f' class="{escape(word)}"' if word else ""
        if tag == "a":
            attributes += f' href="/{name if self.chance(0.5) else "s"}/1"'
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def values(self, name: str, values: list[str]) -> str:
        """One or several values, perhaps as links."""
        source = self.source(name)
        like = self.config.fields.get(name) or self.config.fields.get(
            getattr(source, "like", "") or ""
        )
        kind = like.type if like else "text"
        shown = [escape(value) for value in values]
        if (
            kind in ("person", "text")
            and name != self.config.lead_field
            and self.chance(self._linked)
        ):
            shown = [self.tag("a", value, name) for value in shown]
        if kind == "person" and self.language.startswith("zh") and self.chance(0.25):
            shown[0] = (
                self.pick("[{}] ", "（{}）", "【{}】", "({})").format(self.pick(*"美英日法德"))
                + shown[0]
            )
        if self.unspaced:
            return self.pick("、", " / ", "，", " ", ", ", "；").join(shown)
        if self.language == "en" and len(shown) > 1 and self.chance(0.4):
            return ", ".join(shown[:-1]) + self.pick(" and ", " &amp; ") + shown[-1]
        return ("; " if any("," in v for v in values) else self.pick(", ", ", ", "; ", " / ")).join(
            shown
        )

    def rows(self, rows: list[Row]) -> str:
        """Captions and values in one of the ways that sites set them out."""
        tag, colon = self.tag, self.colon
        apart = self.pick("", "", colon.rstrip())
        way = self.pick(
            "table", "table", "terms", "boxes", "boxes", "list", "list", "breaks", "text"
        )
        if way == "table":
            head = self.pick("td", "th")
            cells = [f"{tag(head, c + apart)} {tag('td', v, n)}" for n, c, v in rows]
            across = self.pick(1, 1, 1, 2)
            lines = ("".join(cells[at : at + across]) for at in range(0, len(cells), across))
            return tag("table", "".join(f"<tr>{line}</tr>" for line in lines))
        if way == "terms":
            return tag("dl", "".join(f"<dt>{c}{apart}</dt>{tag('dd', v, n)}" for n, c, v in rows))
        if way == "boxes":
            inner = self.pick("div", "span", "span", "p")
            pairs = (f"<{inner}>{c}{apart}</{inner}> {tag(inner, v, n)}" for n, c, v in rows)
            return tag("div", "".join(f"<div>{pair}</div>" for pair in pairs))
        mark = "" if way == "text" else self.pick("b", "strong", "span", "span", "")
        spanned = way != "text" and self.chance(0.4)
        lines = (
            (f"<{mark}>{c}{colon}</{mark}>" if mark else c + colon)
            + (tag("span", v, n) if spanned else v)
            for n, c, v in rows
        )
        if way == "list":
            outer, inner = self.pick(("ul", "li"), ("div", "p"), ("div", "div"))
            return tag(outer, "".join(f"<{inner}>{line}</{inner}>" for line in lines))
        return tag(
            "div", ("<br>" if way == "breaks" else self.pick(" ", " | ", " / ", "<br>")).join(lines)
        )

    def surroundings(self, low: int, high: int) -> str:
        """Menus, notices and other parts of real pages that hold no value."""
        count = self.rng.randint(low, high)
        return "".join(self.stock.draw(":blocks", self.language) for _ in range(count))
