"""What the shapes of requests and responses are made from."""

import datetime as dt
from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

# The largest whole number that JavaScript holds exactly.
MAX_INTEGER = 2**53 - 1


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True, str_strip_whitespace=True, allow_inf_nan=False, protected_namespaces=())


def in_utc(moment: dt.datetime) -> dt.datetime:
    """A time with no zone, which is how SQLite returns one, is taken as UTC."""
    return moment.astimezone(dt.timezone.utc) if moment.tzinfo else moment.replace(tzinfo=dt.timezone.utc)


def as_email(text: str) -> str:
    name, _, domain = text.partition("@")
    if not name or not domain or "@" in domain or " " in text:
        raise ValueError("Must be an email address.")
    return text


Integer = Annotated[int, Field(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Moment = Annotated[dt.datetime, AfterValidator(in_utc)]
Email = Annotated[str, AfterValidator(as_email)]
Offset = Annotated[int, Query(ge=0, le=MAX_INTEGER)]
Limit = Annotated[int, Query(ge=1, le=1000)]
