"""Reading and writing, the same for every table."""

from collections.abc import Sequence
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.database import Base
from app.problems import Problem, invalid
from app.shapes import MAX_INTEGER, Shape

Row = TypeVar("Row", bound=Base)


def page(db: Session, table: type[Row], offset: int, limit: int) -> Sequence[Row]:
    return db.scalars(sa.select(table).order_by(table.id.desc()).offset(offset).limit(limit)).all()


def find(db: Session, table: type[Row], id: int) -> Row:
    row = db.get(table, id) if 0 < id <= MAX_INTEGER else None
    if row is None:
        raise Problem(404, "There is no such record.")
    return row


def save(db: Session, row: Row, data: Shape) -> Row:
    values = data.model_dump()
    columns = sa.inspect(type(row)).columns
    for name, value in values.items():
        if value is not None:
            check_column(db, columns[name], value, row.id)
    for name, value in values.items():
        setattr(row, name, value)
    db.add(row)
    commit(db, "The record clashes with another.")
    return row


def delete(db: Session, row: Base) -> None:
    db.delete(row)
    commit(db, "Other records still refer to this one.")


def check_column(db: Session, column: sa.Column, value: object, own_id: int | None) -> None:
    """The database enforces these too, but could not say which field is at fault."""
    for key in column.foreign_keys:
        if not db.scalar(sa.select(sa.exists().where(key.column == value))):
            raise invalid(column.name, "There is no such record.")
    if column.unique and db.scalar(sa.select(sa.exists().where(column == value, column.table.c.id != own_id))):
        raise invalid(column.name, "Another record has this value.", status=409)


def commit(db: Session, refusal: str) -> None:
    try:
        db.commit()
    except IntegrityError as error:
        db.rollback()
        raise Problem(409, refusal) from error
