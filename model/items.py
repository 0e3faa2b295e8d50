"""The items of a list page: each lead value's repeated subtree, with its siblings voting."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

import numpy as np

from ..data.config import Config, Field
from ..data.layout import Layout
from ..data.places import Places
from ..data.result import Item
from ..data.values import value_key
from .candidates import Range, Reading
from .crf import SpanChances, span_chances
from .graph import Array
from .scores import ITEM_BEGIN, ITEM_INSIDE

LEAD_VOTE, FIELD_VOTE = 0.3, 0.25
DETAIL_NODES = 12


@dataclass(frozen=True, eq=False)
class _Grid:
    """The page's text nodes, each with its element, its kind of place and its best start words."""

    reading: Reading
    chances: SpanChances
    elements: list[int]
    paths: list[int]
    extents: list[list[int]]
    peaks: Array  # (nodes, fields): the best chance that a span begins in the node

    def _own_words(self, node: int) -> range:
        """The words of the link that holds the node; with no link, all that follow."""
        layout, (firsts, lasts) = self.reading.survey.page.layout, self.reading.example.node_ends
        links = (
            a for a in _ancestors(layout, self.elements[node]) if layout.elements[a].tag == "a"
        )
        link = next(links, None)
        first, stop = (node, len(lasts)) if link is None else self.extents[link]
        return range(int(firsts[first]), int(lasts[stop - 1]) + 1)

    def values(self, node: int, at: int, field: Field) -> list[tuple[Any, Range]]:
        firsts, lasts = self.reading.example.node_ends
        low, high = int(firsts[node]), int(lasts[node]) + 1
        begin = self.chances.begin[low:high, at]
        starts = np.flatnonzero(begin > 0.4).tolist() if field.many else []
        found: list[tuple[Any, Range]] = []
        for first in (low + start for start in starts or [int(begin.argmax())]):
            # Where only the siblings' vote speaks for the node, all of it is taken.
            sure = self.chances.begin[first, at] > 0.1
            words = (first, self.chances.likeliest(at, first)[0]) if sure else (low, high)
            if at == 0:  # an item's name is its link, without the badge beside it
                words = words[0], min(words[1], self._own_words(node).stop)
            found += self.reading.values_at(field.type, *words)
        return found


def _paths(layout: Layout, elements: list[int]) -> list[int]:
    """Equal for nodes under the same tags. Only the nearest class counts: rows may alternate."""
    numbers: dict[object, int] = {}
    by_tags: list[int] = []
    for element, parent in zip(layout.elements, layout.parents, strict=True):
        key = by_tags[parent] if parent >= 0 else None, element.tag
        by_tags.append(numbers.setdefault(key, len(numbers)))
    classes = [layout.elements[at].get("class", "").partition(" ")[0] for at in elements]
    keys = zip(elements, classes, strict=True)
    return [numbers.setdefault((by_tags[at], name, None), len(numbers)) for at, name in keys]


def _ancestors(layout: Layout, element: int) -> Iterable[int]:
    while element >= 0:
        yield element
        element = layout.parents[element]


def _extents(layout: Layout, elements: list[int]) -> list[list[int]]:
    """For each element, the range of the nodes under it."""
    extents = [[len(elements), 0] for _ in layout.parents]
    for node, element in enumerate(elements):
        extents[element] = [min(extents[element][0], node), node + 1]
    for element in range(len(extents) - 1, 0, -1):
        own, outer = extents[element], extents[layout.parents[element]]
        outer[:] = min(own[0], outer[0]), max(own[1], outer[1])
    return extents


def _regions(grid: _Grid, layout: Layout, leads: list[int]) -> list[range]:
    """Each lead's largest subtree without another lead, and the siblings up to the next one."""
    holds = Counter(a for lead in leads for a in _ancestors(layout, grid.elements[lead]))
    boxes = []
    for lead in leads:
        own = [a for a in _ancestors(layout, grid.elements[lead]) if holds[a] == 1]
        boxes.append(grid.extents[own[-1]] if own else [lead, lead + 1])
    gaps = [following[0] - box[1] for box, following in zip(boxes, boxes[1:], strict=False)]
    usual = int(median(gaps)) if gaps else 0
    limits = [box[0] for box in boxes[1:]] + [len(grid.elements)]
    ends = [min(box[1] + 2 * usual, limit) for box, limit in zip(boxes, limits, strict=True)]
    ends[-1] = min(ends[-1], boxes[-1][1] + usual)
    return [range(box[0], end) for box, end in zip(boxes, ends, strict=True)]


def _detailed(grid: _Grid, leads: list[int]) -> float:
    """The share of the leads that other fields follow. Those of a menu have none."""
    others = grid.peaks[:, 1:].max(axis=1, initial=0)
    ends = [*leads[1:], len(others)]
    return fmean(
        float(others[a : min(b, a + DETAIL_NODES)].max()) for a, b in zip(leads, ends, strict=True)
    )


