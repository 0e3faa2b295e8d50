"""Samples and a frozen encoder's vectors, kept between training runs as `datasets` on disk."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from numpy.typing import NDArray

from .dataset import FEATURE_VERSION, Example, Featuriser
from .errors import PageError
from .files import atomic_folder, cache_folder
from .labelled import LabelledPage
from .samples import Sample, to_samples

Vectors = NDArray[np.float16]
CACHE_BYTES = 2_000_000_000  # for each of the two caches; the oldest parts go first
SHARD_PASSAGES = 20_000
_MATRICES = ("word_ids", "node_ids", "page_ids")
_NUMBERS = datasets.Sequence(datasets.Value("int32"))
_SAMPLE = datasets.Features(
    {
        **{name: datasets.Value("int32") for name in ("page", "kind")},
        **dict.fromkeys(("node", "run", "known", "spans", *_MATRICES), _NUMBERS),
        "passages": datasets.Sequence(datasets.Value("string")),
        "title": datasets.Value("string"),
    }
)
_VECTORS = datasets.Features({"text": datasets.Value("string"), "rows": datasets.Value("binary")})

datasets.disable_progress_bars()


def _store(path: Path, columns: dict[str, Any], features: datasets.Features) -> None:
    info = datasets.DatasetInfo(features=features)
    table = datasets.table.InMemoryTable.from_pydict(columns, schema=features.arrow_schema)
    with atomic_folder(path) as scratch:
        datasets.Dataset(table, info=info, fingerprint=path.name).save_to_disk(scratch)


def _parts(folder: Path) -> list[Path]:
    """The parts that fit in the cache, newest first. The rest are deleted."""
    parts = sorted(folder.glob("[!.]*"), key=lambda part: -part.stat().st_mtime)
    size, kept = 0, []
    for part in parts:
        size += sum(file.stat().st_size for file in part.iterdir())
        if size > CACHE_BYTES:
            shutil.rmtree(part, ignore_errors=True)
        else:
            kept.append(part)
    return kept


def fingerprint(pages: Sequence[LabelledPage], *more: object) -> str:
    """Covers the pages' content as well as their labels, so that nothing cached goes stale."""
    digest = hashlib.sha256(json.dumps([FEATURE_VERSION, *more]).encode())
    for page in pages:
        digest.update(json.dumps(asdict(page), default=str).encode())
        with suppress(OSError):  # it is reported when the page is read
            digest.update(page.path.read_bytes() if page.html is None else b"")
    return digest.hexdigest()[:32]


def _row(at: int, sample: Sample) -> dict[str, Any]:
    example = sample.example
    arrays = {name: getattr(example, name) for name in ("node", "run", *_MATRICES)}
    arrays |= {"known": sample.known, "spans": sample.spans}
    plain = {"page": at, "kind": sample.kind, "passages": example.passages, "title": example.title}
    return plain | {name: array.astype(np.int32).ravel() for name, array in arrays.items()}


def _sample(table: Any, row: int, site: str) -> Sample:
    def numbers(name: str) -> Any:
        return table[name][row].values.to_numpy()

    node = numbers("node").astype(np.int64)
    heights = len(node), node[-1] + 1, 1
    ids = (numbers(name).reshape(n, -1) for name, n in zip(_MATRICES, heights, strict=True))
    passages, title, kind = (table[name][row].as_py() for name in ("passages", "title", "kind"))
    example = Example(passages, title, node, numbers("run").astype(np.int64), *ids)
    spans = numbers("spans").reshape(-1, 4).astype(np.int64)
    return Sample(example, site, kind, numbers("known"), spans)


def cached_samples(
    pages: Sequence[LabelledPage],
    featuriser: Featuriser,
    done: Callable[[int], None],
    warn: Callable[[str], None],
) -> dict[int, Sample]:
    """The sample of each readable page, by its place in `pages`."""
    reading = featuriser.config.model_dump(exclude={"network", "training"})
    path = cache_folder() / "samples" / fingerprint(pages, reading, featuriser.names)
    problems: list[str] = []
    if path not in _parts(path.parent):
        rows = [_row(*found) for found in to_samples(pages, featuriser, done, problems.append)]
        if not rows:
            raise PageError(f"no page can be read; {problems[0]}")
        _store(path, {name: [row[name] for row in rows] for name in _SAMPLE}, _SAMPLE)
        (path / "problems.json").write_text(json.dumps(problems))
    with suppress(OSError):
        problems = json.loads((path / "problems.json").read_text())
    for problem in problems:
        warn(problem)
    table = datasets.load_from_disk(path).data
    places = table["page"].to_pylist()
    return {at: _sample(table, row, pages[at].site) for row, at in enumerate(places)}


class VectorCache:
    """Each passage's word vectors, encoded once and then mapped from disk."""

    def __init__(
        self, encode: Callable[[Sequence[str]], list[Vectors]], identity: str, width: int
    ) -> None:
        self._encode, self._width = encode, width
        self._folder = cache_folder() / "vectors" / identity
        self._rows: dict[str, Vectors] = {}
        for part in _parts(self._folder):
            self._open(part)

    def _open(self, part: Path) -> None:
        table = datasets.load_from_disk(part).data
        for text, rows in zip(table["text"].to_pylist(), table["rows"], strict=True):
            self._rows[text] = np.frombuffer(rows.as_buffer(), np.float16).reshape(-1, self._width)

    def add(self, passages: Iterable[str], progress: Callable[[int, int], None]) -> None:
        new = [text for text in dict.fromkeys(passages) if text not in self._rows]
        for at in range(0, len(new), SHARD_PASSAGES):
            progress(at, len(new))
            texts = new[at : at + SHARD_PASSAGES]
            part = self._folder / hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:32]
            rows = [vectors.tobytes() for vectors in self._encode(texts)]
            _store(part, {"text": texts, "rows": rows}, _VECTORS)
            self._open(part)

    def __call__(self, passages: Sequence[str]) -> list[Vectors]:
        return [self._rows[text] for text in passages]
