"""Made-up pages: a record, a list of records or a look-alike, rendered in a random layout."""

import json
from html import escape

from ...data.labelled import Labels
from .stock import in_language
from .style import Row, Style

_SITE_ENDINGS = ("", ".com", " Online", " Shop", " Library", ".net")


def _record(style: Style, share: float) -> Labels:
    """Each field that the corpus has values for; most are shown, the rest are known absent."""
    config, record = style.config, Labels()
    for at, (name, field) in enumerate(config.fields.items()):
        if not style.stock.has(name):
            continue
        shown = at == 0 or style.chance(share ** (0.3 if at == 1 else 1 if field.core else 2.5))
        count = style.pick(1, 1, 1, 1, 2, 2, 3, 4) if field.many else 1
        values = (style.stock.value(name, style.language) for _ in range(count * shown))
        record[name] = list(dict.fromkeys(filter(None, values)))
    return record


def _decoy_row(style: Style, name: str) -> Row | None:
    decoy = style.config.decoys[name]
    if decoy.like and style.config.fields[decoy.like].type != "long_text":
        value = style.stock.value(decoy.like, style.language)
    else:
        value = style.pick(*in_language(decoy.examples, style.language) or [""])
    return (name, style.caption(name), style.values(name, [value])) if value else None


def _price_rows(style: Style, name: str, markup: str) -> list[Row]:
    """A price, perhaps under the caption of its fallback, or beside a higher one struck out."""
    fallbacks = [n for n in style.decoys("fallback") if style.config.decoys[n].like == name]
    if fallbacks and style.chance(0.5 if style.unspaced else 0.15):
        return [(fallbacks[0], style.caption(fallbacks[0]), markup)]
    rows = [(name, style.caption(name), style.tag(style.pick("b", "span", "strong"), markup, name))]
    if fallbacks and style.chance(0.5):
        other = style.stock.repriced(markup, 1.1 + style.rng.random() / 2)
        struck = style.tag(style.pick("del", "s", "span", "span"), other, fallbacks[0])
        rows.insert(style.pick(0, 0, 1), (fallbacks[0], style.caption(fallbacks[0]), struck))
    return rows


def _uncaptioned(style: Style, rows: list[Row]) -> str:
    """Values that follow one another, as in a byline or `Place : Publisher, Year`."""
    parts = [(style.pattern(name, v) if style.chance(0.75) else None) or v for name, _, v in rows]
    if style.chance(0.4):
        kind = style.pick("div", "p", "span")
        return style.tag(
            "div", " ".join(style.tag(kind, p, r[0]) for p, r in zip(parts, rows, strict=True))
        )
    line = style.pick(" / ", " | ", ", ", ", ", " · ", " - ", ". ", " ").join(parts)
    return style.tag(style.pick("div", "p"), line, rows[0][0] if len(rows) == 1 else "")


def _details(style: Style, record: Labels, foreign: bool) -> tuple[str, str]:
    """What stands under the heading, and the table of details."""
    config, under, rows = style.config, list[Row](), list[Row]()
    prices, terse = "", style.chance(0.15)
    for name, values in list(record.items())[1:]:
        kind = config.fields[name].type
        if not values or kind == "long_text":
            continue
        row = name, style.caption(name), style.values(name, values)
        if kind == "price":
            found = _price_rows(style, name, row[2])
            if style.chance(0.4):
                rows += found
            elif style.chance(0.5):
                prices += style.rows(found)
            else:
                prices += style.tag("div", " ".join(markup for _, _, markup in found), name)
            continue
        early = style.chance(0.55 if kind == "person" else 0.85 if terse else 0.08)
        early = early and kind != "isbn"
        under += [row] * early
        if not early or style.chance(0.25):
            worded = style.pattern(name, row[2]) if kind == "integer" or style.unspaced else None
            rows.append((name, row[1], worded) if worded and style.chance(0.3) else row)
    extra = [name for name in style.decoys("beside") for _ in range(2) if style.chance(0.17)]
    extra += [name for name in style.decoys("foreign") for _ in range(style.pick(1, 2)) if foreign]
    if style.chance(0.5):
        style.rng.shuffle(rows)
    for name in extra:
        if decoy := _decoy_row(style, name):
            rows.insert(style.rng.randint(0, len(rows)), decoy)
    cut = style.rng.randint(1, len(under) or 1)
    byline = "".join(_uncaptioned(style, part) for part in (under[:cut], under[cut:]) if part)
    return byline + prices, style.rows(rows) if rows else ""


