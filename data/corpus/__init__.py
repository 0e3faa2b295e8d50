"""Labelled corpora, in each of the formats that pagetag reads."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ..config import Config
from ..errors import PagetagError
from ..labelled import LabelledPage
from .jsonl import LABELS, read_labels, write_labels
from .swde import read_swde, swde_sites

__all__ = ["LABELS", "read_corpora", "select", "write_labels"]

T = TypeVar("T")


def read_corpora(
    paths: Iterable[str | Path], config: Config | None = None, split: str | None = None
) -> list[LabelledPage]:
    """The pages of all the corpora, in order. Fields that `config` lacks are kept."""
    named = (path / LABELS if (path / LABELS).is_file() else path for path in map(Path, paths))
    corpora = {path.resolve(): path for path in named}.values()
    pages = [page for path in corpora for page in _read_corpus(path)]
    if config is not None:
        names = {alias: name for name, field in config.fields.items() for alias in field.aliases}
        pages = [_with_names(page, names) for page in pages]
    return select(pages, "split", split)


def select(pages: list[LabelledPage], key: str, wanted: str | None) -> list[LabelledPage]:
    """The pages whose `key` ("split" or "lang") is `wanted`, or all if that is None."""
    if wanted is None:
        return pages
    if chosen := [page for page in pages if getattr(page, key) == wanted]:
        return chosen
    known = ", ".join(sorted({getattr(page, key) for page in pages} - {None}))
    hint = f"there are: {known}" if known else f"the labels name none, so leave out --{key}"
    raise PagetagError(f"no page has the {key} '{wanted}'; {hint}")


def _read_corpus(path: Path) -> list[LabelledPage]:
    if not path.exists():
        raise PagetagError(f"{path}: no such corpus")
    if path.is_file():
        return read_labels(path)
    if sites := swde_sites(path):
        return read_swde(sites)
    inside = [folder.name for folder in sorted(path.iterdir()) if _is_corpus(folder)]
    hint = f"; name a corpus inside it: {', '.join(inside)}" if inside else ""
    raise PagetagError(f"{path}: not a corpus: it has no {LABELS}{hint}")


def _is_corpus(folder: Path) -> bool:
    return folder.is_dir() and ((folder / LABELS).is_file() or bool(swde_sites(folder)))


def _with_names(page: LabelledPage, names: dict[str, str]) -> LabelledPage:
    def renamed(labels: dict[str, list[T]]) -> dict[str, list[T]]:
        merged: dict[str, list[T]] = {}
        for name, values in labels.items():
            merged.setdefault(names.get(name, name), []).extend(values)
        return merged

    records = [renamed(record) for record in page.records]
    return replace(page, fields=renamed(page.fields), records=records, spans=renamed(page.spans))
