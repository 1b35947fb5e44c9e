"""What the shapes of requests and responses are made from."""

import datetime as dt
import re
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainSerializer, Strict

from app.core.database import in_utc

# The largest whole number that JavaScript holds exactly.
MAX_INTEGER = 2**53 - 1


class Shape(BaseModel):
    model_config = ConfigDict(
        from_attributes=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        validate_default=True,
        protected_namespaces=(),
    )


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
