"""Active learning: which page to label next.

A page is worth labelling when the model doubts it and no labelled page has its template. Neither
alone will do: doubt picks the same hard site again and again, novelty picks what is already easy.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..data.structure import Fingerprint, similarity

# So that among pages that the model is sure of, a new template still comes first.
LEAST_DOUBT = 0.05
# One labelled page of the same template divides a page's worth by 1 + this.
CROWDING = 4.0


@dataclass
class Candidate:
    fingerprint: Fingerprint
    # From 0 to 1. With no model, every page is in full doubt.
    doubt: float = 1.0
    # About how many of the labelled pages have its template.
    kin: float = 0.0

    @property
    def worth(self) -> float:
        return (LEAST_DOUBT + self.doubt) / (1 + CROWDING * self.kin)


def _kinship(first: Fingerprint, second: Fingerprint) -> float:
    # Squared, so that the faint likeness of all pages does not add up over many labelled ones.
    return similarity(first, second) ** 2


@dataclass
class Selector:
    """Ranks candidates, which the caller numbers, against the pages that were labelled."""

    candidates: dict[int, Candidate] = field(default_factory=dict)
    _labelled: list[Fingerprint] = field(default_factory=list)

    def offer(self, number: int, fingerprint: Fingerprint, doubt: float = 1.0) -> None:
        """Add a candidate, or give one the doubt of a newer model."""
        if number not in self.candidates:
            kin = sum(_kinship(fingerprint, labelled) for labelled in self._labelled)
            self.candidates[number] = Candidate(fingerprint, kin=kin)
        self.candidates[number].doubt = doubt

    def note_labelled(self, fingerprint: Fingerprint) -> None:
        self._labelled.append(fingerprint)
        for candidate in self.candidates.values():
            candidate.kin += _kinship(candidate.fingerprint, fingerprint)

    def best(self, among: Iterable[int]) -> int | None:
        """The candidate that would teach most; of equals, the first."""
        known = (number for number in among if number in self.candidates)
        return max(known, key=lambda number: self.candidates[number].worth, default=None)
