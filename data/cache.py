"""Samples and a frozen encoder's vectors, kept between training runs as `datasets` on disk."""

import hashlib
import json
import shutil
import uuid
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
from .samples import Sample, to_sample

Vectors = NDArray[np.float16]
CACHE_BYTES = 2_000_000_000  # for each of the two caches; the oldest parts go first
SHARD_PASSAGES, SHARD_PAGES = 20_000, 200
_MATRICES = ("word_ids", "node_ids", "page_ids")
_NUMBERS = datasets.Sequence(datasets.Value("int32"))
_SAMPLE = datasets.Features(
    {
        "key": datasets.Value("string"),
        "kind": datasets.Value("int32"),
        **dict.fromkeys(("node", "run", "known", "spans", *_MATRICES), _NUMBERS),
        "passages": datasets.Sequence(datasets.Value("string")),
        "title": datasets.Value("string"),
    }
)
_VECTORS = datasets.Features({"key": datasets.Value("string"), "rows": datasets.Value("binary")})

datasets.disable_progress_bars()


class _Shelf:
    """A folder of datasets whose rows are found by their key. It keeps to its size limit."""

    def __init__(self, folder: Path, features: datasets.Features) -> None:
        self._folder, self._features = folder, features
        self.rows: dict[str, tuple[Any, int]] = {}
        size = 0
        for part in sorted(folder.glob("[!.]*"), key=lambda part: -part.stat().st_mtime):
            try:
                size += sum(file.stat().st_size for file in part.iterdir())
                if size <= CACHE_BYTES:
                    self._open(part)
                    continue
            except (OSError, ValueError, KeyError):  # damaged, outdated, or just deleted
                pass
            shutil.rmtree(part, ignore_errors=True)

    def _open(self, part: Path) -> None:
        table = datasets.load_from_disk(part).data
        columns = {name: table[name] for name in self._features}
        self.rows.update((key, (columns, row)) for row, key in enumerate(table["key"].to_pylist()))

    def add(self, rows: list[dict[str, Any]]) -> None:
        part, features = self._folder / uuid.uuid4().hex, self._features
        columns = {name: [row[name] for row in rows] for name in features}
        table = datasets.table.InMemoryTable.from_pydict(columns, schema=features.arrow_schema)
        info = datasets.DatasetInfo(features=features)
        with atomic_folder(part) as scratch:
            datasets.Dataset(table, info=info, fingerprint=part.name).save_to_disk(scratch)
        self._open(part)


def fingerprint(pages: Sequence[LabelledPage], *more: object) -> str:
    """Covers the pages' content as well as their labels, so that nothing cached goes stale."""
    digest = hashlib.sha256(json.dumps([FEATURE_VERSION, *more]).encode())
    for page in pages:
        digest.update(json.dumps(asdict(page), default=str).encode())
        with suppress(OSError):  # it is reported when the page is read
            digest.update(page.path.read_bytes() if page.html is None else b"")
    return digest.hexdigest()[:32]


def _row(key: str, sample: Sample) -> dict[str, Any]:
    example = sample.example
    arrays = {name: getattr(example, name) for name in ("node", "run", *_MATRICES)}
    arrays |= {"known": sample.known, "spans": sample.spans}
    plain = {"key": key, "kind": sample.kind, "passages": example.passages, "title": example.title}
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
    reading = featuriser.config.model_dump(exclude={"network", "training", "templates"})
    settings = fingerprint([], reading, featuriser.names)
    keys = [fingerprint([page], settings) for page in pages]
    shelf = _Shelf(cache_folder() / "samples", _SAMPLE)
    new = [at for at, key in enumerate(keys) if key not in shelf.rows]
    for start in range(0, len(new), SHARD_PAGES):
        rows = []
        for at in new[start : start + SHARD_PAGES]:
            try:
                rows.append(_row(keys[at], to_sample(pages[at], featuriser)))
            except PageError as error:
                warn(f"left out: {error}")
            done(at + 1)
        if rows:
            shelf.add(rows)
    readable = (at for at, key in enumerate(keys) if key in shelf.rows)
    return {at: _sample(*shelf.rows[keys[at]], pages[at].site) for at in readable}


class VectorCache:
    """Each passage's word vectors, encoded once and then mapped from disk."""

    def __init__(
        self, encode: Callable[[Sequence[str]], list[Vectors]], identity: str, width: int
    ) -> None:
        self._encode, self._width = encode, width
        self._shelf = _Shelf(cache_folder() / "vectors" / identity, _VECTORS)
        self._mapped: dict[str, Vectors] = {}

    def add(self, passages: Iterable[str], progress: Callable[[int, int], None]) -> None:
        new = [text for text in dict.fromkeys(passages) if text not in self._shelf.rows]
        for at in range(0, len(new), SHARD_PASSAGES):
            progress(at, len(new))
            texts = new[at : at + SHARD_PASSAGES]
            encoded = zip(texts, self._encode(texts), strict=True)
            self._shelf.add([{"key": text, "rows": rows.tobytes()} for text, rows in encoded])

    def __call__(self, passages: Sequence[str]) -> list[Vectors]:
        for text in set(passages).difference(self._mapped):
            columns, row = self._shelf.rows[text]
            numbers = np.frombuffer(columns["rows"][row].as_buffer(), np.float16)
            self._mapped[text] = numbers.reshape(-1, self._width)
        return [self._mapped[text] for text in passages]