def _section(style: Style, name: str, paragraphs: list[str], headed: bool, after: str = "") -> str:
    heading = style.tag(style.pick("h2", "h3", "h4", "div", "strong"), style.caption(name))
    lines = [escape(paragraph) for paragraph in paragraphs]
    body = "<br>".join(lines) if style.chance(0.3) else "".join(f"<p>{line}</p>" for line in lines)
    return style.tag("div", heading * headed + style.tag("div", body, name) + after)


def _long_texts(style: Style, record: Labels) -> list[str]:
    sections = []
    for name in style.config.long_fields:
        alike = {n: d.role for n, d in style.config.decoys.items() if d.like == name}
        for text in record.get(name, []):
            links = [n for n, role in alike.items() if role == "more" and style.chance(0.3)]
            more = "".join(style.tag("a", style.caption(link), link) for link in links)
            sections.append(_section(style, name, text.split("\n"), style.chance(0.65), more))
        for other in [n for n, role in alike.items() if role == "beside"] * 2:
            if style.chance(0.35):
                prose = [
                    style.stock.draw(":prose", style.language) for _ in range(style.pick(1, 2))
                ]
                sections.insert(
                    len(sections) * style.chance(0.85), _section(style, other, prose, True)
                )
    return sections


def _entries(style: Style, count: int, names: list[str]) -> tuple[str, list[Labels]]:
    """Records in one repeated layout. Some lack a field."""
    config, lead = style.config, style.config.lead_field
    title_tag, line_tag = (
        style.pick("h2", "h3", "h4", "div", "b", "p"),
        style.pick("div", "p", "span"),
    )
    outer, box = style.pick(("ul", "li"), ("div", "div"), ("div", "article"), ("table", "tr"))
    if box == "tr" and style.chance(0.5):
        title_tag = line_tag = "td"
    shapes = {lead: style.tag(title_tag, style.tag("a", "\0"), lead)}
    for name in names:
        worded = style.pick(
            style.pattern(name, "\0"), style.caption(name) + style.colon + "\0", "\0", "\0"
        )
        shapes[name] = style.tag(
            line_tag,
            (worded or "\0").replace("\0", style.tag(style.pick("a", "span"), "\0"))
            if style.chance(0.5)
            else worded or "\0",
            name,
        )
    if style.chance(0.12):
        shapes = dict(sorted(shapes.items(), key=lambda _: style.rng.random()))
    struck = style.chance(0.3)
    frame = style.tag(box, "<td>\0</td>" if box == "tr" and line_tag != "td" else "\0")
    button, records, rendered = (
        style.tag("a", escape(style.stock.phrase(style.language)[:14])) * style.chance(0.5),
        [],
        [],
    )
    for _ in range(count):
        drawn, parts = _record(style, 1.0), []
        record = {n: drawn[n][:2] if n == lead or style.chance(0.92) else [] for n in shapes}
        for name, values in record.items():
            markup = escape(", ".join(values))
            if struck and config.fields[name].type == "price" and style.chance(0.6):
                markup += f" <del>{style.stock.repriced(markup, 1.25)}</del>"
            parts += [shapes[name].replace("\0", markup)] * bool(values)
        records.append(record)
        rendered.append(frame.replace("\0", " ".join([*parts, button])))
    return style.tag(outer, "".join(rendered)), records


def _listed_fields(style: Style, share: float) -> list[str]:
    fields = style.config.fields
    names = [name for name in style.config.short_fields[1:] if style.stock.has(name)]
    usual = [
        name for name in names if fields[name].core and fields[name].type in ("person", "price")
    ]
    return [name for name in names if style.chance(0.8 if name in usual else share)]


def _related(style: Style) -> str:
    headings = [
        style.tag(style.pick("h2", "h3", "div"), style.caption(n)) for n in style.decoys("related")
    ]
    return style.tag(
        "div",
        "".join(headings[:1])
        + _entries(style, style.rng.randint(2, 7), _listed_fields(style, 0.05))[0],
    )