def _promise(grid: _Grid, nodes: list[int]) -> float:
    """How well nodes that stand alike would do as the leads of the page's own list."""
    chances = grid.peaks[nodes, 0]
    if chances.sum() < 0.05:
        return 0.0
    return float(chances.sum() ** 0.7 * chances.mean() ** 0.5) * (0.1 + _detailed(grid, nodes))


def _find_items(grid: _Grid, layout: Layout) -> list[tuple[int, float, range]]:
    """The lead node, its confidence and the nodes of each item, in page order."""
    chance, by_path = grid.peaks[:, 0].tolist(), defaultdict(list)
    for node, path in enumerate(grid.paths):
        by_path[path].append(node)
    groups = sorted(by_path.values(), key=lambda nodes: -_promise(grid, nodes))
    taken, found = set[int](), list[tuple[int, float, range]]()
    for nodes in groups[:4]:
        vote = fmean(chance[node] for node in nodes)
        # The page is a list, so its best group gives items even where the network is timid.
        least = (
            LEAD_VOTE if found else min(LEAD_VOTE, max(0.6 * max(chance[n] for n in nodes), 0.05))
        )
        leads = [
            node for node in nodes if (chance[node] + vote) / 2 > min(least, 0.9 * vote + 0.05)
        ]
        # A second group must be sure of itself: it is more often a sidebar than more results.
        doubtful = vote < 0.8 or len(leads) < 2 or _detailed(grid, leads) < 0.5
        if not leads or (found and (doubtful or taken.intersection(leads))):
            continue
        for lead, region in zip(leads, _regions(grid, layout, leads), strict=True):
            found.append((lead, (chance[lead] + vote) / 2, region))
            taken.update(region)
    return sorted(found, key=lambda item: item[0])


def _voted(grid: _Grid, regions: list[range], at: int) -> list[list[tuple[float, int]]]:
    """Each item's likely nodes for a field, best first: by their own chance and their siblings'."""
    slots, chances = {}, defaultdict(list)
    for region in regions:
        turns = Counter[int]()
        for node in region:
            turns[grid.paths[node]] += 1
            slots[node] = grid.paths[node], turns[grid.paths[node]]
            chances[slots[node]].append(float(grid.peaks[node, at]))
    votes = {slot: fmean(found) for slot, found in chances.items()}

    def rated(node: int) -> float:
        own = float(grid.peaks[node, at])
        # Siblings lift a doubtful node, but not one that is plainly something else.
        return (own + min(votes[slots[node]], 20 * own)) / 2

    return [
        sorted(((p, node) for node in region if (p := rated(node)) > FIELD_VOTE), reverse=True)
        for region in regions
    ]


def decode_items(reading: Reading, config: Config, min_confidence: float) -> list[Item]:
    layout, example = reading.survey.page.layout, reading.example
    emissions = reading.scores.words[:, :, ITEM_BEGIN : ITEM_INSIDE + 1]
    chances, firsts = (
        span_chances(emissions, example.run, reading.transitions),
        example.node_ends[0],
    )
    elements = [layout.nodes[node].element for node in reading.survey.words.node[firsts].tolist()]
    peaks = np.maximum.reduceat(chances.begin, firsts)
    paths = _paths(layout, elements)
    grid = _Grid(reading, chances, elements, paths, _extents(layout, elements), peaks)
    found, places = _find_items(grid, layout), Places(layout)
    items = [Item() for _ in found]
    for at, (name, field) in enumerate(config.fields.items()):
        if field.type == "long_text":
            continue
        if name == config.lead_field:
            likely = [[(confidence, lead)] for lead, confidence, _ in found]
        else:
            likely = _voted(grid, [region for _, _, region in found], at)
        for item, nodes in zip(items, likely, strict=True):
            # Further values count only where they stand as the best one does.
            nodes = [
                (p, n) for p, n in nodes if paths[n] == paths[nodes[0][1]] and p > nodes[0][0] / 2
            ]
            values = {
                value_key(field.type, value): (place, value, confidence)
                for confidence, node in reversed(nodes)
                if confidence >= min_confidence
                for value, place in reversed(grid.values(node, at, field))
            }
            best = sorted(values.values(), key=lambda v: (-v[2], v[0]))[: None if field.many else 1]
            if best:
                in_order = [value for _, value, _ in sorted(best, key=lambda v: v[0])]
                item.record[name] = in_order if field.many else in_order[0]
                item.spans[name] = [places.span(a, b, p) for (a, b), _, p in best]
    return [item for item in items if config.lead_field in item.record]
