"""The report's charts, in HTML and SVG."""

from math import sqrt

from .. import summary
from ..confidence import BINS, CONFIDENT, Reliability
from ..figures import Figures
from ..scores import Interval, Score
from .markup import Markup, table, tag

_SIDE, _MARGIN, _LARGEST_RADIUS = 320, 56, 16


def _bar(value: float | None, interval: Interval | None = None) -> Markup:
    parts = [tag("i", style=f"width:{value or 0:.1%}")]
    if interval:
        parts.append(tag("u", style=f"left:{interval[0]:.1%};right:{1 - interval[1]:.1%}"))
    return tag("div", *parts, class_="bar", role="img", aria_label=summary.number(value))


def field_chart(figures: Figures) -> Markup:
    bars = ["", *(_bar(field.f1, field.interval) for field in figures.fields.values())]
    rows = zip(summary.field_rows(figures), bars, strict=True)
    return table([[row[0], bar, *row[1:]] for row, bar in rows])


def _heat(score: Score | None) -> str:
    if score is None:
        return ""
    detail = f"precision {summary.number(score.precision)}, recall {summary.number(score.recall)}"
    shade = f"--loss:{1 - score.f1:.2f}"
    return tag("span", f"{score.f1:.2f}", class_="heat", style=shade, title=detail)


def site_chart(figures: Figures) -> Markup:
    rows = [["site", "", "pages", "macro", *figures.fields]]
    for name in summary.worst_first(figures):
        site = figures.by_site[name]
        heats = (_heat(site.fields.get(field)) for field in figures.fields)
        macro = site.macro_f1
        rows.append([name, _bar(macro), f"{site.pages:,}", summary.number(macro), *heats])
    return table(rows)


def reliability_plot(reliability: Reliability) -> Markup:
    def x(share: float) -> float:
        return round(_MARGIN + share * _SIDE, 1)

    def y(share: float) -> float:
        return round(_LARGEST_RADIUS + (1 - share) * _SIDE, 1)

    parts = []
    for step in (0, 0.2, 0.4, 0.6, 0.8, 1):
        parts += [
            tag("path", d=f"M{x(0)} {y(step)}H{x(1)}M{x(step)} {y(0)}V{y(1)}", class_="grid"),
            tag("text", f"{step:g}", x=x(step), y=y(0) + 18),
            tag("text", f"{step:g}", x=x(0) - 16, y=y(step) + 4),
        ]
    parts += [
        tag("path", d=f"M{x(0)} {y(0)}L{x(1)} {y(1)}M{x(CONFIDENT)} {y(0)}V{y(1)}", class_="ideal"),
        tag("text", "confidence", x=x(0.5), y=y(0) + 38),
        tag("text", "share right", transform=f"translate(14 {y(0.5)}) rotate(-90)"),
    ]
    most = max(bin.values for bin in reliability.bins)
    rows = [["confidence", "values", "mean", "right"]]
    for bin in reliability.bins:
        radius = round(max(_LARGEST_RADIUS * sqrt(bin.values / most), 2), 1)
        parts.append(tag("circle", cx=x(bin.confidence), cy=y(bin.right), r=radius))
        shares = map(summary.number, (bin.confidence, bin.right))
        rows.append([f"{bin.low:.1f}-{bin.low + 1 / BINS:.1f}", f"{bin.values:,}", *shares])
    box = f"0 0 {x(1) + _LARGEST_RADIUS} {y(0) + 46}"
    plot = tag("svg", *parts, viewBox=box, role="img", aria_label="Share right by confidence")
    return tag("div", plot, table(rows), class_="beside")
