"""BibTeX and CSL-JSON, for reference managers."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import IO, Any
from urllib.parse import quote

from ...writers.as_jsonl import json_row
from ..entities import Entity
from ..schema import Schema
from .bibliographic import date_parts, text, texts, urls

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_ESCAPES = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
# BibTeX counts braces even after a backslash, so a lone one must be spelled out.
_LONE_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[`!?])(?=`)|(?<=')(?=')")
# What BibTeX would cut into several names, or into the wrong parts of one.
_NOT_ONE_NAME = re.compile(r"(?i)(^|\s)and(\s|$)|,.*,|,\s*$|, ([JS]r|Inc|Ltd)\b|^others$")


def _latex(plain: str) -> str:
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", plain))]
    balanced = min(depths) == depths[-1] == 0
    escapes = _ESCAPES if balanced else _ESCAPES | _LONE_BRACES
    # On one line, because some readers take any line that starts with @ for a new entry.
    return _LIGATURE.sub("{}", " ".join(plain.split()).translate(str.maketrans(escapes)))


def _names(names: list[str]) -> str:
    return " and ".join(f"{{{_latex(n)}}}" if _NOT_ONE_NAME.search(n) else _latex(n) for n in names)


def _entry(entity: Entity, schema: Schema) -> str:
    date = date_parts(entity, schema)
    fields = {
        "title": _latex(text(entity, "title")),
        "author": _names(texts(entity, "author")),
        "translator": _names(texts(entity, "translator")),
        "publisher": _latex(text(entity, "publisher")),
        "year": str(date[0]) if date else "",
        "date": texts(entity, "date")[0] if date else "",
        "isbn": _latex(text(entity, "isbn")),
        "pagetotal": _latex(text(entity, "pages")),
        "abstract": _latex(text(entity, "summary")),
        "keywords": _latex(entity.topic or ""),
        # Read verbatim, so it is encoded as a URL and not as LaTeX.
        "url": quote(next(iter(urls(entity)), ""), safe="%/:?#[]@!$&'()*+,;="),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    lines += [f"  month = {_MONTHS[month - 1]},\n" for month in date[1:2]]
    return f"@{'book' if entity.kind == 'book' else 'misc'}{{{entity.id},\n{''.join(lines)}}}\n\n"


def write_bibtex(entities: Iterable[Entity], stream: IO[bytes], schema: Schema) -> None:
    stream.writelines(_entry(entity, schema).encode() for entity in entities)


def _csl_item(entity: Entity, schema: Schema) -> dict[str, Any]:
    date = date_parts(entity, schema)
    item = {
        "id": entity.id,
        "type": "book" if entity.kind == "book" else "webpage",
        "title": text(entity, "title"),
        # Pages do not say which part of a name is the family's.
        "author": [{"literal": name} for name in texts(entity, "author")],
        "translator": [{"literal": name} for name in texts(entity, "translator")],
        "publisher": text(entity, "publisher"),
        "issued": date and {"date-parts": [date]},
        "ISBN": text(entity, "isbn"),
        "number-of-pages": text(entity, "pages"),
        "medium": text(entity, "binding"),
        "abstract": text(entity, "summary"),
        "keyword": entity.topic,
        "URL": next(iter(urls(entity)), None),
    }
    return {key: value for key, value in item.items() if value}


def write_csl(entities: Iterable[Entity], stream: IO[bytes], schema: Schema) -> None:
    stream.write(b"[")
    for index, entity in enumerate(entities):
        stream.write((b",\n" if index else b"\n") + json_row(_csl_item(entity, schema)).rstrip())
    stream.write(b"\n]\n")
