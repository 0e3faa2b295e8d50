"""Results as flat rows: one for a page, or one for each item of a list page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...data.result import Item, Result

if TYPE_CHECKING:
    from ...data.config import Field

_BEFORE = ("source", "url", "site", "kind", "engine", "model", "item")
_OWN = {*_BEFORE, "confidence", "topic", "text", "warnings", "error", "spans"}


@dataclass(frozen=True)
class Column:
    name: str
    # A field's type, or one of "currency" and "number".
    type: str = "text"
    many: bool = False
    field: str | None = None


@dataclass(frozen=True)
class Columns:
    """What a table of results holds. It follows the config, so that every run gives the same."""

    fields: Mapping[str, "Field"]
    text: bool = False
    topic: bool = False

    @cached_property
    def all(self) -> list[Column]:
        columns = [Column(name, "integer" if name == "item" else "text") for name in _BEFORE]
        taken = set(_OWN)

        def free(name: str) -> str:
            while name in taken:  # a camera has a `model` too
                name = f"record_{name}"
            taken.add(name)
            return name

        for name, field in self.fields.items():
            columns.append(Column(free(name), field.type, field.many, name))
            if field.type == "price":
                columns.append(Column(free(f"{name}_currency"), "currency", field.many, name))
        columns.append(Column("confidence", "number"))
        columns += [Column(name) for name in ("topic", "text") if getattr(self, name)]
        return [*columns, Column("warnings", many=True), Column("error")]

    def rows(self, result: Result) -> Iterator[tuple[list[Any], Item]]:
        """Each row's values, in the order of `all`, and the record that they come from."""
        for number, item in numbered_items(result):
            own = {
                **vars(result),
                "item": number,
                "confidence": lowest_confidence(item),
                "warnings": list(result.warnings) or None,
                # A list's text would else be repeated for each of its items.
                "text": result.text if number in (None, 1) else None,
            }
            yield [_value(c, item) if c.field else own[c.name] for c in self.all], item


def numbered_items(result: Result) -> list[tuple[int | None, Item]]:
    """A list page's items, counted from 1, or else the page's own record."""
    return [*enumerate(result.items or [], 1)] or [(None, Item(result.record, result.spans))]


def pages_of(rows: Iterable[Mapping[str, Any]]) -> Iterator[Result]:
    """The source and error of each page, from rows that were written."""
    first_rows = (row for row in rows if int(row["item"] or 1) == 1)
    return (Result(row["source"], error=row["error"] or None) for row in first_rows)


def lowest_confidence(item: Item) -> float | None:
    found = [spans[0].confidence for spans in item.spans.values() if spans]
    return round(min(found), 3) if found else None


def _value(column: Column, item: Item) -> Any:
    value = item.record.get(column.field or "")
    if value is None:
        return None
    part = "currency" if column.type == "currency" else "amount"
    values = [one.get(part) if isinstance(one, dict) else one for one in listed(value)]
    return values if column.many else values[0]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
