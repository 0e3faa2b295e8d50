"""Reaching SQLite or PostgreSQL. An add and a query are one transaction each."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from ...data.errors import PagetagError, require

# Short, because SQLite is deaf to Ctrl-C while it waits; `_begin_sqlite` goes on trying.
BUSY_SECONDS = 1.0
CONNECT_SECONDS = 10
ADVISORY_LOCK = int.from_bytes(b"pagetag")
WAITING = "waiting for another program that is using it"


@dataclass(frozen=True)
class Database:
    # What messages call it. It has no password.
    name: str
    engine: sa.Engine
    # None for PostgreSQL.
    file: Path | None
    say: Callable[[str], None]

    @property
    def is_missing(self) -> bool:
        return self.file is not None and not self.file.exists()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sa.Connection]:
        """Writers take turns, and a reader sees all of an add or none of it."""
        if self.file and write:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        elif self.is_missing:
            raise PagetagError(f"{self.name}: no such catalogue; make it with: pagetag catalog add")
        begin = self._begin_sqlite if self.file else self._begin_postgres
        try:
            with self.engine.connect() as connection:
                begin(connection, write)
                yield connection
                if write:
                    connection.commit()
        except sa.exc.DBAPIError as error:
            raise self.failure(error.orig or error) from None

    def failure(self, error: BaseException) -> PagetagError:
        cause = str(error).strip().partition("\n")[0]
        return PagetagError(f"{self.name}: {cause}")

    def _begin_sqlite(self, connection: sa.Connection, write: bool) -> None:
        # A reader opens the file for writing all the same, to undo what a killed add left.
        steps = ["PRAGMA query_only = ON", "BEGIN", "SELECT count(*) FROM sqlite_master"]
        told = False
        for step in ["BEGIN EXCLUSIVE"] if write else steps:
            while not _unless_busy(connection, step):
                if not told:
                    self.say(f"{self.name}: {WAITING}")
                told = True

    def _begin_postgres(self, connection: sa.Connection, write: bool) -> None:
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            return
        # Whatever the server's default, an add must see the one that it waited for.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        if not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(ADVISORY_LOCK))):
            self.say(f"{self.name}: {WAITING}")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(ADVISORY_LOCK)))
        # The planner has no statistics on rows of this transaction, and would scan the whole
        # table for each batch. The cost that forbids this would in turn set off its compiler.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        connection.exec_driver_sql("SET LOCAL jit = off")


def _unless_busy(connection: sa.Connection, statement: str) -> bool:
    try:
        connection.exec_driver_sql(statement).close()
    except sa.exc.OperationalError as error:
        if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def open_database(location: str, say: Callable[[str], None]) -> Database:
    """`location` is the path of an SQLite file, or a URL. Nothing is created or read yet."""
    if "://" not in location:
        return _sqlite(Path(location), say)
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        raise PagetagError("the URL is not like postgresql://USER@HOST:PORT/DATABASE") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return _sqlite(Path(url.database), say)
    name = url.difference_update_query(["password", "sslpassword"]).render_as_string()
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise PagetagError(f"{name}: a catalogue is an SQLite file or a postgresql:// URL")
    if "@" in (url.host or ""):
        raise PagetagError("the URL has more than one @: write the one in a password as %40")
    require("postgres", "psycopg")
    options = {"connect_timeout": str(CONNECT_SECONDS), "client_encoding": "utf8", **url.query}
    url = url.set(drivername="postgresql+psycopg", query=options)
    return Database(name, sa.create_engine(url, poolclass=sa.NullPool), None, say)


def _sqlite(file: Path, say: Callable[[str], None]) -> Database:
    if file.is_dir():
        raise PagetagError(f"{file}: is a folder; name a file in it, such as catalog.db")

    def connect() -> sqlite3.Connection:
        # Absolute, so that ":memory:" is a file too. The transactions are ours to begin.
        return sqlite3.connect(file.absolute(), BUSY_SECONDS, isolation_level=None)

    engine = sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)
    return Database(str(file), engine, file, say)
