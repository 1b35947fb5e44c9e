"""What the shapes of requests and responses are made from."""

import datetime as dt
import re
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainSerializer, Strict, model_validator

from app.core.database import in_utc

# The largest whole number that JavaScript holds exactly.
MAX_INTEGER = 2**53 - 1


class Shape(BaseModel):
    model_config = ConfigDict(
        from_attributes=True,
        # Otherwise a misspelt key would empty the field that it was meant for.
        extra="forbid",
        str_strip_whitespace=True,
        allow_inf_nan=False,
        validate_default=True,
        protected_namespaces=(),
    )

    _ignored: ClassVar[frozenset[str]] = frozenset()

    @model_validator(mode="before")
    @classmethod
    def _without_ignored(cls, data: object) -> object:
        return {key: it for key, it in data.items() if key not in cls._ignored} if isinstance(data, dict) else data


def ignore_read_only(shape_in: type[Shape], shape_out: type[Shape]) -> None:
    """Lets a client send back a record as it got it."""
    read_only = shape_out.model_fields.keys() - shape_in.model_fields.keys()
    shape_in._ignored = frozenset(shape_out.model_fields[name].serialization_alias or name for name in read_only)


def matching(pattern: str, message: str) -> BeforeValidator:
    def check(value: object) -> object:
        if not isinstance(value, dt.date) and not re.fullmatch(pattern, str(value).strip()):
            raise ValueError("This is required." if value is None else message)
        return value

    return BeforeValidator(check)


def not_too_large(value: int) -> int:
    """As bounds on the type, this would replace a field's own."""
    if abs(value) > MAX_INTEGER:
        raise ValueError("Must have at most 15 digits.")
    return value


Integer = Annotated[int, Strict(), AfterValidator(not_too_large)]
Number = Annotated[float, Strict()]
Boolean = Annotated[bool, Strict()]
# A string in JSON, such as "19.90", so that no client reads it as a float.
Exact = Annotated[Decimal, PlainSerializer(lambda value: f"{value:f}", return_type=str, when_used="json")]
Date = Annotated[dt.date, matching(r"\d{4}-\d\d-\d\d", "Must be a date, such as 2030-01-31.")]
Moment = Annotated[
    dt.datetime,
    matching(r"(?!0001|9999)\d{4}-\d\d-\d\dT.+", "Must be a time, such as 2030-01-31T09:30:00Z."),
    AfterValidator(in_utc),
]
# In lower case, so that one address has one spelling.
Email = Annotated[str, matching(r"[^@\s]+@[^@\s]+", "Must be an email address."), AfterValidator(str.lower)]
Url = Annotated[str, matching(r"(?i)https?://[^\s/]\S*", "Must be an address that starts with http:// or https://.")]
