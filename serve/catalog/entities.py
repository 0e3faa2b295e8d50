"""Reading entities back, with their sources or with the values that these disagree on."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from ...data.result import Record
from .merging import Merged, merge
from .observations import Observation
from .schema import ORIGIN, Schema

# Rows in memory at a time.
BATCH = 500


@dataclass(frozen=True)
class Source:
    source: str
    url: str | None
    site: str | None
    model: str | None
    added_at: datetime
    # The record's price fields.
    prices: Record

    @property
    def origin(self) -> dict[str, Any]:
        added_at = self.added_at.strftime("%Y-%m-%dT%H:%M:%SZ")
        own = {key: getattr(self, key) for key in ("source", "url", "site", "model")}
        return own | {"added_at": added_at}


@dataclass(frozen=True)
class Entity:
    id: str
    kind: str
    record: Record
    topic: str | None
    conflicts: list[str]
    sources: list[Source]

    def to_dict(self) -> dict[str, Any]:
        optional = {"topic": self.topic, "conflicts": self.conflicts}
        return {
            "id": self.id,
            "kind": self.kind,
            "record": self.record,
            **{key: value for key, value in optional.items() if value},
            "sources": [source.origin | source.prices for source in self.sources],
        }


def _batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[Sequence[sa.RowMapping]]:
    with connection.execute(query.execution_options(yield_per=BATCH)) as rows:
        yield from rows.mappings().partitions()


def merged_entities(
    connection: sa.Connection, schema: Schema, ids: Sequence[str]
) -> Iterator[tuple[str, Merged]]:
    """These entities, worked out afresh from their observations."""

    def observation(row: sa.RowMapping) -> Observation:
        origin = {key: row[key] for key in ORIGIN}
        record = schema.record(row, schema.merged_fields)
        return Observation(origin, record, json.loads(row["_confidence"]))

    seen = schema.observations.c
    query = sa.select(*seen).where(seen.entity_id.in_(ids)).order_by(seen.entity_id, seen.source)
    rows = (row for batch in _batches(connection, query) for row in batch)
    for id, group in groupby(rows, itemgetter("entity_id")):
        yield id, merge(map(observation, group), schema.config)


def _sources(connection: sa.Connection, schema: Schema, ids: list[str]) -> dict[str, list[Source]]:
    seen = schema.observations.c
    names = "entity_id", "_exact", "added_at", "id", "source", "url", "site", "model"
    rows = connection.execute(sa.select(*seen[names]).where(seen.entity_id.in_(ids))).all()
    sources = defaultdict(list)
    for entity, exact, added_at, _, source, *origin in sorted(rows, key=itemgetter(4, 3)):
        prices = {k: v for k, v in json.loads(exact).items() if k in schema.price_fields}
        # SQLite has no time zones, and PostgreSQL answers in the session's.
        added_at = added_at.astimezone(UTC) if added_at.tzinfo else added_at.replace(tzinfo=UTC)
        url, site, model = origin
        sources[entity].append(Source(source, url, site, model, added_at, prices))
    return sources


def read_entities(
    connection: sa.Connection, schema: Schema, query: sa.Select[Any]
) -> Iterator[Entity]:
    """`query` is from `filters.select_entities`."""
    for rows in _batches(connection, query):
        sources = _sources(connection, schema, [row["id"] for row in rows])
        for row in rows:
            record = schema.record(row, schema.merged_fields)
            conflicts = row["conflicts"].split(", ") if row["conflicts"] else []
            id, kind = row["id"], schema.config.kind
            yield Entity(id, kind, record, row["topic"], conflicts, sources[id])


def read_conflicts(
    connection: sa.Connection, schema: Schema, query: sa.Select[Any]
) -> Iterator[dict[str, Any]]:
    """A row for each disputed field of an entity, with its values, the chosen one first."""
    for rows in _batches(connection, query):
        ids = [row["id"] for row in rows]
        entities = dict(merged_entities(connection, schema, ids))
        for id in ids:
            merged = entities[id]
            for field in merged.conflicts:
                values = [
                    {"value": c.value, "score": round(c.score, 3), "sources": c.sources}
                    for c in merged.candidates[field]
                ]
                name = merged.record.get(schema.config.lead_field)
                yield {"id": id, "name": name, "field": field, "values": values}
