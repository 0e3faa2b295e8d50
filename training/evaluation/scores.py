"""Precision, recall and F1 from verdicts, with every site weighing the same."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from .judging import Verdict
from .running import Outcome

RESAMPLES = 2000
INTERVAL = (2.5, 97.5)

Interval = tuple[float, float]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float


@dataclass
class Tally:
    right: float = 0.0
    found: float = 0.0
    labelled: float = 0.0

    def add(self, verdict: Verdict, weight: float = 1.0, credit: float | None = None) -> None:
        self.right += weight * (verdict.credit if credit is None else credit)
        self.found += weight * bool(verdict.values)
        self.labelled += weight * bool(verdict.labels)

    @property
    def score(self) -> Score:
        f1 = 2 * self.right / (self.found + self.labelled or 1)
        return Score(self.right / (self.found or 1), self.right / (self.labelled or 1), f1)


def judged(outcomes: Iterable[Outcome]) -> list[Verdict]:
    return [v for outcome in outcomes for v in outcome.verdicts if not v.unverified]


def grouped(outcomes: Iterable[Outcome], key: str) -> dict[str, list[Outcome]]:
    """The outcomes by their page's "site" or "group", in the order of the names."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[getattr(outcome.page, key)].append(outcome)
    return dict(sorted(groups.items()))


def site_weights(outcomes: Iterable[Outcome]) -> dict[str, float]:
    pages = Counter(outcome.page.site for outcome in outcomes)
    return {site: 1 / count for site, count in pages.items()}


def tallies(outcomes: Iterable[Outcome], weights: dict[str, float]) -> dict[str, Tally]:
    by_field: dict[str, Tally] = defaultdict(Tally)
    for outcome in outcomes:
        for verdict in judged([outcome]):
            by_field[verdict.field].add(verdict, weights[outcome.page.site])
    return by_field


def macro_f1(scores: dict[str, Score], core: Sequence[str]) -> float | None:
    known = [scores[name].f1 for name in core if name in scores]
    return fmean(known) if known else None


def bootstrap(
    outcomes: Sequence[Outcome], names: Sequence[str], core: Sequence[str]
) -> tuple[Interval | None, dict[str, Interval]]:
    """The 95% intervals of macro F1 and of each field's F1, from groups drawn with replacement."""
    weights, groups = site_weights(outcomes), grouped(outcomes, "group")
    if len(groups) < 2 or not names:
        return None, {}
    by_group = (tallies(members, weights) for members in groups.values())
    table = np.array([[(t[n].right, t[n].found, t[n].labelled) for n in names] for t in by_group])
    evenly = [1 / len(groups)] * len(groups)
    draws = np.random.default_rng(0).multinomial(len(groups), evenly, RESAMPLES)
    right, found, labelled = np.einsum("rg,gfk->krf", draws, table)
    # A draw in which no page has a field says nothing about that field.
    f1 = np.ma.array(2 * right, mask=labelled == 0) / np.maximum(found + labelled, 1e-12)

    def interval(values: np.ma.MaskedArray) -> Interval:
        low, high = np.percentile(values.compressed(), INTERVAL)
        return float(low), float(high)

    in_macro = [at for at, name in enumerate(names) if name in core]
    macro = interval(f1[:, in_macro].mean(axis=1)) if in_macro else None
    return macro, {name: interval(f1[:, at]) for at, name in enumerate(names)}


def page_hits(outcomes: Sequence[Outcome]) -> dict[str, Score]:
    """SWDE's measure: a page is a hit if its first value is any labelled one. A mean of sites."""
    by_field = defaultdict(list)
    for members in grouped(outcomes, "site").values():
        site: dict[str, Tally] = defaultdict(Tally)
        for verdict in judged(members):
            site[verdict.field].add(verdict, credit=any(verdict.right[:1]))
        for name, tally in site.items():
            if tally.labelled:
                by_field[name].append(tally.score)
    return {
        name: Score(
            *(fmean(getattr(s, key) for s in sites) for key in ("precision", "recall", "f1"))
        )
        for name, sites in by_field.items()
    }


def item_f1(outcomes: Iterable[Outcome]) -> dict[str, float]:
    """Each field's mean F1 over the list pages whose items show it."""
    by_field = defaultdict(list)
    for outcome in outcomes:
        page: dict[str, Tally] = defaultdict(Tally)
        for verdict in outcome.item_verdicts:
            page[verdict.field].add(verdict)
        for name, tally in page.items():
            by_field[name].append(tally.score.f1)
    return {name: fmean(scores) for name, scores in by_field.items()}
