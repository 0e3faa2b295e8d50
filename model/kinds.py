"""A page's kind: the network's verdict, weighed with how well the page reads as each kind."""

from collections.abc import Callable

from ..data.config import Config
from ..data.result import Item

# A rounded logistic fit on book sites that the networks had not seen, in the network's own units:
# a kind's score changes by EVIDENCE_WEIGHT times its evidence, less the evidence that is usual.
EVIDENCE_WEIGHT, USUAL_FOR_ITEM, USUAL_FOR_LIST = 3.5, 0.6, 0.4
FULL_LIST = 8


def _item_evidence(item: Item, config: Config) -> float:
    """A page about one thing plainly names it."""
    named = [span for span in item.spans.get(config.lead_field, []) if span.origin == "text"]
    return (named[0].confidence if named else 0) - USUAL_FOR_ITEM


def _list_evidence(items: list[Item], config: Config) -> float:
    """A list has several items that are more than a name, unlike the entries of a menu."""
    least = min(2, len(config.short_fields))
    found = [item.spans[config.lead_field][0] for item in items if len(item.record) >= least]
    return sum(span.confidence for span in found) / max(len(items), FULL_LIST) - USUAL_FOR_LIST


def likeliest_kind(
    scores: dict[str, float],
    config: Config,
    item: Callable[[], Item],
    items: Callable[[], list[Item]],
) -> str:
    """The page is read as an item or a list only where that could change the outcome."""
    best = max(scores.values())
    close = {kind: score for kind, score in scores.items() if score > best - 1.2 * EVIDENCE_WEIGHT}
    if len(close) > 1 and config.kind in close:
        close[config.kind] += EVIDENCE_WEIGHT * _item_evidence(item(), config)
    if len(close) > 1 and config.list_kind in close:
        close[config.list_kind] += EVIDENCE_WEIGHT * _list_evidence(items(), config)
    return max(close, key=close.__getitem__)