def _head(style: Style, title: str, site: str, record: Labels) -> str:
    thing: dict[str, object] = {"@type": style.pick(*style.config.metadata_types or ["Thing"])}
    for name, values in record.items():
        if (keys := style.config.fields[name].metadata) and values and style.chance(0.7):
            thing[keys[0]] = values
    data = json.dumps(thing, ensure_ascii=False).replace("<", "\\u003c")
    script = f'<script type="application/ld+json">{data}</script>' * (
        bool(record) and style.chance(0.2)
    )
    named = f'<meta property="og:site_name" content="{escape(site)}">' * style.chance(0.3)
    return f"<head><title>{escape(title)}</title>{named}{script}</head>"


def _page(style: Style, subject: list[str], main: str, record: Labels) -> str:
    site = style.stock.phrase(style.language)[:18] + style.pick(*_SITE_ENDINGS)
    title = style.pick(
        [*subject, site], [*subject, site], [site, *subject], subject, subject[:1] + [site], [site]
    )
    banner = style.tag(style.pick("h1", "div", "div", "a", "h2"), escape(site)) * style.chance(0.6)
    head = _head(style, style.pick(" - ", " | ", ": ", "_", " – ").join(title), site, record)
    top = style.tag(style.pick("header", "div"), banner + style.surroundings(0, 3))
    bottom = style.tag(style.pick("footer", "div"), style.surroundings(0, 3))
    return f'<html lang="{style.language}">{head}<body>{top}{style.tag("div", main)}{bottom}</body></html>'


def item_page(style: Style, foreign: bool = False) -> tuple[str, Labels]:
    """A page about one thing; with `foreign`, about a thing of another kind that looks alike."""
    config, record = style.config, _record(style, style.pick(0.95, 0.9, 0.8, 0.5))
    if foreign:
        shared = ("price", "date", "long_text")
        record = {
            n: v
            for n, v in record.items()
            if n == config.lead_field or config.fields[n].type in shared
        }
    lead = config.lead_field
    name, (under, table) = record[lead][0], _details(style, record, foreign)
    shown = escape(name)
    if style.language.startswith("zh") and style.chance(0.12):
        shown = f"《{shown}》"
    heading = style.tag(
        style.pick("h1", "h1", "h1", "h1", "h2", "h2", "h3", "div", "b"), shown, lead
    )
    if style.chance(0.15):  # as catalogues do: the name is one more row, under a general heading
        general = style.tag(style.pick("h1", "h2"), escape(style.stock.phrase(style.language)))
        heading = general * style.chance(0.6) + style.rows([(lead, style.caption(lead), shown)])
    trail = [style.tag("a", escape(style.stock.phrase(style.language)[:16])) for _ in range(2)]
    crumbs = style.tag("div", " &gt; ".join([*trail, escape(name)])) * style.chance(0.3)
    parts = _long_texts(style, record)
    parts.insert(style.pick(0, 0, len(parts), min(len(parts), 1)), table)
    parts.insert(style.rng.randint(0, len(parts)), style.surroundings(0, 2))
    related = _related(style) if style.chance(0.5) else ""
    main = style.tag("div", style.tag("div", heading + under) + "".join(parts))
    main = crumbs + (related + main if style.chance(0.2) else main + related)
    others = [
        v[0]
        for n, v in list(record.items())[1:]
        if v and n in config.short_fields and n in config.core_fields
    ]
    subject = [name, *others[: style.pick(0, 0, 1, 1, 2)]]
    return _page(style, subject, main, {} if foreign else record), record


def list_page(style: Style) -> tuple[str, list[Labels]]:
    entries, records = _entries(style, style.rng.randint(3, 14), _listed_fields(style, 0.2))
    subject = style.stock.phrase(style.language)
    main = (
        style.tag(style.pick("h1", "h2", "div"), escape(subject))
        + style.surroundings(0, 1)
        + entries
    )
    absent: Labels = {name: [] for name in style.config.short_fields}
    return _page(style, [subject], main, {}), [absent | record for record in records]
