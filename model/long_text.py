"""A long text is the best run of whole text nodes, scored by its start, its end and all between."""

from itertools import groupby

import numpy as np

from ..data.values import normalise
from .candidates import Candidate, Range, Reading, logit
from .scores import RUN_END, RUN_NODE, RUN_START


def _blocks(reading: Reading, name: str, first: int, last: int) -> list[Range]:
    """The run's text by block, without its caption and links such as "read more"."""
    survey, (firsts, lasts) = reading.survey, reading.example.node_ends
    words, nodes = survey.words, survey.page.layout.nodes
    # A text does not start or end at a word in italics: it takes its lines whole.
    low = int(survey.line.searchsorted(survey.line[firsts[first]]))
    high = int(survey.line.searchsorted(survey.line[lasts[last]], "right"))
    for cue in sorted(survey.captions):
        if cue.first == low and cue.name == name:
            low = cue.stop + (words.folded[cue.stop : cue.stop + 1] == [":"])
        elif low <= cue.first < firsts[first]:  # the line holds other things too
            low = int(firsts[first])
    if low >= high:
        return []
    start, run = int(words.start[low]), nodes[words.node[low] : words.node[high - 1] + 1]
    places = []
    for _, group in groupby(run, key=lambda node: node.block):
        block = list(group)
        if (block[-1].start, block[-1].end) in reading.captions:
            block.pop()
        if block:
            places.append((max(block[0].start, start), block[-1].end))
    return places


def long_candidates(reading: Reading, at: int, name: str) -> list[Candidate]:
    scores = reading.scores.nodes[:, at].astype(np.float64)
    through = np.cumsum(scores[:, RUN_NODE])
    opening = scores[:, RUN_START] - through + scores[:, RUN_NODE]
    closing = scores[:, RUN_END] + through
    last = int((np.maximum.accumulate(opening) + closing).argmax())
    first = int(opening[: last + 1].argmax())
    present = float(np.logaddexp.reduce(np.logaddexp.accumulate(opening) + closing))
    places, page = _blocks(reading, name, first, last), reading.survey.page
    lines = (line for low, high in places for line in page.layout.text[low:high].split("\n"))
    text = "\n".join(str(t) for line in lines if (t := normalise("long_text", line, page.locale)))
    if not text:
        return []
    signals = {
        "present": min(max(present, -7), 7),
        "exact": logit(float(np.exp(opening[first] + closing[last] - present))),
    }
    return [Candidate(text, text, places, signals)]
