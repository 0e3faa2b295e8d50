"""A candidate's signals as one probability, by a logistic model fitted on held-out sites."""

import math
from dataclasses import dataclass, field

from ..data.config import Field

Weights = dict[str, float]

# What the weights are drawn towards, and what they are where no site could be held out.
_SHARED = {"repeated": 0.1, "stated": 0.9, "best": 0.5, "whole": 0.3, "caption": -2.5}
PRIOR: dict[str, Weights] = {
    "single": _SHARED
    | {"pointed": 0.4, "tagged": 0.15, "share": 0.1, "nought": -2.5, "bias": -0.7},
    "many": _SHARED | {"pointed": 0.3, "tagged": 0.25, "listed": 0.25, "bias": -0.5},
    "long": {"present": 0.3, "exact": 0.25, "bias": -0.3},
}


def family(spec: Field) -> str:
    return "long" if spec.type == "long_text" else "many" if spec.many else "single"


def terms(name: str, signals: Weights) -> Weights:
    return {**signals, "bias": 1.0, f"field:{name}": 1.0}


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, Weights] = field(default_factory=lambda: PRIOR)

    def confidence(self, name: str, spec: Field, signals: Weights) -> float:
        weights = self.weights[family(spec)]
        score = sum(weights.get(key, 0) * value for key, value in terms(name, signals).items())
        return 1 / (1 + math.exp(-score))
