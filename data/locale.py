"""What a page shows of its language and country, which decide how dates and prices are read."""

from dataclasses import dataclass

from lxml import etree


@dataclass(frozen=True)
class Locale:
    language: str | None = None  # ISO 639-1
    region: str | None = None  # ISO 3166-1, upper case
    currency: str | None = None  # ISO 4217, where the page's metadata names one


def locale_of(root: etree._Element, url: str | None) -> Locale:
    language, _, region = root.get("lang", "").partition("-")
    return Locale(language.lower() or None, region.upper() or None)
