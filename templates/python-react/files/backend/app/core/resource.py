"""The routes that every entity has. A subclass names its model and shapes, and adds rules and actions."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from sqlalchemy.ext.associationproxy import AssociationProxyInstance
from sqlalchemy.orm import Session

from app.core.database import Base, Db
from app.core.listing import Listing
from app.core.problems import INVALID, Problem, ProblemOut, conflict, invalid
from app.core.shapes import MAX_INTEGER, Shape, ignore_read_only


def action(method: Callable) -> Callable:
    """Serves `def mark_paid(self, db, row)` as POST /api/NAME/ID/mark-paid, which answers with the record.

    To take a body, add a parameter `data` that is annotated with a Shape.
    """
    method.is_action = True
    return method


class Resource:
    path: ClassVar[str]
    model: ClassVar[type[Base]]
    shape_in: ClassVar[type[Shape]]
    shape_out: ClassVar[type[Shape]]

    registry: ClassVar[list[type["Resource"]]] = []

    def __init_subclass__(cls) -> None:
        if "model" in vars(cls):
            Resource.registry.append(cls)
            ignore_read_only(cls.shape_in, cls.shape_out)

    # The hooks run inside the request's transaction, so one that raises a Problem undoes everything.

    def before_save(self, db: Session, data: Any, existing: Any) -> None:
        """`data` is valid, and its references exist. `existing` is the unchanged row, or None for a new one."""

    def after_save(self, db: Session, row: Any, previous: Any) -> None:
        """`previous` is what the row held, as a `shape_out`, or None for a new one."""

    def before_delete(self, db: Session, row: Any) -> None:
        """This and `after_delete` also run for each row that a cascade deletes."""

    def after_delete(self, db: Session, previous: Any) -> None:
        """`previous` is what the row held, as a `shape_out`."""

    def find(self, db: Session, id: int) -> Any:
        row = db.get(self.model, id) if id <= MAX_INTEGER else None
        if row is None:
            raise Problem(404, "There is no such record.")
        return row

    def save(self, db: Session, data: Shape, existing: Base | None = None) -> Any:
        """Creates or replaces a record, with its rules."""
        self.check_constraints(db, data, existing)
        self.before_save(db, data, existing)
        previous = existing and self.shape_out.model_validate(existing)
        row = existing or self.model()
        for name, value in data:
            attribute = getattr(self.model, name)
            if isinstance(attribute, AssociationProxyInstance):
                setattr(
                    row,
                    attribute.target_collection,
                    [db.get(attribute.target_class, id) for id in dict.fromkeys(value)],
                )
            else:
                # A plain None would get a new row the column's default.
                setattr(row, name, sa.null() if value is None else value)
        db.add(row)
        if existing:
            # A change to a list alone writes no column, and would leave `updated_at` as it was.
            db.execute(sa.update(self.model).filter_by(id=row.id).values(id=row.id))
        settle(db)
        self.after_save(db, row, previous)
        settle(db)
        return row

    def delete(self, db: Session, row: Base) -> None:
        """Deletes a record, with its rules, and does what each foreign key's `ondelete` says."""
        begun = db.info.setdefault("deleting", set())
        if row in begun:
            return
        begun.add(row)
        self.before_delete(db, row)
        previous = self.shape_out.model_validate(row)
        keys = [
            (other, key)
            for other in self.registry
            for key in other.model.__table__.foreign_keys
            if key.references(self.model.__table__)
        ]
        # Cascades go first, since they may delete the rows that would stand in the way.
        for other, key in sorted(keys, key=lambda it: it[1].ondelete != "CASCADE"):
            referrers = [it for it in db.scalars(sa.select(other.model).where(key.parent == row.id)) if it not in begun]
            if key.ondelete == "CASCADE":
                for referrer in referrers:
                    other().delete(db, referrer)
            elif referrers and key.ondelete != "SET NULL":
                raise conflict(f"This is still used by {other.path.replace('-', ' ')} ({len(referrers)}).")
        db.execute(sa.delete(self.model).filter_by(id=previous.id))
        settle(db)
        self.after_delete(db, previous)

    def check_constraints(self, db: Session, data: Shape, existing: Base | None) -> None:
        """The database enforces these too, but could not say which field is at fault."""
        columns = sa.inspect(self.model).columns
        for name, value in data:
            attribute = getattr(self.model, name)
            if isinstance(attribute, AssociationProxyInstance):
                if not all(db.get(attribute.target_class, id) for id in value):
                    raise invalid(name, "There is no such record.")
            elif value is not None and not all(
                db.scalar(sa.select(sa.exists().where(key.column == value))) for key in columns[name].foreign_keys
            ):
                raise invalid(columns[name].name, "There is no such record.")
        values = {
            column: getattr(data, name) if name in type(data).model_fields else getattr(existing, name, None)
            for name, column in columns.items()
        }
        for constraint in self.model.__table__.constraints:
            if isinstance(constraint, sa.UniqueConstraint) and all(values[column] is not None for column in constraint):
                twin = db.scalar(sa.select(self.model).where(*(column == values[column] for column in constraint)))
                if twin not in (None, existing):
                    message = (
                        "Another record has this value."
                        if len(constraint) == 1
                        else "Another record has this combination."
                    )
                    raise Problem(409, INVALID, {column.name: [message] for column in constraint})

    def router(self) -> APIRouter:
        """To add a route that is not an action, override this and add to what it gives."""
        router = APIRouter(prefix=f"/{self.path}", tags=[self.path], responses={"4XX": {"model": ProblemOut}})
        listing = Listing(self.model, self.shape_in, self.shape_out)
        shape_in, shape_out = self.shape_in, self.shape_out

        @router.get("", response_model=list[shape_out], openapi_extra={"parameters": listing.parameters()})
        def index(db: Db, request: Request, response: Response):
            """The header X-Total-Count says how many records match."""
            rows, total = listing.run(db, request.query_params)
            response.headers["X-Total-Count"] = str(total)
            return rows

        @router.post("", response_model=shape_out, status_code=201)
        def create(db: Db, data: shape_in):
            return self.save(db, data)

        @router.get("/{id:int}", response_model=shape_out)
        def read(db: Db, id: int):
            return self.find(db, id)

        @router.put("/{id:int}", response_model=shape_out)
        def replace(db: Db, id: int, data: shape_in):
            return self.save(db, data, self.find(db, id))

        @router.delete("/{id:int}", status_code=204)
        def delete(db: Db, id: int):
            self.delete(db, self.find(db, id))

        for name, method in inspect.getmembers(self, lambda it: hasattr(it, "is_action")):
            router.post(
                f"/{{id:int}}/{name.replace('_', '-')}", response_model=shape_out, name=name, description=method.__doc__
            )(self.route_for(method))
        return router

    def route_for(self, method: Callable) -> Callable:
        shape = inspect.get_annotations(method, eval_str=True).get("data")

        def run(db: Session, id: int, *data: Shape) -> Base:
            row = self.find(db, id)
            method(db, row, *data)
            settle(db)
            return row

        def with_body(db: Db, id: int, data: shape):
            return run(db, id, data)

        def without_body(db: Db, id: int):
            return run(db, id)

        return with_body if shape else without_body


def settle(db: Session) -> None:
    """Writes what is pending, so that rows and their relationships are read afresh."""
    db.flush()
    db.expire_all()
