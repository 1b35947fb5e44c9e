"""The engine, the models' base class, and a transaction for each request."""

import datetime as dt
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from fastapi import Depends, Request
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    # A migration can only change a constraint that has a name.
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


@sa.event.listens_for(sa.Table, "before_create")
def never_reuse_ids(table: sa.Table, *_: object, **__: object) -> None:
    """Otherwise SQLite gives a deleted record's id to the next one."""
    table.dialect_options["sqlite"]["autoincrement"] = "id" in table.columns


def now() -> dt.datetime:
    return dt.datetime.now(dt.timezone.utc)


def today() -> dt.date:
    return dt.date.today()


def in_utc(moment: dt.datetime) -> dt.datetime:
    """A time with no zone is taken as UTC."""
    return moment.astimezone(dt.timezone.utc) if moment.tzinfo else moment.replace(tzinfo=dt.timezone.utc)


class UtcDateTime(sa.TypeDecorator):
    """SQLite keeps no time zone, so times go in and come out as UTC."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, _: sa.Dialect) -> dt.datetime | None:
        return value and in_utc(value)

    process_result_value = process_bind_param


def connect(url: str, *, foreign_keys: bool = True) -> sa.Engine:
    """Transactions behave as if they ran one after another, so what a rule has read is still true at the commit."""
    if not url.startswith("sqlite"):
        return sa.create_engine(url, isolation_level="SERIALIZABLE")
    engine = sa.create_engine(
        url, poolclass=sa.QueuePool, max_overflow=-1, connect_args={"timeout": 30, "isolation_level": None}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"PRAGMA foreign_keys = {foreign_keys}")
        # SQLite's own knows only ASCII, and search would miss "É".
        connection.create_function("lower", 1, lambda text: text and str(text).lower(), deterministic=True)

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql(
            "BEGIN" if connection.get_execution_options().get("read_only") else "BEGIN IMMEDIATE"
        )

    return engine


def migrations(url: str) -> Config:
    return Config(Path(__file__).parents[2] / "alembic.ini", attributes={"url": url})


def migrate(url: str) -> None:
    command.upgrade(migrations(url), "head")


async def wait_to_write(request: Request) -> AsyncIterator[None]:
    """Writers queue here. If they waited inside the database, they could use up the threads that the first one needs."""
    async with nullcontext() if request.method == "GET" else request.app.state.writing:
        yield


def transaction(request: Request, _: Annotated[None, Depends(wait_to_write, scope="function")]) -> Iterator[Session]:
    engine = request.app.state.engine.execution_options(read_only=request.method == "GET")
    with Session(engine) as session, session.begin():
        yield session


# It commits before the response is sent, and rolls back if the route raises. Do not commit it yourself.
Db = Annotated[Session, Depends(transaction, scope="function")]
