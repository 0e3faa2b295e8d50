"""The rules that could have given a field's labelled values: paths, crossed with boundaries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...data.config import Field
from ...data.layout import TextNode
from ...data.values import normalise
from ...data.words import letters
from ...model.wrappers.boundaries import Range
from ...model.wrappers.format import Rule
from . import paths
from .cuts import Cut, captions_in_line, cuts_for, has_colon, is_caption
from .examples import Example
from .paths import Element, Path

MOST_OCCURRENCES = 16
MOST_PATHS, MOST_CUTS = 90, 10
# A rule may select up to this many levels above a value, if that is no more than this much text.
LEVELS_UP, LONGEST_REGION = 3, 1500
METADATA_COST = 5.0


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    cost: float
    positional: bool = False
    telling: bool = False


def _values(example: Example) -> list[Range]:
    """Short labelled values, which cannot be captions however often they recur."""
    return [at for found in example.places.values() for at in found if at[1] - at[0] < 200]


def _captions_before(example: Example, start: int) -> Iterator[tuple[TextNode, float]]:
    """The nearest text nodes before `start` that may be its caption, with their costs."""
    layout, values, passed = example.layout, _values(example), 0
    at = layout.node_at(start)
    for node in reversed(layout.nodes[max(at - 12, 0) : at]):
        text = layout.text[node.start : node.end]
        if not letters(text):
            continue
        if not example.scope.holds(layout.elements[node.element]) or passed > 2:
            return
        if is_caption(text) and not any(a < node.end and node.start < b for a, b in values):
            row_name = layout.elements[node.element].tag in ("th", "dt", "label")
            yield node, (0.2 if row_name or has_colon(layout, node) else 0.9) + 2.2 * passed
        passed += 1


def _paths_to(
    example: Example, target: Element, whole: Range, start: int, spec: Field, hints: Sequence[str]
) -> Iterator[Path]:
    layout, scope = example.layout, example.scope
    yield from paths.by_markup(target, scope, hints)
    for node, cost in _captions_before(example, whole[0]):
        holder = layout.elements[node.element]
        for path in paths.after_caption(node, holder, target, scope, spec.many):
            distant = cost > 2
            yield Path(path.xpath, path.cost + cost, path.positional or distant, not distant)
    for node, label in captions_in_line(layout, start, whole[0], _values(example)):
        holder = layout.elements[node.element]
        yield from paths.around_caption(node, holder, label, target, scope, spec.many)


def _ways(
    example: Example, name: str, spec: Field, place: Range, hints: Sequence[str]
) -> Iterator[tuple[list[Path], list[Cut]]]:
    """For each node that holds the value at `place`: the paths to it, and the cuts of its text."""
    layout, values = example.layout, _values(example)
    nodes = layout.nodes_in(*place)
    element = layout.common_ancestor(nodes[0].element, nodes[-1].element)

    def cuts_in(whole: Range) -> list[Cut]:
        inside = [at for at in example.places[name] if whole[0] <= at[0] and at[1] <= whole[1]]
        run = inside if spec.many and len(inside) <= len(example.labels[name]) else [place]
        return list(cuts_for(layout, run or [place], whole, spec, values))

    if not example.scope.holds(layout.elements[element]):
        if len(nodes) == 1:  # bare text among the siblings of an item
            yield [Path("following-sibling::text()", 2.0)], cuts_in((nodes[0].start, nodes[0].end))
        return
    for level in range(LEVELS_UP + 1):
        target, whole = layout.elements[element], example.lesson.extents[element]
        spare = whole[1] - whole[0] - (place[1] - place[0])
        if not example.scope.holds(target) or (level and spare > LONGEST_REGION):
            return
        found = list(_paths_to(example, target, whole, place[0], spec, hints))
        yield found, cuts_in(whole)
        if level == 0 and len(nodes) == 1 and whole != (own := (nodes[0].start, nodes[0].end)):
            steps = paths.text_steps(nodes[0], target)
            yield [path.then(step) for path in found for step in steps], cuts_in(own)
        if level == 0 and spec.type == "long_text":
            yield [path.then(Path("/p", 0.5)) for path in found], [Cut()]
        if (element := layout.parents[element]) < 0:
            return


def _stated(example: Example, name: str, spec: Field) -> Iterator[Rule]:
    """Rules for a value that the page's metadata has."""
    page, wanted = example.lesson.page, set(map(letters, example.labels[name]))
    for said in page.metadata.statements if example.scope.members is None else ():
        if letters(said.value) in wanted and normalise(spec.type, said.value, page.locale):
            thing = min(page.metadata.types[said.thing], default=None) if said.thing else None
            yield Rule(field=name, metadata=said.key, thing=thing or None)


def _merged(cuts: dict[Cut, int]) -> Iterator[Cut]:
    """Pages differ in the mark that follows a value, so also: whichever of them comes first."""
    marks: dict[Cut, dict[str, float]] = defaultdict(dict)
    for cut in cuts:
        before = dict(cut.keys).get("before", ("a",))[0]
        if before != " " and not any(map(str.isalpha, before)):
            marks[Cut(tuple(pair for pair in cut.keys if pair[0] != "before"))][before] = cut.cost
    for base, costs in marks.items():
        if 1 < len(costs) <= 3:
            yield base.plus(max(costs.values()) + 0.3, before=tuple(sorted(costs)))


def candidates(examples: Sequence[Example], name: str, spec: Field) -> list[Candidate]:
    """The paths that most examples suggest, and the cheapest ones, each with its boundaries."""
    hints = [word for hint in (name, *spec.aliases) for word in hint.lower().split("_") if word[2:]]
    known: dict[str, Path] = {}
    votes: dict[str, int] = defaultdict(int)
    cuts: dict[str, dict[Cut, int]] = defaultdict(lambda: defaultdict(int))
    stated: dict[Rule, None] = {}
    for example in examples:
        suggested: dict[str, dict[Cut, None]] = defaultdict(dict)
        for place in example.places.get(name, [])[:MOST_OCCURRENCES]:
            for found, boundaries in _ways(example, name, spec, place, hints):
                for path in found if boundaries else ():
                    known[path.xpath] = min(path, known.get(path.xpath, path), key=lambda p: p.cost)
                    suggested[path.xpath] |= dict.fromkeys(boundaries)
        for xpath, offered in suggested.items():
            votes[xpath] += 1
            for cut in offered:
                cuts[xpath][cut] += 1
        stated |= dict.fromkeys(islice(_stated(example, name, spec), 4))

    def cheapest(xpath: str) -> float:
        return known[xpath].cost + min(cut.cost for cut in cuts[xpath])

    by_cost = sorted(known, key=cheapest)
    by_votes = sorted(by_cost, key=lambda xpath: -votes[xpath])
    chosen = [Candidate(rule, METADATA_COST, telling=True) for rule in stated]
    for xpath in dict.fromkeys(by_votes[:MOST_PATHS] + by_cost[: MOST_PATHS // 3]):
        path, counts = known[xpath], cuts[xpath]
        usual = sorted(counts, key=lambda cut: cut.cost - 3 * counts[cut] / votes[xpath])
        for cut in (*usual[:MOST_CUTS], *_merged(counts)):
            keys = dict(cut.keys)
            rule = Rule.model_construct(field=name, xpath=xpath, **keys)
            captioned = "caption" in keys
            positional = (path.positional and not captioned) or "part" in keys
            cost = path.cost + cut.cost + (1.5 if spec.many and path.positional else 0)
            chosen.append(Candidate(rule, cost, positional, path.telling or captioned))
    return chosen
