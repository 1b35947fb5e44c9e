"""Turns a list's query string into SQL: filters, search, order and paging."""

import operator
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, TypeAdapter, ValidationError
from sqlalchemy.ext.associationproxy import AssociationProxyInstance
from sqlalchemy.orm import MANYTOONE, Session, aliased
from starlette.datastructures import QueryParams

from app.core import shapes
from app.core.database import Base
from app.core.problems import Problem, message_of

CONTROLS = {
    "q": TypeAdapter(Annotated[str, Field(description="Words in its texts or in those it refers to, or its id.")]),
    "sort": TypeAdapter(Annotated[str, Field(description="Fields, separated by commas. A leading - reverses one.")]),
    "offset": TypeAdapter(Annotated[int, Field(ge=0, le=shapes.MAX_INTEGER)]),
    "limit": TypeAdapter(Annotated[int, Field(ge=1, le=1000, description="The default is 100.")]),
}
FLAG = TypeAdapter(bool)
ID = TypeAdapter(shapes.Integer)

# How a parameter's values are read, and the condition that they make.
Filter = tuple[TypeAdapter, Callable[[list], sa.ColumnElement[bool]]]


class Listing:
    def __init__(self, model: type[Base], shape_in: type[shapes.Shape], shape_out: type[shapes.Shape]) -> None:
        self.model = model
        self.attributes: dict[str, Any] = {}
        self.filters: dict[str, Filter] = {}
        for name, field in shape_out.model_fields.items():
            attribute = getattr(model, name, None)
            if name not in sa.inspect(model).columns and not isinstance(attribute, AssociationProxyInstance):
                continue
            key = field.serialization_alias or name
            # A text is read as it would be in a body, so that an email address is in lower case.
            reader = shape_in.model_fields.get(name, field) if field.annotation in (str, str | None) else field
            self.attributes[key] = attribute
            self.filters |= {
                key + suffix: it
                for suffix, it in filters_on(attribute, reader.rebuild_annotation()).items()
                if key + suffix not in CONTROLS
            }

    def parameters(self) -> list[dict[str, Any]]:
        """For OpenAPI."""
        adapters = CONTROLS | {name: adapter for name, (adapter, _) in self.filters.items()}
        return [{"name": name, "in": "query", "schema": adapter.json_schema()} for name, adapter in adapters.items()]

    def run(self, db: Session, params: QueryParams) -> tuple[Sequence[Base], int]:
        """Gives one page, and how many records match in all."""
        given = {name: self.read(name, params.getlist(name)) for name in params}
        q, sort, offset, limit = (given.pop(name, [usual])[-1] for name, usual in zip(CONTROLS, ["", "", 0, 100]))
        conditions = [self.filters[name][1](values) for name, values in given.items()]
        query = sa.select(self.model).where(*conditions, *map(self.search, q.split()[:10]))
        total = db.scalar(sa.select(sa.func.count()).select_from(query.subquery()))
        order = [self.order(key) for key in sort.split(",") if key]
        return db.scalars(query.order_by(*order, self.model.id.desc()).offset(offset).limit(limit)).all(), total

    def read(self, name: str, texts: list[str]) -> list:
        if name not in CONTROLS and name not in self.filters:
            raise refusal(name, f"There is no such filter. The fields are {', '.join(self.attributes)}.")
        adapter = CONTROLS.get(name) or self.filters[name][0]
        try:
            return [adapter.validate_python(text, strict=False) for text in texts]
        except ValidationError as failure:
            raise refusal(name, message_of(failure.errors()[0])) from failure

    def search(self, word: str) -> sa.ColumnElement[bool]:
        found = texts_holding(self.model, word)
        for relation in sa.inspect(self.model).relationships:
            if relation.direction is MANYTOONE:
                other = aliased(relation.mapper.class_)
                found.append(
                    getattr(self.model, relation.key)
                    .of_type(other)
                    .has(sa.or_(sa.false(), *texts_holding(other, word)))
                )
        number = word.removeprefix("#")
        return sa.or_(self.model.id == int(number) if number.isdecimal() and len(number) < 16 else sa.false(), *found)

    def order(self, key: str) -> sa.ColumnElement:
        column = self.attributes.get(key.removeprefix("-"))
        if column is None or isinstance(column, AssociationProxyInstance):
            raise refusal("sort", f"There is no field {key.removeprefix('-')} to sort by.")
        value = sa.func.lower(column) if isinstance(column.type, sa.String) else column
        return value.desc() if key.startswith("-") else value.asc()


def filters_on(attribute: Any, kind: Any) -> dict[str, Filter]:
    """By what follows the field's name, as in `total.gte`."""
    if isinstance(attribute, AssociationProxyInstance):
        holds: Filter = (ID, lambda ids: sa.or_(*(attribute == id for id in ids)))
        return {"": holds, ".eq": holds, ".null": (FLAG, lambda flags: attribute.any() != flags[-1])}
    adapter = TypeAdapter(kind)

    def bound(compare: Callable) -> Filter:
        return adapter, lambda values: sa.and_(*(compare(attribute, value) for value in values))

    found = {
        "": (adapter, attribute.in_),
        ".eq": (adapter, attribute.in_),
        ".null": (FLAG, lambda flags: attribute.is_(None) == flags[-1]),
    }
    is_ordered = not isinstance(attribute.type, (sa.String, sa.Boolean))
    return found | {".gte": bound(operator.ge), ".lte": bound(operator.le)} if is_ordered else found


def texts_holding(model: Any, word: str) -> list[sa.ColumnElement[bool]]:
    columns = sa.inspect(model).mapper.columns.items()
    return [
        getattr(model, name).icontains(word, autoescape=True)
        for name, column in columns
        if isinstance(column.type, sa.String)
    ]


def refusal(name: str, message: str) -> Problem:
    return Problem(422, "The query is not valid.", {name: [message]})
